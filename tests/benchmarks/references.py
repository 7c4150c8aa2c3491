# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plain results in float64, and the tests that every contender must pass."""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np


def gaussian_weights(sigma, radius):
    weights = np.exp(-np.arange(-radius, radius + 1) ** 2 / (2 * sigma**2))
    return weights / weights.sum()


def shifts(padded, rows, columns):
    """A view for each place in a window of that size."""
    height, width = padded.shape[0] - rows + 1, padded.shape[1] - columns + 1
    return [padded[y:y + height, x:x + width]
            for y, x in np.ndindex(rows, columns)]


def correlate(padded, mask):
    values = padded.astype(np.float64, copy=False)
    return sum(weight * view for weight, view in
               zip(mask.ravel(), shifts(values, *mask.shape)))


def over_square(merge, padded, side):
    columns = reduce(merge, shifts(padded, side, 1))
    return reduce(merge, shifts(columns, 1, side))


def in_window(name, padded, radius, sigma, mask):
    side = 2 * radius + 1
    if name == "gaussian":
        weights = gaussian_weights(sigma, radius)
        return correlate(correlate(padded, weights[:, None]), weights[None])
    if name == "box":
        return over_square(np.add, padded.astype(np.uint32), side) / side**2
    if name == "sobel":
        mask = np.outer([1, 2, 1], [-1, 0, 1])
        return np.hypot(correlate(padded, mask), correlate(padded, mask.T))
    if name == "convolve":
        return correlate(padded, mask)
    if name == "median":
        return np.median(np.stack(shifts(padded, side, side), -1), -1)
    return over_square({"erode": np.minimum, "dilate": np.maximum}[name],
                       padded, side)


def filtered(name, plane, radius, sigma=0, mask=None):
    """Of rows, columns and channels, with the edge pixels repeated."""
    padded = np.pad(plane, ((radius,) * 2, (radius,) * 2, (0, 0)), "edge")
    strip = 16
    with ThreadPoolExecutor() as pool:
        return np.concatenate(list(pool.map(
            lambda y: in_window(name, padded[y:y + strip + 2 * radius], radius,
                                sigma, mask),
            range(0, len(plane), strip))))


def weighted_by_alpha(average, rgba):
    """`average` of premultiplied pixels, divided by its alpha again."""
    values = rgba.astype(np.uint16)
    values[..., :3] *= values[..., 3:]
    result = average(values)
    result[..., :3] /= result[..., 3:]
    return result


def pixelated(plane):
    """In blocks of an eighth of its longer side, which must fill it."""
    rows, columns, channels = plane.shape
    side = max(rows, columns) // 8
    blocks = plane.reshape(-1, side, columns // side, side, channels)
    return blocks.mean((1, 3)).repeat(side, 0).repeat(side, 1)


def rotate_yuy2(frame):
    """Clockwise. The last axis is a pixel's luma, and U or V in turn."""
    rotated = np.rot90(frame, -1).copy()
    for odd in 0, 1:
        chroma = np.rot90(frame[:, odd::2, 1].repeat(2, 1), -1).astype(int)
        rotated[:, odd::2, 1] = (chroma[:, 0::2] + chroma[:, 1::2] + 1) >> 1
    return rotated


def is_exact(result, expected):
    if result.ndim != 2 or result.shape != expected.shape:
        return np.array_equal(result, expected)
    # In strips, which keeps a transposed view in the cache.
    return all(np.array_equal(result[:, x:x + 200], expected[:, x:x + 200])
               for x in range(0, result.shape[1], 200))


def is_within_one_code(result, expected):
    return np.abs(result - expected).max() <= 1


def is_byte_result(result, expected):
    return is_within_one_code(result, expected.clip(0, 255))


def is_truncated(result, expected):
    """For NPP, which rounds down."""
    return is_within_one_code(result + 0.5, expected)


def is_coarsely_equal(result, expected):
    """For OpenCV, which rounds its weights to eight bits."""
    return np.abs(result - expected).max() <= 4


def relative_error(result, expected):
    return float(np.linalg.norm(result - expected) / np.linalg.norm(expected))


def error_of_first_rows(a, b):
    """For a product of float64, against one in extended precision."""
    exact = np.inner(a[:8].astype(np.longdouble),
                     b.T.astype(np.longdouble, order="C"))
    return lambda result, _: relative_error(result[:8], exact)
