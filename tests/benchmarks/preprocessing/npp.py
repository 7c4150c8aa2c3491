# SPDX-License-Identifier: LGPL-2.1-or-later
"""NPP's steps of a chain in chains.py. A step is a function without arguments
that queues work on the stream that was current when the step was made. An
image is a PyTorch tensor of bytes, H×W or H×W×3."""

import struct
from ctypes import c_float, c_int, c_void_p

from case import HEIGHT, WIDTH
from conversions.npp import NppRect
from filterpeers import NppPair, npp_stream
from peers import optional_library
from preprocessing import reference
from preprocessing.jobs import planes_of
from timing import Failure

LINEAR, SUPER = 2, 8
# NppiImageDescriptor and NppiResizeBatchROI_Advanced.
DESCRIPTOR, RECTANGLES = struct.Struct("Piii4x"), struct.Struct("8i")


def address(tensor):
    return c_void_p(tensor.data_ptr())


def addresses(tensors):
    return (c_void_p * len(tensors))(*map(address, tensors))


def twist(matrix):
    return (c_float * 12)(*matrix.flat)


def size_of(image):
    return image.shape[1], image.shape[0]


def mode_for(antialias, region, target):
    """Super sampling needs a reduction along both axes."""
    reduces = all(old > new for old, new in zip(region[2:], size_of(target)))
    return SUPER if antialias and reduces else LINEAR


class Npp:
    def __init__(self, torch):
        self.torch = torch
        self.colors, self.geometry = map(optional_library, ["nppicc", "nppig"])

    def is_installed(self):
        return bool(self.colors and self.geometry)

    def step(self, library, name, *arguments):
        function = getattr(library, f"nppi{name}_Ctx")
        context = npp_stream(self.torch)
        context.stream = self.torch.cuda.current_stream().cuda_stream

        def call():
            if (status := function(*arguments, context)) < 0:
                raise Failure(f"nppi{name} returned status {status}.")

        return call

    def to_rgb(self, frame, rgb):
        return self.step(
            self.colors, "NV12ToRGB_709CSC_8u_P2C3R",
            addresses(planes_of(frame)), WIDTH, address(rgb), 3 * WIDTH,
            NppPair(WIDTH, HEIGHT))

    def twist_to_rgb(self, frame, rgb):
        """This function adds the last column before it multiplies."""
        matrix = reference.decoding()
        matrix[:, 3] = -16, -128, -128
        return self.step(
            self.colors, "NV12ToRGB_8u_ColorTwist32f_P2C3R",
            addresses(planes_of(frame)), (c_int * 2)(WIDTH, WIDTH),
            address(rgb), 3 * WIDTH, NppPair(WIDTH, HEIGHT), twist(matrix))

    def planes_to_rgb(self, planes):
        """In place, for a contiguous tensor whose first axis is Y, U, V."""
        width = planes.shape[-1]
        return self.step(
            self.colors, "ColorTwist32f_8u_IP3R", addresses(planes), width,
            NppPair(width, planes[0].numel() // width),
            twist(reference.decoding()))

    def resize_each(self, crops, antialias):
        """A step for each crop, which is a source, its region and a target."""
        def place(image, region):
            return (address(image), image.stride(0), NppPair(*size_of(image)),
                    NppRect(*region))

        return [self.step(self.geometry, f"Resize_8u_C{source.stride(1)}R",
                          *place(source, region),
                          *place(target, (0, 0, *size_of(target))),
                          mode_for(antialias, region, target))
                for source, region, target in crops]

    def resize_batch(self, crops, antialias):
        """Steps that upload the crops and resize them, a batch for each mode.
        The targets have one size."""
        size, channels = size_of(crops[0][2]), crops[0][0].stride(1)
        batches, table, starts = {}, bytearray(), {}
        for source, region, target in crops:
            batches.setdefault(mode_for(antialias, region, target), []).append(
                [*(DESCRIPTOR.pack(image.data_ptr(), image.stride(0),
                                   *size_of(image))
                   for image in (source, target)),
                 RECTANGLES.pack(*region, 0, 0, *size)])
        for mode, rows in batches.items():
            for column in zip(*rows):
                starts.setdefault(mode, []).append(len(table))
                table += b"".join(column)

        on_host = self.torch.frombuffer(
            table, dtype=self.torch.uint8).pin_memory()
        on_device = on_host.cuda()
        return [lambda: on_device.copy_(on_host, non_blocking=True), *(
            self.step(self.geometry, f"ResizeBatch_8u_C{channels}R_Advanced",
                      *size, *(address(on_device[at:]) for at in starts[mode]),
                      len(rows), mode) for mode, rows in batches.items())]
