# SPDX-License-Identifier: LGPL-2.1-or-later
"""What an input costs in time and memory, beside one ten times as large.
Fails if a result is wrong. The plugin must be on GST_PLUGIN_PATH."""

import multiprocessing
import re
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

RUNS = 3
FRAMES, HEIGHT, WIDTH = 20, 1080, 1920


def kibibytes(field):
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1])


def play(line):
    """Returns the seconds and the megabytes that it took."""
    import gi
    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
    Gst.init(None)

    before = kibibytes("VmRSS")
    start = time.perf_counter()
    pipeline = Gst.parse_launch(line)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    seconds = time.perf_counter() - start
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        raise RuntimeError(message.parse_error()[0].message)
    return seconds, (kibibytes("VmHWM") - before) * 1024 / 1e6


def numbers(rows, columns):
    """Eighths, which text and products keep exactly."""
    return np.random.default_rng(0).integers(-8000, 8000, (rows, columns)) / 8


def text(path, scale, columns=500, count=500_000, source="", mark=".", **form):
    matrix = numbers(1, count * scale).reshape(-1, columns or count * scale)
    np.savetxt(path, matrix, **form)
    path.write_text(path.read_text().replace(".", mark))
    return f"filesrc location={path} {source} ! matrixparse", matrix


def swapped_npy(path, scale):
    matrix = numbers(2000 * scale, 2000)
    with path.open("wb") as file:
        np.save(file, np.asfortranarray(matrix.astype(">f8")))
    return f"filesrc location={path} ! matrixparse", matrix


def inline(path, scale):
    a, b = numbers(1, 1000 * scale), numbers(1000 * scale, 500)
    np.savetxt(path, a)
    matrix = ";".join(",".join(map(str, row)) for row in b.tolist())
    return (f"filesrc location={path} ! matrixparse "
            f'! clmatmul matrix="{matrix}"'), a @ b


def regions(path, scale, settings):
    """Both filters turn stripes of 0 and 200 into 100."""
    frame = np.tile(np.uint8([0, 200]), (HEIGHT, WIDTH // 2))
    frame.tofile(path)
    corners = 2 * np.random.default_rng(0).integers(
        1, [WIDTH // 2 - 5, HEIGHT // 2 - 5], (1600 * scale, 2))
    for x, y in corners:
        frame[y:y + 8, x:x + 8] = 100
    listed = ";".join(f"{x},{y},8,8" for x, y in corners)
    return (f"filesrc location={path} ! rawvideoparse format=gray8 "
            f"width={WIDTH} height={HEIGHT} ! imagefreeze "
            f'num-buffers={FRAMES} ! climagefilter regions="{listed}" '
            f"{settings} ! matrixparse"), frame


CASES = {
    "numpy.savetxt": text,
    "decimal commas": partial(text, mark=",", delimiter=";", fmt="%.4f"),
    "one line": partial(text, columns=0, fmt="%.4f"),
    # The queue keeps matrixparse from pulling larger blocks.
    "a byte at a time":
        partial(text, count=10_000, source="blocksize=1 ! queue", fmt="%.4f"),
    "big-endian Fortran .npy": swapped_npy,
    "matrix property": inline,
    "convolve on regions":
        partial(regions, settings="filter=convolve mask=1,2,1"),
    "pixelate on regions":
        partial(regions, settings="filter=pixelate block-size=2"),
}


def measure(name, scale, folder):
    line, expected = CASES[name](folder / "input", scale)
    output = folder / "output.npy"
    # A process for each run, so that none inherits a heap.
    with multiprocessing.get_context("spawn").Pool(
            1, maxtasksperchild=1) as pool:
        costs = pool.map(
            play, [f"{line} ! matrixenc ! filesink location={output}"] * RUNS,
            chunksize=1)
    if not np.array_equal(np.load(output), expected):
        sys.exit(f"The result of '{name}' was wrong.")
    return "{:7.3f} s {:5.0f} MB".format(*min(costs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in CASES:
            print(f"{name:<24}", *(measure(name, scale, Path(folder))
                                   for scale in (1, 10)), flush=True)
