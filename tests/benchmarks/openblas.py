# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times OpenBLAS in a process of its own, as it picks its kernels on loading:
openblas.py OPERANDS.npz PRODUCT.npy

It prints a line once it is ready, then a time for each count that it reads,
and saves the last product at the end."""

import ctypes
import ctypes.util
import sys

import numpy as np

from timing import repeat

ROW_MAJOR = 101
AS_IS = 111


def main():
    library = ctypes.CDLL(ctypes.util.find_library("openblas"))
    operands = np.load(sys.argv[1])
    a, b = operands["a"], operands["b"]
    (m, k), n = a.shape, b.shape[1]
    c = np.zeros((m, n), a.dtype)
    gemm, number = ((library.cblas_dgemm, ctypes.c_double) if a.itemsize == 8
                    else (library.cblas_sgemm, ctypes.c_float))

    timed = repeat(lambda _: gemm(
        ROW_MAJOR, AS_IS, AS_IS, m, n, k, number(1), a.ctypes, k, b.ctypes, n,
        number(0), c.ctypes, n))
    print("ready", flush=True)
    for count in sys.stdin:
        print(timed(int(count)), flush=True)
    np.save(sys.argv[2], c)


if __name__ == "__main__":
    main()
