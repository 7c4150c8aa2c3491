# SPDX-License-Identifier: LGPL-2.1-or-later
"""clkernel's page, and its agreement with FFmpeg's program_opencl."""

import re
import unittest
from typing import NamedTuple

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

SAMPLING = """
__constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE |
    CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
#define AT (int2)(get_global_id(0), get_global_id(1))
#define PLACE ((convert_float2(AT) + 0.5f) / \\
    convert_float2(get_image_dim(dst)))
"""

SOURCE = KERNEL + SAMPLING + """
__kernel void blend(__write_only image2d_t dst, unsigned int index,
                    __read_only image2d_t a, __read_only image2d_t b)
{
    float4 x = read_imagef(a, AT), y = read_imagef(b, AT);

    write_imagef(dst, AT, 1 - (1 - x) * (1 - y * y));
}

__kernel void iris(__write_only image2d_t dst, unsigned int index,
                   __read_only image2d_t a, __read_only image2d_t b)
{
    float open = index * 0.3f - distance(PLACE, (float2)(0.5f));

    write_imagef(dst, AT, mix(read_imagef(a, smooth, PLACE),
        read_imagef(b, smooth, PLACE), clamp(4 * open, 0.0f, 1.0f)));
}

__kernel void remap(__write_only image2d_t dst, unsigned int index,
                    __read_only image2d_t src, __read_only image2d_t map)
{
    write_imagef(dst, AT, read_imagef(src, smooth, read_imagef(map, AT).xy));
}

__kernel void scale(__write_only image2d_t dst, unsigned int index,
                    __read_only image2d_t src)
{
    write_imagef(dst, AT, read_imagef(src, smooth, PLACE));
}

__kernel void key(__write_only image2d_t dst, unsigned int index,
                  __read_only image2d_t a, __read_only image2d_t b,
                  __read_only image2d_t mask)
{
    write_imagef(dst, AT, mix(read_imagef(a, AT), read_imagef(b, AT),
        read_imagef(mask, smooth, PLACE)));
}
"""

# FFmpeg's name, and the bits of a pixel.
FORMATS = {
    "RGBA": ("rgba", 32), "BGRA": ("bgra", 32), "ARGB": ("argb", 32),
    "RGBA64_LE": ("rgba64le", 64), "GRAY8": ("gray", 8),
    "GRAY16_LE": ("gray16le", 16), "I420": ("yuv420p", 12),
}
SEMI_PLANAR_FORMATS = {"NV12": ("nv12", 12), "P010_10LE": ("p010le", 24)}
# FFmpeg's OpenCL filters take these only once they are widened to 16 bits.
DEEP_FORMATS = {
    "I420_10LE": ("yuv420p16le", 24), "I422_12LE": ("yuv422p16le", 32),
    "GBR_10LE": ("gbrp16le", 48), "A444_10LE": ("yuva444p16le", 64),
}
ALL_FORMATS = {**FORMATS, **SEMI_PLANAR_FORMATS, **DEEP_FORMATS}
WIDTH, HEIGHT, FRAMES = 96, 40, 3


