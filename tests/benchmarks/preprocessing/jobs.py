# SPDX-License-Identifier: LGPL-2.1-or-later
"""The tensors that the preprocessing cases make from a 4K NV12 frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from case import FOOTPRINT, HEIGHT, WIDTH
from conversions import frames

SOURCE = frames.Video("NV12")
# ImageNet's.
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# A normalised value is an 8-bit code times GAIN, plus BLACK.
GAIN, BLACK = 1 / (255 * STD), -MEAN / STD
SHORTEST_SIDE, LONGEST_SIDE = 48, 600


@dataclass(frozen=True)
class Job:
    """The tensor is square, and holds RGB in planes."""
    side: int
    type: str
    fit: str
    # 0 is the whole frame.
    n_regions: int = 0

    def __str__(self):
        batch = f"{self.n_regions} regions of " if self.n_regions else ""
        return f"{batch}{SOURCE} to {self.side}x{self.side} {self.type}"

    @property
    def count(self):
        return max(self.n_regions, 1)

    @property
    def height(self):
        """Of the picture, which is as wide as the tensor."""
        if self.fit == "stretch":
            return self.side
        return round(self.side * HEIGHT / WIDTH)

    @cached_property
    def sets(self):
        return FOOTPRINT // (SOURCE.empty().nbytes + self.black().nbytes)

    def black(self):
        tensor = np.empty((self.count, 3, self.side, self.side), self.type)
        tensor[:] = BLACK[:, None, None]
        return tensor

    def picture(self, tensor):
        """A view without the border."""
        top = (self.side - self.height) // 2
        return tensor[:, :, top:top + self.height]

    @cached_property
    def regions(self):
        """For each set of buffers, rows of x, y, width and height. Small
        regions are the commonest, as among detections. The sets have the same
        sizes in different orders and places, so that their work is equal."""
        if not self.n_regions:
            return np.tile(np.intc([0, 0, WIDTH, HEIGHT]), (self.sets, 1, 1))
        random = np.random.default_rng(0)
        sides = np.geomspace(SHORTEST_SIDE, LONGEST_SIDE, self.count)
        aspects = 2.5 ** random.uniform(-1, 1, self.count)
        sizes = (sides[:, None] * aspects[:, None] ** [0.5, -0.5]).clip(
            SHORTEST_SIDE, LONGEST_SIDE).astype(int)
        return np.intc([
            random.permutation(np.hstack([
                random.integers([WIDTH, HEIGHT] - sizes, endpoint=True),
                sizes])) for _ in range(self.sets)])

    def smooth_frame(self):
        """For peers, as in the conversion cases."""
        size = "1080p" if self.n_regions else "640x360"
        return frames.smooth(SOURCE, frames.Video("RGB", size))


def planes_of(frame):
    """Views of an array or a PyTorch tensor: luma, and pairs of chroma."""
    return (frame[:WIDTH * HEIGHT].reshape(HEIGHT, WIDTH),
            frame[WIDTH * HEIGHT:].reshape(HEIGHT // 2, WIDTH // 2, 2))


def chroma_region(x, y, width, height):
    """The chroma samples that belong to any pixel of a region."""
    return (x // 2, y // 2, (x + width + 1) // 2 - x // 2,
            (y + height + 1) // 2 - y // 2)
