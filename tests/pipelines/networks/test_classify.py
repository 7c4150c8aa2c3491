# SPDX-License-Identifier: LGPL-2.1-or-later
"""examples/classify.py. Its pipeline is tested without PyTorch. With timm, its
answers are compared with those after the model's own preprocessing."""

import importlib.util
import json
import os
import sys
import unittest
from unittest import mock

import numpy as np
from PIL import Image, ImageOps

from embedded import Gst
from launching import Launching
from networks.optional import PHOTOGRAPHS, needs
from shown import ROOT

SCRIPT = ROOT / "examples/classify.py"
CLASSIFY = f"{sys.executable} -B '{SCRIPT}'"
MODEL = "timm/resnet18.a1_in1k"
ORIENTATION = 0x112
# Pillow rounds to 8 bits after each pass, which alone moves this model's
# probabilities by some hundredths.
BOUND = 0.05
SMALL = {"input_size": (3, 32, 32), "interpolation": "bilinear",
         "mean": (0, 0, 0), "std": (1, 1, 1), "crop_pct": 1.0,
         "crop_mode": "squash"}

spec = importlib.util.spec_from_file_location("classify", SCRIPT)
classify = importlib.util.module_from_spec(spec)
spec.loader.exec_module(classify)


def setUpModule():
    """This keeps the device open, and with it the compiled programs."""
    keeper = Gst.ElementFactory.make("clupload")
    keeper.set_state(Gst.State.READY)
    unittest.addModuleCleanup(keeper.set_state, Gst.State.NULL)


class Files(Launching):
    def setUp(self):
        super().setUp()
        self.require("jpegparse", "avdec_h264")

    def ffmpeg(self, arguments):
        self.run_tool(f"ffmpeg -v error -y {arguments}")

    def make_phone_clip(self, name, *photographs):
        """Each for half a second. It is stored on its side, with sound."""
        for number, photograph in enumerate(photographs):
            Image.open(PHOTOGRAPHS / photograph).resize((448, 300)).save(
                self.folder / f"{number}.bmp")
        self.ffmpeg("-r 2 -i %d.bmp -f lavfi -i sine=d=0.5 -vf transpose=clock"
                    ",zscale=m=bt709:r=tv,format=yuv420p -crf 10 stored.mp4")
        self.ffmpeg(f"-i stored.mp4 -c copy -metadata:s:v rotate=90 {name}")

    def assert_one_message(self, arguments, words, **environment):
        with self.subTest(arguments, **environment):
            self.assertRegex(
                self.run_tool(f"{CLASSIFY} {arguments}", 1, **environment),
                rf"\Aclassify: .*{words}.*\n\Z")


