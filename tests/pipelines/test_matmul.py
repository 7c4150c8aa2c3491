# SPDX-License-Identifier: LGPL-2.1-or-later
"""The launch lines of clmatmul's page, as they stand there, and its agreement
with audiomixmatrix."""

import re
import sys
import time
import unittest

import numpy as np
import scipy.fft
import scipy.io.wavfile
import scipy.signal

from launching import Launching, limits_rule_out, skip_case
from shown import ROOT, runs

PAGE = "docs/matmul.md"
RATE = 48000


class Matmul(Launching):
    def save_wav(self, name, samples):
        scipy.io.wavfile.write(self.folder / name, RATE, samples)

    def load_wav(self, name):
        return scipy.io.wavfile.read(self.folder / name)[1]

    @runs(PAGE, "location=c.npy")
    def test_two_files(self, line):
        for dtype, bound in ("f2", 1e-3), ("f4", 2e-6), ("f8", 1e-14):
            if dtype == "f8" and limits_rule_out("fp64"):
                skip_case(self, dtype, "the device has no float64")
                continue
            a = self.random.standard_normal((2, 127, 131)).astype(dtype)
            b = self.random.standard_normal((2, 131, 137)).astype(dtype)
            self.save("a.npy", a)
            self.save("b.npy", b)
            self.run_shown(line)
            self.assertEqual(self.load("c.npy").dtype, dtype)
            self.assert_close(self.load("c.npy"), a.astype("f8") @ b, bound)

    @runs(PAGE, "location=stereo.wav")
    def test_downmix(self, line):
        surround = self.random.uniform(-1, 1, (RATE, 6)).astype("f4")
        self.save_wav("surround.wav", surround)
        self.run_shown(line)
        front, centre, _, rear = np.hsplit(surround, [2, 3, 4])
        expected = front + .707 * (centre + rear)
        self.assert_close(self.load_wav("stereo.wav"), 0.4 * expected, 2e-6)

    @runs(PAGE, "location=beam.wav")
    def test_beamformer_follows_its_weights(self, line):
        microphones = self.random.uniform(-1, 1, (RATE, 8)).astype("f4")
        weights = self.random.standard_normal((8, 1, 8))
        self.save_wav("array.wav", microphones)
        with open(self.folder / "weights.npy", "wb") as file:
            for row in weights:
                np.save(file, row)
        self.run_shown(line)

        # wavparse gives buffers of 40 ms, so every other change is inside one.
        ramp = RATE // 100
        wanted = weights[(np.arange(1 - ramp, RATE) * 10 // RATE).clip(0, 7)]
        steering = scipy.signal.convolve(
            wanted[:, 0], np.full((ramp, 1), 1 / ramp), "valid")
        self.assert_close(self.load_wav("beam.wav"),
                          (microphones * steering).sum(1), 2e-6)

    def test_example_steers_a_beam_without_clicks(self):
        output = self.run_tool(
            f"{sys.executable} '{ROOT}/examples/beamform.py'")
        beams, peaks = np.array(
            re.findall(r"at (\d+) degrees: peak (.*)", output), float).T
        self.assertEqual(len(beams), 9)

        # Real weights make two lobes, one to each side.
        sines = np.sin(np.radians(beams))
        lobes = sum(np.sin(4 * np.pi * offset) / np.sin(np.pi * offset / 2)
                    for offset in (sines - 0.5 + 1e-9, sines + 0.5))
        np.testing.assert_allclose(peaks, abs(lobes) / 16, atol=0.002)
        step, fade = map(int, re.findall(r"(-\d+) dB", output))
        self.assertGreater(step, -50)
        self.assertLess(fade, -80)

    @runs(PAGE, "location=beam.raw")
    def test_live_beamformer_takes_up_new_weights(self, line):
        # Without an end, it does not matter how slow the machine is.
        process = self.start_shown(line, ("num-buffers=150", ""))
        beam = self.folder / "beam.raw"

        def wait_for_peak(peak):
            for _ in range(2400):
                time.sleep(0.05)
                self.assertIsNone(process.poll())
                last = np.fromfile(beam, "f4")[-1024:] if beam.exists() else []
                if len(last) and abs(abs(last).max() - peak) < 0.01:
                    return
            self.fail(f"the output never came to {peak}")

        wait_for_peak(0.8)
        for gain in 3, 0.5:
            self.save("weights.npy", np.array([[gain, 1, -1, 0]]))
            process.stdin.write(self.bytes_of("weights.npy").tobytes())
            wait_for_peak(0.8 * gain)

    @runs(PAGE, "location=sepia.png")
    def test_sepia(self, line):
        photo = self.random.integers(0, 256, (50, 64, 3), np.uint8)
        self.save("photo.npy", photo)
        self.launch("filesrc location=photo.npy ! matrixparse ! matrixenc "
                    "format=video ! pngenc ! filesink location=photo.png")
        self.run_shown(line)
        self.launch("filesrc location=sepia.png ! pngdec ! videoconvert ! "
                    "video/x-raw,format=RGB ! filesink location=raw")
        red, green, blue = photo.transpose(2, 0, 1)
        expected = np.dstack([.393 * red + .769 * green + .189 * blue,
                              .349 * red + .686 * green + .168 * blue,
                              .272 * red + .534 * green + .131 * blue])
        difference = self.bytes_of("raw") - expected.clip(0, 255).ravel()
        self.assertLess(abs(difference).max(), 0.501)

    @runs(PAGE, "location=spectra.npy")
    def test_dct(self, line):
        self.save("dct.npy", scipy.fft.dct(np.eye(256), axis=0, norm="ortho"))
        self.run_shown(line)
        self.run_tool(line.split("matrixparse")[0] + "filesink location=raw")
        with open(self.folder / "spectra.npy", "rb") as file:
            for frame in self.bytes_of("raw").reshape(3, 256, 256):
                self.assert_close(np.load(file),
                                  scipy.fft.dctn(frame, norm="ortho"), 2e-6)

    def test_agrees_with_audiomixmatrix(self):
        """It cuts integers off, and holds only short fractions exactly."""
        matrix = self.random.integers(-40, 41, (2, 6)) / 256
        text = "<%s>" % ",".join("<%s>" % ",".join(f"{x:.8f}" for x in row)
                                 for row in matrix)
        for name, dtype, bound in [("F32", "f4", 1e-6), ("F64", "f8", 1e-15),
                                   ("S16", "i2", 1), ("S32", "i4", 1)]:
            if name in ("F64", "S32") and limits_rule_out("fp64"):
                skip_case(self, name, "the device has no float64")
                continue
            self.launch(
                "audiotestsrc wave=white-noise num-buffers=4 ! audio/x-raw,"
                f"format={name}LE,channels=6,layout=interleaved ! tee name=t "
                f"t. ! queue ! clmatmul matrix={text} ! filesink location=ours"
                " t. ! queue ! audiomixmatrix in-channels=6 out-channels=2 "
                f"channel-mask=3 matrix={text} ! filesink location=theirs")
            ours, theirs = (self.bytes_of(file).view(dtype).astype(float)
                            for file in ("ours", "theirs"))
            self.assertEqual(ours.size, 4 * 1024 * 2)
            self.assertGreater(abs(ours).max(), 100 * bound)
            self.assertLessEqual(abs(ours - theirs).max(), bound, name)


if __name__ == "__main__":
    unittest.main()
