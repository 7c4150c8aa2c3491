# SPDX-License-Identifier: LGPL-2.1-or-later
"""The scripts that judge the project can fail it: each rule of layout.py, and
the counts of count.py and run_unittest.py."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from count import count
from layout import find_faults

SPDX = "SPDX-License-Identifier: LGPL-2.1-or-later"


def source(*includes):
    return f"/* {SPDX} */\n" + "".join(f'#include "{name}"\n'
                                       for name in includes)


GOOD_TREE = {
    "gst/cl/a.h": source(),
    "gst/cl/memory/a.h": source("gst/cl/a.h"),
    "gst/matrix/a.h": source(),
    "gst/elements/a.h": source("gst/elements/one/a.h"),
    "gst/elements/base/a.h": source("gst/cl/a.h", "gst/matrix/a.h"),
    "gst/elements/base/meta/a.h": source(),
    "gst/elements/one/a.h": source("gst/elements/base/meta/a.h"),
    "gst/elements/two/a.h": source(),
    "gst/elements/two/a.c": source("a.h", "gst/cl/memory/a.h", "math.h"),
    "tests/run": f"#!/bin/sh\n# {SPDX}\n",
    "README.md": "# Title\n",
    **{f"full/{i}.cl": source() for i in range(25)},
}

# What is added to the good tree, and a part of the complaint.
BAD_TREES = [
    ({"full/more.py": f"# {SPDX}\n"}, "full has 26 source files"),
    ({"b.h": source("c.h"), "c.h": source("b.h")}, "files include each other"),
    ({"gst/cl/b.c": source("memory/a.h")}, "folders include each other"),
    *(({f"gst/{folder}/b.c": source(f"gst/{other}/a.h")}, "must not depend")
      for folder, other in [
          ("cl", "matrix"), ("cl/memory", "elements/base"), ("matrix", "cl"),
          ("matrix", "elements/two"), ("elements/base", "elements/two"),
          ("elements/base/meta", "elements/two"),
          ("elements/one", "elements/two")]),
    ({"gst/elements/one/b.c": source("../two/a.h")}, "must not depend"),
    ({"gst/matrix/b.c": source() + "#include <gst/cl/a.h>\n"},
     "must not depend"),
    ({"b.c": "int b;\n" + source()}, "b.c does not open"),
    ({"script": "#!/bin/sh\ntrue\n"}, "script does not open"),
    ({"gst/meson.build": ""}, "meson.build does not open"),
]

SKIP = "SKIPPED test_a:1: no images\n"
TOTALS = "Checks: 3, Failures: {}, Errors: 0\n"

# Meson's verdict and the output, and how many passed, failed and were skipped.
C_SUITES = [
    ("OK", TOTALS.format(0), (3, 0, 0)),
    ("OK", SKIP + TOTALS.format(0), (2, 0, 1)),
    ("FAIL", SKIP + TOTALS.format(1) + "a.c:9:F:general:test_a:0: no",
     (1, 1, 1)),
    ("FAIL", SKIP + TOTALS.format(1) + "a.c:9:F:general:test_a:1: leak",
     (2, 1, 0)),
    ("TIMEOUT", SKIP, (0, 1, 1)),
    ("SKIP", "", (0, 0, 1)),
]

# A method beside one that passes, and the exit status and the three counts.
PYTHON_SUITES = [
    ("def test_b(self): pass", (0, 2, 0, 0)),
    ("def test_b(self): self.fail()", (1, 1, 1, 0)),
    ("def test_b(self): self.skipTest('why')", (0, 1, 0, 1)),
    ("def test_b(self):\n  with self.subTest(1): self.skipTest('why')",
     (0, 1, 0, 1)),
    ("def setUpClass(): raise unittest.SkipTest('why')", (77, 0, 0, 1)),
]


class Layout(unittest.TestCase):
    def test_good_tree_has_no_fault(self):
        self.assertEqual(find_faults(GOOD_TREE), [])

    def test_each_rule_can_fail(self):
        for added, complaint in BAD_TREES:
            with self.subTest(added):
                self.assertIn(complaint,
                              "\n".join(find_faults(GOOD_TREE | added)))


class Counts(unittest.TestCase):
    def counts(self, result, output):
        passed, failed, skips = count(
            {"name": "suite", "result": result, "stdout": output})
        return passed, failed, len(skips)

    def test_skip_in_c_is_no_pass(self):
        for result, output, expected in C_SUITES:
            with self.subTest(output):
                self.assertEqual(self.counts(result, output), expected)

    def test_skip_in_python_is_no_pass(self):
        runner = Path(__file__).with_name("run_unittest.py")
        for method, expected in PYTHON_SUITES:
            with self.subTest(method), tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "sample.py")
                path.write_text("import unittest\n"
                                "class Sample(unittest.TestCase):\n"
                                f" def test_a(self): pass\n {method}\n")
                done = subprocess.run([sys.executable, runner, path],
                                      text=True, capture_output=True)
                result = {0: "OK", 77: "SKIP"}.get(done.returncode, "FAIL")
                self.assertEqual(
                    (done.returncode, *self.counts(result, done.stdout)),
                    expected)


if __name__ == "__main__":
    unittest.main()
