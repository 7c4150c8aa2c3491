# SPDX-License-Identifier: LGPL-2.1-or-later
"""NNStreamer's elements before and after each of ours. Skipped unless its
plugin and its headers are installed."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy import ndimage

import embedded
from embedded import GLib, Gst
from launching import Launching
from shown import runs

HERE = Path(__file__).parent
SHAPE = (1, 1, 5, 7)
B = np.arange(21, dtype="f4").reshape(7, 3) - 9
SOURCE = "filesrc location=in.npy ! matrixparse framerate=10/1"
SINK = "matrixenc ! filesink location=out.npy"
CLIP = ("filesrc location=clip ! rawvideoparse format=gray8 width=128 "
        "height=72")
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


def build_model(folder, source, *definitions):
    """Returns the tensor_filter that runs it."""
    flags = subprocess.check_output(["pkg-config", "--cflags", "nnstreamer"],
                                    text=True)
    model = Path(tempfile.mkdtemp(dir=folder), "model.so")
    subprocess.check_call(["cc", "-shared", "-fPIC", *flags.split(), "-o",
                           model, *definitions, HERE / source])
    return f"tensor_filter framework=custom model={model}"


class NNStreamer(Launching):
    @classmethod
    def setUpClass(cls):
        if (subprocess.call(["gst-inspect-1.0", "--exists", "tensor_filter"])
                or subprocess.call(["pkg-config", "--exists", "nnstreamer"])):
            raise unittest.SkipTest("NNStreamer is not installed")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.filter = build_model(folder.name, "negation.c")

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

    def model_of(self, kind, shape):
        return build_model(
            self.folder, "networks/echo.c", f"-DTYPE=_NNS_{kind.upper()}",
            "-DDIMENSIONS=" + spell(shape).replace(":", ","))

    def check_preprocess(self, settings, explicit, model, compute=np.copy):
        """Behind the model, values, times and metas are as they are with the
        explicit settings and no model. Returns the metas."""
        frames = self.random.integers(0, 256, (2, 90, 120, 4), np.uint8)

        def run(rest):
            buffers = [embedded.buffer_of(frame, face=(30, 20, 50 + i, 40))
                       for i, frame in enumerate(frames)]
            for second, buffer in enumerate(buffers):
                buffer.pts = second * Gst.SECOND
            return embedded.samples_of(
                "appsrc name=in format=time "
                f'caps="{embedded.rgba_caps(frames[0])}" ! '
                f"clpreprocess {settings} {rest}", *buffers)

        alone, behind = run(explicit), run(f"! {model} ! other/tensors")
        self.assertEqual(len(behind), len(alone))
        for got, expected in zip(behind, alone):
            np.testing.assert_array_equal(
                embedded.array_of(got).ravel(),
                compute(embedded.array_of(expected)).ravel(), strict=True)
            self.assertEqual(got.get_buffer().pts, expected.get_buffer().pts)
            self.assertEqual(embedded.placement_of(got),
                             embedded.placement_of(expected))
        return list(map(embedded.placement_of, behind))

    def test_preprocess_takes_size_and_type_from_the_model(self):
        for kind, settings, shape in [
                ("float32", "", (1, 3, 48, 64)),
                ("float32", "", (3, 48, 64)),
                ("float32", "width=64", (1, 3, 48, 64)),
                ("float16", "channels=gray", (1, 1, 48, 64)),
                ("uint8", "layout=hwc", (1, 48, 64, 3)),
                ("int8", "layout=hwc mean=0.50196", (1, 48, 64, 3))]:
            for between in "", "queue ! ":
                with self.subTest(kind, shape=shape, between=between):
                    metas = self.check_preprocess(
                        settings, f"width=64 height=48 type={kind}",
                        between + self.model_of(kind, shape))
                    self.assertEqual([one["count"] for one in metas], [1, 1])

    def test_preprocess_gives_the_model_batches_of_regions(self):
        metas = self.check_preprocess(
            "regions=0,0,20,30;60,50,60,40 roi-type=face batch-size=2",
            "width=32 height=24", self.model_of("float32", (2, 3, 24, 32)))
        self.assertEqual(
            [[one["frame-width"] for one in meta["entries"]]
             for meta in metas], [[20, 60], [50], [20, 60], [51]])

    def test_preprocess_before_a_model_of_any_shape(self):
        """For such a model, tensor_filter keeps `input` out of its caps."""
        for shape in "", ("input=64:48:3:1 inputtype=float32 "
                          "output=64:48:3:1 outputtype=float32"):
            self.check_preprocess("width=64 height=48", "",
                                  f"{self.filter} {shape}", np.negative)

    def test_model_gets_nothing_for_frames_without_regions(self):
        self.assertEqual(self.check_preprocess(
            "roi-type=plate", "", self.model_of("float32", (1, 3, 24, 32))),
            [])

    def test_preprocess_refuses_a_model_of_another_layout(self):
        self.assertRegex(self.launch(
            "videotestsrc num-buffers=1 ! clpreprocess ! "
            f"{self.model_of('uint8', (1, 48, 64, 3))} ! fakesink", status=1),
            "could not link|not.negotiated|layout")

    @runs("docs/preprocess.md", "tensor_filter")
    def test_manuals_detector_gets_a_letterbox(self, line):
        self.launch("videotestsrc num-buffers=1 pattern=white ! video/x-raw,"
                    "width=128,height=64 ! pngenc ! qtmux ! "
                    "filesink location=clip.mp4")
        self.run_shown(line, (
            "tensor_filter framework=onnxruntime model=yolo.onnx",
            self.model_of("float32", (1, 3, 64, 64))))
        expected = np.full((1, 3, 64, 64), 114 / 255)
        expected[:, :, 16:48] = 1
        self.assert_close(self.load("boxes.npy"), expected, 1e-6)

    def save_clip(self):
        """A white subject moves over noise. Returns the frames."""
        frames = self.random.integers(0, 90, (4, 72, 128), np.uint8)
        for i, frame in enumerate(frames):
            frame[20:60, 20 * i:20 * i + 40] = 255
        frames.tofile(self.folder / "clip")
        return frames

    def check_background(self, frames, segmentation):
        """The file "blurred" has the frames with sigma=10 on what those
        elements do not find. The echo of a frame's luma finds what is white.
        """
        self.launch(f"{CLIP} ! {segmentation} ! {SINK}")
        with open(self.folder / "out.npy", "rb") as file:
            mattes = np.array([np.load(file).squeeze() for _ in frames])
        share = 1 - ndimage.zoom(
            mattes / (255 if mattes.dtype == np.uint8 else 1),
            np.divide(frames.shape, mattes.shape), float, order=1,
            mode="nearest", grid_mode=True)
        sums, totals = (
            ndimage.gaussian_filter(values, (0, 10, 10), mode="nearest",
                                    truncate=3)
            for values in (share * frames, share))
        got = self.bytes_of("blurred").reshape(frames.shape)
        self.assertLess(share.min(), 0.01)
        self.assertGreater(share.max(), 0.8)
        np.testing.assert_allclose(
            got, frames + share * (sums / totals - frames), rtol=0, atol=1)

    def test_models_output_is_a_matte(self):
        frames = self.save_clip()
        gray = "clpreprocess fit=stretch channels=gray"
        for before, kind, shape, queue in [
                (gray, "float32", (1, 1, 24, 32), "queue !"),
                (gray, "float32", (1, 24, 32), ""),
                (f"{gray} layout=hwc", "uint8", (1, 24, 32, 1), "queue !"),
                ("tensor_converter", "uint8", (1, 72, 128, 1), "")]:
            with self.subTest(before, shape=shape):
                segmentation = f"{before} ! {self.model_of(kind, shape)}"
                self.launch(
                    f"{CLIP} ! tee name=t ! {queue} climagefilter name=f "
                    "sigma=10 invert-regions=true ! filesink location=blurred "
                    f"t. ! {queue} {segmentation} ! f.sink_matte")
                self.check_background(frames, segmentation)

    @runs("docs/matrices.md", "sink_matte")
    def test_manuals_model_blurs_the_background(self, line):
        frames = self.save_clip()
        model = "channels=gray ! " + self.model_of("float32", (1, 24, 32, 1))
        self.run_shown(
            line, ("filesrc location=clip.mp4 ! decodebin", CLIP),
            ("! tensor_filter framework=tensorflow-lite model=selfie.tflite",
             model), ("autovideosink", "filesink location=blurred"))
        self.check_background(frames,
                              f"clpreprocess fit=stretch layout=hwc {model}")

    def test_model_with_several_classes_is_refused_as_a_matte(self):
        self.assertIn("sink_matte", self.launch(
            "videotestsrc num-buffers=1 ! tee name=t ! climagefilter name=f ! "
            "fakesink t. ! clpreprocess ! "
            f"{self.model_of('float32', (1, 3, 24, 32))} ! f.sink_matte",
            status=1))

    def test_sink(self):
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
