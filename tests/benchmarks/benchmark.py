# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the product beside the device's ceiling and the peers that are
installed. Prints a table and then one line of JSON, and fails if any result
is wrong or any contender fails.

cudaconvertscale comes from the system's GStreamer, or from the one installed
under the prefix that the variable CUDA_GSTREAMER_PREFIX names."""

import argparse
import json
import os
import sys

import runner
from cases import open_cases
from measuring import show


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", required=True, help="the build folder")
    parser.add_argument("--device", default="auto",
                        help="as the elements' device property")
    parser.add_argument("--only", action="append", default=[], metavar="TEXT",
                        help="run only the cases with this in their name; "
                        "may be repeated")
    parser.add_argument("--skip", action="append", default=[], metavar="TEXT",
                        help="leave out the cases with this in their name; "
                        "may be repeated")
    parser.add_argument("--list", action="store_true",
                        help="print the names of the cases, and run none")
    parser.add_argument("--output", default=os.devnull, metavar="FILE",
                        help="append each case's result as a line of JSON")
    parser.add_argument("--experiments", action="store_true",
                        help="compare tiles and ways of access instead")
    return parser.parse_args()


def selected(known, options):
    for text in options.only:
        if not any(text in name for name in known):
            sys.exit(f"No case has '{text}' in its name. --list shows them.")
    return {name: entry for text in options.only or [""]
            for name, entry in known.items() if text in name
            and not any(other in name for other in options.skip)}


def main():
    options = parse_options()
    product, known = open_cases(options)
    cases = selected(known, options)
    if options.list:
        print(*cases, sep="\n")
        return

    print("Device:", product.name, flush=True)
    results = []
    with open(options.output, "a") as output:
        for result in runner.results(options, cases):
            results.append(result)
            print(json.dumps({"device": product.name, **result}), file=output,
                  flush=True)
            show(result)
    print()
    print(json.dumps({"device": product.name, "results": results}))

    if not all(row["verified"] for result in results
               for row in result["contenders"]):
        sys.exit("A result was wrong.")
    if any(result["failures"] for result in results):
        sys.exit("A contender failed.")


if __name__ == "__main__":
    main()
