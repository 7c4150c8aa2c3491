# SPDX-License-Identifier: LGPL-2.1-or-later
"""clkernel's page, and its agreement with FFmpeg's program_opencl."""

import re
import unittest

import numpy as np

from launching import ROOM_TO_CHOOSE, Launching, limits_rule_out
from shown import ROOT, runs

# It uses the index, a sampler past the edges, and each channel in its own way.
KERNEL = """
__kernel void swirl(__write_only image2d_t dst, unsigned int index,
                    __read_only image2d_t src)
{
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE |
        CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = convert_float2(get_image_dim(dst)) / 2;
    float2 from = convert_float2(at) - centre;
    float angle = 0.3f * (index + 1);
    float4 v = read_imagef(src, sampler, centre + cos(angle) * from +
        sin(angle) * (float2)(-from.y, from.x));

    write_imagef(dst, at, (float4)(1 - v.x, v.z, v.y * v.w, v.w / 2));
}
"""

# FFmpeg's name, and the bits of a pixel.
FORMATS = {
    "RGBA": ("rgba", 32), "BGRA": ("bgra", 32), "ARGB": ("argb", 32),
    "RGBA64_LE": ("rgba64le", 64), "GRAY8": ("gray", 8),
    "GRAY16_LE": ("gray16le", 16), "I420": ("yuv420p", 12),
}
SEMI_PLANAR_FORMATS = {"NV12": ("nv12", 12), "P010_10LE": ("p010le", 24)}
WIDTH, HEIGHT, FRAMES = 96, 40, 3


@unittest.skipIf(limits_rule_out("images"), "clkernel needs images")
class Kernel(Launching):
    def device(self):
        """The indices of the device that the elements take, and its kind."""
        name = re.search(r'device=\(string\)"(.*?)"', self.launch(
            "-v videotestsrc num-buffers=1 ! clupload ! fakesink"))[1]
        name = name.replace("\\", "")
        return re.search(
            re.escape(name) + r".*?device = (\S+).*?kind = (\S+)",
            self.run_tool("gst-device-monitor-1.0 Compute/OpenCL"),
            re.S).groups()

    def compare_with_ffmpeg(self, device, formats):
        (self.folder / "swirl.cl").write_text(KERNEL)
        for ours, (theirs, bits) in formats.items():
            with self.subTest(ours):
                self.random.integers(
                    0, 256, FRAMES * WIDTH * HEIGHT * bits // 8,
                    np.uint8).tofile(self.folder / "in")
                self.run_tool(
                    f"ffmpeg -y -nostdin -v error "
                    f"-init_hw_device opencl=cl:{device} "
                    f"-filter_hw_device cl -f rawvideo -pixel_format {theirs} "
                    f"-video_size {WIDTH}x{HEIGHT} -i in -vf hwupload,"
                    "program_opencl=source=swirl.cl:kernel=swirl,hwdownload,"
                    f"format={theirs} -f rawvideo theirs", **ROOM_TO_CHOOSE)
                self.launch(
                    f"filesrc location=in ! rawvideoparse width={WIDTH} "
                    f"height={HEIGHT} format={ours.lower().replace('_', '-')} "
                    "! clkernel source-location=swirl.cl ! "
                    "filesink location=ours")
                self.assertEqual(self.bytes_of("ours").size,
                                 self.bytes_of("in").size)
                np.testing.assert_array_equal(self.bytes_of("ours"),
                                              self.bytes_of("theirs"))

    def test_agrees_with_ffmpeg(self):
        self.compare_with_ffmpeg(self.device()[0], FORMATS)

    def test_agrees_with_ffmpeg_on_semi_planar_formats(self):
        device, kind = self.device()
        if kind == "cpu":
            self.skipTest("FFmpeg needs two-channel images, which PoCL lacks")
        self.compare_with_ffmpeg(device, SEMI_PLANAR_FORMATS)

    @runs("docs/kernel.md", "ripple.avi")
    def test_line_of_the_page_ripples(self, line):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        self.run_shown(line)
        self.launch("filesrc location=ripple.avi ! decodebin ! videoconvert ! "
                    "video/x-raw,format=GRAY8 ! filesink location=raw")
        frames = self.bytes_of("raw").reshape(60, 240, 320)

        # The first bar is white, and its edge swings by a hundredth each way.
        between = frames[0, 0, [20, 70]].mean()
        edges = (frames[:, :150, :80] > between).sum(2)
        for axis in 0, 1:
            swing = np.median(np.ptp(edges, axis))
            self.assertAlmostEqual(swing, 6.4, delta=2)

    def test_kernel_of_the_page_brightens(self):
        page = (ROOT / "docs/kernel.md").read_text()
        (self.folder / "k.cl").write_text(page.split("```")[1][1:])
        np.arange(256, dtype=np.uint8).tofile(self.folder / "in")
        self.launch(
            "filesrc location=in ! rawvideoparse width=16 height=16 "
            "format=gray8 ! clkernel source-location=k.cl "
            "arguments=args,gain=2 ! filesink location=out")
        np.testing.assert_array_equal(self.bytes_of("out"),
                                      (2 * np.arange(256)).clip(0, 255))

    def test_whole_log_is_shown(self):
        output = self.launch(
            'videotestsrc ! clkernel source="int a = one; int b = two;" ! '
            "fakesink", status=1)
        self.assertRegex(output, r"(?s)does not build.*debug info.*'two'")


if __name__ == "__main__":
    unittest.main()
