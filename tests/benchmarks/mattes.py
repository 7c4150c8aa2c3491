# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of climagefilter with a matte: a video call's blurred background.
The matte is white where the speaker is, and each frame gets a new one."""

from functools import partial

import numpy as np

import filterpeers
from case import (HEIGHT, PIPELINE, WIDTH, Case, TimeLimit, random_array,
                  sets_for)
from filters import GAUSSIANS, textured

BLUR = GAUSSIANS[30]
PLAIN = f"climagefilter name=timed sigma={BLUR.sigma}"
BACKGROUND = PLAIN + " invert-regions=true"
CAPS = "video/x-raw,format={},width={},height={},framerate=30/1"
SIDE = 256
WARM_UP = 13


def portrait():
    """A head and shoulders, with an edge that is a few samples wide."""
    y, x = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE
    head = np.hypot((x - 0.5) / 0.11, (y - 0.38) / 0.26)
    shoulders = np.hypot((x - 0.5) / 0.3, (y - 1.05) / 0.45)
    depth = 1 - np.minimum(head, shoulders)
    return np.uint8(np.rint(255 * np.clip(0.5 + 8 * depth, 0, 1)))


def noise():
    """No part of the frame is left as it is, or filtered whole."""
    return random_array((SIDE, SIDE))


MATTES = {"portrait": portrait, "noise": noise}


def stretched(matte, rows, columns):
    """Bilinearly, with centres at half-integers and the edges repeated."""
    for axis, count in enumerate((rows, columns)):
        known = np.arange(matte.shape[axis])
        places = (np.arange(count) + 0.5) * len(known) / count - 0.5
        matte = np.apply_along_axis(partial(np.interp, places, known), axis,
                                    matte)
    return matte


def with_blurred_background(planes, subject):
    results = []
    for step, plane in enumerate(planes, 1):
        share = stretched(1 - subject / 255, *plane.shape[:2])[..., None]
        total = BLUR.of(share, step)
        blurred = BLUR.of(share * plane, step) / np.where(total > 0, total, 1)
        results.append(plane + share * (blurred - plane))
    return np.append(*results)


def nv12_planes(width, height):
    return [textured(height // n, width // n, n) for n in (1, 2)]


def check_as_plain_blur(contender, planes):
    expected = np.append(BLUR.of(planes[0]), BLUR.of(planes[1], 2))
    contender.verify = lambda result, _: BLUR.verify(result, expected)
    return contender


def on_device(product, subject):
    """The mattes come from system memory, as a model's do, so their upload is
    timed too. The subject moves, and is in place for the last frame."""
    planes, matte = nv12_planes(WIDTH, HEIGHT), subject()
    frame = np.append(*planes)
    sets = sets_for(frame)
    moving = np.stack([np.roll(matte, 3 * i, 1)
                       for i in reversed(range(sets))])

    def resident(name, element, side=()):
        return product.resident(
            name, f"clupload ! {element} ! cldownload",
            CAPS.format("NV12", WIDTH, HEIGHT), frame, sets,
            1 if product.is_cpu() else 2000, side)

    return Case(
        [resident("ours", BACKGROUND,
                  ("sink_matte", CAPS.format("GRAY8", SIDE, SIDE), moving)),
         check_as_plain_blur(resident("without a matte", PLAIN), planes)],
        with_blurred_background(planes, matte), BLUR.verify, 1, "frames/s",
        sets, pace=PIPELINE)


def whole_pipeline(product, subject, width=1280, height=720):
    """The mattes are equal, so that every frame can be checked by its sum."""
    planes, matte = nv12_planes(width, height), subject()
    frame = np.append(*planes)
    count = 60 if product.is_cpu() else 1000
    mattes = product.file_of(np.tile(matte, (WARM_UP + count, 1)))

    def pipeline(name, elements):
        return product.pipeline(
            name, f"{elements} ! queue", CAPS.format("NV12", width, height),
            frame, frame, f"--pool --warm-up {WARM_UP}", lambda _: count)

    ours = pipeline(
        "ours", f"timed.sink filesrc location={mattes} blocksize={matte.size} "
        f"! rawvideoparse format=gray8 width={SIDE} height={SIDE} "
        f"! timed.sink_matte {BACKGROUND}")
    return Case(
        [ours, check_as_plain_blur(pipeline("without a matte", PLAIN), planes),
         *filterpeers.opencv_background_blur(product, planes, matte, BLUR)],
        with_blurred_background(planes, matte), BLUR.verify, 1, "frames/s",
        pace=PIPELINE)


def cases_for(product):
    limits = ([] if product.is_cpu()
              else [TimeLimit("ours", 2, "without a matte")])
    cases = {}
    for name, subject in MATTES.items():
        cases[f"matte of {name}, {BLUR} 4K NV12"] = (
            partial(on_device, subject=subject), {}, limits)
        cases[f"matte of {name}, {BLUR} 720p NV12, whole pipeline"] = (
            partial(whole_pipeline, subject=subject), {}, [])
    return cases
