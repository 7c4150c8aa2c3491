# SPDX-License-Identifier: LGPL-2.1-or-later
"""NPP's filters. They take alpha for a fourth colour, and get the components
of YUV in planes of their own."""

from ctypes import byref, c_float, c_int, c_uint, c_void_p
from functools import cache

import numpy as np

import references
from filterpeers import NPP_SIGMAS, NppPair, npp_stream
from peers import cuda_for, optional_library
from timing import Contender, Failure, repeat

NAME = "NPP"
REPLICATE = 2
# By radius: the names of NPP's own masks.
MASKS = {1: 200, 2: 201}
# How far a result may be below and above the right one. NPP rounds down, in
# each pass.
EXACT, ONE_PASS, TWO_PASSES = (0, 0), (1.5, 1), (2.5, 1)
# Its manual does not say how channels are compared, and gives both shapes.
BILATERALS = [{"distance": distance, "is_round": is_round}
              for is_round in (False, True)
              for distance in ("each", "sum", "euclidean")]

library = cache(optional_library)


class Plane:
    """Makes the steps that filter one plane: step(input, output), which are
    addresses on the device."""

    def __init__(self, torch, samples, window):
        self.torch, self.samples, self.window = torch, samples, window
        self.stream = npp_stream(torch)
        height, width, self.channels = samples.shape
        self.size = NppPair(width, height)
        self.stride = width * self.channels * samples.itemsize
        self.kept = []

    def keep(self, tensor):
        self.kept.append(tensor)
        return c_void_p(tensor.data_ptr())

    def floats(self, array):
        return self.keep(self.torch.from_numpy(
            np.ascontiguousarray(array, np.float32)).cuda())

    def scratch(self, size):
        return self.keep(self.torch.empty(
            max(size, 1), dtype=self.torch.uint8, device="cuda"))

    def call(self, name, *arguments):
        kind = f"{8 * self.samples.itemsize}u_C{self.channels}R"
        function = getattr(library("nppim" if "Erode" in name else "nppif"),
                           f"nppi{name}_{kind}_Ctx")
        status = function(*arguments, self.stream)
        if status < 0:
            raise Failure(f"NPP returned status {status}.")

    def bordered(self, name, *arguments, last=()):
        return lambda source, target: self.call(
            name, source, self.stride, self.size, NppPair(0, 0), target,
            self.stride, self.size, *arguments, REPLICATE, *last)

    def in_turn(self, first, second):
        between = self.scratch(self.samples.nbytes)
        return lambda a, b: (first(a, between), second(between, b))

    def extent(self, down=True, across=True):
        """The window's size and anchor, along those axes."""
        y, x = self.window.radii[0] * down, self.window.radii[1] * across
        return NppPair(2 * x + 1, 2 * y + 1), NppPair(x, y)

    def separable(self):
        column, row = self.window.weights
        return self.in_turn(*(
            self.bordered(f"Filter{name}Border32f", self.floats(weights),
                          len(weights), len(weights) // 2)
            for name, weights in [("Row", row), ("Column", column)]))

    def given_gaussian(self):
        weights = self.window.weights[0]
        return self.bordered("FilterGaussAdvancedBorder", len(weights),
                             self.floats(weights))

    def built_in_gaussian(self):
        return self.bordered("FilterGaussBorder", MASKS[self.window.radii[0]])

    def box(self):
        return self.bordered("FilterBoxBorder", *self.extent())

    def wide_box(self):
        size = c_int()
        library("nppif").nppiFilterBoxBorderAdvancedGetDeviceBufferSize(
            self.size, self.channels, byref(size))
        return self.bordered("FilterBoxBorderAdvanced", *self.extent(),
                             last=[self.scratch(size.value)])

    def erode_3x3(self):
        return self.bordered("Erode3x3Border")

    def minimum(self, **axes):
        return self.bordered("FilterMinBorder", *self.extent(**axes))

    def separable_minimum(self):
        return self.in_turn(self.minimum(down=False),
                            self.minimum(across=False))

    def convolve(self):
        return self.bordered(
            "FilterBorder32f", self.floats(self.window.mask[::-1, ::-1]),
            *self.extent())

    def bilateral(self):
        return self.bordered(
            "FilterBilateralGaussBorder", self.window.radii[0], 1,
            c_float(self.window.sigma_color ** 2),
            c_float(self.window.sigmas[0] ** 2))

    def median(self):
        """It has no border, so its input is padded beforehand."""
        (y, x), (mask, anchor) = self.window.radii, self.extent()
        self.samples = references.padded(self.samples, (y, x))
        stride, pixel = self.samples[0].nbytes, self.samples[0, 0].nbytes
        size = c_uint()
        self.call("FilterMedianGetBufferSize", self.size, mask, byref(size))
        scratch = self.scratch(size.value)
        return lambda source, target: self.call(
            "FilterMedian", c_void_p(source.value + y * stride + x * pixel),
            stride, target, self.stride, self.size, mask, anchor, scratch)


def ways_for(windows):
    """Those whose time grows with the window's area are left out where another
    is far ahead."""
    first = windows[0]
    radius = first.radii[0]
    is_square = all(len(set(each.radii)) == 1 for each in windows)
    is_built_in = len(windows) == 1 and (
        first.sigmas[0] == NPP_SIGMAS.get(radius))
    ways = {
        "gaussian": [
            ("rows, then columns", Plane.separable, TWO_PASSES, True),
            ("given weights", Plane.given_gaussian, ONE_PASS,
             is_square and radius <= 15),
            ("built-in mask", Plane.built_in_gaussian, ONE_PASS, is_built_in)],
        "box": [("direct", Plane.box, ONE_PASS, radius <= 25),
                ("for large masks", Plane.wide_box, ONE_PASS, True),
                ("rows, then columns", Plane.separable, TWO_PASSES, True)],
        "erode": [("3x3", Plane.erode_3x3, EXACT, radius == 1),
                  ("direct", Plane.minimum, EXACT, radius <= 7),
                  ("rows, then columns", Plane.separable_minimum, EXACT,
                   True)],
        "convolve": [("", Plane.convolve, ONE_PASS, True)],
        "bilateral": [("no alpha", Plane.bilateral, ONE_PASS, is_square)],
        "median": [("padded input", Plane.median, EXACT, True)],
    }
    return [way for *way, applies in ways.get(first.name, []) if applies]


def contender(torch, planes, windows, way, sets):
    filters = [Plane(torch, *pair) for pair in zip(planes, windows)]
    steps = [way(each) for each in filters]
    inputs, outputs = [], []
    for each, plane in zip(filters, planes):
        given = torch.from_numpy(
            np.ascontiguousarray(each.samples).view(np.uint8)).cuda()
        inputs.append([each.keep(given.clone()) for _ in range(sets)])
        outputs.append([torch.full((plane.nbytes,), 255, dtype=torch.uint8,
                                   device="cuda") for _ in range(sets)])

    def step(i):
        for run, sources, targets in zip(steps, inputs, outputs):
            run(sources[i % sets], c_void_p(targets[i % sets].data_ptr()))

    return Contender(
        NAME, repeat(step, torch.cuda.synchronize),
        lambda: [targets[-1].cpu().numpy().view(plane.dtype).reshape(
            plane.shape) for targets, plane in zip(outputs, planes)],
        compiles=False)


def all_for(product, planes, windows, expected, sets):
    torch = cuda_for(product)
    if not torch or not library("nppif") or not library("nppim"):
        return []
    found = []
    for detail, way, bounds in ways_for(windows):
        found.append(contender(torch, planes, windows, way, sets))
        found[-1].detail, found[-1].verify = detail, expected.check(*bounds)
    return found
