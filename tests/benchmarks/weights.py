# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of clmatmul in whole pipelines, in which A's shape or the weights
change from buffer to buffer."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import references
from case import PIPELINE, Case, TimeLimit
from product import PIPELINE_SECONDS
from timing import Contender, Failure

RATE = 48000
# The default ramp, and a buffer of two of them.
RAMP = RATE // 100
FRAMES = 2 * RAMP


def new_folder(product):
    folder = tempfile.TemporaryDirectory()
    product.cleanups.append(folder.cleanup)
    return Path(folder.name)


def in_rounds(product, name, elements, inputs, expected):
    """A contender that sends the pairs of caps and array in `inputs` over and
    over. `expected` is the result of a round."""
    folder = new_folder(product)
    arguments = []
    for index, (caps, array) in enumerate(inputs):
        array.tofile(folder / str(index))
        arguments += [caps, folder / str(index)]

    def timed(count):
        run = subprocess.run(
            [product.folder / "tests/benchmarks/rounds", elements,
             folder / "out", str(max(count // len(inputs), 12)),
             str(FRAMES * 10**9 // RATE), *arguments],
            env=product.environment, stdout=subprocess.PIPE)
        if run.returncode != 0:
            raise Failure(f"{name} ended with status {run.returncode}.")
        return float(run.stdout)

    return Contender(
        name, timed,
        lambda: np.fromfile(folder / "out", "f4").reshape(expected.shape),
        verify=lambda got, _: references.relative_error(got, expected) <= 2e-6,
        round_seconds=PIPELINE_SECONDS)


def changing_rows(product, is_streamed, n=50000, k=384):
    random = np.random.default_rng()
    a = random.standard_normal((8, k), np.float32)
    b = random.standard_normal((n, k), np.float32)
    expected = a.astype("f8") @ b.T.astype("f8")
    path = new_folder(product) / "b.npy"
    np.save(path, b)
    elements = (f"m.sink  filesrc location={path} ! matrixparse ! m.sink_b  "
                "clmatmul name=m transpose-b=true" if is_streamed
                else f"clmatmul transpose-b=true matrix-location={path}")

    def with_rows(name, *counts):
        return in_rounds(
            product, name, elements,
            [("other/tensors,format=static,num_tensors=1,framerate=0/1,"
              f"types=float32,dimensions=(string){k}:{rows}", a[:rows])
             for rows in counts],
            np.vstack([expected[:rows] for rows in counts]))

    return Case([with_rows("ours, 8 rows", 8),
                 with_rows("ours, 7 and 8 rows", 7, 8),
                 with_rows("ours, 1 and 8 rows", 1, 8)],
                expected, None, 1, "buffers/s", pace=PIPELINE)


def fading(product, inputs, outputs):
    """Two Bs take turns, each for one ramp, so that every sample fades."""
    random = np.random.default_rng()
    source = random.standard_normal((FRAMES, inputs), np.float32)
    both = random.uniform(-1, 1, (2, outputs, inputs)).round(3)
    first, second = source @ both.transpose(0, 2, 1)
    path = new_folder(product) / "both.npy"
    with open(path, "wb") as file:
        for b in both:
            np.save(file, b)
    text = "<%s>" % ",".join("<%s>" % ",".join(f"{x:.3f}" for x in row)
                             for row in both[0])
    stream = [("audio/x-raw,format=F32LE,layout=interleaved,"
               f"rate={RATE},channels={inputs},channel-mask=(bitmask)0",
               source)]
    share = 1 - abs(np.arange(1, FRAMES + 1) / RAMP - 1)[:, None]

    return Case([
        in_rounds(product, "ours", f"clmatmul matrix={text}", stream, first),
        in_rounds(product, "ours, always fading",
                  f"m.sink  multifilesrc location={path} loop=true ! "
                  f"matrixparse framerate={RATE}/{RAMP} ! m.sink_b  "
                  "clmatmul name=m", stream,
                  share * first + (1 - share) * second),
        in_rounds(product, "audiomixmatrix",
                  f"audiomixmatrix in-channels={inputs} "
                  f"out-channels={outputs} channel-mask=0 matrix={text}",
                  stream, first),
    ], first, None, FRAMES / 1e3, "kframes/s", pace=PIPELINE)


def cases_for(product):
    limits = [TimeLimit(f"ours, {rows} and 8 rows", 1.3, "ours, 8 rows")
              for rows in (7, 1)]
    return {
        "weights: large B, changing rows": (
            partial(changing_rows, is_streamed=False), {}, limits),
        "weights: large B on sink_b, changing rows": (
            partial(changing_rows, is_streamed=True), {}, limits),
        "weights: audio, 64 to 64 channels, steady and fading": (
            partial(fading, inputs=64, outputs=64),
            {"audiomixmatrix": 1} if product.is_cpu() else {}),
        "weights: audio, 8 to 2 channels, steady and fading": (
            partial(fading, inputs=8, outputs=2), {}),
    }
