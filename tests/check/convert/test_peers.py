# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compares clconvertscale with Pillow, SciPy and FFmpeg's zscale, and prints
the largest difference of each test, in code values."""

import importlib
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 288, 64

# Each format with FFmpeg's name for its planes, its depth and its subsampling.
FORMATS = {
    "RGBA64_LE": ("gbrp16le", 16, 1, 1),
    "Y444": ("yuv444p", 8, 1, 1),
    "Y444_16LE": ("yuv444p16le", 16, 1, 1),
    "I420_10LE": ("yuv420p10le", 10, 2, 2),
    "I422_10LE": ("yuv422p10le", 10, 2, 1),
}

# The names are zscale's, and the numbers GStreamer's. The matrix 7 is SMPTE
# 240M, whose name FFmpeg 5 does not take.
RANGES = {"full": 1, "limited": 2}
MATRICES = {"gbr": 1, "fcc": 2, "709": 3, "170m": 4, "7": 5, "2020_ncl": 6}
TRANSFERS = {"linear": 1, "bt470m": 4, "709": 5, "iec61966-2-1": 7,
             "bt470bg": 8, "2020_10": 13, "smpte2084": 14, "arib-std-b67": 15,
             "601": 16}
PRIMARIES = {"709": 1, "bt470bg": 3, "170m": 4, "2020": 7, "smpte432": 11}
SITES = {"center": "jpeg", "left": "mpeg2", "topleft": "cosited",
         "top": "v-cosited"}


def convert(data, source, target, properties):
    """Returns the bytes that the element makes of one frame."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_bytes(data)
        subprocess.run(
            ["gst-launch-1.0", "-q", "filesrc", "location=input",
             f"blocksize={len(data)}", "!", source, "!", "clconvertscale",
             "add-borders=false", *properties, "!", target, "!", "filesink",
             "location=output"], cwd=folder, check=True, timeout=300)
        return Path(folder, "output").read_bytes()


def video_caps(name, width, height):
    return (f"video/x-raw,format={name},width={width},height={height},"
            "framerate=30/1,pixel-aspect-ratio=1/1")


def scale(gray, size, method):
    """Widths are even, so that no row is padded."""
    return np.frombuffer(
        convert(gray.astype("<u2").tobytes(),
                video_caps("GRAY16_LE", *reversed(gray.shape)),
                video_caps("GRAY16_LE", *size), [f"method={method}"]),
        "<u2").reshape(size[1], size[0])


class Encoding:
    """A format with its colorimetry, as the element and zscale name them."""

    def __init__(self, name, matrix="gbr", levels="full", transfer="709",
                 primaries="709", site="center", more=""):
        self.name = name
        self.pixel_format, self.depth, across, down = FORMATS[name]
        self.type = np.dtype("u1" if self.depth == 8 else "<u2")
        self.shapes = [(HEIGHT, WIDTH)] + 2 * [
            (HEIGHT // down, WIDTH // across)]
        self.options = {"matrix": matrix, "range": levels,
                        "transfer": transfer, "primaries": primaries,
                        "chromal": site}
        self.caps = (
            f"{video_caps(name, WIDTH, HEIGHT)},colorimetry=(string)"
            f"{RANGES[levels]}:{MATRICES[matrix]}:{TRANSFERS[transfer]}:"
            f"{PRIMARIES[primaries]}{more}")
        if across > 1:
            self.caps += f",chroma-site={SITES[site]}"

    def noise(self, low=0.0, high=1.0):
        random = np.random.default_rng(1)
        return [np.rint(random.uniform(low, high, shape) * (2**self.depth - 1))
                for shape in self.shapes]

    def join(self, planes):
        return b"".join(plane.astype(self.type).tobytes() for plane in planes)

    def split(self, data):
        ends = np.cumsum([np.prod(shape) for shape in self.shapes[:2]])
        return [plane.reshape(shape) for plane, shape in zip(
            np.split(np.frombuffer(data, self.type), ends), self.shapes)]

    def pack(self, planes):
        if self.name != "RGBA64_LE":
            return self.join(planes)
        green, blue, red = planes
        return self.join([np.dstack([red, green, blue, 0 * red + 65535])])

    def unpack(self, data):
        if self.name != "RGBA64_LE":
            return self.split(data)
        pixels = np.frombuffer(data, self.type).reshape(HEIGHT, WIDTH, 4)
        return [pixels[..., channel] for channel in (1, 2, 0)]


def zscale(planes, source, target):
    options = [*(f"{key}in={value}" for key, value in source.options.items()),
               *(f"{key}={value}" for key, value in target.options.items()),
               "filter=bilinear", "dither=none", "agamma=false", "npl=203"]
    return target.split(subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-filter_threads", "1", "-f",
         "rawvideo", "-pix_fmt", source.pixel_format, "-s",
         f"{WIDTH}x{HEIGHT}", "-i", "-", "-vf",
         f"zscale={':'.join(options)},format={target.pixel_format}", "-f",
         "rawvideo", "-"], input=source.join(planes), stdout=subprocess.PIPE,
        check=True, timeout=300).stdout)


class Comparing(unittest.TestCase):
    largest = 0.0

    def tearDown(self):
        print(f"{self.id().split('.')[-1]}: {self.largest:.2f}")

    def assert_close(self, got, expected):
        difference = np.abs(got.astype(float) - expected).max()
        self.largest = max(self.largest, difference)
        self.assertLessEqual(difference, 1)


