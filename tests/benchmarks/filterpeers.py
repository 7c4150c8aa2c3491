# SPDX-License-Identifier: LGPL-2.1-or-later
"""Other people's filters. As in peers.py, each function returns a list."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from ctypes import Structure, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

import numpy as np

import references
from peers import cuda_for, on_cuda, optional_library, optional_module
from timing import Contender, Failure, repeat


def opencv_for(product):
    """OpenCV, if it can compute on the device under test."""
    if product.is_cpu():
        return optional_module("cv2")

    # Without these, it may silently use the CPU.
    maps = Path("/proc/self/maps")
    loader = maps.exists() and re.search(r"/\S*/libOpenCL\S*",
                                         maps.read_text())
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU:0")
    if loader:
        os.environ.setdefault("OPENCV_OPENCL_RUNTIME", loader[0])
    cv2 = optional_module("cv2")
    if (cv2 and cv2.ocl.useOpenCL()
            and cv2.ocl.Device.getDefault().name() == product.name):
        return cv2
    return None


def opencv(product, frame, spec, sets):
    cv2 = opencv_for(product)
    if not cv2:
        return []
    side = 2 * spec.radius + 1
    edge = {"borderType": cv2.BORDER_REPLICATE}
    square, mask = np.ones((side, side), np.uint8), np.float32(spec.mask)

    def blur(a, b):
        if product.is_cpu():
            return cv2.GaussianBlur(a, square.shape, spec.sigma, b, **edge)
        # That function would take bytes back to the CPU.
        weights = cv2.getGaussianKernel(side, spec.sigma, cv2.CV_32F)
        return cv2.sepFilter2D(a, -1, weights, weights, b, **edge)

    call = {
        "gaussian": blur,
        "box": lambda a, b: cv2.blur(a, square.shape, b, **edge),
        "median": lambda a, b: cv2.medianBlur(a, side, b),
        "convolve": lambda a, b: cv2.filter2D(a, -1, mask, b, **edge),
        "erode": lambda a, b: cv2.erode(a, square, b, **edge),
        "dilate": lambda a, b: cv2.dilate(a, square, b, **edge),
    }.get(spec.name)
    # On a GPU it is a peer only for small windows.
    if not call or (spec.radius > 7 and not product.is_cpu()):
        return []

    place = np.copy if product.is_cpu() else cv2.UMat
    inputs = [place(frame) for _ in range(sets)]
    outputs = [place(np.zeros_like(frame)) for _ in range(sets)]
    return [Contender(
        "OpenCV",
        repeat(lambda i: call(inputs[i % sets], outputs[i % sets]),
               (lambda: None) if product.is_cpu() else cv2.ocl.finish),
        lambda: outputs[-1] if product.is_cpu() else outputs[-1].get(),
        f"{cv2.__version__}, " + (f"{cv2.getNumThreads()} threads"
                                  if product.is_cpu() else "OpenCL"),
        references.is_coarsely_equal if spec.name == "gaussian" else None)]


def opencv_background_blur(product, planes, subject, spec):
    """Blurs `planes` where the matte `subject` is dark. OpenCV filters floats
    on one thread, so the blurs run side by side."""
    cv2 = product.is_cpu() and opencv_for(product)
    if not cv2:
        return []
    pool = ThreadPoolExecutor(cv2.getNumThreads())
    product.cleanups.append(pool.shutdown)
    # Each channel is a picture of its own, since those of a plane share their
    # weights. Every array is allocated once.
    work = [{name: np.empty((plane.shape[2], *plane.shape[:2]), kind)
             for name, kind in [("given", "u1"), ("weighted", "f4"),
                                ("sums", "f4"), ("mixed", "u1")]}
            | {name: np.empty(plane.shape[:2], "f4")
               for name in ("share", "total")} for plane in planes]
    outputs = [np.empty_like(plane) for plane in planes]

    def blur(source, target, least=0.0):
        step = len(planes[0]) // len(source)
        weights = cv2.getGaussianKernel(2 * -(-spec.radius // step) + 1,
                                        spec.sigma / step, cv2.CV_32F)
        cv2.sepFilter2D(source, -1, weights, weights, target, delta=least,
                        borderType=cv2.BORDER_REPLICATE)

    def start(plane, background, given, weighted, sums, share, total, **_):
        cv2.resize(background, share.shape[::-1], share)
        # The small sum keeps 0/0 out of the subject.
        jobs = [pool.submit(blur, share, total, 1e-20)]
        cv2.split(plane, list(given))
        for channel, source, target in zip(given, weighted, sums):
            cv2.multiply(channel, share, source, dtype=cv2.CV_32F)
            jobs.append(pool.submit(blur, source, target))
        return jobs

    def finish(output, given, weighted, sums, mixed, share, total):
        cv2.divide(share, total, total)
        for channel, rest, blurred, target in zip(given, weighted, sums,
                                                  mixed):
            cv2.subtract(channel, rest, rest, dtype=cv2.CV_32F)
            cv2.accumulateProduct(blurred, total, rest)
            cv2.convertScaleAbs(rest, target)
        cv2.merge(list(mixed), output)

    def step(_):
        background = 1 - subject / np.float32(255)
        started = [start(plane, background, **arrays)
                   for plane, arrays in zip(planes, work)]
        for jobs, output, arrays in zip(started, outputs, work):
            for job in jobs:
                job.result()
            finish(output, **arrays)

    return [Contender("OpenCV", repeat(step), lambda: np.append(*outputs),
                      f"{cv2.__version__}, {cv2.getNumThreads()} threads")]


class NppPair(Structure):
    _fields_ = [("x", c_int), ("y", c_int)]


class NppStream(Structure):
    _fields_ = [("stream", c_void_p), ("device", c_int), ("units", c_int),
                ("threads_per_unit", c_int), ("threads_per_block", c_int),
                ("shared_memory", c_size_t), ("major", c_int),
                ("minor", c_int), ("flags", c_uint), ("reserved", c_int)]


def npp_stream(torch):
    """CUDA's default stream, which PyTorch uses too."""
    gpu = torch.cuda.get_device_properties(0)
    return NppStream(None, 0, gpu.multi_processor_count,
                     gpu.max_threads_per_multi_processor, 1024, 49152,
                     gpu.major, gpu.minor)


