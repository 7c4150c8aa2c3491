# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks how the sources are laid out. tests/lint runs it.

    python3 tests/layout.py FILE...

The files are named from the top of the checkout, which is the current folder.
"""

import graphlib
import posixpath
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

MOST_SOURCES_IN_A_FOLDER = 25
SOURCE_SUFFIXES = (".c", ".h", ".cl", ".py")
BUILD_FILES = ("meson.build", "meson_options.txt")
LICENCE = re.compile(r"(#!.*\n)?(#|/\*) SPDX-License-Identifier: "
                     r"LGPL-2\.1-or-later( \*/)?\n")
INCLUDE = re.compile(r'^ *# *include *["<](.+?)[">]', re.M)


def is_source(path, text):
    return path.endswith(SOURCE_SUFFIXES) or text.startswith("#!")


def find_includes(files):
    """Pairs of a file and one of the project's that it includes."""
    for path, text in files.items():
        if path.endswith((".c", ".h")):
            for name in INCLUDE.findall(text):
                folders = posixpath.dirname(path), "", "tests/check/support"
                places = (posixpath.normpath(posixpath.join(folder, name))
                          for folder in folders)
                if found := next((p for p in places if p in files), None):
                    yield path, found


def layer_of(path):
    """gst/cl, gst/matrix, gst/elements or a folder in that; else None."""
    found = re.match(r"gst/(elements/[^/]+|[^/]+)/", path)
    return found and found[1]


def may_include(layer, other):
    if layer in (None, other):
        return True
    if layer == "elements":
        return other is not None
    return layer.startswith("elements/") and other in (
        "cl", "matrix", "elements/base")


def check_folder_sizes(files):
    sizes = Counter(posixpath.dirname(path) or "." for path in files
                    if is_source(path, files[path]))
    for folder, size in sizes.items():
        if size > MOST_SOURCES_IN_A_FOLDER:
            yield (f"{folder} has {size} source files. Split it, so that no "
                   f"folder has more than {MOST_SOURCES_IN_A_FOLDER}.")


def check_circles(what, pairs):
    graph = defaultdict(set)
    for one, included in pairs:
        graph[included].add(one)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield (f"These {what} include each other in a circle: "
               + " -> ".join(error.args[1]))


def check_layers(includes):
    for path, included in includes:
        if not may_include(layer_of(path), layer_of(included)):
            yield (f"{path} includes {included}, which gst/{layer_of(path)} "
                   "must not depend on.")


def check_licences(files):
    for path, text in files.items():
        if ((is_source(path, text) or path.endswith(BUILD_FILES))
                and not LICENCE.match(text)):
            yield f"{path} does not open with the SPDX line."


def find_faults(files):
    """`files` has the text of each file by its path."""
    includes = list(find_includes(files))
    folders = [tuple(map(posixpath.dirname, pair)) for pair in includes]
    return [*check_folder_sizes(files),
            *check_circles("files", includes),
            *check_circles("folders", [(a, b) for a, b in folders if a != b]),
            *check_layers(includes),
            *check_licences(files)]


def main():
    faults = find_faults({
        name: Path(name).read_text("utf-8", "replace")
        for name in sys.argv[1:] if Path(name).is_file()})
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
