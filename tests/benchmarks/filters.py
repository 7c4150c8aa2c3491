# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of climagefilter."""

from dataclasses import dataclass
from functools import partial

import numpy as np

import filterpeers
import references
from case import (HEIGHT, WIDTH, Case, TimeLimit, moving_case, random_array,
                  sets_for)
from product import COMPONENTS, SAMPLINGS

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
        side = 2 * self.radius + 1
        mask = np.random.default_rng(1).uniform(-0.3, 1, (side, side))
        return mask / mask.sum()

    @property
    def verify(self):
        exact = self.name in ("median", "erode", "dilate")
        return references.is_exact if exact else references.is_byte_result

    def of(self, plane, step=1):
        """The right result on a plane that is subsampled by `step`."""
        has_mask = self.name in ("sobel", "convolve")
        return references.filtered(
            self.name, plane, self.radius if has_mask else
            -(-self.radius // step), self.sigma / step, self.mask)

    def of_rgba(self, frame):
        if self.name in ("gaussian", "box"):
            return references.weighted_by_alpha(self.of, frame)
        return self.of(frame)

    def op(self, product, video_format="RGBA", sampling="auto"):
        mask = self.mask
        return product.filter(
            video_format.encode(), WIDTH, HEIGHT, self.name.encode(),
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


def ours_on_nv12(product, spec):
    luma, chroma = (textured(HEIGHT // n, WIDTH // n, n) for n in (1, 2))
    black, neutral = (16, 128) if spec.name == "sobel" else (0, 0)
    expected = np.append(black + spec.of(luma), neutral + spec.of(chroma, 2))
    return ours(product, "ours, NV12", spec.op(product, "NV12"),
                np.append(luma, chroma),
                lambda result, _: spec.verify(result, expected))


def without_alpha(product, spec, frame, sets):
    """Ours on RGBx and on opaque RGBA, and the peers, which take alpha for a
    fourth colour."""
    plain = spec.of(frame)
    opaque = frame | np.array([0, 0, 0, 255], np.uint8)
    peers = filterpeers.all_for(product, frame, spec, sets)
    for peer in peers:
        peer.verify = partial(lambda verify, result, _: verify(result, plain),
                              peer.verify or spec.verify)

    def verify_colours(result, _):
        return spec.verify(result[..., :3], plain[..., :3])

    return [ours(product, "ours, RGBx", spec.op(product, "RGBx"), frame,
                 verify_colours),
            ours(product, "ours, opaque", spec.op(product), opaque,
                 verify_colours), *peers]


def on_device(product, spec):
    frame = textured(HEIGHT, WIDTH, 4)
    contenders = [
        ours(product, "ours", spec.op(product), frame),
        ours_on_nv12(product, spec),
        *without_alpha(product, spec, frame, sets_for(frame))]
    if spec.radius == 100:
        small = Filter(spec.name, 5)
        expected = small.of_rgba(frame)
        contenders.append(ours(
            product, "ours, radius 5", small.op(product), frame,
            lambda result, _: spec.verify(result, expected)))
    case = moving_case(product, frame, spec.of_rgba(frame), spec.verify,
                       contenders)
    # A round must reach the last buffers of NV12, which has more of them.
    case.sets = sets_for(frame[:HEIGHT * 3 // 8])
    return case


def in_regions(product, spec):
    """They move with every frame, and are in place for the last."""
    frame = textured(HEIGHT, WIDTH, 4)
    expected = frame.astype(float)
    whole = None if spec.name == "pixelate" else spec.of_rgba(frame)
    for x, y, width, height in REGIONS:
        area = np.s_[y:y + height, x:x + width]
        expected[area] = (
            references.weighted_by_alpha(references.pixelated, frame[area])
            if whole is None else whole[area])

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


def by_sampling(product, spec, from_host):
    frame = textured(HEIGHT, WIDTH, 4)
    make = product.uploading if from_host else partial(ours, product)
    return Case(
        [make("ours" if sampling == "auto" else sampling,
              spec.op(product, sampling=sampling), frame)
         for sampling in SAMPLINGS],
        spec.of_rgba(frame), spec.verify, 1, "frames/s",
        1 if from_host else sets_for(frame))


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
                1, "frames/s")


def cases_for(product):
    cpu = product.is_cpu()
    copies = {
        GAUSSIANS[1]: 1.4, GAUSSIANS[2]: 1.8, GAUSSIANS[4]: 2.8,
        GAUSSIANS[7]: 4.5, GAUSSIANS[30]: None, Filter("sobel", 1): 1.8,
        Filter("median", 1): 2, Filter("median", 2): 9,
        Filter("convolve", 3): 5,
        **{Filter(name, 100): None for name in ("box", "erode", "dilate")}}
    cases = {}

    for spec, most in copies.items():
        limits = [TimeLimit("ours, NV12", 0.6, "ours")]
        if most:
            limits.append(TimeLimit("ours", most, "device copy"))
        if spec.radius == 100:
            limits.append(TimeLimit("ours", 3, "ours, radius 5"))
        cases[f"filter {spec} 4K"] = (
            partial(on_device, spec=spec),
            {"OpenCV": 1.2} if cpu and spec == GAUSSIANS[2] else {},
            [] if cpu else limits)
    for spec in GAUSSIANS[6], Filter("pixelate", 0):
        cases[f"filter {spec} 4K, four regions"] = (
            partial(in_regions, spec=spec), {},
            [] if cpu else [TimeLimit("ours", 1.3, "device copy")])
    if cpu:
        cases[f"filter {GAUSSIANS[6]} 4K AYUV, whole pipeline"] = (
            blur_pipeline, {"gaussianblur": 6})

    for spec in [*(GAUSSIANS[radius] for radius in (1, 2, 4, 7)),
                 Filter("convolve", 3), Filter("median", 2)]:
        for place in "device", "host":
            cases[f"sampling {spec} 4K, from the {place}"] = (
                partial(by_sampling, spec=spec, from_host=place == "host"), {},
                [TimeLimit("ours", 1.1, other)
                 for other in ("image", "buffer")])
    return cases
