# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every property takes effect from a launch line, in any order and locale."""

import itertools
import locale
import os
import unittest
from unittest import mock

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import embedded
from launching import Launching

COMMA_LOCALE = "de_DE.UTF-8"
# If this is not obeyed, the element looks for a device that does not exist.
DEVICE = {"device": os.environ.get("GST_CL_DEVICE") or "0.0"}
# With a forced tile, there is little to time.
TUNE = {"tune": True}

SMALL = "video/x-raw,width={},height={},pixel-aspect-ratio=1/1"

SOURCE = " ".join(
    f"kernel void {name} (write_only image2d_t d, uint i, read_only image2d_t "
    "s, float k) { int2 p = (int2) (get_global_id (0), get_global_id (1)); "
    f"write_imagef (d, p, read_imagef (s, p) {sign} k); }}"
    for name, sign in [("add", "+"), ("times", "*"), ("less", "-")])


def orders(items):
    """All of a few. Of many, each item first, each last, and each pair both
    ways round."""
    if len(items) <= 3:
        return list(itertools.permutations(items))
    rotated = [items[i:] + items[:i] for i in range(len(items))]
    return rotated + [items[::-1]]


def locales():
    has_comma = os.path.exists(f"{os.environ.get('LOCPATH')}/{COMMA_LOCALE}")
    return ["C", COMMA_LOCALE] if has_comma else ["C"]


def tensor_input(array):
    return ("other/tensors,format=static,num_tensors=1,framerate=0/1,types="
            f"{array.dtype},dimensions=(string)"
            + ":".join(map(str, array.shape[::-1])), array.tobytes(), {})


def windows(frame, radius, mode):
    """Indexed by row, column, component, and the window's row and column."""
    padded = np.pad(frame.astype(float), [(radius,), (radius,), (0,)], mode)
    return sliding_window_view(padded, (2 * radius + 1,) * 2, (0, 1))


def bell(radius, sigma):
    line = np.exp(-np.arange(-radius, radius + 1) ** 2 / 2 / sigma ** 2)
    return np.outer(line, line) / line.sum() ** 2


def by_alpha(pixels, weights):
    """Means over the last two axes, of RGBA on the axis before them."""
    alpha = pixels[..., 3:, :, :]
    color = (pixels[..., :3, :, :] * weights * alpha).sum((-2, -1))
    total = (weights * alpha).sum((-2, -1))
    return np.dstack([color / total, total / weights.sum((-2, -1))])


def seconds_apart(data, detections):
    """A buffer for each dictionary of regions."""
    buffers = [embedded.buffer_of(data, **regions) for regions in detections]
    for second, buffer in enumerate(buffers):
        buffer.pts = second * embedded.Gst.SECOND
    return buffers


def takes(element, *variants):
    """Gives a test the settings, each a dictionary, and notes them down."""
    def decorate(test):
        def each(self):
            for settings in variants:
                self.element, self.settings = element, settings
                test(self)

        each.covers = {(element, name) for one in variants for name in one}
        return each

    return decorate