class Scaling(Comparing):
    SIZES = [(214, 61), (50, 13), (700, 211), (90, 300)]

    def setUp(self):
        self.gray = np.random.default_rng(1).integers(0, 65536, (96, 324))

    def peer(self, module):
        try:
            return importlib.import_module(module)
        except ImportError:
            self.skipTest(f"Python's module {module} is not installed")

    def check_pillow(self, method, name, sizes):
        pillow = self.peer("PIL.Image")
        image = pillow.fromarray(self.gray.astype(np.float32))
        for size in sizes:
            with self.subTest(method=method, size=size):
                expected = image.resize(size, getattr(pillow, name))
                self.assert_close(scale(self.gray, size, method),
                                  np.clip(expected, 0, 65535))

    def test_widened_kernels_equal_pillows(self):
        for method, name in [("bilinear2", "BILINEAR"), ("catrom", "BICUBIC"),
                             ("lanczos", "LANCZOS")]:
            self.check_pillow(method, name, self.SIZES)

    def test_area_equals_pillows_box_at_integer_factors(self):
        self.check_pillow("area", "BOX", [(162, 48), (108, 24), (12, 3)])

    def test_nearest_equals_pillows(self):
        """Pillow's rounding decides a tie, unless the factor is exact in
        binary. So sizes have either such a factor, or no ties."""
        self.check_pillow("nearest-neighbour", "NEAREST",
                          [(162, 24), (108, 32), (700, 160), (648, 288)])

    def test_bilinear_equals_scipys_zoom(self):
        ndimage = self.peer("scipy.ndimage")
        for size in self.SIZES:
            with self.subTest(size):
                expected = ndimage.zoom(
                    self.gray.astype(float),
                    np.divide(size[::-1], self.gray.shape), order=1,
                    mode="nearest", grid_mode=True)
                self.assert_close(scale(self.gray, size, "bilinear"), expected)


class Colors(Comparing):
    def setUp(self):
        if not shutil.which("ffmpeg") or " zscale " not in subprocess.run(
                ["ffmpeg", "-hide_banner", "-filters"], text=True,
                stdout=subprocess.PIPE).stdout:
            self.skipTest("FFmpeg with zscale is not installed")

    def check(self, source, target, planes=None, margin=0):
        """At the edges zscale mirrors where the element drops weights, so a
        reduction of chroma is compared inside a margin."""
        planes = planes or source.noise()
        with self.subTest(source=source.caps, target=target.caps):
            ours = target.unpack(convert(source.pack(planes), source.caps,
                                         target.caps, ["color-mode=full"]))
            inside = (slice(margin, -margin or None),) * 2
            for got, expected in zip(ours, zscale(planes, source, target)):
                self.assert_close(got[inside], expected[inside])

    def test_matrices_and_ranges_equal_zscales(self):
        for matrix in list(MATRICES)[1:]:
            for levels in RANGES:
                deep = Encoding("Y444_16LE", matrix, levels)
                self.check(deep, Encoding("RGBA64_LE"))
                self.check(Encoding("RGBA64_LE"), deep)
                self.check(Encoding("Y444", "709", "limited"), deep)

    def test_chroma_sites_equal_zscales(self):
        rgb = Encoding("RGBA64_LE")
        for site in SITES:
            yuv = Encoding("I420_10LE", "709", "limited", site=site)
            self.check(yuv, rgb)
            self.check(rgb, yuv, margin=1)
        self.check(Encoding("I422_10LE", "709", "limited", site="left"),
                   Encoding("I420_10LE", "709", "limited", site="left"),
                   margin=1)

    def test_sdr_transfers_equal_zscales(self):
        srgb = Encoding("RGBA64_LE", transfer="iec61966-2-1")
        for transfer in "linear", "bt470m", "bt470bg", "709", "601", "2020_10":
            other = Encoding("RGBA64_LE", transfer=transfer)
            self.check(srgb, other)
            self.check(other, srgb)

    def test_primaries_equal_zscales(self):
        """All have the same white, since zscale adapts none. The colours are
        muted, and so lie within every gamut."""
        usual = Encoding("RGBA64_LE")
        for primaries in list(PRIMARIES)[1:]:
            other = Encoding("RGBA64_LE", primaries=primaries)
            self.check(usual, other, usual.noise(0.4, 0.8))
            self.check(other, usual, other.noise(0.5, 0.8))

    def test_hdr_transfers_equal_zscales(self):
        """zscale maps no tones, so no light here exceeds the output's peak."""
        def deep(transfer, more=""):
            return Encoding("RGBA64_LE", transfer=transfer, primaries="2020",
                            more=more)

        sdr, hlg = Encoding("RGBA64_LE"), deep("arib-std-b67")
        pq = deep("smpte2084")
        dim = deep("smpte2084", ",content-light-level=(string)203:100")
        self.check(sdr, pq)
        self.check(sdr, hlg)
        self.check(dim, deep("709"), dim.noise(0, 0.58))
        self.check(hlg, pq)
        self.check(pq, hlg, pq.noise(0, 0.7))


if __name__ == "__main__":
    unittest.main()
