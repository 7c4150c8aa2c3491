# SPDX-License-Identifier: LGPL-2.1-or-later
"""NPP's conversions. As in peers.py, each function returns a list."""

from ctypes import Structure, c_int, c_void_p

from conversions import frames, reference
from filterpeers import NppPair, npp_stream
from peers import cuda_for, on_cuda, optional_library
from timing import Failure

# For each of our methods, NPP's nearest and its NppiInterpolationMode.
MODES = {"bilinear": ("linear", 2), "catrom": ("cubic", 4),
         "area": ("super", 8), "lanczos": ("Lanczos", 16)}


class NppRect(Structure):
    _fields_ = [("x", c_int), ("y", c_int), ("width", c_int),
                ("height", c_int)]


def contender(torch, detail, call, source, output, sets):
    """call(input address, output address) returns an NppStatus, which is
    negative for an error."""

    def step(frame, result):
        status = call(frame.data_ptr(), result.data_ptr())
        if status < 0:
            raise Failure(f"NPP returned status {status}.")

    made = on_cuda(torch, "NPP", step, frames.smooth(source, output),
                   output.empty(), sets)
    made.detail = detail
    made.verify = reference.peer_check(source, output)
    return made


def nv12_to_rgb(product, source, sets):
    """NPP has no function for four bytes a pixel."""
    torch = cuda_for(product)
    npp = torch and optional_library("nppicc")
    if not npp:
        return []
    convert, stream = npp.nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx, npp_stream(torch)
    width, height = source.width, source.height
    size, planes = NppPair(width, height), c_void_p * 2
    return [contender(
        torch, "to RGB, chroma repeated",
        lambda a, b: convert(planes(a, a + width * height), width, c_void_p(b),
                             3 * width, size, stream),
        source, frames.Video("RGB", source.size), sets)]


def can_resize(source, output, method):
    """Super sampling does not enlarge."""
    return method in MODES and (method != "area"
                                or output.width < source.width)


def resize(product, source, output, method, sets):
    torch = cuda_for(product)
    npp = torch and optional_library("nppig")
    if not npp or not can_resize(source, output, method):
        return []
    scale, stream = npp.nppiResize_8u_C4R_Ctx, npp_stream(torch)
    name, mode = MODES[method]
    old, new = ((4 * each.width, NppPair(each.width, each.height),
                 NppRect(0, 0, each.width, each.height))
                for each in (source, output))
    return [contender(
        torch, name,
        lambda a, b: scale(c_void_p(a), *old, c_void_p(b), *new, mode, stream),
        source, output, sets)]
