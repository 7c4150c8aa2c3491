# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the product beside the device's ceiling and the peers that are
installed. Prints a table and then one line of JSON, and fails if any result
is wrong or any contender fails.

cudaconvertscale comes from the system's GStreamer, or from the one installed
under the prefix that the variable CUDA_GSTREAMER_PREFIX names."""

import argparse
import json
import sys

import sweep
import textures
from cases import cases_for
from conversions import samplers
from product import Product
from timing import Failure, median_seconds

NOT_MEASURED = "not measured, as it is not installed or failed"


def is_right(case, contender):
    verify = contender.verify or case.verify
    return bool(verify(contender.result(), case.expected))


def label_of(name, detail):
    return name + (f" ({detail})" if detail else "")


def measure(product, name, prepare, targets, limits=()):
    case = prepare(product)
    seconds = median_seconds(case.contenders, case.sets, case.rounds,
                             product.is_cpu())
    failures = {label_of(contender.name, contender.detail): str(taken)
                for contender, taken in zip(case.contenders, seconds)
                if isinstance(taken, Failure)}
    # Without the first, there is nothing to compare the others with.
    timed = [] if isinstance(seconds[0], Failure) else [
        pair for pair in zip(case.contenders, seconds)
        if not isinstance(pair[1], Failure)]
    rows = [{
        "name": contender.name,
        "detail": contender.detail,
        "seconds": taken,
        "rate": case.work / taken,
        "ours_is_faster_by": taken / seconds[0],
        "verified": is_right(case, contender),
        "error": case.error and case.error(contender.result(), case.expected),
    } for contender, taken in timed]
    product.clean_up()

    times = {row["name"]: row["seconds"] for row in rows}
    # Where a peer ran in several ways, its best counts.
    return {"case": name, "unit": case.unit, "contenders": rows, "targets": [{
        "against": peer,
        "target": target,
        "measured": min((row["ours_is_faster_by"] for row in rows
                         if row["name"] == peer), default=None),
    } for peer, target in targets.items()], "limits": [{
        **vars(limit),
        "measured": (times[limit.name] / times[limit.against]
                     if {limit.name, limit.against} <= times.keys() else None),
    } for limit in limits], "failures": failures}


def show(result):
    print(f"\n{result['case']:<60}{'time':>12}{result['unit']:>10}"
          f"{'ours is':>9}")
    for row in result["contenders"]:
        label = label_of(row["name"], row["detail"])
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
        measured = limit["measured"]
        verdict = (
            NOT_MEASURED if measured is None else f"{measured:.2f}, "
            + ("met" if measured <= limit["at_most"] else "MISSED"))
        print(f"  target {limit['name']} in {limit['at_most']}x the time of "
              f"{limit['against']}: {verdict}")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", required=True, help="the build folder")
    parser.add_argument("--device", default="auto",
                        help="as the elements' device property")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="run only the cases with this in their name")
    parser.add_argument("--sweep", action="store_true",
                        help="compare tiles and ways of access instead")
    options = parser.parse_args()

    # In the cache, a kernel of the sweep takes less time than its launch.
    product = Product(options.build, options.device, options.sweep)
    known = ({**sweep.cases_for(product), **textures.cases_for(product),
              **samplers.cases_for(product)}
             if options.sweep else cases_for(product))
    cases = {name: case for name, case in known.items()
             if options.only in name}
    if not cases:
        parser.error(f"no case has '{options.only}' in its name")

    print("Device:", product.name)
    results = []
    for name, case in cases.items():
        results.append(measure(product, name, *case))
        show(results[-1])
    print()
    print(json.dumps({"device": product.name, "results": results}))

    if not all(row["verified"] for result in results
               for row in result["contenders"]):
        sys.exit("A result was wrong.")
    if any(result["failures"] for result in results):
        sys.exit("A contender failed.")


if __name__ == "__main__":
    main()
