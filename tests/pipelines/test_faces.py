# SPDX-License-Identifier: LGPL-2.1-or-later
"""Faces that a real detector finds in a real photograph, NASA's portrait of
Eileen Collins in scikit-image, are hidden: by the manual's lines and by
examples/redact."""

import json
import os
import sys
import unittest

import numpy as np

from launching import Launching
from shown import ROOT, runs

PORTRAIT = "/usr/lib/python3/dist-packages/skimage/data/astronaut.png"
# Her eyes, nose and mouth, and the helmet, which is no face.
FEATURES = np.s_[90:155, 195:255]
HELMET = np.s_[350:360, 300:440]
REDACT = f"{sys.executable} -B '{ROOT}/examples/redact.py'"

os.environ["OPENCV_LOG_LEVEL"] = "SILENT"


class Faces(Launching):
    def setUp(self):
        super().setUp()
        self.require("facedetect", "x264enc")

    def ffmpeg(self, arguments):
        self.run_tool(f"ffmpeg -v error -y {arguments}")

    def make_photo(self, name, filters="null"):
        self.ffmpeg(f"-i {PORTRAIT} -vf crop=451:380:0:0,{filters} {name}")

    def make_clip(self, name, filters):
        self.ffmpeg(f"-loop 1 -i {PORTRAIT} -f lavfi -i sine -t 0.2 -vf "
                    f'"{filters}" -pix_fmt yuv444p -crf 10 {name}')

    def streams_of(self, name):
        return json.loads(self.run_tool(
            f"ffprobe -v error -show_streams -of json {name}"))["streams"]

    def frames_of(self, name):
        """In grey, as a player shows them."""
        self.ffmpeg(f"-i {name} -fps_mode passthrough -pix_fmt gray "
                    "-f rawvideo grey")
        stream = self.streams_of(name)[0]
        return self.bytes_of("grey").reshape(
            -1, stream["height"], stream["width"]).astype(int)

    def assert_hidden(self, frames):
        """Most neighbours within a square are equal, and few in a face."""
        for frame in frames:
            self.assertGreater(
                np.mean(abs(np.diff(frame[FEATURES])) <= 1), 0.75)
            self.assertGreater(np.ptp(frame[FEATURES]), 20)

    def assert_rest_kept(self, frames, original):
        self.assertLess(abs(frames[0][HELMET] - original[HELMET]).mean(), 8)

    def test_the_check_fails_on_a_face_that_shows(self):
        self.make_clip("clip.mp4", "crop=480:380:0:0")
        with self.assertRaises(AssertionError):
            self.assert_hidden(self.frames_of("clip.mp4"))

    @runs("docs/imagefilter.md", "hidden.mp4")
    def test_manuals_line_hides_the_face_in_each_frame_of_a_clip(self, line):
        self.make_clip("clip.mp4", "crop=480:380:0:0")
        self.run_shown(line)
        frames = self.frames_of("hidden.mp4")
        self.assertEqual(frames.shape, (5, 380, 480))
        self.assert_hidden(frames)
        self.assert_rest_kept(frames, self.frames_of("clip.mp4")[0])

    @runs("docs/imagefilter.md", "hidden.png")
    def test_manuals_line_hides_the_face_in_a_photo_of_odd_width(self, line):
        self.make_photo("photo.png")
        self.run_shown(line)
        self.assert_hidden(self.frames_of("hidden.png"))

    @runs("docs/imagefilter.md", "videocrop")
    def test_manuals_order_of_elements_works(self, line):
        self.make_clip("clip.mp4", "null")
        self.run_shown(line)
        self.assert_hidden(self.frames_of("edited.mp4")[:, :, ::-1])

    def test_redact_finds_a_face_on_its_side_and_keeps_alpha(self):
        self.make_photo("photo.png", "transpose=clock,format=rgba,"
                        "colorchannelmixer=aa=0.5")
        self.assertIn("Hid", self.run_tool(f"{REDACT} photo.png out.png"))
        frames, original = (np.rot90(self.frames_of(name), 1, (1, 2))
                            for name in ("out.png", "photo.png"))
        self.assertEqual(frames.shape, (1, 380, 451))
        self.assert_hidden(frames)
        np.testing.assert_array_equal(frames[0][HELMET], original[0][HELMET])
        self.assertEqual(self.streams_of("out.png")[0]["pix_fmt"], "rgba")

    def test_redact_keeps_the_sound_and_the_orientation(self):
        self.make_clip("stored.mp4", "crop=451:381:0:0,transpose=clock")
        self.ffmpeg("-i stored.mp4 -c copy -metadata:s:v rotate=90 clip.mp4")
        self.assertRegex(self.run_tool(f"{REDACT} --upright clip.mp4 out.mp4"),
                         r"(?s)Frame \d+, \d+%.*found in 5 of 5 frames")
        frames = self.frames_of("out.mp4")
        self.assertEqual(frames.shape, (5, 380, 450))
        self.assert_hidden(frames)

        picture, sound = self.streams_of("out.mp4")
        self.assertNotIn("side_data_list", picture)
        self.assertAlmostEqual(float(sound["duration"]), 0.2, delta=0.06)

    def test_redact_takes_a_format_that_the_plugin_lacks(self):
        self.ffmpeg(f"-i {PORTRAIT} -vf crop=480:380:0:0 -c:v ffv1 "
                    "-pix_fmt yuv411p clip.mkv")
        self.run_tool(f"{REDACT} --upright clip.mkv out.mp4")
        frames = self.frames_of("out.mp4")
        self.assert_hidden(frames)
        self.assert_rest_kept(frames, self.frames_of("clip.mkv")[0])

    def test_redact_names_a_fault_and_writes_nothing(self):
        self.make_photo("photo.png")
        self.make_photo("tiny.png", "scale=8:8")
        photo = (self.folder / "photo.png").read_bytes()
        (self.folder / "text.txt").write_text("No picture.\n")
        (self.folder / "cut.png").write_bytes(photo[:2000])
        for arguments, words in [
                ("missing.png out.png", "cannot read"),
                ("text.txt out.png", "neither a photograph nor a video"),
                ("cut.png out.png", "redact: "),
                # It is too small for the encoder, and must not be scaled.
                ("--upright tiny.png out.webp", "redact: "),
                ("photo.png photo.png", "same file"),
                ("photo.png out.mp4", "must end in"),
                ("photo.png nowhere/out.png", "cannot write"),
                ("--cascade text.txt photo.png out.png", "OpenCV's cascades")]:
            with self.subTest(arguments):
                self.assertIn(words, self.run_tool(f"{REDACT} {arguments}", 1))
        self.assertCountEqual(os.listdir(self.folder),
                              ["photo.png", "tiny.png", "text.txt", "cut.png"])
        self.assertEqual((self.folder / "photo.png").read_bytes(), photo)


if __name__ == "__main__":
    unittest.main()
