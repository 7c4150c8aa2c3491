"""Plain results in float64, and the tests that every contender must pass."""

import numpy as np


def gaussian_weights(sigma, radius):
    weights = np.exp(-np.arange(-radius, radius + 1) ** 2 / (2 * sigma**2))
    return weights / weights.sum()


def correlate(frame, mask):
    """With the edge pixels repeated."""
    rows, columns = mask.shape
    height, width = frame.shape[:2]
    padded = np.pad(
        frame, ((rows // 2,) * 2, (columns // 2,) * 2, (0, 0)), "edge")
    total = np.zeros(frame.shape)
    for (y, x), weight in np.ndenumerate(mask):
        total += np.float64(weight) * padded[y:y + height, x:x + width].astype(
            np.float64, copy=False)
    return total


def gaussian(frame, sigma, radius):
    weights = gaussian_weights(sigma, radius)
    return correlate(correlate(frame, weights[None]), weights[:, None])


def sobel(frame):
    mask = np.outer([1, 2, 1], [-1, 0, 1])
    return np.minimum(
        np.hypot(correlate(frame, mask), correlate(frame, mask.T)), 255)


def turn_yuy2(frame):
    """Clockwise. The last axis is a pixel's luma, and U or V in turn."""
    turned = np.rot90(frame, -1).copy()
    for odd in 0, 1:
        chroma = np.rot90(frame[:, odd::2, 1].repeat(2, 1), -1).astype(int)
        turned[:, odd::2, 1] = (chroma[:, 0::2] + chroma[:, 1::2] + 1) >> 1
    return turned


def is_exact(result, expected):
    if result.ndim != 2 or result.shape != expected.shape:
        return np.array_equal(result, expected)
    # In strips, which keeps a transposed view in the cache.
    return all(np.array_equal(result[:, x:x + 200], expected[:, x:x + 200])
               for x in range(0, result.shape[1], 200))


def is_within_one_code(result, expected):
    return np.abs(result - expected).max() <= 1


def is_truncated(result, expected):
    """For NPP, which rounds down."""
    return is_within_one_code(result + 0.5, expected)


def is_coarsely_equal(result, expected):
    """For OpenCV, which rounds its weights to eight bits."""
    return np.abs(result - expected).max() <= 4


def is_float32_product(result, expected):
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    return error <= 2e-6
