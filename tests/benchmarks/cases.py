"""What is measured. Contenders named "ours" are the product."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

import numpy as np

import peers
import references
from product import DIRECTIONS, FILTERS, SAMPLINGS

WIDTH, HEIGHT = 3840, 2160
# Buffers rotate until they cover this much, so that no cache holds them.
FOOTPRINT = 256 << 20


@dataclass
class Case:
    contenders: list
    expected: np.ndarray
    verify: Callable[[np.ndarray, np.ndarray], bool]
    # The work of one repetition, as the unit counts it.
    work: float
    unit: str
    sets: int = 1


def sets_for(array):
    return max(1, min(4, FOOTPRINT // (2 * array.nbytes)))


def random_frame():
    return np.random.default_rng().integers(
        0, 256, (HEIGHT, WIDTH, 4), np.uint8)


def moving_case(product, source, expected, verify, contenders):
    sets = sets_for(source)
    return Case([*contenders, product.device_copy(source, sets)], expected,
                verify, 2 * source.nbytes / 1e9, "GB/s", sets)


def transpose(product, source, direction, expected):
    op = product.transpose(source.shape[1], source.shape[0],
                           source[0, 0].nbytes, DIRECTIONS[direction])
    return moving_case(product, source, expected, references.is_exact, [
        product.operation("ours", op, source, expected, sets_for(source))])


def transpose_matrix(product, size):
    matrix = np.random.default_rng().standard_normal((size, size), np.float32)
    return transpose(product, matrix, "ul-lr", matrix.T)


def turn_frame(product):
    frame = random_frame()
    return transpose(product, frame, "90r", np.rot90(frame, -1))


def turn_pipeline(product):
    frame = random_frame()
    expected = np.rot90(frame, -1)
    caps = (f"video/x-raw,format=RGBA,width={WIDTH},height={HEIGHT},"
            "framerate=30/1")
    return Case(
        [product.pipeline(name, f"{element} video-direction=90r", caps, frame,
                          expected)
         for name, element in [("ours", "cltranspose"),
                               ("videoflip", "videoflip")]],
        expected, references.is_exact, 1, "frames/s")


def our_filters(product, frame, name, sigma, radius):
    samplings = {"auto": "ours", "image": "ours, image"}
    return [
        product.operation(label, product.filter(
            WIDTH, HEIGHT, FILTERS[name], sigma, radius, SAMPLINGS[sampling]),
            frame, frame, sets_for(frame))
        for sampling, label in samplings.items()]


def gaussian(product, sigma, radius):
    frame = random_frame()
    same = (product, frame, sigma, radius, sets_for(frame))
    return moving_case(
        product, frame, references.gaussian(frame, sigma, radius),
        references.is_within_one_code,
        [*our_filters(product, frame, "gaussian", sigma, radius),
         *peers.npp_gaussian(*same), *peers.opencv_gaussian(*same)])


def sobel(product):
    # Dim, or nearly every gradient would saturate.
    frame = random_frame() // 4
    return moving_case(product, frame, references.sobel(frame),
                       references.is_within_one_code,
                       our_filters(product, frame, "sobel", 0, 0))


def matmul(product, m, n, k):
    random = np.random.default_rng()
    a = random.standard_normal((m, k), np.float32)
    b = random.standard_normal((k, n), np.float32)
    like = np.empty((m, n), np.float32)
    op = product.matmul(m, n, k, product.buffer(b))
    same = (product, a, b, like, 1)
    return Case(
        [product.operation("ours", op, a, like, 1), *peers.clblast(*same),
         *peers.cublas(*same), *peers.openblas(product, a, b)],
        a.astype(np.float64) @ b.astype(np.float64),
        references.is_float32_product, 2 * m * n * k / 1e9, "GFLOP/s")


def cases_for(product):
    """Maps each name to what prepares the case, and to its targets: the least
    speed of ours, as a multiple of a contender's."""
    cpu = product.is_cpu()
    cases = {
        "transpose float32 8192x8192": (
            partial(transpose_matrix, size=8192),
            {} if cpu else {"device copy": 0.9}),
        "quarter turn 4K RGBA": (turn_frame, {}),
        "quarter turn 4K RGBA, whole pipeline": (
            turn_pipeline, {"videoflip": 3} if cpu else {}),
        "gaussian 5x5 4K RGBA": (
            partial(gaussian, sigma=1.4, radius=2),
            {"OpenCV": 0.8} if cpu else {"NPP": 1.5}),
        "gaussian 13x13 4K RGBA": (partial(gaussian, sigma=2, radius=6), {}),
        "sobel 4K RGBA": (sobel, {}),
        "product float32 1024x1024x1024": (
            partial(matmul, m=1024, n=1024, k=1024),
            {"OpenBLAS": 0.6} if cpu else {}),
    }
    if not cpu:
        cases["product float32 4096x4096x4096"] = (
            partial(matmul, m=4096, n=4096, k=4096), {"CLBlast": 1.2})
    return cases
