# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a file of unittest's tests, and reports to count.py what passed and why
the rest was skipped.

    tests/python tests/run_unittest.py FILE [TEST...]
"""

import sys
import unittest
from pathlib import Path

# The status by which Meson knows a skipped suite.
SKIPPED = 77


class Result(unittest.TextTestResult):
    """testsRun cannot give the passes: a skip or a failure may be that of a
    subtest, or of a whole class."""
    passed = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed += 1


class Runner(unittest.TextTestRunner):
    resultclass = Result


def main():
    path = Path(sys.argv[1]).resolve()
    sys.path[0] = str(path.parent)
    result = unittest.main(path.stem, argv=sys.argv[1:], testRunner=Runner,
                           exit=False).result

    for test, reason in result.skipped:
        print(f"SKIPPED {test.id().replace(path.stem + '.', '')}: {reason}")
    failed = len(result.failures + result.errors + result.unexpectedSuccesses)
    print(f"Passes: {result.passed}, Failures: {failed}")
    if failed or not result.passed:
        sys.exit(SKIPPED if result.skipped and not failed else 1)


if __name__ == "__main__":
    main()
