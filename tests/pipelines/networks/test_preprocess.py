# SPDX-License-Identifier: LGPL-2.1-or-later
"""clpreprocess beside the libraries that networks are trained with, and in the
hands of a Python application. Each comparison prints its largest difference,
in 8-bit code values."""

import os
import re
import unittest
import warnings
from fractions import Fraction

import numpy as np
from PIL import Image

import embedded
from embedded import Gst
from launching import Launching
from networks.optional import PHOTOGRAPHS, needs
from shown import ROOT, runs

MEAN = np.array([0.485, 0.456, 0.406])
STD = np.array([0.229, 0.224, 0.225])
NORMALIZE = "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
METHODS = {"bilinear": "bilinear2", "bicubic": "catrom"}

# The picture's width and height, the tensor's side, and the crop ratio.
CROPS = [
    (451, 300, 224, 0.875),
    (300, 451, 224, 0.95),
    # Not scaled, with the offset midway between 16 and 17, and 17 and 18.
    (257, 256, 224, 0.875),
    (256, 259, 224, 0.875),
    (97, 61, 224, 0.875),
    (1001, 37, 64, 1),
    (1919, 1081, 299, 0.875),
    # The quotient is whole, but in floating point the second is just below.
    (640, 427, 288, 0.9),
    (333, 500, 66, 0.55),
]
# The picture's width and height, and the tensor's.
LETTERBOXES = [
    (1920, 1080, 640, 640), (1280, 720, 640, 384), (810, 1080, 640, 640),
    (451, 300, 640, 640), (1001, 37, 416, 416), (333, 500, 320, 320),
    (640, 427, 640, 640),
    # The scaled height is midway between 180 and 181, and 181 and 182.
    (640, 361, 320, 320), (640, 363, 320, 320),
]

os.environ["OPENCV_LOG_LEVEL"] = "SILENT"


def setUpModule():
    """This keeps the device open, and with it the compiled programs."""
    keeper = Gst.ElementFactory.make("clupload")
    keeper.set_state(Gst.State.READY)
    unittest.addModuleCleanup(keeper.set_state, Gst.State.NULL)


def photograph(width, height):
    """Tiled to that size, so that all its detail is kept."""
    tile = np.asarray(Image.open(PHOTOGRAPHS / "astronaut.png"))
    return np.tile(tile, (height // 512 + 1, width // 512 + 1, 1))[
        :height, :width].copy()


def noise(width, height, least=0, most=255):
    return np.random.default_rng(1).integers(
        least, most, (height, width, 3), np.uint8, endpoint=True)


def soft_noise(width, height):
    """A cubic filter overshoots, but this stays within 0 and 255."""
    return noise(width, height, 48, 207)


def samples_of(part, picture, **detections):
    frame = np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])
    caps = embedded.rgba_caps(frame).replace("RGBA", "RGBx")
    return embedded.samples_of(
        f'appsrc name=in format=time caps="{caps}" ! {part}',
        embedded.buffer_of(frame, **detections))


def tensor_of(settings, picture):
    sample, = samples_of(f"clpreprocess {settings}", picture)
    return embedded.array_of(sample)[0]


def normalize(picture):
    """From H×W×C of 0 to 255, to C×H×W."""
    return ((picture / 255 - MEAN) / STD).transpose(2, 0, 1)


def crop_with_pillow(image, resize, side, method):
    shorter = min(image.size)
    width, height = (int(resize * one / shorter) for one in image.size)
    left, top = round((width - side) / 2), round((height - side) / 2)
    return np.asarray(image.resize(
        (width, height), Image.Resampling[method.upper()]).crop(
        (left, top, left + side, top + side)))


def pillow_in_8_bits(picture, *fit):
    return normalize(crop_with_pillow(Image.fromarray(picture), *fit))


def pillow_in_floats(picture, *fit):
    return normalize(np.dstack([
        crop_with_pillow(Image.fromarray(plane.astype("f4")), *fit)
        for plane in picture.transpose(2, 0, 1)]).clip(0, 255))


def torchvision_steps(resize, side, method):
    from torchvision import transforms

    return (transforms.Resize(resize, transforms.InterpolationMode(method),
                              antialias=True),
            transforms.CenterCrop(side), transforms.ToTensor(),
            transforms.Normalize(MEAN, STD))


def torchvision_on_images(picture, *fit):
    resize, crop, to_tensor, standardize = torchvision_steps(*fit)
    return standardize(
        to_tensor(crop(resize(Image.fromarray(picture))))).numpy()


