# SPDX-License-Identifier: LGPL-2.1-or-later
"""The colours of video that goes through matrixparse and matrixenc."""

import unittest

import numpy as np

from launching import Launching
from shown import runs

FORMATS = "RGB BGR RGBA BGRA ARGB ABGR RGBx BGRx xRGB xBGR".split()
HEIGHT, WIDTH = 6, 7


class Colors(Launching):
    def source_of(self, form):
        """Returns a random frame, and a source that gives it."""
        frame = self.random.integers(0, 256, (HEIGHT, WIDTH, len(form)), "u1")
        frame.tofile(self.folder / form)
        return frame, (
            f"filesrc location={form} ! rawvideoparse format={form.lower()} "
            f"width={WIDTH} height={HEIGHT} plane-offsets=<0> "
            f"plane-strides=<{WIDTH * len(form)}> ! video/x-raw,format={form}")

    def parse(self, source, other_branch=""):
        self.launch(f"{source} ! matrixparse ! matrixenc ! "
                    f"filesink location=out.npy {other_branch}")
        return self.load("out.npy")

    @runs("docs/matrices.md", "frames.npy")
    def test_decoded_clip_is_rgb_and_survives_a_round_trip(self, line):
        self.launch(
            "videotestsrc num-buffers=1 pattern=solid-color "
            "foreground-color=0xff2878c8 ! video/x-raw,format=I420,width=64,"
            "height=48 ! x264enc ! mp4mux ! filesink location=clip.mp4")
        expected = np.full((48, 64, 3), (40, 120, 200))
        self.run_shown(line)
        np.testing.assert_allclose(self.load("frames.npy"), expected, atol=4)

        self.run_shown(line, ("matrixenc", "matrixenc format=video ! "
                              "videoconvert ! video/x-raw,format=RGB"))
        np.testing.assert_allclose(self.bytes_of("frames.npy"),
                                   expected.ravel(), atol=4)

    def test_order_is_rgb_unless_caps_ask_for_another(self):
        for form in FORMATS:
            with self.subTest(form):
                frame, source = self.source_of(form)
                places = [form.index(name) for name in "RGBA" if name in form]
                np.testing.assert_array_equal(
                    self.parse(f"{source} ! videoconvert"), frame[..., places])
                np.testing.assert_array_equal(self.parse(source), frame)

    def test_order_is_rgb_through_our_elements(self):
        frame, source = self.source_of("BGRx")
        for part in ("cltranspose video-direction=identity",
                     "clmatmul matrix=1,0,0;0,1,0;0,0,1"):
            np.testing.assert_array_equal(
                self.parse(f"{source} ! videoconvert ! {part}"),
                frame[..., [2, 1, 0]], part)

    def test_frame_of_one_row_stays_in_colour(self):
        row = self.random.integers(0, 256, (1, 8, 3), "u1")
        self.save("row.npy", row)
        np.testing.assert_array_equal(
            self.parse("filesrc location=row.npy ! matrixparse ! "
                       "matrixenc format=video"), row, strict=True)

    def test_other_branch_of_a_tee_chooses_the_format_but_not_the_order(self):
        frame, source = self.source_of("RGB")
        np.testing.assert_array_equal(frame, self.parse(
            f"{source} ! videoconvert ! tee name=t ! queue",
            "t. ! queue ! video/x-raw,format=BGRx ! fakesink"))


if __name__ == "__main__":
    unittest.main()