class WithoutModel(Files):
    def tensors(self, name):
        return list(classify.tensors(self.folder / name,
                                     classify.preprocessing(SMALL)))

    def assert_shows(self, tensor, image):
        expected = image.resize((32, 32), Image.Resampling.BILINEAR)
        got = 255 * np.frombuffer(tensor, "f4").reshape(3, 32, 32)
        self.assertLess(abs(got.transpose(1, 2, 0) - expected).mean(), 1)

    def test_photograph_is_upright_and_its_preview_is_left_out(self):
        image = Image.open(PHOTOGRAPHS / "chelsea.png")
        path = self.folder / "a photo!.jpg"
        exif = Image.Exif()
        exif[ORIENTATION] = 6
        with open(path, "wb") as file:
            image.save(file, "jpeg", exif=exif)
            image.resize((64, 48)).save(file, "jpeg")
        (time, tensor), = self.tensors(path.name)
        self.assertEqual(time, 0)
        self.assert_shows(tensor, ImageOps.exif_transpose(Image.open(path)))

    def test_phone_clip_is_upright_and_timed(self):
        names = "chelsea.png", "coffee.png", "astronaut.png"
        self.make_phone_clip("clip.mp4", *names)
        times, tensors = zip(*self.tensors("clip.mp4"))
        self.assertEqual(times, (0, 0.5, 1))
        for tensor, name in zip(tensors, names):
            self.assert_shows(tensor, Image.open(PHOTOGRAPHS / name))

    @mock.patch.object(classify, "STALL_SECONDS", 1)
    def test_file_without_a_picture_is_named(self):
        self.make_phone_clip("clip.mp4", "chelsea.png")
        self.ffmpeg("-i clip.mp4 -vn sound.wav -vn -c copy sound.mp4")
        for name, data in {
                "empty.jpg": b"", "text.txt": b"No picture.\n",
                "cut.jpg": (PHOTOGRAPHS / "rocket.jpg").read_bytes()[:300],
                "cut.png": (PHOTOGRAPHS / "coffee.png").read_bytes()[:2000],
                "cut.mp4": self.bytes_of("clip.mp4")[:2000]}.items():
            (self.folder / name).write_bytes(data)
        for name in ("empty.jpg", "text.txt", "cut.jpg", "cut.png", "cut.mp4",
                     "sound.wav", "sound.mp4"):
            with self.subTest(name), self.assertRaisesRegex(SystemExit, name):
                self.tensors(name)

    @mock.patch.object(classify, "STALL_SECONDS", 0.5)
    @unittest.skipUnless("LONG_TESTS" in os.environ, "LONG_TESTS is not set")
    def test_stream_without_an_end_is_not_waited_for(self):
        """GStreamer 1.22 gives the frames of a GIF, and then nothing."""
        image = Image.open(PHOTOGRAPHS / "chelsea.png").quantize()
        image.save(self.folder / "a.gif")
        frames = classify.tensors(self.folder / "a.gif",
                                  classify.preprocessing(SMALL))
        self.assert_shows(next(frames)[1], image.convert("RGB"))
        try:
            self.assertEqual(list(frames), [])
        except SystemExit as end:
            self.assertIn("stalled", str(end))

    def test_what_is_not_a_file_is_refused(self):
        os.mkfifo(self.folder / "pipe")
        for name in "missing.jpg", ".", "pipe":
            self.assert_one_message(name, "cannot read the file")

    def test_missing_package_is_named(self):
        for module in "gi", "timm":
            folder = self.folder / module
            folder.mkdir()
            (folder / "sitecustomize.py").write_text(
                f"import sys\nsys.modules['{module}'] = None\n")
            self.assert_one_message(
                f"{PHOTOGRAPHS}/chelsea.png",
                f"{module}.*Run examples/classify", PYTHONPATH=str(folder))

    def test_preprocessing_that_the_element_lacks_is_refused(self):
        for change in ({"crop_mode": "border"}, {"crop_pct": 0.9},
                       {"crop_mode": "center", "crop_pct": 1.15},
                       {"interpolation": "hamming"}):
            with self.subTest(change), self.assertRaisesRegex(
                    SystemExit, "cannot prepare"):
                classify.preprocessing(SMALL | change)


