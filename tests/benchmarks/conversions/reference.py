# SPDX-License-Identifier: LGPL-2.1-or-later
"""The right result of a conversion in float64, for the formats of frames.py,
and the checks of a contender's result against it."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from conversions import frames

# Where the first sample lies and how far apart samples are, in pixels.
FULL = (0.5, 1)
CHROMA_ACROSS, CHROMA_DOWN = (0.5, 2), (1, 2)
SDR_WHITE, PQ_PEAK = 203, 1000
# The error that float32 may make in linear light, relative to the brightest
# channel. It matters only near black, where a power curve is infinitely steep.
LIGHT_ERROR = 1e-5
# In codes, for a peer on a smooth frame.
PEER_BOUND = 4


def triangle(x):
    return np.maximum(1 - abs(x), 0)


def catrom(x):
    x = np.minimum(abs(x), 2)
    return np.where(x < 1, np.polyval([1.5, -2.5, 0, 1], x),
                    np.polyval([-0.5, 2.5, -4, 2], x))


def lanczos(x):
    return np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3)


def weights(method, distance, step, width):
    """Of samples that are `step` apart, for an output sample that covers
    `width`. All three are in pixels of the input."""
    if method == "area":
        return np.clip((step + width) / 2 - abs(distance), 0, min(step, width))
    if method == "bilinear":
        return triangle(distance / step)
    kernel = {"bilinear2": triangle, "catrom": catrom, "lanczos": lanczos}
    return kernel[method](distance / max(step, width))


def resample_rows(plane, method, grid, new_grid, length, new_length):
    """Along the first axis, for frames of those lengths in pixels."""
    if (grid, length) == (new_grid, new_length):
        return plane
    method = "bilinear2" if length == new_length else method
    scale = length / new_length
    step, width = grid[1], new_grid[1] * scale
    have = np.arange(grid[0], length, step)
    want = np.arange(new_grid[0], new_length, new_grid[1]) * scale
    reach = 3 * max(step, width)
    result = np.empty((len(want), plane.shape[1]))
    # The weight matrix is a band, so it is applied a few rows at a time.
    for start in range(0, len(want), 16):
        block = want[start:start + 16]
        taps = slice(*have.searchsorted([block[0] - reach, block[-1] + reach]))
        matrix = weights(method, have[taps] - block[:, None], step, width)
        np.matmul(matrix / matrix.sum(1, keepdims=True), plane[taps],
                  out=result[start:start + 16])
    return result


def grids(video, component):
    """Down and across."""
    is_chroma = component > 0 and not video.is_rgb
    return (CHROMA_DOWN, CHROMA_ACROSS) if is_chroma else (FULL, FULL)


def resample(plane, method, source, component, output, new_component):
    old, new = grids(source, component), grids(output, new_component)
    plane = resample_rows(plane.T, method, old[1], new[1], source.width,
                          output.width)
    return resample_rows(plane.T, method, old[0], new[0], source.height,
                         output.height)


def encoding(video):
    """The matrix and the offsets that take R'G'B' of 0 to 1 to codes."""
    if video.is_rgb:
        return 255 * np.eye(3), np.zeros(3)
    kr, kb = (0.2627, 0.0593) if video.is_pq else (0.2126, 0.0722)
    luma = np.array([kr, 1 - kr - kb, kb])
    matrix = np.array([219 * luma, 112 * ([0, 0, 1] - luma) / (1 - kb),
                       112 * ([1, 0, 0] - luma) / (1 - kr)])
    # P010 has its 10 bits at the top of a word.
    unit = 256 if video.is_pq else 1
    return unit * matrix, unit * np.array([16, 128, 128])


def mixed(matrix, planes):
    """Without BLAS, whose own threads would compete with those of strips."""
    return np.einsum("ij,jyx->iyx", matrix, planes)


def to_xyz(*primaries):
    def xyz(x, y):
        return np.array([x, y, 1 - x - y]) / y

    columns = np.transpose([xyz(*each) for each in primaries])
    return columns * np.linalg.solve(columns, xyz(0.3127, 0.3290))


