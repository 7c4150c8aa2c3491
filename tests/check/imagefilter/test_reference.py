# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks the filters' reference, filterreference.c, against SciPy."""

import os
import unittest
from ctypes import (CDLL, Structure, byref, c_char_p, c_double, c_int, c_uint,
                    c_void_p)

import numpy as np
from scipy import ndimage

REFERENCE = CDLL(os.environ["FILTER_REFERENCE"])
MODES = {"clamp": "nearest", "mirror": "mirror", "wrap": "wrap",
         "black": "constant"}
MASK = np.array([[1, 0.5, -1, 0], [2, 3, 0, -0.25], [0, 1, 0.75, 1]])


class Filter(Structure):
    _fields_ = [
        *((name, c_char_p) for name in ["name", "components", "border"]),
        *((name, c_double) for name in
          ["sigma", "sigma_color", "amount", "scale", "offset"]),
        *((name, c_uint) for name in
          ["radius", "block_size", "unnormalized", "mask_width",
           "mask_height"]),
        ("mask", c_void_p),
        # The members that describe regions and the matte.
        ("unused", c_void_p * 9)]


class Image(Structure):
    _fields_ = [
        *((name, c_int) for name in
          ["width", "height", "step_x", "step_y", "first_y"]),
        ("values", c_void_p), ("alpha", c_void_p)]


def image_of(values, alpha=None):
    return Image(*reversed(values.shape), 1, 1, 0, values.ctypes.data,
                 None if alpha is None else alpha.ctypes.data)


def ours(name, border, values, mask=None, alpha=None):
    result = np.zeros_like(values)
    mask = MASK if name == "convolve" else mask
    settings = Filter(name.encode(), b"auto", border.encode(), sigma=1.5,
                      sigma_color=0.3, amount=2, scale=1, radius=3)
    if mask is not None:
        settings.mask_height, settings.mask_width = mask.shape
        settings.mask = mask.ctypes.data
    REFERENCE.apply_filter(byref(settings), byref(image_of(values, alpha)),
                           None, c_void_p(result.ctypes.data))
    return result


def bilateral_mean(window):
    y, x = np.mgrid[-3:4, -3:4].reshape(2, -1)
    return np.average(window, weights=np.exp(
        -(x**2 + y**2) / (2 * 1.5**2) - (window - window[24])**2 / 0.18))


def scipys(values, mode):
    def run(function, *arguments, **options):
        return function(values, *arguments, mode=mode, **options)

    def magnitude(mask):
        return np.hypot(run(ndimage.correlate, mask),
                        run(ndimage.correlate, np.rot90(mask)))

    blurred = run(ndimage.gaussian_filter, 1.5, truncate=2)
    return {
        "gaussian": blurred,
        "box": run(ndimage.uniform_filter, 7),
        "sharpen": values + 2 * (values - blurred),
        "sobel": np.hypot(run(ndimage.sobel, 0), run(ndimage.sobel, 1)),
        "scharr": magnitude(np.outer([3, 10, 3], [-1, 0, 1])),
        "prewitt": np.hypot(run(ndimage.prewitt, 0), run(ndimage.prewitt, 1)),
        "roberts": np.hypot(*(run(ndimage.correlate, mask, origin=-1) for mask
                              in ([[1, 0], [0, -1]], [[0, 1], [-1, 0]]))),
        "laplacian": abs(run(ndimage.laplace)),
        "convolve": run(ndimage.correlate, MASK / MASK.sum()),
        "median": run(ndimage.median_filter, 7),
        "erode": run(ndimage.grey_erosion, 7),
        "dilate": run(ndimage.grey_dilation, 7),
        "open": run(ndimage.grey_opening, 7),
        "close": run(ndimage.grey_closing, 7),
        "bilateral": run(ndimage.generic_filter, bilateral_mean, 7),
    }


class Reference(unittest.TestCase):
    def test_filters_equal_scipys_with_every_border(self):
        for shape in (15, 21), (2, 3), (1, 9):
            values = np.random.default_rng(1).uniform(-0.2, 1, shape)
            for border, mode in MODES.items():
                for name, expected in scipys(values, mode).items():
                    np.testing.assert_allclose(
                        ours(name, border, values), expected, atol=1e-12,
                        err_msg=f"{name}, {border}, {shape}")

    def test_shapes_equal_scipys_footprints(self):
        values = np.random.default_rng(1).random((15, 21))
        shape = np.array([[1., 0, 0, 2, 0], [0, -1, 1, 0, 0], [1, 0, 0, 0, 3]])
        for border, mode in MODES.items():
            options = {"footprint": shape != 0, "mode": mode}
            for name, function in [("erode", ndimage.minimum_filter),
                                   ("dilate", ndimage.maximum_filter),
                                   ("open", ndimage.grey_opening),
                                   ("median", ndimage.median_filter)]:
                np.testing.assert_array_equal(
                    ours(name, border, values, shape),
                    function(values, **options), f"{name}, {border}")

    def test_blurs_with_alpha_equal_scipys_of_premultiplied_colours(self):
        values, alpha = np.random.default_rng(1).random((2, 15, 21))
        for name in "gaussian", "box":
            np.testing.assert_allclose(
                ours(name, "mirror", values, alpha=alpha),
                scipys(values * alpha, "mirror")[name] /
                scipys(alpha, "mirror")[name])

    def test_blocks_equal_scipys_means_by_label(self):
        values = np.random.default_rng(1).random((15, 21))
        y, x = np.mgrid[:9, :14] // 4
        expected, result = values.copy(), values.copy()
        expected[2:11, 3:17] = ndimage.mean(
            values[2:11, 3:17], y * 4 + x, y * 4 + x)
        squares = (c_int * 10)(3, 2, 14, 9, 3, 2, 14, 9, 4, 1)
        REFERENCE.pixelate(byref(image_of(values)), squares,
                           c_void_p(result.ctypes.data))
        np.testing.assert_allclose(result, expected)


if __name__ == "__main__":
    unittest.main()
