# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the product beside the device's ceiling and the peers that are
installed. Prints a table and then one line of JSON, and fails if any result
is wrong."""

import argparse
import json
import sys

import sweep
import textures
from cases import cases_for
from product import Product
from timing import median_seconds

NOT_MEASURED = "not measured, as it is not installed"


def is_right(case, contender):
    verify = contender.verify or case.verify
    return bool(verify(contender.result(), case.expected))


def measure(product, name, prepare, targets, limits=()):
    case = prepare(product)
    seconds = median_seconds(case.contenders, case.sets, case.rounds,
                             product.is_cpu())
    rows = [{
        "name": contender.name,
        "detail": contender.detail,
        "seconds": taken,
        "rate": case.work / taken,
        "ours_is_faster_by": taken / seconds[0],
        "verified": is_right(case, contender),
        "error": case.error and case.error(contender.result(), case.expected),
    } for contender, taken in zip(case.contenders, seconds)]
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
                     if limit.against in times else None),
    } for limit in limits]}


def show(result):
    print(f"\n{result['case']:<48}{'time':>12}{result['unit']:>10}"
          f"{'ours is':>9}")
    for row in result["contenders"]:
        label = row["name"] + (f" ({row['detail']})" if row["detail"] else "")
        error = "" if row["error"] is None else f"  error {row['error']:.1e}"
        print(f"  {label:<46}{row['seconds'] * 1e6:>9.1f} us"
              f"{row['rate']:>10.1f}{row['ours_is_faster_by']:>8.2f}x"
              f"{error}{'' if row['verified'] else '  WRONG RESULT'}")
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
    known = ({**sweep.cases_for(product), **textures.cases_for(product)}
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


if __name__ == "__main__":
    main()
