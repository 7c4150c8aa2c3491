# SPDX-License-Identifier: LGPL-2.1-or-later
"""Launch lines among stock elements that are known to ignore strides, and in
GStreamer Editing Services."""

import shutil
import unittest

import numpy as np

from launching import Launching
from shown import runs

ODD = ("videotestsrc num-buffers=1 pattern=zone-plate kx2=9 ky2=7 ! "
       "video/x-raw,width=451,height=300")
RAW = "videoconvert ! video/x-raw,format=RGBA ! filesink location=out"


class Strides(Launching):
    def assert_as_stock(self, source, ours, stock):
        self.launch(f"{source} ! {stock} ! {RAW}")
        expected = self.bytes_of("out")
        self.launch(f"{source} ! {ours} ! {RAW}")
        self.assertEqual(expected.size, 451 * 300 * 4)
        np.testing.assert_array_equal(self.bytes_of("out"), expected)

    def test_a_flip_after_a_filter_gives_the_bytes_of_videoflip(self):
        for name in "fisheye", "gaussianblur":
            self.require(name)
            self.assert_as_stock(
                f"{ODD},format=AYUV ! {name}",
                "cltranspose method=horizontal-flip",
                "videoflip video-direction=horiz")

    def test_a_conversion_gives_the_bytes_of_videoconvert(self):
        """It only reorders the bytes, of a filter's frame or of a crop."""
        self.require("fisheye")
        larger = ODD.replace("451,height=300", "460,height=307")
        for source in (f"{ODD},format=AYUV ! fisheye",
                       f"{larger},format=AYUV ! videocrop left=9 top=7"):
            self.assert_as_stock(source, *(
                f"{name} ! video/x-raw,format=VUYA"
                for name in ("clconvertscale", "videoconvert")))

    def test_a_tensor_has_the_pixels_of_videoconvert(self):
        """Of a filter's frame, and of a crop that may be only a meta."""
        self.require("fisheye")
        larger = ODD.replace("451,height=300", "460,height=307")
        for source in (f"{ODD},format=RGB ! fisheye",
                       f"{larger},format=RGB ! videocrop left=9 top=7"):
            self.launch(f"{source} ! {RAW}")
            expected = self.bytes_of("out").reshape(1, 300, 451, 4)[..., :3]
            self.launch(f"{source} ! clpreprocess type=uint8 layout=hwc ! "
                        "matrixenc ! filesink location=out.npy")
            np.testing.assert_array_equal(self.load("out.npy"), expected,
                                          strict=True)

    def test_webp_of_an_odd_width_is_decoded(self):
        self.require("webpenc", "webpdec")
        self.launch(f"{ODD},format=RGBA ! webpenc lossless=true ! "
                    "filesink location=in.webp")
        self.assert_as_stock(
            "filesrc location=in.webp ! decodebin ! videoconvert",
            "climagefilter filter=convolve mask=0,1,0", "identity")


class EditingServices(Launching):
    def measure(self, name):
        """The colour in the middle, and the level of each channel."""
        self.run_tool(f"ffmpeg -v error -y -i {name} -vf crop=16:16 -pix_fmt "
                      "rgba -f rawvideo picture -ac 2 -f f32le sound")
        return (self.bytes_of("picture").reshape(-1, 4)[:, :3].mean(0),
                self.bytes_of("sound").view("<f4").reshape(-1, 2).std(0))

    @runs("docs/matmul.md", "picture.mkv", "sound.mkv")
    def test_clmatmul_is_for_the_picture_unless_told(self, picture, sound):
        if shutil.which("ges-launch-1.0") is None:
            self.skipTest("ges-launch-1.0 is not installed")
        self.launch(
            "videotestsrc num-buffers=10 pattern=solid-color "
            "foreground-color=0xff2878c8 ! video/x-raw,width=64,height=48 ! "
            "vp8enc ! matroskamux name=m ! filesink location=clip.mkv "
            "audiotestsrc num-buffers=14 ! audiopanorama panorama=-1 ! "
            "audioconvert ! vorbisenc ! m.")
        for line, name, colour, louder in [
                (picture, "picture.mkv", (200, 120, 40), 0),
                (sound, "sound.mkv", (40, 120, 200), 1)]:
            self.run_shown(line)
            mean, levels = self.measure(name)
            np.testing.assert_allclose(mean, colour, atol=20)
            self.assertGreater(levels[louder], 10 * levels[1 - louder])


if __name__ == "__main__":
    unittest.main()
