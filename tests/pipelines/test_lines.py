# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every launch line of the README, the manual and the elements' sources. One
that no test takes with @runs is run here, on input made to suit its names."""

import importlib
import math
import re
import shutil
import struct
import unittest
from pathlib import Path

import numpy as np
import scipy.io.wavfile

import embedded
import shown
from launching import Launching
from shown import LINES, ROOT, runs

HERE = Path(__file__).parent
FRAMES = 3
SCREENS = "fakesink|autovideosink"
MOVING = f"videotestsrc num-buffers={FRAMES} horizontal-speed=8"
ENCODERS = {".jpg": "jpegenc snapshot=true", ".png": "pngenc snapshot=true",
            ".mp4": "jpegenc ! qtmux", ".avi": "jpegenc ! avimux"}


def lines_of_other_tests():
    """Only suites that Meson runs count, and no test that may be skipped."""
    lines = set()
    for name in re.findall(r"'([\w/]*test_\w+)\.py'",
                           (HERE / "meson.build").read_text()):
        module = importlib.import_module(name.replace("/", "."))
        for group in unittest.defaultTestLoader.loadTestsFromModule(module):
            for case in group:
                test = getattr(case, case.id().split(".")[-1])
                if not hasattr(test, "__unittest_skip__"):
                    lines.update(getattr(test, "lines", []))
    return lines


def exif_segment(orientation):
    tiff = struct.pack(">2sHIHHHIHHI", b"MM", 42, 8, 1, 0x112, 3, 1,
                       orientation, 0, 0)
    return struct.pack(">HH", 0xffe1, len(tiff) + 8) + b"Exif\0\0" + tiff


class Finding(unittest.TestCase):
    def test_each_way_to_show_a_line_is_found(self):
        self.assertCountEqual(shown.lines_of_page(
            "Not `gst-launch-1.0 -v`, nor `a ! b`.\n\n"
            "    A=1 gst-launch-1.0 a \\\n      ! b\n    ls\n    … ! c\n\n"
            "```sh\ngst-inspect-1.0 d\n```\nBut `gst-launch-1.0 e !\nf ! g`."),
            ["A=1 gst-launch-1.0 a ! b", "… ! c", "gst-inspect-1.0 d",
             "gst-launch-1.0 e ! f ! g"])

    def test_no_pipeline_in_a_source_is_missed(self):
        for path in shown.SOURCES:
            found = "".join(LINES[str(path.relative_to(ROOT))])
            self.assertEqual(path.read_text("utf-8").count("gst-launch-1.0"),
                             found.count("gst-launch-1.0"), path)

    def test_each_element_has_an_example_in_its_source(self):
        words = {word for path, lines in LINES.items() for line in lines
                 for word in line.split() if path.startswith("gst/")}
        self.assertLess(set(embedded.elements()), words)


class Lines(Launching):
    def make_input(self, name):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        matrix = self.random.standard_normal((8, 8), np.float32)
        if path.suffix == ".npy":
            np.save(path, matrix)
        elif path.suffix in (".csv", ".txt"):
            np.savetxt(path, matrix, delimiter=",")
        elif path.suffix == ".wav":
            scipy.io.wavfile.write(path, 48000, matrix.reshape(-1, 2) / 8)
        elif path.suffix == ".cl":
            shutil.copy(ROOT / "examples" / path.name, path)
        else:
            self.assertIn(path.suffix, ENCODERS, "give this line its own test")
            self.launch(f"{MOVING} ! {ENCODERS[path.suffix]} ! "
                        f"filesink location={name}")

    def check_file(self, name):
        """It reads as what its name says, and is not all one value."""
        if name.endswith(".npy"):
            values = self.load(name)
        elif name.endswith(".csv"):
            values = np.loadtxt(self.folder / name, delimiter=",")
        else:
            self.launch(f"filesrc location={name} ! decodebin ! "
                        "filesink location=decoded")
            values = self.bytes_of("decoded")
        self.assertTrue(np.isfinite(values).all(), name)
        self.assertGreater(np.ptp(values), 0, name)

    def check_screen(self, name):
        """Whole tensors that are not all one value, or whole frames with a
        picture that is not the source's own."""
        log = self.launch(f"-v filesrc location={name} ! gdpdepay ! "
                          "filesink name=screen location=seen")
        caps = re.findall(r":screen\.GstPad:sink: caps = (.*)", log)[-1]
        if caps.startswith("other/tensors"):
            kind, sides = (re.search(rf"{field}=\(string\)([\w:]+)", caps)[1]
                           for field in ("types", "dimensions"))
            values = self.bytes_of("seen").view(kind)
            self.assertEqual(values.size,
                             FRAMES * math.prod(map(int, sides.split(":"))))
            self.assertTrue(np.isfinite(values).all())
            self.assertGreater(len(np.unique(values)), 16)
            return
        form, width, height = (re.search(rf"{field}=\(\w+\)(\w+)", caps)[1]
                               for field in ("format", "width", "height"))
        self.launch(f"videotestsrc num-buffers={FRAMES} ! video/x-raw,format="
                    f"{form},width={width},height={height} ! "
                    "filesink location=untouched")
        seen, untouched = self.bytes_of("seen"), self.bytes_of("untouched")
        self.assertEqual(seen.size, untouched.size)
        self.assertGreater(len(np.unique(seen)), 16)
        self.assertFalse(np.array_equal(seen, untouched), "nothing was done")

    def check_line(self, line):
        self.assertIn("gst-launch-1.0 ", line, "give this line its own test")
        outputs = re.findall(r"filesink location=(\S+)", line)
        for name in set(re.findall(r"location=(\S+)", line)) - set(outputs):
            self.make_input(name)

        # The stream is cut short, and a file stands in for each screen. That
        # holds the caps, as -v can drop those that two threads set at once.
        screens = []
        while re.search(SCREENS, line):
            screens.append(f"screen{len(screens)}")
            line = re.sub(SCREENS, f"gdppay ! filesink location={screens[-1]}",
                          line, count=1)
        line = re.sub(r"videotestsrc( num-buffers=\d+)?",
                      f"videotestsrc num-buffers={FRAMES}", line)
        log = self.run_shown(line, ("gst-launch-1.0 ", "gst-launch-1.0 -v "))

        self.assertNotRegex(log, "WARNING|CRITICAL")
        self.assertTrue(outputs + screens, "give this line its own test")
        for name in outputs:
            self.check_file(name)
        for name in screens:
            self.check_screen(name)
        for limit in re.findall(r"local-memory=(\d+)", line):
            self.assertIn(f"local-memory-limit=(uint){limit},", log)

    def test_lines_without_a_test_of_their_own(self):
        done = lines_of_other_tests()
        for path, lines in LINES.items():
            for line in lines:
                if line not in done:
                    done.add(line)
                    with self.subTest(path, line=line):
                        self.setUp()
                        self.check_line(line)

    @runs("docs/transpose.md", "upright.jpg")
    def test_photo_comes_out_upright(self, line):
        def luma(name):
            self.launch(f"filesrc location={name} ! jpegdec ! "
                        "filesink location=raw")
            return self.bytes_of("raw")[:320 * 240].astype(float)

        self.launch("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! "
                    "jpegenc ! filesink location=plain.jpg")
        plain = self.bytes_of("plain.jpg").tobytes()
        (self.folder / "photo.jpg").write_bytes(
            plain[:2] + exif_segment(6) + plain[2:])
        self.run_shown(line)
        self.assert_close(luma("upright.jpg").reshape(320, 240),
                          np.rot90(luma("plain.jpg").reshape(240, 320), -1),
                          0.02)

    @runs("docs/imagefilter.md", "region-margin=0.15")
    def test_face_is_hidden_with_its_margin(self, line):
        frame = self.random.integers(0, 256, (240, 320, 4), np.uint8)
        self.shown_lines_run.add(line)
        output = embedded.Passage(
            line.strip("… !"), embedded.rgba_caps(frame),
            embedded.buffer_of(frame, face=(100, 50, 61, 61),
                               car=(0, 0, 40, 40))).bytes.reshape(frame.shape)
        rows, columns = (output != frame).any(2).nonzero()
        self.assertEqual((columns.min(), columns.max(), rows.min(),
                          rows.max()), (90, 170, 40, 120))
        self.assertLess(output[40:121, 90:171, :3].std(), 20)


if __name__ == "__main__":
    unittest.main()
