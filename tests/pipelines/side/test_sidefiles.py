# SPDX-License-Identifier: LGPL-2.1-or-later
"""Video files as side inputs. After a seek, each product must be the one of
straight play."""

import threading
import time
import unittest

from embedded import Gst
from launching import Launching

FLUSH = Gst.SeekFlags.FLUSH
ACCURATE = FLUSH | Gst.SeekFlags.ACCURATE
KEYFRAME = FLUSH | Gst.SeekFlags.KEY_UNIT | Gst.SeekFlags.SNAP_BEFORE
# In milliseconds, at the start of a main frame.
POSITIONS = [3160, 1000, 5960, 0, 2440, 2480, 40]

TO_MATRIX = "videoconvert ! video/x-raw,format=GRAY8 ! matrixparse"

ONE_PRODUCT = "{main} ! clmatmul name=m ! {out}  {side} ! m.sink_b"
IN_SERIES = ("{main} ! clmatmul name=m ! clmatmul name=n ! {out}  "
             "{side} ! tee name=t  t. ! m.sink_b  t. ! n.sink_b")
IN_PARALLEL = ("{main} ! tee name=u  u. ! queue ! clmatmul name=m ! {out}  "
               "u. ! queue ! clmatmul name=n ! fakesink  {side} ! tee name=t  "
               "t. ! queue ! m.sink_b  t. ! queue ! n.sink_b")


def track(rate, seconds, keyframe_distance):
    """Noise makes each frame differ from all others."""
    return (f"videotestsrc pattern=snow num-buffers={rate * seconds} ! "
            f"video/x-raw,format=I420,width=32,height=32,framerate={rate}/1 ! "
            f"x264enc bframes=2 b-adapt=false key-int-max={keyframe_distance} "
            "option-string=scenecut=0 ! queue ! mux.")


