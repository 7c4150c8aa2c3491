# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints "N passed, N failed" for the single tests in Meson's testlog.json,
and fails unless some ran and all passed."""

import json
import re
import sys
from pathlib import Path


def count(suite):
    """Returns how many tests ran, and how many of those failed."""
    output = suite.get("stdout", "") + suite.get("stderr", "")
    check = re.search(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", output)
    unittest = re.search(r"^Ran (\d+) test", output, re.M)
    ran, failed = 0, 0
    if check:
        ran, failed = int(check[1]), int(check[2]) + int(check[3])
    elif unittest:
        ran = int(unittest[1])
        failed = len(re.findall(r"^(?:FAIL|ERROR): test_", output, re.M))

    # A suite that crashed or timed out has no count of its own.
    if suite["result"] not in ("OK", "SKIP"):
        failed = max(failed, 1)
    return max(ran, failed), failed


def main():
    log = Path(sys.argv[1])
    lines = log.read_text().splitlines() if log.exists() else []
    suites = [json.loads(line) for line in lines]
    counts = [count(suite) for suite in suites] or [(1, 1)]
    skipped = [suite["name"] for suite in suites if suite["result"] == "SKIP"]
    ran, failed = map(sum, zip(*counts))
    for name in skipped:
        print(f"skipped: {name}")
    print(f"{ran - failed} passed, {failed} failed")
    sys.exit((ran == 0 and not skipped) or failed > 0)


if __name__ == "__main__":
    main()