def torchvision_on_floats(picture, *fit):
    """It does not clamp what a cubic filter overshoots."""
    resize, crop, to_tensor, standardize = torchvision_steps(*fit)
    return standardize(crop(resize(to_tensor(picture))).clamp(0, 1)).numpy()


class Peers(unittest.TestCase):
    def check_crops(self, peer, method, make_picture, bound):
        largest = 0
        for width, height, side, ratio in CROPS:
            with self.subTest(method, picture=make_picture.__name__,
                              size=(width, height)):
                picture = make_picture(width, height)
                got = tensor_of(
                    f"width={side} height={side} fit=center-crop "
                    f"crop-ratio={ratio} method={METHODS[method]} {NORMALIZE}",
                    picture)
                expected = peer(picture, side // Fraction(str(ratio)),
                                side, method)
                self.assertEqual(got.shape, expected.shape)
                difference = (abs(got - expected).max((1, 2)) * STD).max()
                largest = max(largest, 255 * difference)
                self.assertLess(255 * difference, bound)
        print(f"{peer.__name__}, {method}, {make_picture.__name__}: "
              f"{largest:.4f}")

    def check_8_bits(self, peer):
        """Pillow rounds after each of its two passes. It also clips between
        them, which shows at sharp edges beside black or white."""
        self.check_crops(peer, "bilinear", noise, 1.01)
        self.check_crops(peer, "bicubic", soft_noise, 1.15)
        self.check_crops(peer, "bicubic", photograph, 8)

    def test_pillow_in_8_bits(self):
        self.check_8_bits(pillow_in_8_bits)

    def test_pillow_in_floats(self):
        for method in METHODS:
            self.check_crops(pillow_in_floats, method, noise, 0.01)

    @needs("torchvision")
    def test_torchvision_on_images(self):
        self.check_8_bits(torchvision_on_images)

    @needs("torchvision")
    def test_torchvision_on_floats(self):
        """It computes its positions in float32."""
        for method in METHODS:
            self.check_crops(torchvision_on_floats, method, noise, 0.05)

    @needs("cv2")
    def test_opencv_with_a_letterbox(self):
        import cv2

        def letterbox(picture, width, height):
            rows, columns, _ = picture.shape
            scale = min(width / columns, height / rows)
            size = round(columns * scale), round(rows * scale)
            across, down = width - size[0], height - size[1]
            return cv2.copyMakeBorder(
                cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR),
                down // 2, down - down // 2, across // 2, across - across // 2,
                cv2.BORDER_CONSTANT, value=(114, 114, 114)).transpose(2, 0, 1)

        for kind, bound in ("uint8", 1), ("float32", 0.05):
            largest = 0
            for *size, width, height in LETTERBOXES:
                with self.subTest(kind, size=size):
                    picture = noise(*size)
                    got = 255 * tensor_of(
                        f"width={width} height={height} method=bilinear "
                        "border-color=0xff727272", picture)
                    difference = abs(got - letterbox(
                        picture.astype(kind), width, height)).max()
                    largest = max(largest, difference)
                    self.assertLess(difference, bound)
            print(f"OpenCV, {kind}, noise: {largest:.4f}")


def box_around_white(entry):
    """Stands in for a network. Gives left, top, right and bottom."""
    rows, columns = (entry.min(0) > 0.5).nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