BT2020_TO_BT709 = np.linalg.solve(
    to_xyz((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),
    to_xyz((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)))

# SMPTE ST 2084.
M1, M2 = 2610 / 16384, 2523 / 32
C1, C2, C3 = 3424 / 4096, 2413 / 128, 2392 / 128


def pq_to_light(signal):
    power = signal ** (1 / M2)
    return 1e4 * (np.maximum(power - C1, 0) / (C2 - C3 * power)) ** (1 / M1)


def light_to_pq(light):
    power = (light / 1e4) ** M1
    return ((C1 + C2 * power) / (1 + C3 * power)) ** M2


def eetf(light):
    """Of ITU-R BT.2390."""
    peak = light_to_pq(PQ_PEAK)
    top = light_to_pq(SDR_WHITE) / peak
    knee = 1.5 * top - 0.5
    signal = np.minimum(light_to_pq(light) / peak, 1)
    t = (signal - knee) / (1 - knee)
    spline = (np.polyval([2, -3, 0, 1], t) * knee
              + np.polyval([1, -2, 1, 0], t) * (1 - knee)
              + np.polyval([-2, 3, 0, 0], t) * top)
    return pq_to_light(peak * np.where(t > 0, spline, signal))


def tone_mapped(rgb):
    """From PQ to BT.1886: the middle and half the width of the interval that
    LIGHT_ERROR allows."""
    light = mixed(BT2020_TO_BT709, pq_to_light(rgb.clip(0, 1)))
    brightest = np.maximum(light.max(0), 1e-30)
    gain = eetf(brightest) / brightest / SDR_WHITE
    low, high = (((light + error * brightest) * gain).clip(0, 1) ** (1 / 2.4)
                 for error in (-LIGHT_ERROR, LIGHT_ERROR))
    return (low + high) / 2, (high - low) / 2


@dataclass
class Component:
    codes: np.ndarray
    # What the float32 limit adds to the bound, in codes.
    slack: np.ndarray = 0


def recoloured(planes, source, output, kept):
    """The `kept` components of the output, from three planes on their grid."""
    matrix, offsets = encoding(source)
    decode = np.linalg.inv(matrix)
    encode, new_offsets = (each[kept] for each in encoding(output))
    shape = len(kept), *planes[0].shape
    codes, slack = np.empty(shape), np.zeros(shape)

    def convert_strip(rows):
        strip = np.array([plane[rows] for plane in planes])
        rgb = mixed(decode, strip - offsets[:, None, None])
        if source.is_pq:
            rgb, radius = tone_mapped(rgb)
            slack[:, rows] = mixed(abs(encode), radius)
        codes[:, rows] = mixed(encode, rgb) + new_offsets[:, None, None]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(convert_strip,
                      (slice(y, y + 16) for y in range(0, shape[1], 16))))
    return list(map(Component, codes, slack))


def converted(frame, source, output, method, weights_by_alpha=True):
    """A Component for each of the output's."""
    planes = [each.astype(float) for each in source.components(frame)]
    has_alpha = source.format == "RGBA"
    weighted = has_alpha and weights_by_alpha
    if weighted:
        planes[:3] = [plane * planes[3] for plane in planes[:3]]

    result = []
    for kept in [[0, 1, 2]] if output.is_rgb else [[0], [1, 2]]:
        moved = [resample(plane, method, source, i, output, kept[0])
                 for i, plane in enumerate(planes[:3 + has_alpha])]
        if weighted:
            moved[:3] = [plane / moved[3] for plane in moved[:3]]
        if (source.is_rgb, source.is_pq) == (output.is_rgb, output.is_pq):
            result += [Component(moved[i]) for i in kept]
        else:
            result += recoloured(moved[:3], source, output, kept)
    if output.format in ("RGBA", "RGBx"):
        result.append(Component(moved[3] if has_alpha else np.float64(255)))
    return result


def is_within(bound, output, result, expected):
    """Says where a wrong result is furthest off."""
    for i, (got, right) in enumerate(zip(output.components(result), expected)):
        error = abs(got - right.codes.clip(0, 255)) - right.slack
        if not error.max() <= bound:
            y, x = np.unravel_index(error.argmax(), error.shape)
            print(f"Component {i} of {output} is off by {error[y, x]:.1f} at "
                  f"{x},{y}. {np.mean(error > bound):.2%} of it is off by "
                  f"more than {bound}.", file=sys.stderr)
            return False
    return True


def check(source, output, method):
    """A contender's verify for the noisy frame: within one code."""
    expected = converted(frames.noisy(source), source, output, method)
    return lambda result, _: is_within(1, output, result, expected)


@lru_cache(maxsize=1)
def peer_check(source, output, bound=PEER_BOUND):
    """A contender's verify for the smooth frame, on which all methods agree
    closely. It fails for a wrong matrix, range or order of components, and for
    a shift of several pixels. No peer weights colours by alpha."""
    expected = converted(frames.smooth(source, output), source, output,
                         "bilinear", weights_by_alpha=False)
    return lambda result, _: is_within(bound, output, result, expected)