class Stream(NamedTuple):
    format: str
    width: int = WIDTH
    height: int = HEIGHT
    frames: int = FRAMES

    def size(self):
        return (self.frames * self.width * self.height
                * ALL_FORMATS[self.format][1] // 8)


def jobs(form):
    """Each a kernel, its inputs, and the output's size if that is set."""
    main = Stream(form)
    return [("blend", [main, main], None),
            ("iris", [main, Stream(form, 56, 62)], (72, 34)),
            ("scale", [main], (136, 26)),
            ("key", [main, main, Stream(form, 16, 10, frames=1)], None)]


@unittest.skipIf(limits_rule_out("images"), "clkernel needs images")
class Kernel(Launching):
    def setUp(self):
        super().setUp()
        (self.folder / "k.cl").write_text(SOURCE)
        (self.folder / "examples").symlink_to(ROOT / "examples")

    def device(self):
        """The indices of the device that the elements take, and its kind."""
        name = re.search(r'device=\(string\)"(.*?)"', self.launch(
            "-v videotestsrc num-buffers=1 ! clupload ! fakesink"))[1]
        name = name.replace("\\", "")
        return re.search(
            re.escape(name) + r".*?device = (\S+).*?kind = (\S+)",
            self.run_tool("gst-device-monitor-1.0 Compute/OpenCL"),
            re.S).groups()

    def run_ffmpeg(self, device, kernel, streams, size):
        """From the files in0, in1 and so on."""
        names = [ALL_FORMATS[stream.format][0] for stream in streams]
        numbers = range(len(streams))
        self.run_tool(
            f"ffmpeg -y -nostdin -v error -init_hw_device opencl=cl:{device} "
            "-filter_hw_device cl "
            + "".join(f"-f rawvideo -pixel_format {names[i]} -video_size "
                      f"{streams[i].width}x{streams[i].height} -i in{i} "
                      for i in numbers)
            + "-filter_complex "
            + "".join(f"[{i}]hwupload[up{i}];" for i in numbers)
            + "".join(f"[up{i}]" for i in numbers)
            + f"program_opencl=source=k.cl:kernel={kernel}:inputs={len(names)}"
            + (":size={}x{}".format(*size) if size else "")
            + f",hwdownload,format={names[0]} -f rawvideo theirs",
            **ROOM_TO_CHOOSE)
        return self.bytes_of("theirs")

    def run_element(self, kernel, streams, size):
        """From the same files."""
        pads = ["sink", *(f"sink_{i}" for i in range(len(streams) - 1))]
        self.launch(
            f"clkernel name=k source-location=k.cl kernel={kernel} "
            + ("width={} height={} ".format(*size) if size else "")
            + "! filesink location=ours "
            + " ".join(
                f"filesrc location=in{i} ! rawvideoparse width={stream.width} "
                f"height={stream.height} "
                f"format={stream.format.lower().replace('_', '-')} ! "
                f"k.{pads[i]}" for i, stream in enumerate(streams)))
        ours = self.bytes_of("ours")
        self.assertEqual(ours.size,
                         Stream(streams[0].format, *(size or ())).size())
        return ours

    def compare_with_ffmpeg(self, device, kernel, streams, size=None):
        with self.subTest(kernel, format=streams[0].format):
            for i, stream in enumerate(streams):
                self.random.integers(0, 256, stream.size(), np.uint8).tofile(
                    self.folder / f"in{i}")
            np.testing.assert_array_equal(
                self.run_element(kernel, streams, size),
                self.run_ffmpeg(device, kernel, streams, size))

    def test_agrees_with_ffmpeg(self):
        device = self.device()[0]
        for form in FORMATS:
            self.compare_with_ffmpeg(device, "swirl", [Stream(form)])

    def test_agrees_with_ffmpeg_on_several_pictures_and_sizes(self):
        device = self.device()[0]
        remap = ("remap", [Stream("RGBA"), Stream("RGBA64_LE", 50, 30, 1)],
                 (50, 30))
        for job in *jobs("RGBA"), *jobs("I420"), remap:
            self.compare_with_ffmpeg(device, *job)

    def test_agrees_with_ffmpeg_on_semi_planar_formats(self):
        device, kind = self.device()
        if kind == "cpu":
            self.skipTest("FFmpeg needs two-channel images, which PoCL lacks")
        for form in SEMI_PLANAR_FORMATS:
            for job in ("swirl", [Stream(form)]), *jobs(form):
                self.compare_with_ffmpeg(device, *job)

    def test_deep_formats_give_the_rounded_result_of_ffmpegs_16_bits(self):
        device = self.device()[0]
        for number, form in enumerate(DEEP_FORMATS):
            kernel, streams, size = jobs(form)[number]
            white = 4095 if "12" in form else 1023
            codes = [self.random.integers(0, white + 1, stream.size() // 2)
                     for stream in streams]

            def write(gain):
                for i, values in enumerate(codes):
                    np.rint(values * gain).astype("<u2").tofile(
                        self.folder / f"in{i}")

            with self.subTest(kernel, format=form):
                write(1)
                ours = self.run_element(kernel, streams, size).view("<u2")
                write(65535 / white)
                theirs = self.run_ffmpeg(device, kernel, streams, size)
                exact = theirs.view("<u2") * (white / 65535)
                self.assertLess(np.abs(ours - exact).max(), 0.501)

    def write_png(self, name, pixels):
        pixels.tofile(self.folder / "raw")
        self.launch(
            f"filesrc location=raw ! rawvideoparse width={pixels.shape[1]} "
            f"height={pixels.shape[0]} format=rgba ! pngenc ! "
            f"filesink location={name}")

    def test_first_frame_waits_for_a_pad_that_decodebin_links_late(self):
        picture = self.random.integers(0, 256, (31, 45, 4), np.uint8)
        self.write_png("b.png", picture)
        log = self.launch(
            "videotestsrc num-buffers=2 foreground-color=0 pattern=solid-color"
            " ! video/x-raw,format=RGBA,width=45,height=31 ! clkernel name=k "
            "source-location=k.cl kernel=blend ! filesink location=out "
            "filesrc location=b.png blocksize=100000 ! identity "
            "sleep-time=2500000 ! decodebin ! k.sink_0")
        self.assertNotIn("WARNING", log)
        frames = self.bytes_of("out").reshape(2, 31, 45, 4)
        self.assertLess(np.abs(frames - picture ** 2. / 255).max(), 0.6)

    def test_pad_that_no_decodebin_links_is_an_error(self):
        self.write_png("a.png", np.zeros((4, 4, 4), np.uint8))
        self.assertIn("it takes 2, and they give 1", self.launch(
            "filesrc location=a.png ! decodebin ! clkernel kernel=blend "
            "source-location=k.cl ! fakesink", status=1))

    @runs("docs/kernel.md", "wipe.avi")
    def test_line_of_the_page_wipes_from_the_video_to_the_still(self, line):
        self.write_png("photo.png", np.full((31, 45, 4), 255, np.uint8))
        self.launch("videotestsrc num-buffers=61 pattern=black ! "
                    "video/x-raw,format=I420 ! jpegenc ! avimux ! "
                    "filesink location=clip.avi")
        self.assertNotIn("WARNING", self.run_shown(line))
        self.launch("filesrc location=wipe.avi ! decodebin ! videoconvert ! "
                    "video/x-raw,format=RGBA ! filesink location=raw")
        rows = self.bytes_of("raw").reshape(61, 360, 640, 4)[:, 180, :, 1]

        edges = np.arange(61)[:, None] / 60 * 1.2
        share = ((edges - (np.arange(640) + 0.5) / 640) / 0.2).clip(0, 1)
        self.assertLess(np.abs(rows / 255 - share).max(), 0.1)

    @runs("docs/kernel.md", "ripple.avi")
    def test_line_of_the_page_ripples(self, line):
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
