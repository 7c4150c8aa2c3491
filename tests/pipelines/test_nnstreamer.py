# SPDX-License-Identifier: LGPL-2.1-or-later
"""NNStreamer's elements before and after each of ours. Skipped unless its
plugin and its headers are installed."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

import gi
import numpy as np
from scipy import ndimage

from launching import Launching
from shown import runs

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

SHAPE = (1, 1, 5, 7)
B = np.arange(21, dtype="f4").reshape(7, 3) - 9
SOURCE = "filesrc location=in.npy ! matrixparse framerate=10/1"
SINK = "matrixenc ! filesink location=out.npy"
OURS = {
    "cltranspose": lambda x: x.swapaxes(-1, -2),
    "cltranspose axes=2,0,1": lambda x: np.moveaxis(x, -1, -3),
    "cltranspose video-direction=identity": lambda x: x,
    "clmatmul matrix-location=b.npy": lambda x: x @ B,
    "climagefilter filter=dilate":
        lambda x: ndimage.maximum_filter(x, (1, 1, 3, 3), mode="nearest"),
    "clupload ! cldownload": lambda x: x,
    "cltranspose ! queue ! clmatmul matrix-location=b.npy transpose-a=true":
        lambda x: x @ B,
}


def spell(shape):
    return ":".join(map(str, reversed(shape)))


def build_model(folder):
    flags = subprocess.check_output(["pkg-config", "--cflags", "nnstreamer"],
                                    text=True)
    model = Path(folder, "negation.so")
    subprocess.check_call(["cc", "-shared", "-fPIC", *flags.split(), "-o",
                           model, Path(__file__).with_name("negation.c")])
    return model


class NNStreamer(Launching):
    @classmethod
    def setUpClass(cls):
        if (subprocess.call(["gst-inspect-1.0", "--exists", "tensor_filter"])
                or subprocess.call(["pkg-config", "--exists", "nnstreamer"])):
            raise unittest.SkipTest("NNStreamer is not installed")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.filter = ("tensor_filter framework=custom "
                      f"model={build_model(folder.name)}")

    def setUp(self):
        super().setUp()
        self.x = self.random.integers(-99, 99, SHAPE).astype("f4")
        self.save("in.npy", self.x)
        self.save("b.npy", B)

    def run_tool(self, command, **options):
        log = super().run_tool(command, **options)
        # Its filter and decoder give other GLib warnings in any pipeline.
        self.assertNotRegex(log, "CRITICAL|Invalid param|WARNING: from")
        return log

    def check(self, line, expected):
        with self.subTest(line):
            self.launch(line)
            np.testing.assert_array_equal(self.load("out.npy"), expected,
                                          strict=True)

    def check_both_sides(self, describe, compute):
        """`describe` gives their elements for an input of some shape."""
        self.check(f"{SOURCE} ! {describe(SHAPE)} ! {SINK}", compute(self.x))
        for ours, function in OURS.items():
            self.check(f"{SOURCE} ! {describe(SHAPE)} ! {ours} ! {SINK}",
                       function(compute(self.x)))
            middle = function(self.x)
            self.check(f"{SOURCE} ! {ours} ! {describe(middle.shape)} ! "
                       f"{SINK}", compute(middle))

    def test_transform(self):
        self.check_both_sides(
            lambda _: "tensor_transform mode=arithmetic option=add:1",
            lambda x: x + 1)

    def test_transform_that_changes_the_type(self):
        self.save("in.npy", self.x.astype("i2"))
        for ours, function in OURS.items():
            self.check(
                f"{SOURCE} ! tensor_transform mode=typecast option=float32 ! "
                f"{ours} ! tensor_transform mode=typecast option=int32 ! "
                f"{SINK}", function(self.x).astype("i4"))

    def test_filter_of_any_shape(self):
        self.check_both_sides(lambda _: self.filter, np.negative)

    def test_filter_of_one_shape(self):
        self.check_both_sides(
            lambda shape: f"{self.filter} input={spell(shape)} "
            f"inputtype=float32 output={spell(shape)} outputtype=float32",
            np.negative)

    def test_merge(self):
        self.check_both_sides(
            lambda _: "tee name=t t. ! queue ! m. t. ! queue ! m. "
            "tensor_merge name=m mode=linear option=3",
            lambda x: np.concatenate([x, x]))

    def test_mux_of_one(self):
        self.check_both_sides(lambda _: "tensor_mux", lambda x: x)

    def test_mux_and_demux(self):
        self.check_both_sides(
            lambda _: "tee name=t t. ! queue ! m.sink_0 t. ! queue ! "
            f"{self.filter} ! m.sink_1 tensor_mux name=m ! "
            "tensor_demux tensorpick=1", np.negative)

    def test_decoder_and_converter(self):
        self.check_both_sides(
            lambda shape: "tensor_decoder mode=octet_stream ! "
            f"tensor_converter input-dim={spell(shape)} input-type=float32",
            lambda x: x)

    def test_b_from_each_of_them(self):
        for theirs, b in (
                ("tensor_transform mode=arithmetic option=add:1", B + 1),
                (self.filter, -B), ("tensor_mux ! tensor_demux ! queue", B),
                ("tensor_decoder mode=octet_stream ! tensor_converter "
                 "input-dim=3:7:1:1 input-type=float32", B)):
            self.check(
                f"{SOURCE} ! clmatmul name=m ! {SINK} filesrc location=b.npy "
                f"! matrixparse framerate=10/1 ! {theirs} ! m.sink_b",
                self.x @ b)

    def frames(self):
        """Returns a source of frames with padded rows, and the frame."""
        source = ("videotestsrc num-buffers=1 pattern=colors ! "
                  "video/x-raw,format=RGB,width=51,height=13")
        self.launch(f"{source} ! filesink location=frame")
        rows = self.bytes_of("frame").reshape(13, -1)
        return source, rows[:, :51 * 3].reshape(1, 13, 51, 3)

    def test_frames_merge_into_a_batch(self):
        source, frame = self.frames()
        branch = f"{source} ! tensor_converter ! cltranspose axes=2,0,1 ! m."
        self.check(f"tensor_merge name=m mode=linear option=3 ! {SINK} "
                   f"{branch} {branch}",
                   np.concatenate([frame, frame]).transpose(0, 3, 1, 2))

    def test_frames_are_converted_and_decoded(self):
        source, frame = self.frames()
        for before, after in itertools.product(
                ("tensor_converter", "matrixparse"),
                ("tensor_decoder mode=direct_video",
                 "matrixenc format=video")):
            self.check(f"{source} ! {before} ! cltranspose axes=1,0,2 ! "
                       f"{after} ! cltranspose ! tensor_converter ! {SINK}",
                       frame)

    @runs("docs/matrices.md", "tensor_converter")
    def test_manual(self, line):
        self.run_shown(line, ("num-buffers=30", "num-buffers=1"))
        self.launch("videotestsrc num-buffers=1 ! video/x-raw,format=RGB,"
                    "width=224,height=224 ! filesink location=frame")
        frame = self.bytes_of("frame").reshape(1, 224, 224, 3)
        self.assert_close(self.load("nchw.npy"),
                          frame.transpose(0, 3, 1, 2) / 255, 1e-6)

    def test_sink(self):
        Gst.init([])
        GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_CRITICAL)
        for ours, function in {"identity": lambda x: x, **OURS}.items():
            line = f"{SOURCE} ! {ours} ! tensor_sink name=sink"
            pipeline = Gst.parse_launch(
                line.replace("location=", f"location={self.folder}/"))
            got = []
            pipeline.get_by_name("sink").connect(
                "new-data", lambda _, buffer: got.append(
                    buffer.extract_dup(0, buffer.get_size())))
            pipeline.set_state(Gst.State.PLAYING)
            end = pipeline.get_bus().timed_pop_filtered(
                300 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
            pipeline.set_state(Gst.State.NULL)
            self.assertEqual(end.type, Gst.MessageType.EOS, ours)
            self.assertEqual(got, [function(self.x).tobytes()], ours)


if __name__ == "__main__":
    unittest.main()
