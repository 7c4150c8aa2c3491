# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every portable kernel under Oclgrind, with race and bounds checks."""

import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KERNELS = Path(__file__).parents[2] / "kernels"
PTX = {"convolve-mma.cl", "matmul-mma.cl", "matmul-tensor.cl",
       "matmul-warpgroups.cl"}
DRIVER = os.environ.get("OCLGRIND_ICD",
                        "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
SIZES = (1024, 16384, 49152) if "LONG_TESTS" in os.environ else (16384,)
# Each of Oclgrind's reports says where in a kernel it arose.
REPORT = re.compile(r"^\s+(Kernel|Entity|First entity):|OCLGRIND FATAL", re.M)


def simulate(command, **environment):
    return subprocess.run(
        command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        env={**os.environ, "OCL_ICD_VENDORS": DRIVER, "GST_CL_DEVICE": "",
             "OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNIFORM_WRITES": "1",
             "OCLGRIND_MAX_ERRORS": "3", **environment})


def run_suite(family, size):
    with tempfile.NamedTemporaryFile("r") as log:
        done = simulate([os.environ["EVERY_KERNEL"]], LAUNCH_LOG=log.name,
                        GST_CL_LIMITS=f"family={family}",
                        OCLGRIND_LOCAL_MEM_SIZE=str(size))
        return done, set(log.read().split())


def all_there_is():
    """The names of the portable source files, and of their kernels."""
    files = [path for path in KERNELS.rglob("*.cl") if path.name not in PTX]
    return {path.name for path in files} | {
        name for path in files
        for name in re.findall(r"^KERNEL\n([a-z_]+) \(", path.read_text(),
                               re.M)}


class Oclgrind(unittest.TestCase):
    def test_every_kernel_is_clean(self):
        devices = [(family, size) for size in SIZES
                   for family in ("gpu", "cpu")]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(lambda device: run_suite(*device), devices))

        for device, (done, _) in zip(devices, runs):
            with self.subTest(device):
                self.assertEqual(done.returncode, 0, done.stdout)
                self.assertIsNone(REPORT.search(done.stdout), done.stdout)
        launched = set().union(*(names for _, names in runs))
        self.assertEqual(all_there_is() - launched, set())

    def test_a_race_and_an_overrun_would_be_seen(self):
        for fault, words in (("0", "data race"),
                             ("p.x + 99", "Invalid write")):
            source = (
                "kernel void k (write_only image2d_t d, uint i, read_only "
                "image2d_t s) { volatile local int a[2]; int2 p = (int2) "
                "(get_global_id (0), get_global_id (1)); "
                f"a[{fault}] = p.x; write_imagef (d, p, a[0]); }}")
            done = simulate([
                "gst-launch-1.0", "videotestsrc", "num-buffers=1", "!",
                "video/x-raw,format=RGBA,width=4,height=4", "!", "clkernel",
                f"source={source}", "!", "fakesink"])
            self.assertIn(words, done.stdout)
            self.assertRegex(done.stdout, REPORT)


if __name__ == "__main__":
    unittest.main()