NPP_BORDER_REPLICATE = 2
# By radius: the names of NPP's own masks, and the sigmas that give them.
NPP_MASKS = {1: 200, 2: 201}
NPP_SIGMAS = {1: 1.0, 2: 1.4}


def npp_gaussian(product, frame, sigma, radius, sets):
    """With the case's weights, and with NPP's own if those are the same."""
    torch = cuda_for(product)
    npp = torch and optional_library("nppif")
    if not npp:
        return []
    stream = npp_stream(torch)
    height, width = frame.shape[:2]
    weights = torch.tensor(references.gaussian_weights(sigma, radius),
                           dtype=torch.float32, device="cuda")

    def contender(detail, function, mask):
        def step(source, target):
            size = NppPair(width, height)
            status = function(
                c_void_p(source.data_ptr()), width * 4, size, NppPair(0, 0),
                c_void_p(target.data_ptr()), width * 4, size, *mask(),
                NPP_BORDER_REPLICATE, stream)
            if status != 0:
                raise Failure(f"NPP returned status {status}.")

        made = on_cuda(torch, "NPP", step, frame, frame, sets)
        made.detail = detail
        made.verify = references.is_truncated
        return made

    found = [contender(
        "given weights", npp.nppiFilterGaussAdvancedBorder_8u_C4R_Ctx,
        lambda: (len(weights), c_void_p(weights.data_ptr())))]
    if sigma == NPP_SIGMAS.get(radius):
        found.append(contender(
            "built-in mask", npp.nppiFilterGaussBorder_8u_C4R_Ctx,
            lambda: (NPP_MASKS[radius],)))
    return found


def all_for(product, frame, spec, sets):
    found = opencv(product, frame, spec, sets)
    if spec.name == "gaussian" and spec.radius <= 7:
        found += npp_gaussian(product, frame, spec.sigma, spec.radius, sets)
    return found
