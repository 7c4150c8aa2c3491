"""Runs command lines in a folder of their own."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]


def lines_of(page, *programs):
    """The command lines that a page of the manual shows."""
    return [line.strip()
            for line in (ROOT / "docs" / page).read_text().splitlines()
            if line.startswith(tuple("    " + name for name in programs))]


class Launching(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)

    def run_tool(self, command, status=0, **environment):
        done = subprocess.run(
            shlex.split(command), cwd=self.folder, timeout=300, text=True,
            env={**os.environ, **environment}, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode != 0, status != 0, done.stdout)
        return done.stdout

    def launch(self, line, **options):
        return self.run_tool("gst-launch-1.0 " + line, **options)

    def assert_close(self, got, expected, bound):
        self.assertEqual(got.shape, expected.shape)
        self.assertLess(np.linalg.norm(got - expected),
                        bound * np.linalg.norm(expected))

    def save(self, name, array):
        np.save(self.folder / name, array)

    def load(self, name):
        return np.load(self.folder / name)

    def bytes_of(self, name):
        return np.fromfile(self.folder / name, np.uint8)
