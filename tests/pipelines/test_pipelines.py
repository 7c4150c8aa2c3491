# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whole launch lines, with NumPy and stock elements as the other side."""

import itertools
import os
import re
import unittest

import numpy as np

from launching import Launching
from shown import ROOT, runs

FLIPS = ["180", "horiz", "vert"]
AXIS_SWAPS = ["90r", "90l", "ul-lr", "ur-ll"]


class Pipelines(Launching):
    @runs("README.md", "c.npy")
    def test_matrix_line(self, line):
        a = self.random.standard_normal((300, 211), np.float32)
        b = self.random.standard_normal((300, 157))
        self.save("a.npy", a)
        self.save("b.npy", b)
        self.run_shown(line)
        product, expected = self.load("c.npy"), a.T @ b
        self.assertEqual(product.dtype, np.float32)
        self.assertLess(np.linalg.norm(product - expected),
                        2e-6 * np.linalg.norm(expected))

    @runs("docs/gallery/README.md", "gaussian.jpg")
    def test_gallery_lines_give_the_gallery(self, line):
        gallery = ROOT / "docs/gallery"
        self.run_tool(f"'{gallery}/make' .")
        names = sorted(path.name for path in gallery.glob("*.jpg"))
        self.assertTrue(names)
        self.assertEqual(sorted(os.listdir(self.folder)), names)

        def pixels(path):
            self.launch(f"filesrc location='\"{path}\"' ! jpegdec ! "
                        "filesink location=raw")
            return self.bytes_of("raw").astype(int)

        for name in names:
            difference = pixels(name) - pixels(gallery / name)
            self.assertLess(abs(difference).mean(), 0.5, name)

        made = self.bytes_of("gaussian.jpg")
        (self.folder / "gaussian.jpg").unlink()
        (self.folder / "original.png").symlink_to(gallery / "original.png")
        self.run_shown(line)
        np.testing.assert_array_equal(self.bytes_of("gaussian.jpg"), made)

    @runs("README.md", "out.avi")
    def test_video_line(self, line):
        self.launch(
            "videotestsrc num-buffers=6 ! video/x-raw,format=I420,width=320,"
            "height=176 ! jpegenc ! qtmux ! filesink location=clip.mp4")
        self.run_shown(line)
        for name in "clip.mp4", "out.avi":
            self.launch(f"filesrc location={name} ! decodebin ! "
                        f"filesink location={name}.yuv")

        def luma(name, *shape):
            return self.bytes_of(name).reshape(6, -1)[-1, :320 * 176].reshape(
                shape).astype(float)

        expected = np.pad(np.rot90(luma("clip.mp4.yuv", 176, 320), -1), 9,
                          "edge")
        weights = np.exp(-np.arange(-9, 10) ** 2 / 18)
        for axis in 0, 1:
            expected = np.apply_along_axis(
                np.convolve, axis, expected, weights / weights.sum(), "valid")
        difference = luma("out.avi.yuv", 320, 176) - expected
        self.assertLess(np.abs(difference).mean(), 1)

    def test_agrees_with_videoflip(self):
        """Except where 4:2:2 swaps axes, as it does not round the chroma."""
        listed = self.run_tool("gst-inspect-1.0 videoflip")
        names = set(re.findall(r"\(string\)(\w+)", listed)) & set(re.findall(
            r"\(string\)(\w+)", self.run_tool("gst-inspect-1.0 cltranspose")))
        self.assertGreaterEqual(len(names - {"IYUV"}), 34)

        for name in sorted(names - {"IYUV"}):
            is_422 = re.match("I422|Y42B|NV16|YUY2|YVYU|UYVY", name)
            directions = FLIPS if is_422 else FLIPS + AXIS_SWAPS
            self.launch(
                "videotestsrc num-buffers=1 pattern=colors ! video/x-raw,"
                "format=AYUV64,width=200,height=136 ! videoconvert ! "
                f"video/x-raw,format={name} ! tee name=t " + " ".join(
                    f"t. ! queue ! {element} video-direction={direction} ! "
                    f"filesink location={element}-{direction}"
                    for direction in directions
                    for element in ["cltranspose", "videoflip"]))
            for direction in directions:
                with self.subTest(format=name, direction=direction):
                    ours = self.bytes_of(f"cltranspose-{direction}")
                    self.assertGreaterEqual(ours.size, 200 * 136)
                    np.testing.assert_array_equal(
                        ours, self.bytes_of(f"videoflip-{direction}"))

    @runs("docs/transpose.md", "chw.npy")
    def test_line_for_a_network_gives_planes_up_to_one(self, line):
        self.run_shown(line)
        self.run_tool(line.split("matrixparse")[0] + "filesink location=frame")
        frame = self.bytes_of("frame").reshape(240, 320, 3)
        self.assert_close(self.load("chw.npy"), frame.transpose(2, 0, 1) / 255,
                          1e-6)

    def test_video_becomes_the_input_of_a_network(self):
        self.launch(
            "videotestsrc num-buffers=1 ! video/x-raw,format=RGB,width=224,"
            "height=160 ! tee name=t ! queue ! filesink location=frame "
            "t. ! queue ! matrixparse type=float32 scale=0.00392157 ! "
            "cltranspose axes=2,0,1 ! tee name=u ! queue ! matrixenc ! "
            "filesink location=chw.npy u. ! queue ! cltranspose axes=1,2,0 ! "
            "matrixenc ! matrixparse type=uint8 scale=255 ! "
            "matrixenc format=video ! filesink location=again")
        frame = self.bytes_of("frame").reshape(160, 224, 3)
        np.testing.assert_array_equal(
            self.load("chw.npy"),
            (frame * 0.00392157).astype(np.float32).transpose(2, 0, 1))
        np.testing.assert_array_equal(self.bytes_of("again"), frame.ravel())

    def test_axes_equal_numpy(self):
        array = self.random.standard_normal((5, 7, 3, 11)).astype(np.float16)
        self.save("a.npy", array)
        orders = list(itertools.permutations(range(4)))
        self.launch(
            "filesrc location=a.npy ! matrixparse ! tee name=t " + " ".join(
                f"t. ! queue ! cltranspose axes={','.join(map(str, axes))} ! "
                f"matrixenc ! filesink location={i}.npy"
                for i, axes in enumerate(orders)))
        for i, axes in enumerate(orders):
            np.testing.assert_array_equal(self.load(f"{i}.npy"),
                                          array.transpose(axes))

    def test_csv_round_trip_through_numpy(self):
        matrix = self.random.standard_normal((400, 300))
        np.savetxt(self.folder / "in.csv", matrix, delimiter=",", header="a")
        self.launch("filesrc location=in.csv ! matrixparse ! cltranspose ! "
                    "matrixenc format=csv ! filesink location=out.csv")
        np.testing.assert_array_equal(
            np.loadtxt(self.folder / "out.csv", delimiter=","), matrix.T)

    @runs("docs/pipelines.md", "turned.raw")
    def test_line_that_places_the_copies(self, line):
        frames = self.random.integers(0, 256, (9, 480, 640), np.uint8)
        frames.tofile(self.folder / "in.raw")
        self.run_shown(line)
        for name, expected in [("turned.raw", frames.swapaxes(1, 2)),
                               ("flipped.raw", frames[:, ::-1, ::-1])]:
            self.assertEqual(self.bytes_of(name).tobytes(), expected.tobytes())

    def test_verbose_launch_shows_the_plan(self):
        self.assertRegex(
            self.launch("-v videotestsrc num-buffers=1 ! cltranspose ! "
                        "fakesink"), "plan = .*tile-width")


if __name__ == "__main__":
    unittest.main()