class SideFiles(Launching):
    def write(self, muxer, name, *tracks):
        self.require("x264enc", "avdec_h264", muxer)
        self.launch(f"{muxer} name=mux ! filesink location={name} "
                    + " ".join(tracks))
        return f"filesrc location={self.folder / name}"

    def play(self, pipeline):
        """Returns the products that are left, in their order."""
        sink = pipeline.get_by_name("out")
        products = []
        pipeline.set_state(Gst.State.PLAYING)
        while sample := sink.emit("try-pull-sample", 60 * Gst.SECOND):
            buffer = sample.get_buffer()
            products.append(buffer.extract_dup(0, buffer.get_size()))
        self.assertTrue(sink.props.eos)
        self.assertIsNone(pipeline.get_bus().pop_filtered(
            Gst.MessageType.ERROR | Gst.MessageType.WARNING))
        return products

    def parse(self, main, side, elements=ONE_PRODUCT):
        pipeline = Gst.parse_launch(elements.format(
            main=f"{main} ! {TO_MATRIX} type=float32",
            side=f"{side} ! {TO_MATRIX}",
            out="appsink name=out sync=false"))
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        return pipeline

    def check(self, main, side, elements=ONE_PRODUCT):
        pipeline = self.parse(main, side, elements)
        straight = self.play(pipeline)
        self.assertEqual(len(set(straight)), 150)

        for flags in ACCURATE, KEYFRAME:
            for position in POSITIONS:
                with self.subTest(flags=flags, position=position):
                    self.assertTrue(pipeline.seek_simple(
                        Gst.Format.TIME, flags, position * Gst.MSECOND))
                    products = self.play(pipeline)
                    self.assertGreaterEqual(len(products),
                                            150 - position // 40)
                    self.assertEqual(
                        [straight.index(p) if p in straight else None
                         for p in products],
                        list(range(150 - len(products), 150)))

    def check_two_files(self, muxer, side_rate, side_seconds,
                        elements=ONE_PRODUCT):
        main = self.write(muxer, "main", track(25, 6, 20))
        side = self.write(muxer, "side", track(side_rate, side_seconds, 33))
        self.check(f"{main} ! decodebin", f"{side} ! decodebin", elements)

    def check_one_file(self, muxer, demuxer, side_keyframe_distance):
        source = self.write(muxer, "both", track(25, 6, 20),
                            track(25, 6, side_keyframe_distance))
        self.check(f"{source} ! {demuxer} name=d  d.video_0 ! decodebin",
                   "d.video_1 ! decodebin")

    def test_two_matroska_files(self):
        self.check_two_files("matroskamux", 10, 7)

    def test_two_mp4_files(self):
        self.check_two_files("mp4mux", 30, 7)

    def test_side_file_that_ends_early(self):
        self.check_two_files("mp4mux", 10, 2)

    def test_side_file_of_two_elements_in_series(self):
        self.check_two_files("mp4mux", 30, 7, IN_SERIES)

    def test_side_file_of_two_elements_in_parallel(self):
        self.check_two_files("mp4mux", 30, 7, IN_PARALLEL)

    def test_transport_stream_plays_again_from_its_start(self):
        """Its stream time starts above 0, but not after that seek."""
        self.require("tsdemux")
        main = self.write("mpegtsmux", "main", track(25, 6, 20))
        side = self.write("mp4mux", "side", track(25, 6, 33))
        pipeline = self.parse(f"{main} ! decodebin", f"{side} ! decodebin")
        straight = self.play(pipeline)
        self.assertEqual(len(set(straight)), 150)
        self.assertTrue(pipeline.seek_simple(Gst.Format.TIME, ACCURATE, 0))
        self.assertTrue(self.play(pipeline) == straight)

    def test_one_matroska_file(self):
        """This demuxer seeks all tracks to the keyframe of one."""
        self.check_one_file("matroskamux", "matroskademux", 20)

    def test_one_mp4_file(self):
        self.check_one_file("mp4mux", "qtdemux", 33)

    def test_png_still(self):
        self.require("pngenc", "pngdec")
        main = self.write("mp4mux", "main", track(25, 6, 20))
        self.launch("videotestsrc num-buffers=1 ! video/x-raw,width=32,"
                    "height=32 ! pngenc ! filesink location=still.png")
        self.check(f"{main} ! decodebin",
                   f"filesrc location={self.folder}/still.png ! decodebin")

    def test_first_frame_waits_for_a_matte_that_is_linked_late(self):
        """The matte is black, so the frame must stay as it is."""
        self.require("pngenc", "pngdec")
        grey = "num-buffers=1 ! video/x-raw,format=GRAY8,width=32,height=32"
        self.launch("fakesrc filltype=zero sizetype=fixed sizemax=1024 "
                    f"format=time {grey},framerate=1/1 ! pngenc ! "
                    "filesink location=black.png")
        pipeline = Gst.parse_launch(
            f"videotestsrc pattern=snow {grey} ! climagefilter name=f ! "
            f"appsink name=out filesrc location={self.folder}/black.png ! "
            "queue ! identity name=slow ! decodebin ! f.sink_matte")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        frames, has_frame = [], threading.Event()

        def keep(pad, info):
            frames.append(info.get_buffer().extract_dup(0, 32 * 32))
            has_frame.set()
            return Gst.PadProbeReturn.OK

        def delay(identity, buffer):
            has_frame.wait(60)
            time.sleep(0.3)

        pipeline.get_by_name("f").get_static_pad("sink").add_probe(
            Gst.PadProbeType.BUFFER, keep)
        pipeline.get_by_name("slow").connect("handoff", delay)
        self.assertEqual(self.play(pipeline), frames)

    def test_delayed_track_of_one_source_seeks_only_to_the_start(self):
        pipeline = Gst.parse_launch(
            "videotestsrc pattern=snow ! video/x-raw,format=GRAY8,width=4,"
            "height=4 ! matrixparse type=float32 ! tee name=t  t. ! m.sink  "
            "t. ! m.sink_b  clmatmul name=m ! fakesink")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pad = pipeline.get_by_name("m").get_static_pad("sink_b")
        pad.set_offset(100 * Gst.MSECOND)
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(60 * Gst.SECOND)
        self.assertFalse(pipeline.seek_simple(Gst.Format.TIME, FLUSH,
                                              Gst.SECOND))
        self.assertTrue(pipeline.seek_simple(Gst.Format.TIME, FLUSH, 0))


if __name__ == "__main__":
    unittest.main()