class Application(Launching):
    def setUp(self):
        super().setUp()
        code, = re.findall(
            r"^```python\n(.*?)^```",
            (ROOT / "docs/preprocess.md").read_text("utf-8"), re.M | re.S)
        names = {}
        exec(code, names)
        self.box_on_frame = names["box_on_frame"]
        warnings.filterwarnings("ignore", ".*ValueArray", DeprecationWarning)

    def test_meta_describes_each_entry(self):
        samples = samples_of(
            "clpreprocess width=64 height=64 batch-size=2 roi-type=face,plate "
            "regions=10,20,40,80;500,0,9,9", noise(320, 240),
            car=(0, 0, 9, 9), face=(300, 200, 40, 40), plate=(8, 8, 128, 32))

        def entry(index, kind, *rectangles):
            return {"index": index, "type": kind, **{
                f"{place}-{field}": value
                for place, rectangle in zip(("frame", "tensor"), rectangles)
                for field, value in zip(("x", "y", "width", "height"),
                                        rectangle)}}

        got = list(map(embedded.placement_of, samples))
        ids = [one.pop("id") for meta in got for one in meta["entries"]]
        self.assertEqual(ids, [-1, 0, 0])
        frame = {"total": 3, "left-out": 1, "video-width": 320,
                 "video-height": 240}
        self.assertEqual(got, [
            {**frame, "count": 2, "first": 0, "entries": [
                entry(0, "", (10, 20, 40, 80), (16, 0, 32, 64)),
                entry(2, "face", (300, 200, 20, 40), (16, 0, 32, 64))]},
            {**frame, "count": 1, "first": 2, "entries": [
                entry(3, "plate", (8, 8, 128, 32), (0, 24, 64, 16))]}])

    def test_manuals_code_puts_a_box_back_on_the_frame(self):
        picture = np.zeros((300, 451, 3), np.uint8)
        picture[110:170, 190:280] = 255
        for settings, count in [
                ("fit=letterbox", 1), ("fit=letterbox-top-left", 1),
                ("fit=stretch", 1), ("fit=center-crop crop-ratio=0.8", 1),
                ("batch-size=3 regions=150,50,160,240;180,99,400,90", 2)]:
            with self.subTest(settings):
                sample, = samples_of(
                    f"clpreprocess width=320 height=256 {settings}", picture)
                batch = embedded.array_of(sample)
                for entry in range(count):
                    np.testing.assert_allclose(
                        self.box_on_frame(sample.get_buffer(), entry,
                                          box_around_white(batch[entry])),
                        (190, 110, 280, 170), atol=0.75)

    def test_matrixenc_writes_each_batch(self):
        picture = noise(320, 240)
        samples = samples_of(
            "clpreprocess width=32 height=24 batch-size=2 regions=0,0,32,24;"
            f"7,9,32,24;288,216,32,24 {NORMALIZE} ! matrixenc", picture)
        with open(self.folder / "out.npy", "w+b") as file:
            for sample in samples:
                buffer = sample.get_buffer()
                file.write(buffer.extract_dup(0, buffer.get_size()))
            file.seek(0)
            got = np.array([np.load(file), np.load(file)])
            self.assertEqual(file.read(), b"")

        first, second, third = (normalize(picture[y:y + 24, x:x + 32])
                                for x, y in [(0, 0), (7, 9), (288, 216)])
        self.assertEqual(got.dtype, np.float32)
        np.testing.assert_allclose(
            got, [[first, second], [third, 0 * third]], atol=1e-5)

    def test_faces_of_a_real_detector_are_cut_out(self):
        """Two portraits side by side, of which the second is smaller."""
        self.require("facedetect")
        portrait = Image.open(PHOTOGRAPHS / "astronaut.png").crop(
            (140, 20, 320, 220))
        image = Image.new("RGB", (320, 200))
        image.paste(portrait)
        image.paste(portrait.resize((135, 150)), (180, 0))
        image.save(self.folder / "two.png")

        sample, = embedded.samples_of(
            f"filesrc location={self.folder}/two.png ! pngdec ! facedetect "
            "display=false scale-factor=1.1 min-neighbors=5 ! clpreprocess "
            "roi-type=face region-margin=0.1 batch-size=4 width=112 "
            "height=112 fit=stretch mean=0.5 std=0.5")
        batch = embedded.array_of(sample)
        entries = embedded.placement_of(sample)["entries"]
        self.assertEqual([one["type"] for one in entries], ["face"] * 2)
        self.assertFalse(batch[2:].any())

        for number, entry in enumerate(entries):
            box = self.box_on_frame(sample.get_buffer(), number,
                                    (0, 0, 112, 112))
            face = image.crop(box).resize((112, 112),
                                          Image.Resampling.BILINEAR)
            np.testing.assert_allclose(
                127.5 * (batch[number].transpose(1, 2, 0) + 1), face,
                atol=1.01)
        noses = sorted((one["frame-x"] + one["frame-width"] / 2,
                        one["frame-y"] + one["frame-height"] / 2)
                       for one in entries)
        np.testing.assert_allclose(noses, [(85, 95), (244, 71)], atol=10)

    @runs("docs/preprocess.md", "faces.npy")
    def test_manuals_line_gives_a_batch_of_faces(self, line):
        self.require("facedetect", "avdec_h264")
        self.run_tool(f"ffmpeg -v error -i {PHOTOGRAPHS}/astronaut.png -vf "
                      "crop=180:200:140:20 -pix_fmt yuv420p clip.mp4")
        self.run_shown(line)
        batch = self.load("faces.npy")
        self.assertEqual(batch.shape, (4, 3, 112, 112))
        self.assertGreater(batch[0].std(), 0.3)
        self.assertFalse(batch[1:].any())


if __name__ == "__main__":
    unittest.main()
