# SPDX-License-Identifier: LGPL-2.1-or-later
"""Counts the single tests in Meson's testlog.json. Lists each skip with its
reason, ends with "N passed, N failed, N skipped", and fails if a test did or
there was none."""

import json
import re
import sys
from pathlib import Path

# From skip_unless() in C, and from run_unittest.py.
SKIP = re.compile(r"^SKIPPED (.+?): (.+)$", re.M)
CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
CHECK_FAILURE = re.compile(r":[FE]:\w+:(\w+:\d+):")
UNITTEST_TOTALS = re.compile(r"^Passes: (\d+), Failures: (\d+)$", re.M)


def count(suite):
    """Returns how many tests passed and failed, and a line for each skip."""
    output = suite.get("stdout", "") + "\n" + suite.get("stderr", "")
    # A test can still fail after its skip, of a leak for example.
    failures = CHECK_FAILURE.findall(output)
    skips = [f"{suite['name']}: {test}: {reason}"
             for test, reason in SKIP.findall(output) if test not in failures]
    passed, failed = 0, 0
    if totals := UNITTEST_TOTALS.search(output):
        passed, failed = map(int, totals.groups())
    elif totals := CHECK_TOTALS.search(output):
        # Check takes a skipped test for one that passed.
        failed = int(totals[2]) + int(totals[3])
        passed = int(totals[1]) - failed - len(skips)

    if suite["result"] == "SKIP":
        skips = skips or [f"{suite['name']}: it gave no reason"]
    elif suite["result"] != "OK":
        # A suite that crashed or timed out has no totals of its own.
        failed = max(failed, 1)
    return passed, failed, skips


def main():
    log = Path(sys.argv[1])
    lines = log.read_text().splitlines() if log.exists() else []
    counts = [count(json.loads(line)) for line in lines] or [(0, 1, [])]
    passed = sum(one[0] for one in counts)
    failed = sum(one[1] for one in counts)
    skips = [skip for one in counts for skip in one[2]]

    for skip in skips:
        print(f"skipped: {skip}")
    print(f"{passed} passed, {failed} failed, {len(skips)} skipped")
    sys.exit(failed > 0 or not (passed or skips))


if __name__ == "__main__":
    main()
