# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's recipes for clconvertscale, on clips that FFmpeg makes and
reads back."""

import json
import os
import shlex
import unittest
from unittest import mock

import numpy as np

from embedded import Gst
from launching import Launching
from shown import runs

PAGE = "docs/convertscale.md"
FRAMES = 3
# The left and the right half of each clip. As HDR, both are below the knee of
# the tone curve.
COLORS = np.array([(140, 70, 40), (40, 80, 120)])
BT709 = "color_trc=bt709:color_primaries=bt709,zscale=m=bt709:r=tv"
HLG = "color_trc=arib-std-b67:color_primaries=bt2020,zscale=m=bt2020nc:r=tv"
# From ITU-R BT.2087.
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114],
             [0.0164, 0.0880, 0.8956]]


def as_hlg(colors):
    """By BT.2100, for dark colours. zscale has another system gamma."""
    light = 0.203 * (colors / 255) ** 2.4 @ np.transpose(TO_BT2020)
    luminance = light @ [[0.2627], [0.6780], [0.0593]]
    scene = light / luminance ** (0.2 / 1.2)
    assert scene.max() < 1 / 12
    return 255 * np.sqrt(3 * scene)


class Recipes(Launching):
    def setUp(self):
        super().setUp()
        self.require("x264enc", "avdec_h264")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def ffmpeg(self, arguments):
        self.run_tool(f"ffmpeg -v error -y {arguments}")

    def make_clip(self, name, size, filters, options="", colors=COLORS):
        halves = np.broadcast_to(colors.repeat(size[0] // 2, 0),
                                 (FRAMES, size[1], size[0], 3))
        (257 * halves).astype("<u2").tofile("halves")
        self.ffmpeg(
            "-f rawvideo -pix_fmt rgb48le -s {}x{} -i halves ".format(*size)
            + "-f lavfi -i sine=d=0.12 -vf format=gbrp16le,setparams="
            f"{filters} {options} {name}")

    def make_phone_clip(self, name):
        """A player turns it clockwise, so that the left half is on top."""
        self.make_clip("stored.mov", (640, 360), f"{HLG},format=yuv420p10le",
                       colors=as_hlg(COLORS))
        self.ffmpeg(f"-i stored.mov -c copy -metadata:s:v rotate=270 {name}")

    def streams_of(self, name):
        return json.loads(self.run_tool(
            f"ffprobe -v error -show_streams -of json {name}"))["streams"]

    def picture_of(self, name):
        self.ffmpeg(f"-i {name} -frames:v 1 -sws_flags accurate_rnd+"
                    "full_chroma_int -pix_fmt rgb24 -f rawvideo picture")
        stream = self.streams_of(name)[0]
        return self.bytes_of("picture").reshape(
            stream["height"], stream["width"], 3)

    def assert_halves(self, picture, expected, bound):
        """The upper and the lower one."""
        height, width, _ = picture.shape
        np.testing.assert_allclose(
            picture[[height // 4, 3 * height // 4], width // 2], expected,
            atol=bound)

    def copies_of(self, line):
        """Runs a line as on a discrete GPU. Returns the bytes of a frame for
        each element that uploads, and for each that downloads."""
        self.shown_lines_run.add(line)
        with mock.patch.dict(os.environ, GST_CL_LIMITS="unified-memory=0"):
            pipeline = Gst.parse_launchv(shlex.split(line)[1:])
            self.addCleanup(pipeline.set_state, Gst.State.NULL)
            pipeline.set_state(Gst.State.PLAYING)
            message = pipeline.get_bus().timed_pop_filtered(
                300 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        self.assertEqual(message.type, Gst.MessageType.EOS)
        stats = [element.props.stats for element in pipeline.children
                 if element.find_property("plan")]
        return [sorted(size / FRAMES for one in stats
                       if (size := one.get_value(f"bytes-{way}")))
                for way in ("uploaded", "downloaded")]

    def assert_copies(self, line, *expected):
        """A decoder's frames may be padded."""
        for got, sizes in zip(self.copies_of(line), expected):
            self.assertEqual(len(got), len(sizes), got)
            np.testing.assert_allclose(got, sizes, rtol=0.25)

    @runs("README.md", "out.avi")
    def test_chain_uploads_once_and_downloads_once(self, line):
        """climagefilter lacks 12 bits and jpegenc 10, so both convert."""
        self.make_clip("clip.mp4", (640, 352), f"{BT709},format=yuv420p12le",
                       "-c:v ffv1 -f matroska")
        self.assert_copies(line, [640 * 352 * 3], [640 * 352 * 1.5])
        self.assertEqual(self.picture_of("out.avi").shape, (640, 352, 3))

    @runs(PAGE, "thumbnail.jpg")
    def test_thumbnail_is_upright_and_srgb(self, line):
        self.make_phone_clip("clip.mp4")
        self.run_shown(line)
        picture = self.picture_of("thumbnail.jpg")
        self.assertEqual(picture.shape, (256, 144, 3))
        # This is the sRGB code of a power of 2.4.
        self.assert_halves(picture, 1.055 * COLORS - 0.055 * 255, 3)

    @runs(PAGE, "360.mp4")
    def test_ladder_uploads_once(self, line):
        self.make_clip("clip.mp4", (800, 450), f"{BT709},format=yuv420p")
        sizes = [(360, 640), (540, 960), (720, 1280)]
        self.assert_copies(line, [800 * 450 * 1.5],
                           [height * width * 1.5 for height, width in sizes])
        for height, width in sizes:
            picture = self.picture_of(f"{height}.mp4")
            self.assertEqual(picture.shape, (height, width, 3))
            self.assert_halves(picture.swapaxes(0, 1), COLORS, 3)

    @runs(PAGE, "sdr.mp4")
    def test_phone_clip_becomes_upright_sdr_with_sound(self, line):
        self.make_phone_clip("phone.mov")
        self.run_shown(line)
        video, sound = self.streams_of("sdr.mp4")
        self.assertEqual(
            [video[field] for field in
             ("width", "height", "pix_fmt", "color_transfer", "nb_frames")],
            [360, 640, "yuv420p", "bt709", str(FRAMES)])
        self.assertNotIn("side_data_list", video)
        self.assertEqual(sound["codec_name"], "aac")
        self.assert_halves(self.picture_of("sdr.mp4"), COLORS, 3)


if __name__ == "__main__":
    unittest.main()
