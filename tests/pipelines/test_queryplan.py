# SPDX-License-Identifier: LGPL-2.1-or-later
"""After query-plan, a stream compiles nothing. PoCL shows that: it keeps each
version of a kernel that it compiles as a file."""

import os
import tempfile
import unittest
from pathlib import Path

from embedded import Gst, GstVideo
from launching import limits_rule_out
from shown import ROOT


def video(form, more="width=322,height=240"):
    return f"video/x-raw,format={form},{more},framerate=30/1"


def tensor(dimensions):
    return ("other/tensors,format=static,num_tensors=1,framerate=0/1,"
            f"types=float32,dimensions=(string){dimensions}")


RIPPLE = (f'clkernel source-location="{ROOT}/examples/ripple.cl" '
          "arguments=args,depth=0.01")
WIPE = (f'clkernel source-location="{ROOT}/examples/wipe.cl" width=100 '
        "arguments=args,frames=2 ! identity name=out videotestsrc "
        "num-buffers=1 ! video/x-raw,format=ARGB64 ! ours.sink_0 out.")

# An element with any caps after it, its input caps, and the bytes of a buffer
# unless that is a frame.
CASES = [
    # An interlaced frame takes another kernel.
    ("clconvertscale ! video/x-raw,format=RGBA",
     video("NV12", "width=322,height=240,interlace-mode=mixed"), None),
    ("clconvertscale crop=2,2,300,200 ! video/x-raw,width=150,height=100",
     video("GRAY8"), None),
    ("clpreprocess width=32 height=32 regions=2,2,300,200;9,9,20,30 "
     "batch-size=2", video("NV12"), None),
    ("cltranspose video-direction=90r", video("NV12"), None),
    ("climagefilter sigma=1",
     video("GRAY8", "width=322,height=240,interlace-mode=mixed"), None),
    ("clmatmul matrix=0,0,1;0,1,0;1,0,0 bias=0,0,0.5", video("RGBA"), None),
    ("clmatmul matrix=1,2",
     "audio/x-raw,format=S16LE,channels=2,rate=48000,layout=interleaved",
     4096),
    # PoCL has another version for a grid this long.
    ("cltranspose video-direction=horiz tile-size=1", tensor("70000:2"),
     560000),
    (RIPPLE, video("RGB"), None),
    (WIPE, video("BGR"), None),
]


class QueryPlan(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """No device is open yet, so the driver will read these."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.cache = Path(folder.name)
        os.environ.update(POCL_CACHE_DIR=folder.name, GST_CL_CACHE_SIZE="0")

        # This keeps the device open from one case to the next.
        holder = Gst.ElementFactory.make("clupload")
        holder.set_state(Gst.State.READY)
        cls.addClassCleanup(holder.set_state, Gst.State.NULL)
        if not any(cls.cache.iterdir()):
            raise unittest.SkipTest("the device is not PoCL's")

    def compiled(self):
        return set(self.cache.rglob("*.so"))

    def play(self, pipeline, size):
        source = pipeline.get_by_name("in")
        pipeline.set_state(Gst.State.PLAYING)
        for flags in 0, GstVideo.VideoBufferFlags.INTERLACED, 0:
            buffer = Gst.Buffer.new_wrapped(bytes(size))
            buffer.mini_object.flags |= flags
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")
        message = pipeline.get_bus().timed_pop_filtered(
            300 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        self.assertEqual(message.type, Gst.MessageType.EOS)

    def check(self, part, caps, size):
        rest = f"{part} ! fakesink".replace(" ! ", " name=ours ! ", 1)
        pipeline = Gst.parse_launch(
            f'appsrc name=in format=time caps="{caps}" ! {rest}')
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        element = pipeline.get_by_name("ours")
        caps = Gst.Caps.from_string(caps)

        before = self.compiled()
        pipeline.set_state(Gst.State.READY)
        plan = element.emit("query-plan", caps)
        self.assertIsNone(plan.get_string("error"))
        self.assertEqual(element.props.stats.get_value("buffers"), 0)
        ready = self.compiled()

        self.play(pipeline,
                  size or GstVideo.VideoInfo.new_from_caps(caps).size)
        self.assertEqual(self.compiled() - ready, set())
        self.assertGreater(ready, before)
        self.assertEqual(element.props.stats.get_value("buffers"), 3)
        self.assertEqual(element.props.stats.get_value("programs-built"), 0)

    def test_stream_compiles_nothing(self):
        for part, caps, size in CASES:
            with self.subTest(part):
                if part in (RIPPLE, WIPE) and limits_rule_out("images"):
                    self.skipTest("the device has no images")
                self.check(part, caps, size)


if __name__ == "__main__":
    unittest.main()
