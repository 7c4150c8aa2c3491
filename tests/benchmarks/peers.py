# SPDX-License-Identifier: LGPL-2.1-or-later
"""Other people's code for the same work. Each function returns a list of
contenders, which is empty where the peer is not installed."""

import ctypes
import ctypes.util
import glob
import importlib
import os
import subprocess
import sys
import tempfile
from ctypes import c_double, c_float, c_size_t, c_void_p
from functools import partial
from pathlib import Path

import numpy as np

from timing import Contender, Failure, ask, repeat


def optional_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def optional_library(name):
    cuda = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    for path in [ctypes.util.find_library(name), f"lib{name}.so.1",
                 *glob.glob(f"{cuda}/lib64/lib{name}.so*")]:
        try:
            if path:
                return ctypes.CDLL(path)
        except OSError:
            continue
    return None


def cuda_for(product):
    """PyTorch, if its GPU is the device under test."""
    torch = None if product.is_cpu() else optional_module("torch")
    if (torch and torch.cuda.is_available()
            and torch.cuda.get_device_name() == product.name):
        return torch
    return None


def on_cuda(torch, name, step, source, like, sets):
    given = torch.from_numpy(source).cuda()
    inputs = [given.clone() for _ in range(sets)]
    outputs = [torch.zeros_like(torch.from_numpy(like), device="cuda")
               for _ in range(sets)]
    return Contender(name, repeat(
        lambda i: step(inputs[i % sets], outputs[i % sets]),
        torch.cuda.synchronize), lambda: outputs[-1].cpu().numpy())


def cublas(product, a, b, like, sets, tf32):
    torch = cuda_for(product)
    if not torch:
        return []
    torch.backends.cuda.matmul.allow_tf32 = tf32
    on_device = torch.from_numpy(b).cuda()
    multiply = torch.mm if a.ndim == 2 else torch.bmm
    return [on_cuda(torch, "cuBLAS",
                    lambda x, out: multiply(x, on_device, out=out),
                    a, like, sets)]


CLBLAST_ROW_MAJOR = 101
CLBLAST_AS_IS = 111


def clblast(product, a, b, like, sets):
    library = optional_library("clblast")
    if not library or a.ndim != 2:
        return []
    gemm, number = ((library.CLBlastDgemm, c_double) if a.itemsize == 8
                    else (library.CLBlastSgemm, c_float))
    (m, k), n = map(c_size_t, a.shape), c_size_t(b.shape[1])
    on_device = c_void_p(product.buffer(b))
    zero = c_size_t(0)

    def step(source, target):
        status = gemm(
            CLBLAST_ROW_MAJOR, CLBLAST_AS_IS, CLBLAST_AS_IS, m, n, k,
            number(1), c_void_p(source), zero, k, on_device, zero, n,
            number(0), c_void_p(target), zero, n,
            c_void_p(product.queue()), None)
        if status != 0:
            raise Failure(f"CLBlast returned status {status}.")

    return [product.on_device("CLBlast", step, a, like, sets)]


def openblas(product, a, b):
    """Once for each set of kernels that this CPU can run, since the one
    that OpenBLAS picks, or is told to, is not always its best."""
    if not product.is_cpu() or not ctypes.util.find_library("openblas"):
        return []
    folder = tempfile.TemporaryDirectory()
    product.cleanups.append(folder.cleanup)
    np.savez(Path(folder.name, "operands"), a=a, b=b)
    cpuinfo = Path("/proc/cpuinfo")
    flags = cpuinfo.read_text().split() if cpuinfo.exists() else []

    def contender(core):
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("OPENBLAS_")}
        if core:
            environment["OPENBLAS_CORETYPE"] = core
        result = Path(folder.name, f"product{core}.npy")
        process = subprocess.Popen(
            [sys.executable, "-B", Path(__file__).with_name("openblas.py"),
             Path(folder.name, "operands.npz"), result], env=environment,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        product.cleanups.append(process.wait)
        product.cleanups.append(process.stdin.close)
        process.stdout.readline()

        def last_product():
            process.stdin.close()
            process.wait()
            return np.load(result)

        return Contender("OpenBLAS", partial(ask, process), last_product,
                         f"{core or 'detected'} kernels", compiles=False)

    cores = {"avx2": "Haswell", "avx512f": "SkylakeX"}
    return [contender(core) for core in
            ["", *(core for flag, core in cores.items() if flag in flags)]]
