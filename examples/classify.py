#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Says what a photograph, or each frame of a video, shows. Prints the time in
seconds, the probability and the label.

Needs PyGObject and timm: examples/classify installs both, and runs this.
"""

import argparse
import os
import signal
import sys
from pathlib import Path
from time import monotonic
from typing import Any, Iterator, NoReturn

ADVICE = "Run examples/classify, which installs and builds what is needed."


def fail(message: str) -> NoReturn:
    sys.exit(f"classify: {message}")


try:
    import gi
    gi.require_version("Gst", "1.0")
    from gi.repository import GLib, Gst
except (ImportError, ValueError) as missing:
    fail(f"{missing}. {ADVICE}")

# By the names that Pillow and timm use.
METHODS = {"nearest": "nearest-neighbour", "bilinear": "bilinear2",
           "bicubic": "catrom", "lanczos": "lanczos"}
# decodebin can lose a demuxer's early error, and the demuxer for GIF never
# ends its stream.
STALL_SECONDS = 15


class Classifier:
    def __init__(self, name: str) -> None:
        try:
            import timm
        except ImportError as error:
            fail(f"{error}. {ADVICE}")

        place = "local-dir" if Path(name).is_dir() else "hf-hub"
        try:
            self.model = timm.create_model(f"{place}:{name}", pretrained=True)
        # The hub, the file formats and timm each have errors of their own.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            fail(f"timm cannot load the model '{name}', as a folder or from "
                 f"the Hugging Face hub. {type(error).__name__}: {reason}")
        self.model.eval().requires_grad_(False)
        self.config = timm.data.resolve_model_data_config(self.model)

        self.labels = self.model.pretrained_cfg.get("label_names")
        if not self.labels and (
                subset := timm.data.infer_imagenet_subset(self.model)):
            info = timm.data.ImageNetInfo(subset)
            self.labels = info.label_descriptions()

    def probabilities(self, tensor: bytes) -> Any:
        import torch

        batch = torch.frombuffer(bytearray(tensor), dtype=torch.float32)
        return self.model(
            batch.view(1, *self.config["input_size"]))[0].softmax(0)

    def label(self, index: int) -> str:
        return str(self.labels[index]) if self.labels else f"class {index}"


def preprocessing(config: dict[str, Any]) -> str:
    """The clpreprocess that does what timm's transform would."""
    channels, height, width = config["input_size"]
    mode, ratio = config["crop_mode"], config["crop_pct"]
    method = METHODS.get(config["interpolation"])
    fit = ("center-crop" if mode == "center" and ratio <= 1 else
           "stretch" if mode == "squash" and ratio == 1 else None)
    if fit is None or method is None or channels not in (1, 3):
        fail(f"clpreprocess cannot prepare this model's input: {config}")

    mean, std = (",".join(map(str, config[key])) for key in ("mean", "std"))
    return (f"clpreprocess width={width} height={height} type=float32 "
            f"channels={'rgb' if channels == 3 else 'gray'} method={method} "
            f"fit={fit} crop-ratio={ratio} mean={mean} std={std}")


def check_bus(bus: Any, path: Path) -> None:
    while message := bus.pop_filtered(Gst.MessageType.ERROR
                                      | Gst.MessageType.WARNING):
        if message.type == Gst.MessageType.ERROR:
            fail(f"'{path}': {message.parse_error()[0].message}")
        warning = message.parse_warning()[0]
        # The pipeline would wait for its picture forever.
        if warning.matches(Gst.parse_error_quark(),
                           Gst.ParseError.DELAYED_LINK):
            fail(f"'{path}' has no picture that can be decoded.")
        print("classify: warning:", warning.message, file=sys.stderr)


def tensors(path: Path, preprocess: str) -> Iterator[tuple[float, bytes]]:
    """Yields the time and the network's input for each frame, upright."""
    with path.open("rb") as file:
        is_jpeg = file.read(2) == b"\xff\xd8"
    # Only jpegparse reads the orientation from EXIF. Previews may follow the
    # photograph in its file, and imagefreeze leaves those out. jpegdec would
    # reduce all chroma to 4:2:0.
    decoder = ("jpegparse ! avdec_mjpeg ! imagefreeze num-buffers=1"
               if is_jpeg else "decodebin")
    try:
        # videoconvert is passthrough, unless the plugin lacks the format.
        pipeline = Gst.parse_launch_full(
            f"filesrc name=in ! {decoder} ! videoconvert name=decoded ! "
            f"cltranspose video-direction=auto ! {preprocess} ! "
            "appsink name=out sync=false max-buffers=2",
            None, Gst.ParseFlags.FATAL_ERRORS)
        pipeline.get_by_name("in").props.location = str(path).encode().decode()
    except GLib.Error as error:
        fail(f"{error.message}. {ADVICE}")
    except UnicodeError:
        fail(f"the name {str(path)!r} is not UTF-8.")

    sink = pipeline.get_by_name("out")
    decoded = pipeline.get_by_name("decoded").get_static_pad("sink")
    deadline = monotonic() + STALL_SECONDS
    frames = 0
    try:
        pipeline.set_state(Gst.State.PLAYING)
        while True:
            # An error does not end this wait, so it is a short one.
            sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
            if sample is None:
                has_ended = sink.props.eos
                check_bus(pipeline.get_bus(), path)
                if has_ended:
                    break
                # The first frame takes as long as the kernels do to compile.
                is_compiling = frames == 0 and decoded.is_linked()
                if monotonic() > deadline and not is_compiling:
                    fail(f"decoding of '{path}' has stalled.")
                continue
            buffer = sample.get_buffer()
            time = sample.get_segment().to_stream_time(Gst.Format.TIME,
                                                       buffer.pts)
            frames += 1
            yield (0 if time == Gst.CLOCK_TIME_NONE else time / Gst.SECOND,
                   buffer.extract_dup(0, buffer.get_size()))
            deadline = monotonic() + STALL_SECONDS
    finally:
        pipeline.set_state(Gst.State.NULL)
    if frames == 0:
        fail(f"'{path}' has no picture that can be decoded.")


def main() -> None:
    parser = argparse.ArgumentParser("classify", description=__doc__)
    parser.add_argument("--model", default="timm/resnet18.a1_in1k",
                        help="a timm model: its name on the Hugging Face hub, "
                        "or its folder (default: %(default)s)")
    parser.add_argument("file", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if not (os.path.isfile(arguments.file)
            and os.access(arguments.file, os.R_OK)):
        fail(f"cannot read the file '{arguments.file}'.")

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Gst.init([])
    if Gst.ElementFactory.find("clpreprocess") is None:
        build = os.getenv("BUILD_DIR", Path(__file__).parents[1] / "build")
        Gst.Registry.get().scan_path(f"{build}/gst/elements")

    classifier = Classifier(arguments.model)
    # End quietly if the reader does, as head would.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for time, tensor in tensors(arguments.file,
                                preprocessing(classifier.config)):
        probability, index = classifier.probabilities(tensor).max(0)
        print(f"{time:8.3f}  {probability:.4f}  "
              f"{classifier.label(int(index))}", flush=True)


if __name__ == "__main__":
    main()
