# SPDX-License-Identifier: LGPL-2.1-or-later
"""Mattes from stock elements and files, and an application's doings while one
is linked."""

import threading
import unittest

import numpy as np

from embedded import Gst
from launching import Launching

# The frames are black and the filter paints them white, so they show m.
SHOW_MATTE = ("videotestsrc pattern=black {} ! "
              "video/x-raw,format=RGB ! climagefilter "
              "name=f filter=convolve mask=0 offset=1 ! capsfilter name=size "
              "caps=video/x-raw,width=8,height=8 ! "
              "appsink name=out sync=false max-buffers=1 {}")
GREY = ("videotestsrc num-buffers={} pattern=solid-color foreground-color={} "
        "! video/x-raw,format=I420 ! {} ! f.sink_matte")
BLACK, WHITE = 0xff000000, 0xffffffff


class Mattes(Launching):
    def start(self, side, source=""):
        pipeline = Gst.parse_launch(SHOW_MATTE.format(source, side))
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PLAYING)
        return pipeline

    def pull(self, pipeline):
        sample = pipeline.get_by_name("out").emit("try-pull-sample",
                                                  60 * Gst.SECOND)
        self.assertIsNotNone(sample)
        buffer = sample.get_buffer()
        return np.frombuffer(buffer.extract_dup(0, buffer.get_size()),
                             np.uint8)[::3]

    def test_boolean_array_is_all_or_nothing(self):
        mask = self.random.random((8, 8)) > 0.5
        for order in "CF":
            self.save("mask.npy", np.asarray(mask, order=order))
            pipeline = self.start(f"filesrc location={self.folder}/mask.npy ! "
                                  "matrixparse ! f.sink_matte")
            np.testing.assert_array_equal(self.pull(pipeline),
                                          255 * mask.ravel())

    def test_video_of_limited_range_reaches_both_ends(self):
        """videoconvert rounds white down."""
        for converter, colour, low, high in [
                ("clconvertscale", BLACK, 0, 0), ("videoconvert", BLACK, 0, 0),
                ("clconvertscale", WHITE, 255, 255),
                ("videoconvert", WHITE, 253, 255)]:
            with self.subTest(converter=converter, colour=colour):
                frame = self.pull(
                    self.start(GREY.format(1, colour, converter)))
                self.assertGreaterEqual(frame.min(), low)
                self.assertLessEqual(frame.max(), high)

    def test_last_matte_stays_if_its_source_is_used_up(self):
        pipeline = self.start(GREY.format(5, BLACK, "clconvertscale"))
        for _ in range(10):
            self.pull(pipeline)
        self.assertTrue(
            pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, 0))
        self.assertEqual(self.pull(pipeline).max(), 0)
        message = pipeline.get_bus().pop_filtered(Gst.MessageType.WARNING)
        self.assertIn("sink_matte", message.parse_warning()[0].message)

    def test_size_may_change_again_while_caps_are_queued(self):
        pipeline = self.start(GREY.format(1, WHITE, "clconvertscale"))
        sizes = pipeline.get_by_name("size")
        is_queued = threading.Event()

        def resize(width):
            sizes.props.caps = Gst.Caps.from_string(
                f"video/x-raw,width={width},height=8")

        def notice_caps(pad, info):
            if info.get_event().type == Gst.EventType.CAPS:
                is_queued.set()
            return Gst.PadProbeReturn.OK

        self.pull(pipeline)
        pipeline.get_by_name("f").get_static_pad("sink").add_probe(
            Gst.PadProbeType.EVENT_DOWNSTREAM, notice_caps)
        for width in 12, 20, 28:
            is_queued.clear()
            resize(width)
            while not is_queued.wait(0.1):
                self.pull(pipeline)
            resize(width + 4)
            while self.pull(pipeline).size != 8 * (width + 4):
                continue

    def test_flush_from_downstream_returns(self):
        pipeline = self.start(GREY.format(1, WHITE, "clconvertscale"),
                              "num-buffers=1")
        pad = pipeline.get_by_name("f").get_static_pad("src")
        self.pull(pipeline)
        self.assertIsNone(pipeline.get_by_name("out").emit("pull-sample"))

        def flush():
            pad.send_event(Gst.Event.new_flush_start())
            pad.send_event(Gst.Event.new_flush_stop(False))

        flusher = threading.Thread(target=flush, daemon=True)
        flusher.start()
        flusher.join(30)
        self.assertFalse(flusher.is_alive())


if __name__ == "__main__":
    unittest.main()
