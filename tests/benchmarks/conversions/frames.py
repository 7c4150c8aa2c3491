# SPDX-License-Identifier: LGPL-2.1-or-later
"""The formats of the conversion cases, and the frames that they convert."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from case import HEIGHT, WIDTH

SIZES = {"4K": (WIDTH, HEIGHT), "1080p": (1920, 1080), "640x360": (640, 360)}


@dataclass(frozen=True)
class Video:
    """RGB is sRGB. YUV is 4:2:0 of limited range, with chroma cosited
    horizontally, and is BT.709 unless it has 10 bits, which make it PQ.
    A frame is a flat array, since no row of these sizes is padded."""
    format: str
    size: str = "4K"

    @property
    def width(self):
        return SIZES[self.size][0]

    @property
    def height(self):
        return SIZES[self.size][1]

    @property
    def is_rgb(self):
        return self.format.startswith("RGB")

    @property
    def is_pq(self):
        return self.format == "P010_10LE"

    @property
    def caps(self):
        colorimetry = ("sRGB" if self.is_rgb else
                       "bt2100-pq" if self.is_pq else "bt709")
        return (f"video/x-raw,format={self.format},width={self.width},"
                f"height={self.height},pixel-aspect-ratio=1/1,framerate=60/1,"
                f"colorimetry={colorimetry}"
                + ("" if self.is_rgb else ",chroma-site=mpeg2"))

    def __str__(self):
        return f"{self.size} {'P010 PQ' if self.is_pq else self.format}"

    def empty(self):
        samples = len(self.format) if self.is_rgb else 1.5
        return np.empty(int(self.width * self.height * samples),
                        np.uint16 if self.is_pq else np.uint8)

    def components(self, frame):
        """Views of R, G, B and any fourth byte, or of Y, U and V."""
        if self.is_rgb:
            pixels = frame.reshape(self.height, self.width, -1)
            return list(np.moveaxis(pixels, -1, 0))
        luma, chroma = np.split(frame, [self.width * self.height])
        half = self.height // 2, self.width // 2
        return [luma.reshape(self.height, self.width),
                *(chroma.reshape(2, *half) if self.format == "I420"
                  else np.moveaxis(chroma.reshape(*half, 2), -1, 0))]


def waves(video, stretch, noise):
    """Each component has its own wavelengths, and changes by at most one 8-bit
    code in `stretch` pixels along an axis. The first pixel is dark and gray,
    so that the stamps of a pipeline's source survive any conversion."""
    frame = video.empty()
    random = np.random.default_rng(0)
    for i, component in enumerate(video.components(frame)):
        y, x = np.ogrid[:component.shape[0], :component.shape[1]]
        y, x = y / (stretch * (70 - 6 * i)), x / (stretch * (48 + 7 * i))
        if video.is_rgb or i == 0:
            codes = 128 - 48 * np.cos(y) - 48 * np.cos(x)
        else:
            codes = 128 + 24 * np.sin(2 * y) + 24 * np.sin(2 * x)
        if noise:
            codes += random.uniform(-noise, noise, codes.shape)
        component[:] = (np.rint(4 * codes) * 64 if video.is_pq
                        else np.rint(codes))
    return frame


@cache
def noisy(video):
    """For results that must be within one code. Any wrong tap shows."""
    return waves(video, 1, 16)


@cache
def smooth(video, output):
    """For peers, which have their own taps and their own idea of where a
    sample lies. Half a pixel of the coarser frame changes little here."""
    return waves(video, max(video.width / output.width, 1), 0)
