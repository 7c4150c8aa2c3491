# SPDX-License-Identifier: LGPL-2.1-or-later
"""The command lines of the page on several devices, as they stand there."""

import os
import re
import socket
import time
import unittest
from pathlib import Path

import numpy as np

from launching import Launching
from shown import runs

PAGE = "docs/pipelines.md"

# Runs the command here, in a folder named after the host.
SSH = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
cd "$HOSTS/$1" && touch was-used && shift || exit
[ "$1" != -- ] || shift
SHELL=/bin/sh exec sh -c "$*"
"""


class Devices(Launching):
    def setUp(self):
        super().setUp()
        # Their names differ, so a plan tells which ran.
        self.environment = {"POCL_DEVICES": "basic pthread",
                            "PARALLEL_HOME": str(self.folder)}
        self.a = self.random.standard_normal((3, 131, 70), np.float32)
        self.b = self.random.standard_normal((131, 9))
        self.save("b.npy", self.b)
        self.save("a.npy", self.a)

    def assert_product(self, name, a):
        with open(self.folder / name, "rb") as file:
            self.assert_close(np.load(file), a.swapaxes(1, 2) @ self.b, 2e-6)

    def devices_in(self, output):
        return set(re.findall(r'cl-plan, .*?device=\(string\)"(.*?)"', output))

    @runs(PAGE, "gst-device-monitor")
    def test_monitor_lists_both(self, line):
        listed = self.run_shown(line, **self.environment)
        for text in "device = 0.0", "device = 0.1", "local-memory = ":
            self.assertIn(text, listed)

    @runs(PAGE, "two.npy")
    def test_two_devices(self, line):
        output = self.run_shown(line, ("-1.0 ", "-1.0 -m "),
                                **self.environment)
        self.assertEqual(len(self.devices_in(output)), 2)
        self.assert_product("two.npy", self.a)

    @runs(PAGE, "tcpserversrc", "tcpclientsink")
    def test_two_processes(self, receiving, sending):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        free_port = "5000", str(port)
        receiver = self.start_shown(receiving, free_port, **self.environment)

        # A trial connection would be the only one that it takes.
        while f":{port:04X} 00000000:0000 0A" not in Path(
                "/proc/net/tcp").read_text():
            self.assertIsNone(receiver.poll())
            time.sleep(0.05)
        self.run_shown(sending, free_port, **self.environment)
        self.assertEqual(receiver.wait(300), 0)
        self.assert_product("received.npy", self.a)

    def run_batch(self, line, **environment):
        (self.folder / "batch").mkdir()
        inputs = {f"batch/file {i}": self.a + i for i in range(4)}
        for name, a in inputs.items():
            self.save(name + ".npy", a.swapaxes(1, 2).copy())
        output = self.run_shown(line, **self.environment, **environment)
        for name, a in inputs.items():
            self.assert_product(name + ".out", a)
        return output

    @runs(PAGE, "slot()")
    def test_batch_over_devices(self, line):
        self.assertEqual(len(self.devices_in(self.run_batch(line))), 2)

    @runs(PAGE, "--sshlogin")
    def test_batch_over_hosts(self, line):
        for name in "bin", "one", "two":
            (self.folder / name).mkdir()
        (self.folder / "bin/ssh").write_text(SSH)
        (self.folder / "bin/ssh").chmod(0o755)
        self.run_batch(line, HOSTS=str(self.folder),
                       PATH=f"{self.folder}/bin:{os.environ['PATH']}")
        self.assertEqual(len(list(self.folder.glob("*/was-used"))), 2)


if __name__ == "__main__":
    unittest.main()
