# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plain results in float64, and the tests that every contender must pass."""

from dataclasses import dataclass
from typing import Optional

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def gaussian_weights(sigma, radius):
    weights = np.exp(-np.arange(-radius, radius + 1) ** 2 / (2 * sigma**2))
    return weights / weights.sum()


def padded(plane, radii):
    return np.pad(plane, [(radii[0],) * 2, (radii[1],) * 2, (0, 0)], "edge")


def sum_down(plane, weights):
    """The weights form a band matrix, applied a few rows at a time."""
    strip, reach = 32, len(weights) - 1
    band = np.array([np.pad(weights, (y, strip - 1 - y))
                     for y in range(strip)])
    rows = padded(plane, (reach // 2, 0)).reshape(len(plane) + reach, -1)
    rows = rows.astype(float, copy=False)
    result = np.empty((len(plane), rows.shape[1]))
    for y in range(0, len(plane), strip):
        count = min(strip, len(plane) - y)
        np.matmul(band[:count, :count + reach], rows[y:y + count + reach],
                  out=result[y:y + count])
    return result.reshape(plane.shape)


def merge_down(plane, merge, radius):
    """Each step joins two windows into one that is up to twice as long."""
    rows, length = padded(plane, (radius, 0)), 1
    while step := min(length, 2 * radius + 1 - length):
        rows, length = merge(rows[:-step], rows[step:]), length + step
    return rows


def correlate(plane, mask):
    values = padded(plane, np.array(mask.shape) // 2)
    shape = values.shape[:2]
    spectrum = (np.fft.rfft2(values.astype(float), axes=(0, 1))
                * np.fft.rfft2(mask, shape).conj()[..., None])
    return np.fft.irfft2(spectrum, shape, (0, 1))[:len(plane), :plane.shape[1]]


@dataclass
class Window:
    """A filter as one plane sees it. Pairs are down and across. Planes have
    rows, columns and channels, and their edge pixels are repeated."""
    name: str
    radii: tuple
    sigmas: tuple
    # In codes.
    sigma_color: float
    mask: Optional[np.ndarray]

    @property
    def weights(self):
        """Of a gaussian or a box, for each axis."""
        sigmas = (np.inf, np.inf) if self.name == "box" else self.sigmas
        return list(map(gaussian_weights, sigmas, self.radii))

    def of(self, plane):
        if self.name == "convolve":
            return correlate(plane, self.mask)
        if self.name == "sobel":
            mask = np.outer([1, 2, 1], [-1, 0, 1])
            return np.hypot(correlate(plane, mask), correlate(plane, mask.T))
        if self.name in ("median", "bilateral"):
            return getattr(self, self.name)(plane)
        merge = {"erode": np.minimum, "dilate": np.maximum}.get(self.name)
        for axis in 1, 0:
            plane = np.ascontiguousarray(plane.swapaxes(0, 1))
            plane = (merge_down(plane, merge, self.radii[axis]) if merge
                     else sum_down(plane, self.weights[axis]))
        return plane

    def median(self, plane):
        sides = [2 * radius + 1 for radius in self.radii]
        middle = sides[0] * sides[1] // 2
        windows = sliding_window_view(padded(plane, self.radii), sides, (0, 1))
        # For integers, that kind of sort is a radix sort.
        return np.array([
            np.sort(row.reshape(*plane.shape[1:], -1), kind="stable")[
                ..., middle].copy() for row in windows])

    def bilateral(self, plane, alpha=None, distance="euclidean",
                  is_round=False):
        """Other libraries take the "sum" of the channels' differences, or
        "each" alone, and some leave out the window's corners."""
        def channels_first(array):
            return np.moveaxis(padded(array, self.radii), 2, 0).astype(
                float, order="C")

        values = channels_first(plane)
        alphas = None if alpha is None else channels_first(alpha)
        centre = np.moveaxis(plane, 2, 0).astype(float, order="C")
        sums = totals = 0
        for (y, x), weight in np.ndenumerate(np.outer(*self.weights)):
            if is_round and np.hypot(*np.subtract((y, x), self.radii)) > max(
                    self.radii):
                continue
            near = np.s_[:, y:y + len(plane), x:x + plane.shape[1]]
            differences = values[near] - centre
            squares = (abs(differences).sum(0) ** 2 if distance == "sum"
                       else differences**2 if distance == "each"
                       else (differences**2).sum(0))
            weight = weight * np.exp(squares / (-2 * self.sigma_color**2))
            if alphas is not None:
                weight *= alphas[near][0]
            sums += weight * values[near]
            totals += weight
        return np.moveaxis(sums / totals, 0, 2)


def weighted_by_alpha(average, rgba):
    """`average` of premultiplied pixels, divided by its alpha again."""
    values = rgba.astype(f"u{2 * rgba.itemsize}")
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


def is_coarsely_equal(result, expected):
    """For gaussianblur."""
    return np.abs(result - expected).max() <= 4


def relative_error(result, expected):
    return float(np.linalg.norm(result - expected) / np.linalg.norm(expected))


def error_of_first_rows(a, b):
    """For a product of float64, against one in extended precision."""
    exact = np.inner(a[:8].astype(np.longdouble),
                     b.T.astype(np.longdouble, order="C"))
    return lambda result, _: relative_error(result[:8], exact)
