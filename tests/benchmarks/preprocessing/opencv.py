# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV's preprocessing on the CPU. The border is written only once."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from peers import optional_module
from preprocessing import reference
from preprocessing.jobs import BLACK, GAIN, chroma_region, planes_of
from timing import Contender, repeat

NAME = "OpenCV"


def crop(plane, x, y, width, height):
    return plane[y:y + height, x:x + width]


def convert_first(cv2, luma, chroma, region, resize):
    x, y, width, height = region
    half = chroma_region(*region)
    rgb = cv2.cvtColorTwoPlane(crop(luma, *(2 * each for each in half)),
                               crop(chroma, *half), cv2.COLOR_YUV2RGB_NV12)
    return resize(crop(rgb, x % 2, y % 2, width, height))


def resize_first(cv2, luma, chroma, region, resize,
                 matrix=reference.decoding(reference.BT601)):
    return cv2.transform(
        cv2.merge([resize(crop(luma, *region)),
                   resize(crop(chroma, *chroma_region(*region)))]), matrix)


def contender(product, cv2, job, chain, mode, detail):
    inputs = [planes_of(job.smooth_frame().copy()) for _ in range(job.sets)]
    outputs = [job.black() for _ in range(job.sets)]
    regions = job.regions.tolist()
    # A table normalises and converts at once. As integers, float16 works too.
    bits = f"i{outputs[0].itemsize}"
    tables = (np.outer(GAIN, range(256)) + BLACK[:, None]).astype(
        job.type).view(bits)
    # Regions are too small for OpenCV's own threads to share well.
    pool = ThreadPoolExecutor(cv2.getNumThreads())
    product.cleanups.append(pool.shutdown)

    def resize(image):
        return cv2.resize(image, (job.side, job.height), interpolation=mode)

    def step(i):
        def fill(picture, region):
            rgb = chain(cv2, *inputs[i], region, resize)
            for plane, table, target in zip(cv2.split(rgb), tables, picture):
                cv2.LUT(plane, table, target)

        list((pool.map if job.n_regions else map)(
            fill, job.picture(outputs[i].view(bits)), regions[i]))

    return Contender(NAME, repeat(lambda i: step(i % job.sets)),
                     lambda: outputs[-1], detail,
                     reference.peer_check(job, reference.BT601))


def all_for(product, job):
    cv2 = product.is_cpu() and optional_module("cv2")
    if not cv2:
        return []
    ways = [(convert_first, cv2.INTER_AREA, "convert, then area"),
            (resize_first, cv2.INTER_AREA, "area, then convert")]
    if job.n_regions:
        ways += [(convert_first, cv2.INTER_LINEAR,
                  "convert, then linear; aliases")]
    return [contender(product, cv2, job, *way) for way in ways]
