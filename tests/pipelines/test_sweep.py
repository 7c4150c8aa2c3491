# SPDX-License-Identifier: LGPL-2.1-or-later
"""Beside each installed video filter, decoder and encoder of gst-plugins-base,
-good and -bad, the bytes are those of the same line without shared pools.

It prints each element that it leaves out, and why. LONG_TESTS=1 adds widths
and formats, and puts clconvertscale and clpreprocess beside every element, not
just a few."""

import collections
import json
import subprocess
import sys
import unittest

import sweeping
from embedded import Gst

MODULES = "gst-plugins-base", "gst-plugins-good", "gst-plugins-bad"
DEVICE_PLUGINS = {"opengl", "vulkan", "va", "nvcodec", "hip", "msdk", "qsv",
                  "video4linux2", "v4l2codecs", "decklink"}
# With one, these wait for ever.
TWO_STREAMS = {"alphacombine", "avwait", "disparity", "shapewipe", "smpte",
               "videoframe-audiolevel"}


def candidates():
    return sorted((factory for factory in
                   Gst.Registry.get().get_feature_list(Gst.ElementFactory)
                   if factory.get_plugin() and sweeping.role_of(factory)
                   and factory.get_plugin().get_source() in MODULES),
                  key=lambda factory: factory.get_name())


def what_it_needs(factory):
    kind = factory.get_metadata("klass")
    if factory.get_plugin_name() in DEVICE_PLUGINS or "Hardware" in kind:
        return "it needs a device"
    if factory.get_name() in TWO_STREAMS:
        return "it needs a second stream"
    return "it needs a network" if "Network" in kind else None


def sweep(names):
    """The last report on each case. After a crash, the next element is
    taken up in a new process."""
    reports = {}
    while names:
        done = subprocess.run(
            [sys.executable, "-B", sweeping.__file__, *names], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace")
        told = [json.loads(line) for line in done.stdout.splitlines()
                if line.startswith('{"name"')]
        assert told, done.stderr
        reports.update({(one["name"], one["case"]): one for one in told})
        names = names[names.index(told[-1]["name"]) + 1:]
    return list(reports.values())


def sweep_and_confirm(names):
    """Some elements corrupt the heap, which hits a later one. So each that
    seems to go wrong gets a process of its own."""
    reports = sweep(names)
    for name in {one["name"] for one in reports if one["verdict"] == "wrong"}:
        reports = [one for one in reports if one["name"] != name]
        reports += sweep([name])
    return reports


class Sweep(unittest.TestCase):
    def test_sharing_pools_changes_no_byte(self):
        needs = {factory.get_name(): what_it_needs(factory)
                 for factory in candidates()}
        reports = sweep_and_confirm(
            [name for name, need in needs.items() if not need])
        same, wrong = ([one for one in reports if one["verdict"] == verdict]
                       for verdict in ("same", "wrong"))
        compared, converted = (
            {one["name"] for one in same + wrong
             if ("converter" in one["case"]) == has_converter}
            for has_converter in (False, True))

        left_out = collections.defaultdict(list)
        for name in sorted(set(needs) - compared):
            left_out[needs[name] or next(
                one["why"] for one in reports
                if one["name"] == name and one["verdict"])].append(name)
        for why, names in left_out.items():
            print(f"Left out, as {why.rstrip('.')}:", *names)
        print(f"Compared {len(same + wrong)} lines of {len(compared)} "
              f"elements, and left out {len(needs) - len(compared)} elements.")

        self.assertFalse(wrong, "".join(
            "\n{name}, {case}: {why}".format(**one) for one in wrong))
        self.assertLessEqual(sweeping.WITNESSES & set(needs),
                             compared & converted)
        self.assertGreater(len(compared), len(needs) / 3)


if __name__ == "__main__":
    unittest.main()
