# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases that show why a transpose is tiled as it is."""

from functools import partial
from pathlib import Path

import references
from case import Case, random_array

SOURCE = Path(__file__).with_name("tiles.cl").read_bytes()
TYPES = {1: ("uint8", "uchar"), 4: ("float32", "uint")}
TILES = [8, 16, 32, 64, 128, 256]
PIECES = [4, 16, 32, 64, 128, 256, 1024]


def textbook(product, label, kernel, matrix, tile, *, padding=0, piece=1,
             passes=1):
    """A list of one contender, or of none if the device cannot run it."""
    side = len(matrix)
    if tile * (tile + padding) * matrix.itemsize > product.local_memory():
        return []
    group = min(max(tile * tile // 8, 32), 256)
    options = (f"-DELEMENT={TYPES[matrix.itemsize][1]} -DSIDE={side} "
               f"-DTILE={tile} -DPADDING={padding} -DPIECE={piece} "
               f"-DGROUP_SIZE={group}")
    built = product.build(SOURCE, kernel.encode(), options.encode(), group)
    if not built:
        return []
    product.cleanups.append(lambda: product.free_kernel(built))
    contender = product.on_device(
        label, lambda a, b: product.launch(
            built, a, b, group, side // tile, side // tile * passes),
        matrix, matrix, 1)
    contender.detail = {
        "adjacent": "", "scattered": f"{piece * matrix.itemsize} bytes",
    }.get(label, f"{tile}x{tile}")
    return [contender]


def textbook_tiles(product, matrix):
    bank = 4 // matrix.itemsize
    return [contender
            for label, kernel, padding in [("untiled", "untiled", 0),
                                           ("tiled", "tiled", 0),
                                           ("padded", "tiled", bank)]
            for tile in TILES
            for contender in textbook(product, label, kernel, matrix, tile,
                                      padding=padding)]


def our_tiles(product, matrix):
    found = []
    for tile in [0, *TILES]:
        product.force_tile(tile)
        op = product.transpose(matrix, (1, 0))
        if op:
            found.append(product.operation(
                "forced" if tile else "ours", op, matrix, matrix, 1))
    product.force_tile(0)
    return found


def case_of(contenders, matrix, expected, passes=1):
    return Case(contenders, expected, references.is_exact,
                2 * matrix.nbytes * passes / 1e9, "GB/s")


def tiles(product, side, itemsize):
    matrix = random_array((side, side), itemsize)
    return case_of([*our_tiles(product, matrix),
                    *textbook_tiles(product, matrix),
                    product.device_copy(matrix, 1)], matrix, matrix.T)


def sectors(product, side, passes):
    matrix = random_array((side, side), 4)
    pieces = {"adjacent": [matrix.nbytes], "scattered": PIECES}
    return case_of(
        [contender for label, sizes in pieces.items() for size in sizes
         for contender in textbook(product, label, "scattered", matrix, 32,
                                   piece=size // 4, passes=passes)],
        matrix, matrix, passes)


def cases_for(product):
    """Sides are for a cache of 50 MB on a GPU, and 16 MB on a CPU."""
    inside, beyond = (1024, 4096) if product.is_cpu() else (2048, 8192)
    within_five_percent = dict.fromkeys(
        ["forced", "untiled", "tiled", "padded"], 0.95)
    cases = {}
    for place, side in ("in", inside), ("beyond", beyond):
        for itemsize, length in (4, side), (1, 2 * side):
            name = f"{TYPES[itemsize][0]} {length}x{length}"
            cases[f"tiles {place} the cache, {name}"] = (
                partial(tiles, side=length, itemsize=itemsize),
                within_five_percent)
    for place, side in ("in", inside // 2), ("beyond", beyond):
        cases[f"sectors {place} the cache, {side * side * 8 >> 20} MiB"] = (
            partial(sectors, side=side, passes=(beyond // side) ** 2), {})
    return cases