class Settings(Launching):
    # What follows the element in its launch line.
    after = ""

    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.addCleanup(locale.setlocale, locale.LC_ALL, "C")
        # It keeps the device open, and with it the compiled programs.
        keeper = embedded.Gst.parse_launch(
            "clupload device={device}".format(**DEVICE))
        keeper.set_state(embedded.Gst.State.READY)
        self.addCleanup(keeper.set_state, embedded.Gst.State.NULL)
        self.frame = self.random.integers(0, 256, (240, 320, 4), np.uint8)

    def frame_input(self, **regions):
        return embedded.rgba_caps(self.frame), self.frame.tobytes(), regions

    def passages(self, caps, data, *detections):
        """The comma comes first, so the kernels are built under it."""
        hidden = {"GST_CL_DEVICE": "none"} if "device" in self.settings else {}
        for name in reversed(locales()):
            locale.setlocale(locale.LC_ALL, name)
            for order in orders(list(self.settings.items())):
                self.part = " ".join([self.element] + [
                    f'{key}="{value}"' for key, value in order]) + self.after
                with mock.patch.dict(os.environ, hidden):
                    passage = embedded.Passage(
                        self.part, caps, *seconds_apart(data, detections))
                self.check_plan(passage)
                self.check_times(passage)
                yield passage

    def check_plan(self, passage):
        for setting, field in ("tile-size", "tile-width"), ("sampling",) * 2:
            if setting in self.settings and "load" not in self.element:
                self.assertEqual(passage.plan.get_value(field),
                                 self.settings[setting])

    def check_times(self, passage):
        """One buffer cannot show them. The suites sidelive, matmulramp and
        tuning test their effects."""
        for name in {"latency", "ramp", "tune"} & self.settings.keys():
            self.assertEqual(passage.element.get_property(name),
                             self.settings[name])

    def check(self, given, expected, dtype=np.uint8, bound=0.51):
        if dtype == np.uint8:
            expected = expected.clip(0, 255)
        passages = []
        for passage in self.passages(*given):
            got = passage.bytes.view(dtype).reshape(expected.shape)
            self.assertLessEqual(abs(got - expected.astype(float)).max(),
                                 bound, self.part)
            passages.append(passage)
        return passages

    def check_color(self, given, expected):
        self.check(given, np.dstack([expected[..., :3], self.frame[..., 3]]))

    def test_no_property_is_left_out(self):
        covered = set().union(*(getattr(test, "covers", ())
                                for test in vars(Settings).values()))
        self.assertEqual(covered, {
            (name, spec.name) for name, element in embedded.elements().items()
            for spec in embedded.own_properties(element)
            if embedded.is_writable(spec)})

    @unittest.skipUnless(COMMA_LOCALE in locales(), "the locale was not built")
    def test_other_locale_has_a_decimal_comma(self):
        locale.setlocale(locale.LC_ALL, COMMA_LOCALE)
        self.assertEqual(locale.str(1.5), "1,5")

    @takes("clconvertscale", {
        "method": "area", "crop": "9,7,120,60", "add-borders": "true",
        "border-color": "0x80102030", "color-mode": "matrix", "tile-size": 16,
        **DEVICE, **TUNE}, {"add-borders": "false", "method": "area"})
    def test_clconvertscale(self):
        """With color-mode=auto, the new primaries would change colours."""
        self.frame = self.frame[:80, :160].copy()
        if "crop" in self.settings:
            self.after = " ! " + SMALL.format(60, 40) + ",colorimetry=1:1:7:7"
            expected = np.full((40, 60, 4), [0x10, 0x20, 0x30, 0x80], float)
            blocks = self.frame[7:67, 9:129].reshape(30, 2, 60, 2, 4)
            picture = expected[5:35]
        else:
            self.after = " ! " + SMALL.format(80, 20)
            picture = expected = np.empty((20, 80, 4))
            blocks = self.frame.reshape(20, 4, 80, 2, 4)
        picture[:] = by_alpha(blocks.transpose(0, 2, 4, 1, 3),
                              np.ones(blocks.shape[1::2]))
        self.check(self.frame_input(), expected)

    @takes("clpreprocess", {
        "width": 40, "height": 30, "type": "float16", "layout": "hwc",
        "channels": "bgr", "fit": "letterbox-top-left", "method": "area",
        "mean": "0.25,0.5,0.75", "std": "0.5", "border-color": "0xff102030",
        "regions": "30,20,40,20", "roi-type": "face", "region-margin": 0.5,
        "batch-size": 3, "tile-size": 16, **DEVICE, **TUNE})
    def test_clpreprocess_of_regions(self):
        self.frame[..., 3] = 255
        pixels = np.full((3, 30, 40, 3), [0x10, 0x20, 0x30], float)
        pixels[0, :20] = self.frame[10:50, 10:90, :3].reshape(
            20, 2, 40, 2, 3).mean((1, 3))
        pixels[1, :, :10] = self.frame[70:190, 190:230, :3].reshape(
            30, 4, 10, 4, 3).mean((1, 3))
        expected = (pixels[..., ::-1] / 255 - [0.25, 0.5, 0.75]) / 0.5
        expected[2] = 0
        self.check(self.frame_input(face=(200, 100, 20, 60), car=(0, 0, 9, 9)),
                   expected, np.float16, 1e-3)

    @takes("clpreprocess", {
        "width": 160, "height": 120, "fit": "center-crop", "crop-ratio": 0.5,
        "color-mode": "matrix"})
    def test_clpreprocess_of_a_frame(self):
        """With color-mode=auto, these primaries would change colours."""
        self.frame[..., 3] = 255
        caps, *rest = self.frame_input()
        self.check((f"{caps},colorimetry=1:1:7:7", *rest),
                   self.frame[60:180, 80:240, :3].transpose(2, 0, 1) / 255,
                   np.float32, 1e-6)

    @takes("cltranspose",
           {"video-direction": "90l", "tile-size": 16, **DEVICE, **TUNE},
           {"method": "counterclockwise"},
           {"video-direction": "horiz", "tile-size": 16, "axes": "1,0"})
    def test_cltranspose(self):
        a = self.random.standard_normal((70, 90), np.float32)
        self.check(tensor_input(a), a.T if "axes" in self.settings
                   else np.rot90(a), np.float32, 0)

    @takes("climagefilter", {
        "filter": "sharpen", "sigma": 1.5, "radius": 1, "amount": 0.75,
        "border": "wrap", "components": "all", "regions": "9,7,50,30",
        "invert-regions": "true", "sampling": "image", "tile-size": 16,
        "latency": 1000, **DEVICE, **TUNE})
    def test_sharpen(self):
        blur = by_alpha(windows(self.frame, 1, "wrap"), bell(1, 1.5))
        expected = self.frame + 0.75 * (self.frame - blur)
        expected[7:37, 9:59] = self.frame[7:37, 9:59]
        self.check(self.frame_input(), expected)

    @takes("climagefilter", *(
        {"filter": "convolve", "normalize": "false", "scale": 0.25,
         "offset": 0.125, **mask}
        for mask in ({"mask": "-1.5,0;0,4"}, {"mask-location": "mask.txt"})))
    def test_convolve(self):
        (self.folder / "mask.txt").write_text("-1.5 0\n0 4\n")
        corner = windows(self.frame, 1, "edge")[..., 0, 0]
        self.check_color(self.frame_input(),
                         0.25 * (4.0 * self.frame - 1.5 * corner) + 255 / 8)

    @takes("climagefilter", {
        "filter": "pixelate", "block-size": 5, "regions": "20,10,40,20",
        "roi-type": "face", "region-margin": 0.25, "roi-hold": 1500000000})
    def test_pixelate(self):
        expected = self.frame.astype(float)
        for area in expected[5:35, 10:70], expected[95:125, 195:225]:
            blocks = area.reshape(6, 5, -1, 5, 4).transpose(0, 2, 4, 1, 3)
            means = by_alpha(blocks, np.ones((5, 5)))
            area[:] = means.repeat(5, 0).repeat(5, 1)
        first = self.frame_input(face=(200, 100, 20, 20), car=(0, 200, 20, 20))
        self.check((*first, {}), expected)

    @takes("climagefilter", *(
        {"filter": "convolve", "mask": "0", "regions": "30,20,60,40", **edge}
        for edge in ({"region-shape": "ellipse"}, {"region-feather": 6})))
    def test_edges_of_regions(self):
        y, x = np.indices(self.frame.shape[:2])
        if "region-shape" in self.settings:
            kept = np.hypot((x - 59.5) / 30, (y - 39.5) / 20) > 1
        else:
            kept = np.hypot(x - x.clip(30, 89), y - y.clip(20, 59)) / 7
        self.check_color(self.frame_input(),
                         self.frame * kept.clip(0, 1)[..., None])

    @takes("climagefilter",
           {"filter": "bilateral", "sigma": 0.3, "sigma-color": 0.75})
    def test_bilateral(self):
        near = windows(self.frame, 1, "edge")
        steps = (near - self.frame[..., None, None])[:, :, :3]
        apart = (steps ** 2).sum(2, keepdims=True)
        weights = bell(1, 0.3) * np.exp(-apart / 2 / (0.75 * 255) ** 2)
        self.check_color(self.frame_input(), by_alpha(near, weights))

    @takes("clmatmul", *(
        {"alpha": 0.5, "bias": "1.5,-2", "transpose-a": "true",
         "transpose-b": "true", "precision": "split", "tile-size": 8,
         "latency": 1000, "ramp": 2000, **DEVICE, **TUNE, **b}
        for b in ({"matrix": "1.5,2,3;4,5,6"}, {"matrix-location": "b.csv"})))
    def test_clmatmul(self):
        (self.folder / "b.csv").write_text("1.5,2,3\n4,5,6\n")
        a = self.random.standard_normal((3, 40), np.float32)
        expected = 0.5 * a.T @ [[1.5, 4], [2, 5], [3, 6]] + [1.5, -2]
        # So small a product runs as full on any device.
        for passage in self.check(tensor_input(a), expected, np.float32, 1e-5):
            self.assertEqual(passage.element.props.precision.value_nick,
                             "split")

    @takes("clkernel", *(
        {"kernel": "times", "arguments": "args,k=0.75", "tile-size": 4,
         "width": 200, "height": 100, "latency": 1000, **DEVICE, **TUNE,
         **source}
        for source in ({"source": SOURCE}, {"source-location": "k.cl"})))
    def test_clkernel(self):
        (self.folder / "k.cl").write_text(SOURCE)
        self.check(self.frame_input(), 0.75 * self.frame[:100, :200])

    @takes("clupload", {"tile-size": 8, **DEVICE, **TUNE})
    def test_clupload(self):
        self.check(self.frame_input(), self.frame, bound=0)

    @takes("cldownload", {"tile-size": 8, **DEVICE, **TUNE})
    def test_cldownload(self):
        self.check(self.frame_input(), self.frame, bound=0)

    @takes("matrixparse", {
        "type": "int16", "scale": 2.5, "offset": -0.75, "skip-rows": 1,
        "skip-columns": 2, "framerate": "4/1"})
    def test_matrixparse(self):
        text = b"7,7,7,7\n7,7,1.5,20\n7,7,-3,400\n"
        for passage in self.check(("text/csv", text, {}),
                                  np.array([3, 49, -8, 999]), np.int16, 0):
            self.assertEqual(passage.duration, embedded.Gst.SECOND / 4)

    @takes("matrixenc", {"format": "csv"})
    def test_matrixenc(self):
        self.check(tensor_input(np.array([[1.5, -2], [0.25, 4]])),
                   np.frombuffer(b"1.5,-2\n0.25,4\n", np.uint8), bound=0)


if __name__ == "__main__":
    unittest.main()