@needs("timm")
class WithModel(Files):
    @classmethod
    def setUpClass(cls):
        import timm

        cls.classifier = classify.Classifier(MODEL)
        cls.model = timm.create_model(f"hf-hub:{MODEL}", pretrained=True)
        cls.model.eval().requires_grad_(False)

    def own_answer(self, path, **changes):
        """The probabilities, by Pillow and timm alone."""
        import timm

        transform = timm.data.create_transform(
            **timm.data.resolve_model_data_config(self.model) | changes)
        image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        return self.model(transform(image)[None])[0].softmax(0).numpy()

    def check_file(self, path, references):
        """Each frame has a picture for its reference."""
        frames = list(classify.tensors(
            path, classify.preprocessing(self.classifier.config)))
        self.assertEqual(len(frames), len(references))
        for (_, tensor), reference in zip(frames, references):
            with self.subTest(reference.name):
                got = self.classifier.probabilities(tensor).numpy()
                expected = self.own_answer(reference)
                difference = abs(got - expected).max()
                print(f"{path.name}: {difference:.4f}")
                self.assertEqual(got.argmax(), expected.argmax())
                self.assertLess(difference, BOUND)

    def test_photographs(self):
        for name in ("astronaut.png", "camera.png", "chelsea.png", "coins.png",
                     "coffee.png", "horse.png", "motorcycle_left.png",
                     "hubble_deep_field.jpg", "retina.jpg", "rocket.jpg"):
            self.check_file(PHOTOGRAPHS / name, [PHOTOGRAPHS / name])

    def test_without_pillows_rounding_the_probabilities_are_equal(self):
        """timm's transform also takes a tensor of floats. It does not clamp
        what the cubic filter overshoots."""
        import timm
        from torchvision.transforms.functional import to_tensor

        config = self.classifier.config
        *fit, _, normalize = timm.data.create_transform(**config).transforms
        for name in "astronaut.png", "chelsea.png", "motorcycle_left.png":
            picture = to_tensor(Image.open(PHOTOGRAPHS / name))
            for step in fit:
                picture = step(picture)
            expected = self.model(normalize(picture.clamp(0, 1))[None])
            (_, tensor), = classify.tensors(PHOTOGRAPHS / name,
                                            classify.preprocessing(config))
            difference = abs(self.classifier.probabilities(tensor)
                             - expected[0].softmax(0)).max()
            print(f"{name}, in floats: {difference:.6f}")
            self.assertLess(difference, 1e-4)

    def test_each_exif_orientation(self):
        upright = Image.open(PHOTOGRAPHS / "coffee.png")
        exif = Image.Exif()
        for exif[ORIENTATION] in range(1, 9):
            path = self.folder / f"orientation{exif[ORIENTATION]}.jpg"
            upright.save(path, exif=exif, quality=90)
            self.check_file(path, [path])

    def test_clip(self):
        self.make_phone_clip("clip.mp4", "chelsea.png", "coffee.png")
        self.ffmpeg("-i clip.mp4 -vf zscale=f=bilinear,format=gbrp "
                    "frame%d.png")
        self.check_file(self.folder / "clip.mp4",
                        sorted(self.folder.glob("frame*.png")))
        self.assertRegex(
            self.run_tool(f"{CLASSIFY} clip.mp4"),
            r"(?m)^ +0\.000  0\.\d{4}  .*cat\n +0\.500  0\.\d{4}  espresso\n")

    def test_model_in_a_folder_has_its_own_settings_and_labels(self):
        from safetensors.torch import save_file

        (self.folder / "mine").mkdir()
        save_file(self.model.state_dict(),
                  self.folder / "mine/model.safetensors")
        settings = {"input_size": [3, 160, 160], "interpolation": "bilinear",
                    "crop_pct": 0.75, "mean": [0.5] * 3, "std": [0.3] * 3}
        (self.folder / "mine/config.json").write_text(json.dumps({
            "architecture": "resnet18", "num_classes": 1000,
            "label_names": [f"thing{number}" for number in range(1000)],
            "pretrained_cfg": settings}))

        photograph = PHOTOGRAPHS / "chelsea.png"
        _, probability, label = self.run_tool(
            f"{CLASSIFY} --model mine {photograph}").split()
        expected = self.own_answer(photograph, **settings)
        self.assertEqual(label, f"thing{expected.argmax()}")
        self.assertAlmostEqual(float(probability), expected.max(), delta=BOUND)

    def test_unknown_model_is_named(self):
        (self.folder / "empty").mkdir()
        for name in "empty", "nobody/nothing":
            self.assert_one_message(
                f"--model {name} {PHOTOGRAPHS}/chelsea.png",
                f"cannot load the model '{name}'", HF_HUB_OFFLINE="1")


if __name__ == "__main__":
    unittest.main()
