# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in examples/, and the library from Python."""

import os
import sys
import unittest

import numpy as np

from launching import ROOM_TO_CHOOSE, Launching
from shown import ROOT

BUILT = os.environ["EXAMPLES"]

INTROSPECTION = """
import gi
gi.require_versions({"Gst": "1.0", "GstCL": "1.0"})
from gi.repository import GLib, Gst, GstCL
Gst.init([])
context = GstCL.Context.new(None)
pipeline = Gst.parse_launch("videotestsrc ! clupload ! appsink name=out")
pipeline.set_context(context.to_gst_context())
pipeline.set_state(Gst.State.PAUSED)
buffer = pipeline.get_by_name("out").emit("pull-preroll").get_buffer()
pipeline.set_state(Gst.State.NULL)
print(GstCL.is_memory(buffer.get_memory(0)),
      GstCL.memory_get_context(buffer.get_memory(0)) == context,
      isinstance(GstCL.BufferPool.new(context), Gst.BufferPool))
try:
    GstCL.Context.new("abacus")
except GLib.Error as error:
    print(error.matches(GstCL.error_quark(), GstCL.Error.NO_DEVICE))
"""


class Examples(Launching):
    def test_multiply(self):
        *products, plan = self.run_tool(f"'{BUILT}/multiply'").splitlines()
        self.assertEqual(products, [f"{i + 5} 8; 8 10" for i in (1, 2, 3)])
        self.assertRegex(plan, r"matmul_\w+ on .*, tile \d+x\d+")

    def test_share(self):
        output = self.run_tool(f"'{BUILT}/share'", **ROOM_TO_CHOOSE)
        self.assertIn("2304000 of 2304000 pixels are right", output)
        for way in "uploaded", "downloaded":
            self.assertIn(f"bytes-{way}=(guint64)0,", output)

    def test_focus(self):
        """The blur of an edge is as wide as its sigma."""
        frames = np.zeros((11, 96, 64), np.uint8)
        frames[:, 48:] = 255
        frames.tofile(self.folder / "in")
        self.launch(
            "filesrc location=in ! rawvideoparse format=gray8 width=64 "
            "height=96 framerate=4/1 ! matroskamux ! filesink location=in.mkv")
        self.run_tool(f"'{BUILT}/focus' in.mkv "
                      "'capsfilter caps=video/x-raw,format=GRAY8 ! "
                      "filesink location=out'")

        steps = np.diff(
            self.bytes_of("out").reshape(frames.shape)[:, :, 5].astype(float))
        widths = np.sqrt(steps @ (np.arange(95) - 47) ** 2 / 255)
        np.testing.assert_allclose(widths, (8 - np.arange(11)).clip(0),
                                   atol=.25)

    def test_arrays(self):
        output = self.run_tool(f"{sys.executable} '{ROOT}/examples/arrays.py'")
        self.assertIn("(4, 500) became (500, 2)", output)

    @unittest.skipUnless(os.environ.get("GI_TYPELIB_PATH"),
                         "the typelib was not built")
    def test_introspection(self):
        (self.folder / "use.py").write_text(INTROSPECTION)
        self.assertEqual(self.run_tool(f"{sys.executable} use.py").split(),
                         ["True"] * 4)


if __name__ == "__main__":
    unittest.main()
