# SPDX-License-Identifier: LGPL-2.1-or-later
"""Intel's and AMD's OpenCL compilers, run offline, and what they report."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

OCLOC = os.environ.get("OCLOC", "ocloc")
CLANG = os.environ.get("CLANG", "clang-19")
DEVICE_LIBS = Path(os.environ.get(
    "DEVICE_LIBS", "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"))

INTEL = ("skl", "tgllp", "acm-g10")
# With the number that ROCm's library knows each by, and its wave's width.
AMD = {"gfx906": (9006, 64), "gfx1030": (10300, 32), "gfx1100": (11000, 32)}
TARGETS = INTEL + tuple(AMD)


class Usage(NamedTuple):
    """Of one work-item. Registers have 32 bits; the others are in bytes."""
    lanes: int
    registers: int
    spills: int
    scratch: int


class CompilerFailed(Exception):
    pass


def run(command, folder=None):
    done = subprocess.run(command, cwd=folder, text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise CompilerFailed(
            f"{command[0]} ended with {done.returncode}\n{done.stdout}")
    return done.stdout


def largest(pattern, text):
    return max(map(int, re.findall(pattern, text)), default=0)


def compile_for_intel(target, source, options, folder):
    """Intel's threads have a fixed register file, which the lanes share."""
    log = run([OCLOC, "compile", "-file", source, "-device", target,
               "-options", options, "--format", "zebin", "-output", "binary",
               "-output_no_suffix"], folder)
    binary, = (path for path in Path(folder).iterdir()
               if path.suffix != ".spv")
    # The binary describes its kernels in plain YAML.
    notes = binary.read_text(errors="replace")
    # Newer compilers add an empty kernel of the widest kind.
    lanes = min(map(int, re.findall(r"simd_size: +(\d+)", notes)))
    scratch = sum(int(size) // (lanes if kind == "scratch" else 1)
                  for kind, size in re.findall(
                      r"type: +(scratch|global)\s+usage: .*\s+size: +(\d+)",
                      notes))
    return Usage(lanes, largest(r"grf_count: +(\d+)", notes) * 8 // lanes,
                 largest(r"spilled around (\d+)", log) * 32 // lanes, scratch)


def compile_for_amd(target, source, options, folder):
    """Debian's ROCm library predates gfx1100, so it is linked by hand."""
    version, lanes = AMD[target]
    header = Path(folder, "version.h")
    header.write_text(f"constant int __oclc_ISA_version = {version};\n")
    libraries = ["opencl", "ocml", "ockl", "oclc_abi_version_500",
                 "oclc_daz_opt_off", "oclc_finite_only_off",
                 "oclc_unsafe_math_off", "oclc_correctly_rounded_sqrt_off",
                 f"oclc_wavefrontsize64_{'on' if lanes == 64 else 'off'}"]
    command = [CLANG, "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa",
               f"-mcpu={target}", "-O3", "-nogpulib", "-include", header,
               # OpenCL leaves this macro to the driver, so clang has none.
               "-D__OPENCL_VERSION__=200",
               *options.split(), "-S", "-o", "-", source]
    for name in libraries:
        command += ["-Xclang", "-mlink-builtin-bitcode",
                    "-Xclang", DEVICE_LIBS / f"{name}.bc"]
    assembly = run(command)
    return Usage(lanes, largest(r"\.vgpr_count: +(\d+)", assembly),
                 largest(r"\.vgpr_spill_count: +(\d+)", assembly) * 4,
                 largest(r"\.private_segment_fixed_size: +(\d+)", assembly))


def compile_for(target, source, options):
    compile_with = compile_for_intel if target in INTEL else compile_for_amd
    with tempfile.TemporaryDirectory() as folder:
        usage = compile_with(target, source, options, folder)
    if usage.registers == 0:
        raise CompilerFailed("its output has no count of registers")
    return usage
