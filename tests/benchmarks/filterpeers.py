# SPDX-License-Identifier: LGPL-2.1-or-later
"""Other people's filters. As in peers.py, each function returns a list."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from ctypes import Structure, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

import numpy as np

from peers import optional_module
from timing import Contender, repeat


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


# By radius: the sigmas that give NPP's own masks.
NPP_SIGMAS = {1: 1.0, 2: 1.4}
