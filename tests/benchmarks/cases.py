"""What is measured. Contenders named "ours" are the product."""

from functools import partial

import numpy as np

import peers
import references
import transposes
from case import HEIGHT, WIDTH, Case, moving_case, random_array, sets_for
from product import FILTERS, SAMPLINGS


def random_frame():
    return random_array((HEIGHT, WIDTH, 4))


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
        **transposes.cases_for(product),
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
