# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compiles the planned kernels for Intel's and AMD's GPUs, and prints what a
work-item takes. Fails if a compiler does, or if a strict job leaves the
registers."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from compilers import TARGETS, CompilerFailed, compile_for
from jobs import QUICK, Job, all_jobs

KERNELS = Path(__file__).parents[2] / "kernels"
# NVIDIA's, and those of the cpu family.
NOT_FOR_THESE = {"convolve-mma.cl", "lines-direct.cl", "lines-running.cl",
                 "matmul-mma.cl", "matmul-tensor.cl", "matmul-warpgroups.cl",
                 "matmul-panels.cl", "separable-lines.cl",
                 "transpose-blocks.cl", "transpose-rows.cl",
                 "convert-strips.cl"}
ROW = "{:8} {:46} {:18} {:>9} {:>5} {:>5} {:>9} {:>6} {:>7}"
# It keeps 200 numbers, of which no compiler can tell the order.
SPILLING = """kernel void k (global float *a, int n) {
  float kept[200];
  for (int i = 0; i < 200; i++) kept[i] = a[i * n + get_global_id (0)];
  a[get_global_id (0)] = kept[n] + kept[(int) a[n + get_global_id (0)]];
}"""


class Program(NamedTuple):
    target: str
    job: Job
    kernel: str
    source: str
    options: str


def plan(build, target, jobs, folder):
    """Returns the programs of `jobs`, each once, with its strictest job."""
    lines = subprocess.check_output(
        [build / "tests/vendors/plans", target, folder], text=True,
        input="".join(f"{job.element}\t{job.caps}\n" for job in jobs),
        env={**os.environ, "GST_PLUGIN_PATH": build / "gst/elements",
             "GST_REGISTRY": build / "tests/check/registry.bin",
             "GST_CL_CACHE_SIZE": "0", "GST_CL_LIMITS": ""})
    programs = {}
    for line in lines.splitlines():
        number, *fields = line.split("\t")
        job, key = jobs[int(number)], tuple(fields)
        if key not in programs or job.is_strict > programs[key].job.is_strict:
            programs[key] = Program(target, job, *fields)
    return list(programs.values())


def missing_from(programs):
    """The portable source files and kernels that none of `programs` has."""
    files = [path for path in KERNELS.rglob("*.cl")
             if path.name not in NOT_FOR_THESE]
    names = {path.name for path in files} | {
        name for path in files for name in re.findall(
            r"^KERNEL\n([a-z_]+) \(", path.read_text(), re.M)}
    for program in programs:
        names -= {program.kernel, *re.findall(
            r'#line 1 "(.*)"', Path(program.source).read_text())}
    return sorted(names)


def judge(program):
    """Returns a row of the table, and whether the program passes."""
    macros = dict(re.findall(r"-D(\w+)=(\S+)", program.options))
    start = (program.target, program.job.name[:46], program.kernel,
             "x".join(macros.get(f"TILE_{side}", "")
                      for side in ("WIDTH", "HEIGHT")),
             macros.get("GROUP_SIZE", ""))
    try:
        usage = compile_for(program.target, program.source, program.options)
    except CompilerFailed as failure:
        return ROW.format(*start, *"----") + f" FAILED: {failure}", False
    passes = not program.job.is_strict or usage.spills + usage.scratch == 0
    return ROW.format(*start, *usage) + ("" if passes else " FAILED"), passes


def check_that_scratch_is_seen(targets, folder):
    source = folder / "spilling.cl"
    source.write_text(SPILLING)
    for target in targets:
        if compile_for(target, source, "-w").scratch == 0:
            sys.exit(f"The report of {target}'s compiler is not understood.")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--quick", action="store_true",
                        help="one job or two for each kernel")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="the jobs whose names hold this")
    parser.add_argument("--target", action="append", choices=TARGETS)
    return parser.parse_args()


def main(folder):
    arguments = parse_arguments()
    targets = arguments.target or TARGETS
    check_that_scratch_is_seen(targets, folder)

    programs = []
    for target in targets:
        jobs = [job for job in all_jobs(target, folder)
                if arguments.only in job.name
                and (job.name in QUICK or not arguments.quick)]
        own = plan(arguments.build, target, jobs, folder)
        if not arguments.only and missing_from(own):
            sys.exit(f"No job reaches {missing_from(own)} on {target}.")
        programs += own

    print(ROW.format("target", "job", "kernel", "tile", "items", "lanes",
                     "registers", "spills", "scratch"))
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for row, passes in pool.map(judge, programs):
            print(row, flush=True)
            failed += not passes
    print(f"{len(programs) - failed} passed, {failed} failed")
    sys.exit(failed > 0 or not programs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
