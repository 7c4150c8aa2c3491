# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of clmatmul. A shape is m x n x k."""

from dataclasses import replace
from functools import partial

import numpy as np

import peers
import references
from case import (BRIEF, HEIGHT, PIPELINE, WIDTH, Case, Entry, TimeLimit,
                  moving_case, random_array, sets_for)
from timing import Pace

# NumPy's type, GstMatrixType, GstCLPrecision, and the bound on the error.
KINDS = {
    "float32": (np.float32, 10, 0, 2e-6),
    "split": (np.float32, 10, 1, 2e-6),
    "tf32": (np.float32, 10, 2, 1e-3),
    "float16": (np.float16, 9, 0, 1e-3),
    "float64": (np.float64, 11, 0, 1e-14),
}
MOST_SETS = 12
SIDES = [256, 384, 512, 577, 640, 768, 897, 1000, 1024, 1152, 1280, 1409, 1536,
         1792, 2048, 2305, 2560, 3072, 4096]
LARGEST_CPU_SIDE = 2305
SEPIA = np.array([[.393, .769, .189], [.349, .686, .168], [.272, .534, .131]],
                 np.float32)


def operands(kind, m, n, k, batch=1):
    """A, B, their product, and how to measure a result's error."""
    dtype = KINDS[kind][0]
    random = np.random.default_rng()
    entries = (batch,) if batch > 1 else ()
    a = random.standard_normal((*entries, m, k)).astype(dtype)
    b = random.standard_normal((*entries, k, n)).astype(dtype)
    return (a, b, a.astype(np.float64) @ b.astype(np.float64),
            references.error_of_first_rows(a, b) if kind == "float64"
            else references.relative_error)


def new_op(product, kind, m, n, k, batch=1):
    return product.matmul(batch, m, n, k, *KINDS[kind][1:3], False, False)


def matmul(product, computed, kind, shape, is_brief):
    """A brief case leaves out CLBlast."""
    a, b, expected, error = computed
    dtype, bound, k = a.dtype, KINDS[kind][3], shape[2]
    like = np.empty(expected.shape, dtype)
    sets = 1 if product.is_cpu() else min(sets_for(a), MOST_SETS)

    op = new_op(product, kind, *shape)
    on_device = product.buffer(b)
    product.load(op, on_device)

    def with_new_b(source, target):
        product.load(op, on_device)
        product.enqueue(op, source, target)

    same = (product, a, b, like, sets)
    has_clblast = kind in ("float32", "float64") and not is_brief
    clblast = peers.clblast(*same) if has_clblast else []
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
        expected, lambda *both: references.relative_error(*both) <= bound,
        2 * expected.size * k / 1e9, "GFLOP/s", 1, error,
        replace(BRIEF, least_rounds=3) if is_brief else Pace(least_rounds=1))


def matmul_entry(kind, shape, targets, is_brief=False, place=None):
    return Entry(
        partial(matmul, kind=kind, shape=shape, is_brief=is_brief), targets,
        (), partial(operands, kind, *shape),
        [lambda product: new_op(product, kind, *shape)], place)


def sweep(cpu):
    """Cubes of float32. Some are measured in detail."""
    detailed = ({1024: {"OpenBLAS": 0.9}, 2048: {"OpenBLAS": 0.9}} if cpu else
                {1024: {"cuBLAS": 0.9},
                 4096: {"cuBLAS": 0.9, "CLBlast": 1.45}})
    return {
        f"sweep product float32 {side}x{side}x{side}": matmul_entry(
            "float32", (side,) * 3,
            detailed.get(side, {} if cpu or side < 512 else {"cuBLAS": 0.9}),
            side not in detailed,
            {"sweep": "product", "x": side, "label": f"{side}³"})
        for side in SIDES if not cpu or side <= LARGEST_CPU_SIDE}


def frame_and_sepia(channels, itemsize):
    source = random_array((HEIGHT, WIDTH, channels), itemsize)
    expected = source.astype(np.float64)
    expected[..., :3] = (expected[..., :3] @ SEPIA.T).clip(
        0, np.iinfo(source.dtype).max)
    return source, expected


def color(product, computed, name):
    source, expected = computed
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
                frames / 1e3, "kframes/s", pace=PIPELINE)


def cases_for(product):
    cpu = product.is_cpu()
    cube = (4096, 4096, 4096)
    shapes = [
        ("float32", (1000, 1001, 999), {"OpenBLAS": 0.7}),
        ("float64", (1024, 1024, 1024), {}),
    ] if cpu else [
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
    cases = sweep(cpu) | {
        f"product {kind} {'x'.join(map(str, shape[:3]))}"
        + "".join(f", batch of {size}" for size in shape[3:]):
        matmul_entry(kind, shape, targets) for kind, shape, targets in shapes}
    for name, channels, itemsize in [("RGBA", 4, 1), ("RGB", 3, 1),
                                     ("RGBA64_LE", 4, 2)]:
        copies = {"RGB": 2} if cpu else {"RGBA": 1.2}
        cases[f"product of colors, 4K {name}"] = Entry(
            partial(color, name=name), {},
            [TimeLimit("ours", copies[name], "device copy")]
            if name in copies else [],
            partial(frame_and_sepia, channels, itemsize))
    cases["product of 64 audio channels, pipeline"] = (
        partial(audio, channels=64), {"audiomixmatrix": 1} if cpu else {})
    return cases
