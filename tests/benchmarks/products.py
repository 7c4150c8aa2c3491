# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of clmatmul. A shape is m x n x k."""

from functools import partial

import numpy as np

import peers
import references
from case import (HEIGHT, WIDTH, Case, TimeLimit, moving_case, random_array,
                  sets_for)

# NumPy's type, GstMatrixType, GstCLPrecision, and the bound on the error.
KINDS = {
    "float32": (np.float32, 10, 0, 2e-6),
    "split": (np.float32, 10, 1, 2e-6),
    "tf32": (np.float32, 10, 2, 1e-3),
    "float16": (np.float16, 9, 0, 1e-3),
    "float64": (np.float64, 11, 0, 1e-14),
}
MOST_SETS = 12
SEPIA = np.array([[.393, .769, .189], [.349, .686, .168], [.272, .534, .131]],
                 np.float32)


def matmul(product, kind, m, n, k, batch=1):
    dtype, number, precision, bound = KINDS[kind]
    random = np.random.default_rng()
    entries = (batch,) if batch > 1 else ()
    a = random.standard_normal((*entries, m, k)).astype(dtype)
    b = random.standard_normal((*entries, k, n)).astype(dtype)
    like = np.empty((*entries, m, n), dtype)
    sets = 1 if product.is_cpu() else min(sets_for(a), MOST_SETS)

    op = product.matmul(batch, m, n, k, number, precision, False, False)
    on_device = product.buffer(b)
    product.load(op, on_device)

    def with_new_b(source, target):
        product.load(op, on_device)
        product.enqueue(op, source, target)

    same = (product, a, b, like, sets)
    clblast = peers.clblast(*same) if kind in ("float32", "float64") else []
    # The bounds are stated up to this k. Past it, CLBlast's one long sum errs
    # as the square root says.
    for peer in clblast:
        peer.verify = lambda *both: references.relative_error(
            *both) <= bound * max(k / 4096, 1) ** 0.5
    return Case(
        [product.operation("ours", op, a, like, sets),
         product.on_device("ours, with a new B each time", with_new_b, a, like,
                           sets),
         *clblast, *peers.cublas(*same, kind == "tf32"),
         *peers.openblas(product, a, b)],
        a.astype(np.float64) @ b.astype(np.float64),
        lambda *both: references.relative_error(*both) <= bound,
        2 * batch * m * n * k / 1e9, "GFLOP/s", sets,
        references.error_of_first_rows(a, b) if kind == "float64"
        else references.relative_error)


def color(product, name, channels, itemsize):
    source = random_array((HEIGHT, WIDTH, channels), itemsize)
    expected = source.astype(np.float64)
    expected[..., :3] = (expected[..., :3] @ SEPIA.T).clip(
        0, np.iinfo(source.dtype).max)
    op = product.color(name.encode(), WIDTH, HEIGHT)
    product.load(op, product.buffer(SEPIA))
    return moving_case(
        product, source, expected, references.is_within_one_code,
        [product.operation("ours", op, source, source, sets_for(source))])


def audio(product, channels, frames=1024):
    random = np.random.default_rng()
    source = random.standard_normal((frames, channels), np.float32)
    matrix = random.uniform(-1, 1, (channels, channels)).round(3)
    text = "<%s>" % ",".join("<%s>" % ",".join(f"{x:.3f}" for x in row)
                             for row in matrix)
    caps = ("audio/x-raw,format=F32LE,layout=interleaved,rate=48000,"
            f"channels={channels},channel-mask=(bitmask)0")
    elements = {
        "ours": f"clmatmul matrix={text}",
        "audiomixmatrix": f"audiomixmatrix in-channels={channels} "
        f"out-channels={channels} channel-mask=0 matrix={text}",
    }
    return Case([product.pipeline(name, element, caps, source, source)
                 for name, element in elements.items()],
                source @ matrix.T,
                lambda *both: references.relative_error(*both) <= 2e-6,
                frames / 1e3, "kframes/s")


def cases_for(product):
    cpu = product.is_cpu()
    cube = (4096, 4096, 4096)
    shapes = [
        ("float32", (1024, 1024, 1024), {"OpenBLAS": 0.9}),
        ("float32", (2048, 2048, 2048), {"OpenBLAS": 0.9}),
        ("float32", (1000, 1001, 999), {"OpenBLAS": 0.7}),
        ("float64", (1024, 1024, 1024), {}),
    ] if cpu else [
        ("float32", cube, {"cuBLAS": 0.9, "CLBlast": 1.45}),
        ("float32", (1024, 1024, 1024), {"cuBLAS": 0.8}),
        ("float32", (4097, 4095, 4099), {"cuBLAS": 0.8}),
        ("float32", (4097, 4099, 4095), {"cuBLAS": 0.8}),
        ("float32", (48000, 64, 64), {"cuBLAS": 0.8}),
        ("float32", (1, 8192, 8192), {"cuBLAS": 0.95}),
        ("float32", (8192, 1, 8192), {}),
        ("float32", (64, 64, 262144), {}),
        ("float32", (3, 3, 3, 1000000), {}),
        ("split", cube, {"cuBLAS": 1.3}),
        ("tf32", cube, {"cuBLAS": 0.4}),
        ("float16", cube, {"cuBLAS": 0.5}),
        ("float64", cube, {"CLBlast": 1.2}),
    ]
    cases = {
        f"product {kind} {'x'.join(map(str, shape[:3]))}"
        + "".join(f", batch of {size}" for size in shape[3:]):
        (lambda product, kind=kind, shape=shape: matmul(product, kind, *shape),
         targets) for kind, shape, targets in shapes}
    for name, channels, itemsize in [("RGBA", 4, 1), ("RGB", 3, 1),
                                     ("RGBA64_LE", 4, 2)]:
        is_held = name == "RGBA" and not cpu
        cases[f"product of colors, 4K {name}"] = (
            partial(color, name=name, channels=channels, itemsize=itemsize),
            {}, [TimeLimit("ours", 1.2, "device copy")] if is_held else [])
    cases["product of 64 audio channels, pipeline"] = (
        partial(audio, channels=64), {"audiomixmatrix": 1} if cpu else {})
    return cases
