# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every property is explained, by gst-inspect-1.0 and in the manual. Neither
needs a driver."""

import re
import unittest

import embedded
from launching import Launching
from shown import ROOT

ELEMENTS = embedded.elements()
SHARED_PAGE = ROOT / "docs/elements.md"
FILLER = {"a", "an", "the", "of", "to", "for", "is", "set", "use", "value"}


def words_of(text):
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def pages_about(name):
    """The page that all share, and the one that its table links to."""
    text = SHARED_PAGE.read_text("utf-8")
    link = re.search(rf"^\| \[[^]]*`{name}`[^]]*\]\(([^#)]+)", text, re.M)
    assert link, f"{SHARED_PAGE.name} does not list {name}"
    return text + (SHARED_PAGE.parent / link[1]).read_text("utf-8")


class Inspect(Launching):
    def properties(self):
        """Each with its element's name and its entry in gst-inspect-1.0."""
        self.assertIn("cltranspose", ELEMENTS)
        for name, element in ELEMENTS.items():
            listing = self.run_tool(f"gst-inspect-1.0 {name}").split(
                "Element Properties:")[1]
            entries = dict(re.findall(
                r"^  ([\w-]+) *: (.*\n(?:   .*\n)*)", listing, re.M))
            specs = embedded.own_properties(element)
            self.assertTrue(specs, name)
            for spec in specs:
                yield name, spec.name, entries[spec.name]

    def test_inspect_says_more_than_the_name(self):
        seen = {}
        for element, name, entry in self.properties():
            blurb = entry.splitlines()[0]
            with self.subTest(element=element, property=name, blurb=blurb):
                self.assertGreaterEqual(
                    len(words_of(blurb) - words_of(name) - FILLER), 2)
                self.assertEqual(seen.setdefault((element, blurb), name), name)

    def test_manual_names_each_property_and_choice(self):
        for element, name, entry in self.properties():
            pages = pages_about(element)
            with self.subTest(element=element, property=name):
                for word in [name, *re.findall(r"\(\d+\): (\S+)", entry)]:
                    self.assertTrue(re.search(rf"`{word}[`=]", pages),
                                    f"the manual lacks `{word}`")

    def test_without_a_driver_it_is_inspected_and_says_what_to_do(self):
        hidden = {"OCL_ICD_VENDORS": str(self.folder), "OCL_ICD_FILENAMES": ""}
        self.assertIn("tile-size", self.run_tool(
            "gst-inspect-1.0 climagefilter", **hidden))
        self.assertIn("Install your GPU's OpenCL driver", self.launch(
            "videotestsrc ! cltranspose ! fakesink", status=1, **hidden))


if __name__ == "__main__":
    unittest.main()
