"""What is measured. Contenders named "ours" are the product."""

from functools import partial

import numpy as np

import filters
import peers
import references
import transposes
from case import Case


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
    speed of ours, as a multiple of a contender's. TimeLimits may follow."""
    cpu = product.is_cpu()
    cases = {
        **transposes.cases_for(product),
        **filters.cases_for(product),
        "product float32 1024x1024x1024": (
            partial(matmul, m=1024, n=1024, k=1024),
            {"OpenBLAS": 0.6} if cpu else {}),
    }
    if not cpu:
        cases["product float32 4096x4096x4096"] = (
            partial(matmul, m=4096, n=4096, k=4096), {"CLBlast": 1.2})
    return cases
