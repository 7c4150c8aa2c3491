# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of cltranspose."""

from functools import partial

import numpy as np

import references
from case import (HEIGHT, PIPELINE, WIDTH, Case, moving_case, random_array,
                  sets_for)
from product import DIRECTIONS

# For each plane, its subsampling and the bytes of a pixel.
FORMATS = {
    "RGBA": [(1, 4)],
    "RGB": [(1, 3)],
    "NV12": [(1, 1), (2, 2)],
    "I420": [(1, 1), (2, 1), (2, 1)],
    "P010_10LE": [(1, 2), (2, 4)],
}
QUARTERS = {"90r": -1, "180": 2}


def exact_case(product, op, source, expected):
    return moving_case(product, source, expected, references.is_exact, [
        product.operation("ours", op, source, expected, sets_for(source))])


def permute(product, shape, itemsize, axes=(1, 0)):
    array = random_array(shape, itemsize)
    return exact_case(product, product.transpose(array, axes), array,
                      array.transpose(axes))


def frame_and_rotated(name, direction):
    planes = [random_array((HEIGHT // step, WIDTH // step, size))
              for step, size in FORMATS[name]]
    return (np.concatenate([plane.ravel() for plane in planes]),
            np.concatenate([np.rot90(plane, QUARTERS[direction]).ravel()
                            for plane in planes]))


def rotate(product, name, direction="90r"):
    op = product.turn(name.encode(), WIDTH, HEIGHT, DIRECTIONS[direction])
    return exact_case(product, op, *frame_and_rotated(name, direction))


def rotate_yuy2(product):
    frame = random_array((HEIGHT, WIDTH, 2))
    op = product.turn(b"YUY2", WIDTH, HEIGHT, DIRECTIONS["90r"])
    return exact_case(product, op, frame, references.rotate_yuy2(frame))


def rotate_pipeline(product, name):
    frame, expected = frame_and_rotated(name, "90r")
    caps = (f"video/x-raw,format={name},width={WIDTH},height={HEIGHT},"
            "framerate=30/1")
    return Case(
        [product.pipeline(label, f"{element} video-direction=90r", caps, frame,
                          expected)
         for label, element in [("ours", "cltranspose"),
                                ("videoflip", "videoflip")]],
        expected, references.is_exact, 1, "frames/s", pace=PIPELINE)


def cases_for(product):
    cpu = product.is_cpu()
    side = 8192 if cpu else 16384

    def of_copy(share):
        return {"device copy": share} if share and not cpu else {}

    def matrix(name, itemsize, rows, columns, share=None):
        return f"transpose {name} {rows}x{columns}", (
            partial(permute, shape=(rows, columns), itemsize=itemsize),
            of_copy(share))

    def tensor(name, itemsize, shape, axes, share=None):
        return (f"transpose {name} {'x'.join(map(str, shape))}, "
                f"axes={','.join(map(str, axes))}"), (
            partial(permute, shape=shape, itemsize=itemsize, axes=axes),
            of_copy(share))

    return dict([
        matrix("float32", 4, 8192, 8192, 0.95),
        matrix("float32", 4, 10000, 10000, 0.85),
        matrix("float32", 4, 2000, 50000, 0.85),
        matrix("float32", 4, 8191, 8193, 0.85),
        matrix("uint8", 1, side, side, 0.85),
        matrix("uint16", 2, side, side, 0.85),
        matrix("float64", 8, side, side, 0.85),
        matrix("uint8", 1, side - 1, side + 1),
        tensor("float32", 4, (HEIGHT, WIDTH, 3), (2, 0, 1), 0.8),
        tensor("float32", 4, (3, HEIGHT, WIDTH), (1, 2, 0)),
        tensor("uint8", 1, (HEIGHT, WIDTH, 3), (2, 0, 1)),
        tensor("float32", 4, (2000000, 3, 3), (0, 2, 1)),
        *((f"quarter turn 4K {name}", (
            partial(rotate, name=name),
            of_copy(0.88 if name == "RGBA" else 0.7))) for name in FORMATS),
        ("quarter turn 4K YUY2", (
            rotate_yuy2, {"device copy": 0.5} if cpu else {})),
        *((f"half turn 4K {name}", (
            partial(rotate, name=name, direction="180"), {}))
          for name in ["RGBA", "NV12"]),
        *((f"quarter turn 4K {name}, whole pipeline", (
            partial(rotate_pipeline, name=name),
            {"videoflip": multiple} if cpu else {}))
          for name, multiple in [("RGBA", 5), ("NV12", 3)]),
    ])
