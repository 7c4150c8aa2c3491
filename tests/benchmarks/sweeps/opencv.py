# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV's filters. They take alpha for a fourth colour, and get the
components of YUV in planes of their own."""

import numpy as np

from filterpeers import opencv_for
from timing import Contender, repeat

NAME = "OpenCV"
BILATERALS = [{"distance": "sum", "is_round": True}]
# In codes. The weights of its gaussian have eight bits.
BOUNDS = {"gaussian": 4, "median": 0, "erode": 0, "dilate": 0}


def call_for(cv2, window, is_bytes, is_cpu):
    """call(input, output), or None where OpenCV has no such filter."""
    height, width = (2 * radius + 1 for radius in window.radii)
    edge = {"borderType": cv2.BORDER_REPLICATE}
    shape, mask = np.ones((height, width), np.uint8), np.float32(window.mask)

    def blur(a, b):
        if is_cpu:
            return cv2.GaussianBlur(a, (width, height), window.sigmas[1], b,
                                    window.sigmas[0], **edge)
        # That function would take bytes back to the CPU.
        column, row = map(np.float32, window.weights)
        return cv2.sepFilter2D(a, -1, row, column, b, **edge)

    calls = {
        "gaussian": blur,
        "box": lambda a, b: cv2.blur(a, (width, height), b, **edge),
        "convolve": lambda a, b: cv2.filter2D(a, -1, mask, b, **edge),
        "erode": lambda a, b: cv2.erode(a, shape, b, **edge),
        "dilate": lambda a, b: cv2.dilate(a, shape, b, **edge),
    }
    if width == height and (is_bytes or width <= 5):
        calls["median"] = lambda a, b: cv2.medianBlur(a, width, b)
    if width == height and is_bytes:
        calls["bilateral"] = lambda a, b: cv2.bilateralFilter(
            a, width, window.sigma_color, window.sigmas[0], b, **edge)
    return calls.get(window.name)


def all_for(product, planes, windows, expected, sets):
    cv2, cpu = opencv_for(product), product.is_cpu()
    calls = [cv2 and call_for(cv2, window, planes[0].itemsize == 1, cpu)
             for window in windows]
    if not all(calls):
        return []
    place = np.copy if cpu else cv2.UMat
    planes = [np.ascontiguousarray(plane) for plane in planes]
    inputs = [[place(plane) for _ in range(sets)] for plane in planes]
    outputs = [[place(np.full_like(plane, 255)) for _ in range(sets)]
               for plane in planes]

    def step(i):
        for call, sources, targets in zip(calls, inputs, outputs):
            call(sources[i % sets], targets[i % sets])

    def result():
        return [(targets[-1] if cpu else targets[-1].get()).reshape(
            plane.shape) for targets, plane in zip(outputs, planes)]

    detail = f"{cv2.getNumThreads()} threads" if cpu else "OpenCL"
    if windows[0].name == "bilateral":
        detail += ", no alpha, round window"
    bound = BOUNDS.get(windows[0].name, 1)
    return [Contender(
        NAME, repeat(step, (lambda: None) if cpu else cv2.ocl.finish), result,
        f"{cv2.__version__}, {detail}", expected.check(bound, bound),
        compiles=not cpu)]
