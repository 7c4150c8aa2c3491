# SPDX-License-Identifier: LGPL-2.1-or-later
"""The filters of climagefilter, and their cases on regions and in a pipeline.
Those on whole frames are in sweeps/."""

from dataclasses import dataclass
from functools import partial

import numpy as np

import filterpeers
import references
from case import (HEIGHT, PIPELINE, WIDTH, Case, Entry, TimeLimit, moving_case,
                  random_array, sets_for)
from product import COMPONENTS, SAMPLINGS

# As in bridge.c.
SIGMA_COLOR = 0.1
# Faces in a crowd: x, y, width and height.
REGIONS = np.array([[500, 300, 180, 240], [1500, 900, 150, 200],
                    [2500, 500, 256, 256], [3000, 1500, 120, 160]])


@dataclass(frozen=True)
class Filter:
    name: str
    radius: int
    sigma: float = 0

    def __str__(self):
        side = 2 * self.radius + 1
        return self.name + (f" {side}x{side}" if self.radius else "")

    @property
    def mask(self):
        """Signed weights that sum to 1. At every size they are uneven enough
        for misplaced ones to show in the result."""
        side = 2 * self.radius + 1 if self.name == "convolve" else 3
        mask = np.random.default_rng(1).uniform(-1, 1, (side, side))
        mask -= mask.mean()
        return mask / (4 * np.linalg.norm(mask)) + 1 / side**2

    @property
    def is_exact(self):
        return self.name in ("median", "erode", "dilate")

    @property
    def verify(self):
        return (references.is_exact if self.is_exact
                else references.is_byte_result)

    def window(self, steps, span=255):
        """For a plane that is subsampled by `steps`, and in which white is
        `span` codes above black."""
        has_mask = self.name in ("sobel", "convolve")
        return references.Window(
            self.name, tuple(self.radius if has_mask
                             else -(-self.radius // step) for step in steps),
            tuple(self.sigma / step for step in steps), SIGMA_COLOR * span,
            self.mask)

    def of(self, plane, step=1):
        """The right result on a plane that is subsampled by `step`."""
        return self.window((step, step)).of(plane)

    def of_rgba(self, frame):
        if self.name in ("gaussian", "box"):
            return references.weighted_by_alpha(self.of, frame)
        return self.of(frame)

    def op(self, product, video_format="RGBA", sampling="auto",
           shape=(HEIGHT, WIDTH)):
        mask = self.mask
        return product.filter(
            video_format.encode(), shape[1], shape[0], self.name.encode(),
            self.sigma, self.radius, mask.ctypes.data, COMPONENTS["all"],
            SAMPLINGS[sampling])


GAUSSIANS = {radius: Filter("gaussian", radius, sigma) for radius, sigma in
             {**filterpeers.NPP_SIGMAS, 4: 1.7, 6: 2, 7: 2.5, 30: 10}.items()}


def textured(rows, columns, channels):
    """Noise on slopes, so that no filter's result is flat or saturated."""
    y, x = np.ogrid[:rows, :columns]
    slopes = abs((x + 2 * y) // 5 % 380 - 190).astype(np.uint8)
    return slopes[..., None] + random_array((rows, columns, channels)) // 4


def ours(product, label, op, source, verify=None):
    contender = product.operation(label, op, source, source, sets_for(source))
    contender.verify = verify
    return contender


def frame_and_regions_filtered(spec):
    frame = textured(HEIGHT, WIDTH, 4)
    expected = frame.astype(np.float32)
    reach = spec.radius
    for x, y, width, height in REGIONS:
        around = frame[y - reach:y + height + reach,
                       x - reach:x + width + reach]
        expected[y:y + height, x:x + width] = references.weighted_by_alpha(
            references.pixelated if spec.name == "pixelate" else spec.of,
            around)[reach:reach + height, reach:reach + width]
    return frame, expected


def in_regions(product, computed, spec):
    """They move with every frame, and are in place for the last."""
    frame, expected = computed
    sets = sets_for(frame)
    places = [REGIONS + [2.0 * i, 0, 0, 0] for i in reversed(range(sets))]
    pointers = [place.ctypes.data for place in places]
    product.set_regions(pointers[0], len(REGIONS))
    op = spec.op(product)
    product.cleanups += [lambda: product.free(op), places.clear,
                         lambda: product.set_regions(None, 0)]

    def step(index, source, target):
        product.set_regions(pointers[index], len(REGIONS))
        product.enqueue(op, source, target)

    return moving_case(product, frame, expected, spec.verify, [
        product.on_sets("ours", step, frame, frame, sets)])


def blur_pipeline(product):
    """The frame is opaque, since gaussianblur does not weight by alpha."""
    frame = textured(HEIGHT, WIDTH, 4)
    frame[..., 0] = 255
    caps = (f"video/x-raw,format=AYUV,width={WIDTH},height={HEIGHT},"
            "framerate=30/1")
    contenders = [
        product.pipeline(label, element, caps, frame, frame)
        for label, element in [
            ("ours", "climagefilter sigma=2 components=all"),
            ("gaussianblur", "gaussianblur sigma=2")]]
    # Its window is shorter, and at the edges it leaves out what is beyond.
    contenders[1].verify = lambda result, expected: (
        references.is_coarsely_equal(result[6:-6, 6:-6], expected[6:-6, 6:-6]))
    return Case(contenders, GAUSSIANS[6].of(frame), references.is_byte_result,
                1, "frames/s", pace=PIPELINE)


def cases_for(product):
    cpu = product.is_cpu()
    cases = {}
    for spec in GAUSSIANS[6], Filter("pixelate", 0):
        cases[f"filter {spec} 4K, four regions"] = Entry(
            partial(in_regions, spec=spec), {},
            [] if cpu else [TimeLimit("ours", 1.3, "device copy")],
            partial(frame_and_regions_filtered, spec))
    if cpu:
        cases[f"filter {GAUSSIANS[6]} 4K AYUV, whole pipeline"] = (
            blur_pipeline, {"gaussianblur": 6})
    return cases
