# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs and measured plans that are kept on disk, across processes."""

import os
import re
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from launching import Launching


class Cache(Launching):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.driver_cache = folder.name

    def setUp(self):
        super().setUp()
        self.home = self.folder / "cache"
        self.a = self.random.integers(0, 2**31, (70, 90))

    def files(self):
        return sorted((self.home / "gst-opencl").iterdir())

    def transpose(self, dtype="u4", name="a", **environment):
        """Returns whether the program was "compiled" or "loaded"."""
        self.save(f"{name}.npy", self.a.astype(dtype))
        log = self.launch(
            f"filesrc location={name}.npy ! matrixparse ! cltranspose ! "
            f"matrixenc ! filesink location={name}.out.npy", **{
                "GST_DEBUG": "clprogram:4", "GST_CL_CACHE_SIZE": "",
                "XDG_CACHE_HOME": str(self.home),
                "POCL_CACHE_DIR": self.driver_cache, **environment})
        np.testing.assert_array_equal(self.load(f"{name}.out.npy"),
                                      self.a.astype(dtype).T)
        how, = re.findall(r"(compiled|loaded) in \d+ ms", log)
        return how

    def test_second_process_compiles_nothing_but_for_other_options(self):
        self.assertEqual(
            [self.transpose(dtype) for dtype in ("u4", "u4", "u8", "u4")],
            ["compiled", "loaded", "compiled", "loaded"])
        self.assertEqual(len(self.files()), 2)

    def test_each_device_has_its_own(self):
        two = {"POCL_DEVICES": "basic pthread"}
        self.assertEqual(
            [self.transpose(GST_CL_DEVICE=name, **two)
             for name in ("0.0", "0.1", "0.0")],
            ["compiled", "compiled", "loaded"])

    def test_damaged_file_is_replaced(self):
        self.transpose("u8")
        alien = self.files()[0].read_bytes()
        self.files()[0].unlink()
        self.transpose()
        file, = self.files()
        good = file.read_bytes()
        flipped = bytearray(good)
        flipped[len(good) // 2] ^= 1

        for bad in b"", good[:20], good[:-1], flipped, alien, None:
            file.unlink()
            os.mkfifo(file) if bad is None else file.write_bytes(bad)
            self.assertEqual(self.transpose(), "compiled")
        self.assertEqual(self.transpose(), "loaded")

    def test_folder_that_cannot_be_made_is_harmless(self):
        self.home.write_text("a file in its place")
        for _ in range(2):
            self.assertEqual(self.transpose(), "compiled")

    def test_least_recently_used_makes_room(self):
        for dtype in "u8", "u4", "u2":
            self.transpose(dtype)
        limit = sum(file.stat().st_size for file in self.files()) - 1
        max(self.files(), key=os.path.getmtime).unlink()
        for file in self.files():
            os.utime(file, (1, 1))
        stranger = self.home / "gst-opencl/notes.txt"
        stranger.write_bytes(bytes(limit))

        # Binaries vary a little in size.
        size = {"GST_CL_CACHE_SIZE": str(limit - 1000)}
        self.assertEqual(
            [self.transpose(dtype, **size) for dtype in ("u8", "u2", "u8")],
            ["loaded", "compiled", "loaded"])
        stranger.unlink()
        self.assertEqual(len(self.files()), 2)

    def test_size_of_zero_or_nonsense(self):
        self.transpose(GST_CL_CACHE_SIZE="0")
        self.assertFalse((self.home / "gst-opencl").exists())
        self.assertIn("whole number of bytes", self.launch(
            "videotestsrc ! cltranspose ! fakesink", status=1,
            GST_CL_CACHE_SIZE="1G"))

    def test_processes_at_once_leave_one_good_file(self):
        for expected in {"compiled", "loaded"}, {"loaded"}:
            with ThreadPoolExecutor(6) as pool:
                hows = pool.map(lambda i: self.transpose(name=i), range(6))
            self.assertLessEqual(set(hows), expected)
            self.assertEqual(len(self.files()), 1)

    def tune(self, name="a", **environment):
        """Returns the reason for the plan, and whether plans were timed. The
        small matrix leaves few to compile."""
        small = self.a[:3, :4].astype("u4")
        self.save(f"{name}.npy", small)
        log = self.launch(
            f"-m filesrc location={name}.npy ! matrixparse ! cltranspose ! "
            f"matrixenc ! filesink location={name}.out.npy", **{
                "GST_DEBUG": "cltune:4", "GST_CL_CACHE_SIZE": "",
                "GST_CL_TUNE": "1", "XDG_CACHE_HOME": str(self.home),
                "POCL_CACHE_DIR": self.driver_cache, **environment})
        np.testing.assert_array_equal(self.load(f"{name}.out.npy"), small.T)
        reason, = re.findall(
            r"limited-by=.string.measurement, reason=.string.(.*);", log)
        return reason, "the default\n" in log

    def test_processes_that_tune_at_once_leave_one_of_their_plans(self):
        with ThreadPoolExecutor(2) as pool:
            runs = list(pool.map(self.tune, "ab"))
        for tune in "", "1":
            reason, has_timed = self.tune(GST_CL_TUNE=tune)
            self.assertFalse(has_timed)
            self.assertIn((reason, True), runs)

        self.home.rename(self.folder / "moved")
        self.home.write_text("a file in its place")
        self.assertTrue(self.tune()[1])


if __name__ == "__main__":
    unittest.main()
