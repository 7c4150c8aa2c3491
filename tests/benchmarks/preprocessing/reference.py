# SPDX-License-Identifier: LGPL-2.1-or-later
"""The right tensor in float64, and the checks of a result against it."""

import sys
from functools import cache

import numpy as np

from conversions import frames
from conversions.reference import grids, weights
from preprocessing.jobs import BLACK, GAIN, SOURCE, chroma_region

# The shares of red and of blue in luma.
BT709, BT601 = (0.2126, 0.0722), (0.299, 0.114)
# For ours, in 8-bit codes, before the result is rounded to its type.
BOUND = 0.01
# Peers round after each step, and shift the chroma of a region that starts or
# ends at an odd pixel.
PEER_BOUND = 5


def decoding(shares=BT709):
    """The 3x4 matrix from Y, U, V and 1 to R, G and B, all in 8-bit codes."""
    red, blue = shares
    luma = np.array([red, 1 - red - blue, blue])
    matrix = 255 * np.linalg.inv([219 * luma,
                                  112 * ([0, 0, 1] - luma) / (1 - blue),
                                  112 * ([1, 0, 0] - luma) / (1 - red)])
    return np.column_stack([matrix, -matrix @ [16, 128, 128]])


def taps(method, grid, samples, start, length, new_length):
    """The weights of a range of `samples`, in a row for each output pixel."""
    first, step = grid
    scale = length / new_length
    centres = start + (np.arange(new_length) + 0.5) * scale
    matrix = weights(method, first + step * np.array(samples)
                     - centres[:, None], step, scale)
    return matrix / matrix.sum(1, keepdims=True)


def resampled(job, plane, component, region, method):
    x, y, width, height = region
    left, top, columns, rows = chroma_region(*region) if component else region
    down, across = grids(SOURCE, component)
    return (taps(method, down, range(top, top + rows), y, height, job.height)
            @ plane[top:top + rows, left:left + columns].astype(float)
            @ taps(method, across, range(left, left + columns), x, width,
                   job.side).T)


def codes_of(job, frame, method, shares=BT709):
    """For the last set's regions, in 8-bit codes that are not rounded."""
    codes, matrix = np.zeros(job.black().shape), decoding(shares)
    for picture, region in zip(job.picture(codes), job.regions[-1]):
        yuv = [resampled(job, plane, i, region, method)
               for i, plane in enumerate(SOURCE.components(frame))]
        picture[:] = np.tensordot(matrix[:, :3], yuv, 1)
        picture += matrix[:, 3, None, None]
    return codes.clip(0, 255)


def is_within(bound, result, codes):
    """Allows for one rounding to the result's type, and says where a wrong
    result is furthest off."""
    gain, black = GAIN[:, None, None], BLACK[:, None, None]
    rounding = np.spacing(abs(result)).astype(float) / 2
    error = (abs(result - (codes * gain + black)) - rounding) / gain
    if error.max() <= bound:
        return True
    entry, channel, y, x = np.unravel_index(error.argmax(), error.shape)
    print(f"Channel {channel} of entry {entry} is off by {error.max():.3f} "
          f"codes at {x},{y}. {np.mean(~(error <= bound)):.2%} of the tensor "
          f"is off by more than {bound}.", file=sys.stderr)
    return False


@cache
def check(job, method):
    """A contender's verify for the noisy frame."""
    codes = codes_of(job, frames.noisy(SOURCE), method)
    return lambda result, _: is_within(BOUND, result, codes)


@cache
def peer_check(job, shares=BT709):
    """A contender's verify for the smooth frame, on which all methods agree
    closely. OpenCV and CV-CUDA decode limited-range NV12 only as BT.601."""
    codes = codes_of(job, job.smooth_frame(), "bilinear2", shares)
    return lambda result, _: is_within(PEER_BOUND, result, codes)
