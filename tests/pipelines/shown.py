# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the launch lines that the project shows, and ties tests to them."""

import functools
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SOURCES = sorted(ROOT.glob("gst/**/*.[ch]"))


def lines_in(code):
    """Each on one line, with single spaces."""
    return [" ".join(line.split())
            for line in code.replace("\\\n", " ").splitlines()
            if re.search(r"g(st|es)-(launch|inspect|device-monitor)-1\.0| ! ",
                         line)]


def lines_of_page(text):
    """Those in blocks of code, and whole pipelines within a sentence."""
    parts = re.split(r"^ *```.*$", text, flags=re.M)
    prose = "".join(parts[::2])
    indented = re.findall(r"(?:^(?: {4}|\t).*\n?)+", prose, re.M)
    spans = [" ".join(span.split()) for span in prose.split("`")[1::2]]
    code = parts[1::2] + indented + [
        span for span in spans if re.search("gst-launch-1.0 .* ! ", span)]
    return lines_in("\n".join(code))


def lines_of_source(text):
    """Those in the examples of gtk-doc comments."""
    code = "\n".join(re.findall(r"\|\[(.*?)\]\|", text, re.S))
    return lines_in(re.sub(r"^ \*", "", code, flags=re.M))


LINES = {
    **{str(path.relative_to(ROOT)): lines_of_page(path.read_text("utf-8"))
       for path in PAGES},
    **{str(path.relative_to(ROOT)): lines_of_source(path.read_text("utf-8"))
       for path in SOURCES}}


def runs(path, *marks):
    """Gives a test, for each mark, the one line of a file that holds it. The
    test fails unless it passes each to run_shown() or start_shown()."""
    found = [[line for line in LINES[path] if mark in line] for mark in marks]

    def decorate(test):
        @functools.wraps(test)
        def checked(self):
            for mark, lines in zip(marks, found):
                self.assertEqual(len(lines), 1, f"'{mark}' in {path}")
            test(self, *checked.lines)
            self.assertLessEqual(set(checked.lines), self.shown_lines_run)

        checked.lines = [lines[0] for lines in found if len(lines) == 1]
        return checked

    return decorate
