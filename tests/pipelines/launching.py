# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs command lines in a folder of their own."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np


def limits_rule_out(feature):
    return f"{feature}=0" in os.environ.get("GST_CL_LIMITS", "")


def skip_case(test, case, reason):
    """Reports one case of a test as skipped. The test goes on."""
    with test.subTest(case):
        test.skipTest(reason)


# PoCL 3.1 aborts if it has to choose a work-group itself, and may have only 1.
ROOM_TO_CHOOSE = {"POCL_MAX_WORK_GROUP_SIZE": "256"}


class Launching(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)
        self.shown_lines_run = set()

    def run_tool(self, command, status=0, **environment):
        done = subprocess.run(
            shlex.split(command), cwd=self.folder, timeout=300, text=True,
            env={**os.environ, **environment}, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode != 0, status != 0, done.stdout)
        return done.stdout

    def require(self, *elements):
        for name in elements:
            if subprocess.call(["gst-inspect-1.0", "--exists", name]) != 0:
                self.skipTest(f"{name} is not installed")

    def launch(self, line, **options):
        return self.run_tool("gst-launch-1.0 " + line, **options)

    def shell_command(self, line, changes):
        self.shown_lines_run.add(line)
        for old, new in changes:
            self.assertIn(old, line)
            line = line.replace(old, new)
        # Through env, the process is the tool itself, and can be stopped.
        return ["sh", "-c", "exec env " + line]

    def run_shown(self, line, *changes, **options):
        """Runs a line of the manual as a shell does. Each change is a pair of
        a part of it and what stands in for that."""
        return self.run_tool(shlex.join(self.shell_command(line, changes)),
                             **options)

    def start_shown(self, line, *changes, **environment):
        """The same in the background, until the test ends."""
        process = subprocess.Popen(
            self.shell_command(line, changes), cwd=self.folder, bufsize=0,
            env={**os.environ, **environment}, stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL)
        for step in process.stdin.close, process.wait, process.kill:
            self.addCleanup(step)
        return process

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
