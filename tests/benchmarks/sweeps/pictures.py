# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames that repeat a random tile, so that a small reference gives the right
value of every sample, however heavy the filter."""

import sys
from dataclasses import dataclass

import numpy as np

from case import HEIGHT, WIDTH, random_array

SIZES = {"4K": (HEIGHT, WIDTH), "1080p": (1080, 1920), "360p": (360, 640)}
# Down and across. They are prime, so no kernel's tiles are a period apart.
LEAST_PERIODS = 113, 127
PACKED_CHANNELS = {"RGBA": 4, "RGBx": 4, "RGB": 3, "RGBA64_LE": 4, "GRAY8": 1}
CHROMA_STEPS = {"NV12": (2, 2), "I420": (2, 2), "P010_10LE": (2, 2),
                "YUY2": (1, 2)}


@dataclass(frozen=True)
class Format:
    """A frame is a flat array, since no row of these sizes is padded."""
    name: str
    size: str

    @property
    def shape(self):
        return SIZES[self.size]

    @property
    def dtype(self):
        return np.dtype("u2" if self.name.endswith("LE") else "u1")

    @property
    def code(self):
        """P010 has its 10 bits at the top of a word."""
        return 64 if self.name == "P010_10LE" else 1

    @property
    def steps(self):
        """Each plane's subsampling, down and across."""
        chroma = CHROMA_STEPS.get(self.name)
        return [(1, 1), chroma, chroma] if chroma else [(1, 1)]

    @property
    def ranges(self):
        """Each plane's black, and how far white is from it."""
        if self.name not in CHROMA_STEPS:
            return [(0, np.iinfo(self.dtype).max)]
        unit = 256 ** (self.dtype.itemsize - 1)
        return [(16 * unit, 219 * unit), *[(128 * unit, 224 * unit)] * 2]

    def empty(self):
        samples = PACKED_CHANNELS.get(self.name) or sum(
            1 / (down * across) for down, across in self.steps)
        return np.empty(int(np.prod(self.shape) * samples), self.dtype)

    def planes(self, frame):
        """Views of rows, columns and channels: one of RGB or grey, or one each
        of Y, U and V."""
        height, width = self.shape
        if self.name in PACKED_CHANNELS:
            return [frame.reshape(height, width, -1)]
        if self.name == "YUY2":
            rows = frame.reshape(height, -1, 1)
            return [rows[:, ::2], rows[:, 1::4], rows[:, 3::4]]
        luma, chroma = np.split(frame, [height * width])
        half = height // 2, width // 2
        return [luma.reshape(height, width, 1),
                *(chroma.reshape(2, *half, 1) if self.name == "I420"
                  else np.split(chroma.reshape(*half, 2), 2, -1))]


def textured_tile(periods, channels, dtype):
    """Noise on slopes, so that no filter's result is flat or saturated."""
    full = np.iinfo(dtype).max
    phases = (np.arange(period)[:, None] / period + np.arange(channels) / 5
              for period in periods)
    down, across = ((0.74 * full * abs(phase % 1 - 0.5)).astype(dtype)
                    for phase in phases)
    return (down[:, None] + across
            + random_array((*periods, channels), dtype.itemsize) // 4)


def fold(length, period, radius):
    """For each place on an axis, the place on a shorter one whose window holds
    the same samples. The shorter axis leaves out whole periods."""
    left_out = max(length - 2 * radius - period, 0) // period * period
    places = np.arange(length)
    places[radius:-radius] = radius + places[:-2 * radius] % period
    places[-radius:] -= left_out
    return places


@dataclass
class Expected:
    """The right values of a frame's planes, with the rows folded."""
    planes: list
    rows: list
    ignores_fourth: bool = False

    def errors(self, planes):
        """The least and the greatest difference from them."""
        extremes = []
        for got, right, rows in zip(planes, self.planes, self.rows):
            for y in range(0, len(rows), 16):
                error = got[y:y + 16] - right[rows[y:y + 16]]
                if got.shape[2] == 4 and self.ignores_fourth:
                    error[..., 3] = 0
                extremes += [error.min(), error.max()]
        return np.min(extremes), np.max(extremes)

    def check(self, below, above):
        """A contender's verify for a list of planes."""
        def verify(planes, _):
            least, greatest = self.errors(planes)
            if -below <= least and greatest <= above:
                return True
            print(f"The errors range from {least:.2f} to {greatest:.2f}.",
                  file=sys.stderr)
            return False

        return verify


class Picture:
    """A frame for filters of up to that radius."""

    def __init__(self, video_format, radius, opaque=False):
        self.format = video_format
        self.frame = video_format.empty()
        self.planes = video_format.planes(self.frame)
        # A window that held a whole period would give a flat result.
        periods = [max(least, 6 * radius + 1) for least in LEAST_PERIODS]
        self.folds = []
        for plane in self.planes:
            tile = textured_tile(periods, plane.shape[2], plane.dtype)
            tile -= tile % video_format.code
            if opaque:
                tile[..., 3] = np.iinfo(plane.dtype).max
            wide = tile.take(np.arange(plane.shape[1]), 1, mode="wrap")
            for y in range(0, len(plane), len(wide)):
                plane[y:y + len(wide)] = wide[:len(plane) - y]
            self.folds.append([
                fold(length, period, radius) if length > 2 * radius
                else np.arange(length)
                for length, period in zip(plane.shape, periods)])

    def expected(self, reference):
        """reference(samples, index of their plane) filters in float64."""
        full = np.iinfo(self.frame.dtype).max + 1 - self.format.code
        planes = []
        for i, (rows, columns) in enumerate(self.folds):
            small = self.planes[i][:rows[-1] + 1, :columns[-1] + 1]
            right = reference(small, i).astype(np.float32).clip(0, full)
            planes.append(right.take(columns, 1))
        return Expected(planes, [rows for rows, _ in self.folds])
