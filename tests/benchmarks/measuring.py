# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times one case, verifies its contenders, and reports on it."""

import sys
from concurrent.futures import ThreadPoolExecutor

from timing import Failure, median_seconds

NOT_MEASURED = "not measured, as it is not installed or failed"


def label_of(name, detail):
    return name + (f" ({detail})" if detail else "")


def judged(case, contender, result):
    verify = contender.verify or case.verify
    return {"verified": bool(verify(result, case.expected)),
            "error": case.error and case.error(result, case.expected)}


def rows_of(case, seconds):
    # Without the first, there is nothing to compare the others with.
    timed = [] if isinstance(seconds[0], Failure) else [
        pair for pair in zip(case.contenders, seconds)
        if not isinstance(pair[1], Failure)]
    with ThreadPoolExecutor() as pool:
        verdicts = [pool.submit(judged, case, contender, contender.result())
                    for contender, _ in timed]
    return [{
        "name": contender.name,
        "detail": contender.detail,
        "sampling": contender.sampling,
        "seconds": taken,
        "rate": case.work / taken,
        "ours_is_faster_by": taken / seconds[0],
        **verdict.result(),
    } for (contender, taken), verdict in zip(timed, verdicts)]


def measure(product, entry, case):
    seconds = median_seconds(case.contenders, case.sets, case.pace,
                             product.is_cpu())
    failures = {label_of(contender.name, contender.detail): str(taken)
                for contender, taken in zip(case.contenders, seconds)
                if isinstance(taken, Failure)}
    rows = rows_of(case, seconds)
    times = {None: 1, **{row["name"]: row["seconds"] for row in rows}}
    # Where a peer ran in several ways, its best counts.
    return {"unit": case.unit, "contenders": rows, "targets": [{
        "against": peer,
        "target": target,
        "measured": min((row["ours_is_faster_by"] for row in rows
                         if row["name"] == peer), default=None),
    } for peer, target in entry.targets.items()], "limits": [{
        **vars(limit),
        "measured": (times[limit.name] / times[limit.against]
                     if {limit.name, limit.against} <= times.keys() else None),
    } for limit in entry.limits], "failures": failures}


def failed(cause):
    """The result of a case that could not be measured."""
    return {"unit": "", "contenders": [], "targets": [], "limits": [],
            "failures": {"The case": cause}}


def show_limit(limit):
    measured, most = limit["measured"], limit["at_most"]
    goal = (f"{most}x the time of {limit['against']}" if limit["against"]
            else f"{most * 1e6:.0f} us")
    if measured is None:
        verdict = NOT_MEASURED
    else:
        verdict = ((f"{measured:.2f}, " if limit["against"] else "")
                   + ("met" if measured <= most else "MISSED"))
    print(f"  target {limit['name']} in {goal}: {verdict}")


def show(result):
    title = f"{result['case']} [{result['wall_seconds']:.1f} s]"
    print(f"\n{title:<60}{'time':>12}{result['unit']:>10}{'ours is':>9}")
    for row in result["contenders"]:
        label = label_of(row["name"], ", ".join(
            filter(None, [row["sampling"], row["detail"]])))
        error = "" if row["error"] is None else f"  error {row['error']:.1e}"
        print(f"  {label:<58}{row['seconds'] * 1e6:>9.1f} us"
              f"{row['rate']:>10.1f}{row['ours_is_faster_by']:>8.2f}x"
              f"{error}{'' if row['verified'] else '  WRONG RESULT'}")
    for name, cause in result["failures"].items():
        print(f"  {name} FAILED: {cause}")
    for target in result["targets"]:
        measured = target["measured"]
        verdict = (NOT_MEASURED if measured is None
                   else "met" if measured >= target["target"] else "MISSED")
        print(f"  target {target['target']}x {target['against']}: {verdict}")
    for limit in result["limits"]:
        show_limit(limit)
    sys.stdout.flush()
