# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the faces in a photograph or a video, and pixelates them.

Needs PyGObject and GStreamer's OpenCV plugin: ./bootstrap faces installs both.
"""

import argparse
import os
import signal
import sys
import tempfile
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Iterator
from xml.etree import ElementTree

import gi

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import GLib, Gst, GstVideo  # noqa: E402

PHOTO_ENCODERS = {
    ".jpg": "jpegenc quality=95",
    ".jpeg": "jpegenc quality=95",
    ".png": "pngenc",
    ".webp": "webpenc lossless=true",
}
VIDEO_MUXERS = {".mp4": "mp4mux", ".mov": "qtmux", ".mkv": "matroskamux"}

# It is passthrough, except for formats that the plugin lacks, such as those of
# DV and ProRes 4444.
RARE_FORMATS = "videoconvert"
CONVERT = "clconvertscale"
UPRIGHT = "cltranspose video-direction=auto"
# The detector takes only RGB, and misreads it unless the width is a multiple
# of 4. So the picture gets a border to its right and below it.
PAD = f"{CONVERT} ! video/x-raw,format=RGB ! videobox name=border"
DETECT = ("facedetect name=detector{} display=false scale-factor=1.1 "
          "min-neighbors={}")
# Indexed by clockwise quarter turns. Few faces are not upright, so those need
# more evidence.
LEAST_HITS = 4, 10, 10, 10
# Detected boxes end at the brow and cheeks. The margin adds hair, ears and
# chin.
HIDE = ("climagefilter name=hider filter=pixelate roi-type=face "
        "region-margin=0.25")
ENCODE_VIDEO = (f"videocrop name=trim ! {CONVERT} ! video/x-raw,format=I420 ! "
                "queue ! x264enc pass=qual quantizer=20 "
                "vbv-buf-capacity=0 speed-preset=veryfast")
# Audio waits in this unlimited queue while x264enc looks ahead.
ENCODE_SOUND = ("audioconvert ! audioresample ! avenc_aac bitrate=192000 ! "
                "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0")

Box = tuple[int, ...]


@dataclass(frozen=True)
class Search:
    """The detector finds only upright faces, so the picture is searched in
    each of its rotations. cltranspose moves the detections with it."""
    cascade: Path | None
    sides: int

    @property
    def line(self) -> str:
        rotate = " ! cltranspose video-direction=90r" if self.sides > 1 else ""
        return " ! ".join([PAD] + [
            DETECT.format(turns, LEAST_HITS[turns]) + rotate
            for turns in range(self.sides)])


class Failure(Exception):
    """An error whose message is shown to the user."""


def parse(line: str, source: Path) -> Any:
    """The file name is set as a property, so it is never parsed as syntax."""
    try:
        pipeline = Gst.parse_launch_full(f"filesrc name=in ! {line}", None,
                                         Gst.ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise Failure(f"{error.message}. Run examples/redact, which installs "
                      "and builds what is needed.") from error
    set_path(pipeline.get_by_name("in"), "location", source)
    return pipeline


def set_path(element: Any, name: str, path: Path) -> None:
    try:
        element.set_property(name, str(path).encode().decode())
    except UnicodeError as error:
        raise Failure(f"the name {str(path)!r} is not UTF-8.") from error


def play(pipeline: Any) -> Iterator[tuple[int, list[Box]]]:
    """Runs a pipeline to its end. For each search of a frame, yields how many
    quarter turns it had, and the faces that were found."""
    bus = pipeline.get_bus()
    try:
        pipeline.set_state(Gst.State.PLAYING)
        while True:
            # Python handles a signal only between two calls.
            message = bus.timed_pop(Gst.SECOND // 5)
            if message is None:
                continue
            if message.type == Gst.MessageType.EOS:
                return
            if message.type == Gst.MessageType.ERROR:
                raise Failure(message.parse_error()[0].message)
            if message.type == Gst.MessageType.WARNING:
                warning = message.parse_warning()[0]
                # The pipeline would wait for its picture forever.
                if warning.matches(Gst.parse_error_quark(),
                                   Gst.ParseError.DELAYED_LINK):
                    raise Failure("the picture cannot be decoded, or OUT's "
                                  "format cannot hold its size.")
                print("redact: warning:", warning.message, file=sys.stderr)
            elif message.has_name("facedetect"):
                yield (int(message.src.get_name()[-1]),
                       faces_in(message.get_structure()))
    finally:
        pipeline.set_state(Gst.State.NULL)


def faces_in(report: Any) -> list[Box]:
    faces = report.get_list("faces")[1]
    return [tuple(faces.get_nth(i).get_value(field)
                  for field in ("x", "y", "width", "height"))
            for i in range(faces.n_values)]


def turn_back(box: Box, turns: int, width: int, height: int) -> Box:
    """Maps a box back to the picture of that size, from the picture as it was
    after `turns` clockwise quarter turns."""
    for turn in reversed(range(turns)):
        x, y, across, down = box
        box = y, (height, width)[turn % 2] - x - across, down, across
    return box


def drop_metadata(pad: Any) -> None:
    """Tags hold the location, the camera, and thumbnails with the faces."""
    def check(_pad: Any, info: Any) -> Any:
        if info.get_event().type in (Gst.EventType.TAG, Gst.EventType.TOC):
            return Gst.PadProbeReturn.DROP
        return Gst.PadProbeReturn.OK

    pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, check)


def write_to(pipeline: Any, target: Path) -> None:
    drop_metadata(pipeline.get_by_name("hider").get_static_pad("src"))
    set_path(pipeline.get_by_name("out"), "location", target)


def media_type_of(source: Path) -> str:
    pipeline = parse("typefind name=kind ! fakesink num-buffers=1", source)
    found: list[str] = []
    pipeline.get_by_name("kind").connect(
        "have-type", lambda _element, _probability, caps: found.append(
            caps.get_structure(0).get_name()))
    try:
        list(play(pipeline))
    except Failure:
        found.clear()
    if not found:
        raise Failure(f"'{source}' is neither a photograph nor a video.")
    return found[0]


def check_cascade(path: Path) -> None:
    """OpenCV aborts the process on a file that it cannot parse."""
    try:
        is_cascade = ElementTree.parse(path).getroot().tag == "opencv_storage"
    except ElementTree.ParseError:
        is_cascade = False
    if not is_cascade:
        raise Failure(f"'{path}' is not one of OpenCV's cascades.")


def set_up_search(pipeline: Any, search: Search) -> None:
    """Without its model, facedetect passes frames on and posts no error."""
    for turns in range(search.sides):
        detector = pipeline.get_by_name(f"detector{turns}")
        path = search.cascade or Path(detector.props.profile)
        if not path.is_file():
            raise Failure(f"the detector's model '{path}' is missing. Install "
                          "opencv-data, or name a Haar cascade with "
                          "--cascade.")
        check_cascade(path)
        set_path(detector, "profile", path)

    border = pipeline.get_by_name("border")
    on_caps(border, lambda info: border.set_properties(
        right=-(-info.width % 4), bottom=-(-info.height % 4)))


def check_detector_ran(frames: int) -> None:
    if frames == 0:
        raise Failure("no picture was searched. The file is damaged, or the "
                      "detector's model is not a Haar cascade.")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def redact_photo(source: Path, media_type: str, target: Path,
                 search: Search) -> str | None:
    """Returns what it hid. The faces are found in an RGB copy and hidden in a
    second pass, so that the photograph keeps its alpha and bit depth."""
    # Only jpegparse reads the orientation from EXIF. Previews may follow the
    # photograph in its file, and imagefreeze leaves those out.
    decoder = ("jpegparse ! jpegdec" if media_type == "image/jpeg"
               else "decodebin")
    decode = (f"{decoder} ! imagefreeze name=photo num-buffers=1 ! "
              f"{RARE_FORMATS} ! {UPRIGHT}")

    print("Looking for faces", file=sys.stderr)
    finder = parse(f"{decode} ! {search.line} ! fakesink", source)
    set_up_search(finder, search)
    infos: dict[str, Any] = {}
    for name in "photo", "border", "detector0":
        on_caps(finder.get_by_name(name), partial(infos.__setitem__, name))
    searches = list(play(finder))
    check_detector_ran(len(searches))
    faces = [turn_back(box, turns, infos["detector0"].width,
                       infos["detector0"].height)
             for turns, boxes in searches for box in boxes]

    encoder = PHOTO_ENCODERS[target.suffix.lower()]
    has_alpha = infos["photo"].finfo.flags & GstVideo.VideoFormatFlags.ALPHA
    if has_alpha and "jpeg" in encoder:
        raise Failure(f"'{source}' has transparency, which JPEG cannot hold. "
                      "End OUT in .png or .webp.")

    hide = parse(f"{decode} ! {CONVERT} ! {HIDE} ! {CONVERT} ! "
                 f"capsfilter name=size ! {encoder} ! filesink name=out",
                 source)
    # Otherwise it would be scaled if the encoder cannot take its size.
    hide.get_by_name("size").props.caps = Gst.Caps.from_string(
        "video/x-raw,width={0.width},height={0.height}".format(
            infos["border"]))
    hide.get_by_name("hider").props.regions = ";".join(
        ",".join(map(str, box)) for box in faces)
    write_to(hide, target)
    list(play(hide))
    return count(len(faces), "face") if faces else None


def on_caps(element: Any, callback: Any) -> None:
    """Calls back with each GstVideo.VideoInfo, before the element gets it."""
    def check(_pad: Any, info: Any) -> Any:
        event = info.get_event()
        if event.type == Gst.EventType.CAPS:
            callback(GstVideo.VideoInfo.new_from_caps(event.parse_caps()))
        return Gst.PadProbeReturn.OK

    element.get_static_pad("sink").add_probe(
        Gst.PadProbeType.EVENT_DOWNSTREAM, check)


def post_error(element: Any, text: str) -> None:
    """Lets a callback in a streaming thread end play() with an error."""
    element.post_message(Gst.Message.new_error(element, GLib.Error(text), ""))


def link_tracks(pipeline: Any) -> None:
    """Links the first video track and all audio tracks."""
    decoder = pipeline.get_by_name("decoder")
    picture = pipeline.get_by_name("picture").get_static_pad("sink")

    def add(_decoder: Any, pad: Any) -> None:
        media_type = pad.query_caps().get_structure(0).get_name()
        if media_type == "video/x-raw" and not picture.is_linked():
            pad.link(picture)
        elif media_type == "audio/x-raw":
            try:
                sound = Gst.parse_bin_from_description(ENCODE_SOUND, True)
            except GLib.Error as error:
                return post_error(decoder, error.message)
            drop_metadata(sound.get_static_pad("sink"))
            pipeline.add(sound)
            if not sound.link(pipeline.get_by_name("muxer")):
                return post_error(decoder, "an audio track starts too late.")
            sound.sync_state_with_parent()
            pad.link(sound.get_static_pad("sink"))

    def refuse(_decoder: Any, _pad: Any, caps: Any) -> None:
        media_type = caps.get_structure(0).get_name()
        if media_type.startswith(("audio/", "video/")):
            post_error(decoder, f"no decoder for {media_type} is installed.")

    def finish(_decoder: Any) -> None:
        if not picture.is_linked():
            post_error(decoder, "the file has no picture.")

    decoder.connect("pad-added", add)
    decoder.connect("unknown-type", refuse)
    decoder.connect("no-more-pads", finish)


def show_progress(pipeline: Any, frames: int, shown: int) -> int:
    """On a terminal, updates one line. Otherwise prints a line for each tenth
    of the video. Takes and returns the last tenth that was printed."""
    pad = pipeline.get_by_name("detector0").get_static_pad("src")
    has_position, position = pad.query_position(Gst.Format.TIME)
    has_duration, duration = pad.query_duration(Gst.Format.TIME)
    text, tenth = f"Frame {frames}", frames // 100
    if has_position and has_duration and duration > 0:
        percent = min(100 * position // duration, 100)
        text, tenth = f"{text}, {percent}%", percent // 10

    if sys.stderr.isatty():
        print(f"{text}\033[K", end="\r", file=sys.stderr, flush=True)
    elif tenth > shown:
        print(text, file=sys.stderr)
    return max(tenth, shown)


def redact_video(source: Path, target: Path, search: Search) -> str | None:
    """Returns what it hid."""
    pipeline = parse(
        f"decodebin name=decoder  queue name=picture ! {RARE_FORMATS} ! "
        f"deinterlace fields=top ! {UPRIGHT} ! {search.line} ! {HIDE} ! "
        f"{ENCODE_VIDEO} ! {VIDEO_MUXERS[target.suffix.lower()]} "
        "name=muxer ! filesink name=out", source)
    set_up_search(pipeline, search)
    link_tracks(pipeline)
    write_to(pipeline, target)
    # Crop the border off again. H.264 in 4:2:0 allows no odd sizes, so a last
    # odd row or column is cropped too.
    trim = pipeline.get_by_name("trim")
    on_caps(pipeline.get_by_name("border"), lambda info: trim.set_properties(
        right=-info.width % 4 + info.width % 2,
        bottom=-info.height % 4 + info.height % 2))

    counts: list[int] = []
    shown = -1
    for turns, faces in play(pipeline):
        if turns == 0:
            counts.append(0)
            shown = show_progress(pipeline, len(counts), shown)
        counts[-1] += len(faces)
    check_detector_ran(len(counts))
    if not any(counts):
        return None
    return (f"up to {count(max(counts), 'face')} at a time, found in "
            f"{sum(map(bool, counts))} of {count(len(counts), 'frame')}")


def redact(source: Path, out: Path, search: Search) -> str | None:
    """OUT appears only once it is complete."""
    if not source.is_file() or not os.access(source, os.R_OK):
        raise Failure(f"cannot read the file '{source}'.")
    if out.exists() and out.samefile(source):
        raise Failure("OUT is the same file as FILE. Name a new one.")
    if out.exists() and not out.is_file():
        raise Failure(f"'{out}' exists, and is not a plain file.")

    media_type = media_type_of(source)
    is_photo = media_type.startswith("image/")
    suffixes = PHOTO_ENCODERS if is_photo else VIDEO_MUXERS
    if not is_photo and not media_type.startswith(("video/", "application/")):
        raise Failure(f"'{source}' is neither a photograph nor a video.")
    if out.suffix.lower() not in suffixes:
        raise Failure(f"for a {'photograph' if is_photo else 'video'}, OUT "
                      f"must end in one of {' '.join(suffixes)}")

    try:
        with tempfile.TemporaryDirectory(prefix=".redact-",
                                         dir=out.parent) as folder:
            target = Path(folder, "result" + out.suffix)
            hidden = (redact_photo(source, media_type, target, search)
                      if is_photo else redact_video(source, target, search))
            target.replace(out)
    except OSError as error:
        raise Failure(f"cannot write '{out}': {error.strerror}.") from error
    return hidden


def main() -> None:
    parser = argparse.ArgumentParser("redact", description=__doc__)
    parser.add_argument("--cascade", type=Path, metavar="XML",
                        help="an OpenCV Haar cascade for other than frontal "
                        "faces")
    parser.add_argument("--upright", action="store_true",
                        help="look only for upright faces, in a quarter of "
                        "the time")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("out", type=Path, metavar="OUT")
    arguments = parser.parse_args()

    # OpenCV would complain of models for eyes and noses, which are not needed.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # facedetect reports in a GValueArray, which is deprecated.
    warnings.simplefilter("ignore", DeprecationWarning)
    # Exit through an exception, so that the unfinished file is removed.
    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, lambda number, _frame: sys.exit(128 + number))
    Gst.init([])

    try:
        hidden = redact(arguments.file, arguments.out, Search(
            arguments.cascade, 1 if arguments.upright else 4))
    except Failure as failure:
        sys.exit(f"redact: {failure}")
    if hidden is None:
        print(f"No face was found, so NOTHING IS HIDDEN in '{arguments.out}'.")
    else:
        print(f"Hid {hidden}. Look through '{arguments.out}' before you share "
              "it: the detector misses some faces.")


if __name__ == "__main__":
    main()
