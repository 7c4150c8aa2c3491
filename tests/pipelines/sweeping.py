# SPDX-License-Identifier: LGPL-2.1-or-later
"""Puts stock elements beside ours, for test_sweep.py.

As a program it takes the names of elements, and prints a line of JSON before
and after each step, so that a crash or a hang shows where it was."""

import ctypes
import faulthandler
import hashlib
import json
import os
import sys
import tempfile

from embedded import GLib, Gst

IS_LONG = "LONG_TESTS" in os.environ
WIDTHS = [451, 480, 1080] if IS_LONG else [451, 1080]
# The first is an element's own choice. The quick form takes the second only
# if the first gives nothing to compare.
FORMATS = ["", "I420"] + (["RGB", "RGBx", "AYUV"] if IS_LONG else [])
HEIGHT = 96
FRAMES = 6
# These ignore strides, or claim more than they take. If they were left out,
# the sweep would prove little.
WITNESSES = {"fisheye", "gaussianblur", "facedetect", "webpdec", "alphacolor",
             "videocrop"}

OURS = "cltranspose video-direction=horiz"
CUT = "! identity drop-allocation=true !"
# Without row padding, whose bytes mean nothing.
PIXELS = "videoconvert dither=none ! video/x-raw,format=ARGB64"
RAW = Gst.Caps.from_string("video/x-raw")
M_PERTURB = -6
# By default, these take seconds for a frame.
QUICK_SETTINGS = {"av1enc": "cpu-used=5 usage-profile=realtime",
                  "vp9enc": "deadline=1", "x265enc": "speed-preset=ultrafast"}


class Failed(Exception):
    pass


def caps_of(factory, direction):
    caps = Gst.Caps.new_empty()
    for template in factory.get_static_pad_templates():
        if template.direction == direction:
            caps = caps.merge(template.get_caps())
    return caps


def role_of(factory):
    """filter, decoder, encoder, or None for what is not about raw video."""
    sink, source = (caps_of(factory, direction) for direction in
                    (Gst.PadDirection.SINK, Gst.PadDirection.SRC))
    if sink.is_empty() or source.is_empty():
        return None
    takes, gives = (not caps.is_any() and caps.can_intersect(RAW)
                    for caps in (sink, source))
    kind = factory.get_metadata("klass")
    if takes and gives:
        return "filter"
    if gives and "Decoder" in kind:
        return "decoder"
    return "encoder" if takes and "Encoder" in kind else None


def launch_text(factory):
    return f"{factory.get_name()} {QUICK_SETTINGS.get(factory.get_name(), '')}"


def run(line, filling):
    """Returns a digest of each buffer. New memory is full of `filling`, so a
    result that depends on memory that nothing wrote varies with it."""
    ctypes.CDLL(None).mallopt(M_PERTURB, filling)
    digests = []

    def take(sink, buffer, pad):
        digests.append(hashlib.md5(
            buffer.extract_dup(0, buffer.get_size())).hexdigest())

    try:
        pipeline = Gst.parse_launch_full(
            f"{line} ! fakesink name=end signal-handoffs=true "
            f"num-buffers={4 * FRAMES}", None, Gst.ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise Failed("it does not link to one stream of video") from error
    pipeline.get_by_name("end").connect("handoff", take)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        30 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if message is None:
        raise Failed("it never ends")
    if message.type == Gst.MessageType.ERROR:
        raise Failed("it fails: " + message.parse_error()[0].message)
    if not digests:
        raise Failed("it gives no output")
    return digests


def source(width, form):
    return (f"videotestsrc pattern=zone-plate kx2=9 ky2=7 kxy=3 kt=23 "
            f"foreground-color=0xffff4010 num-buffers={FRAMES} ! video/x-raw,"
            f"width={width},height={HEIGHT},framerate=25/1"
            + (form and f",format={form}"))


def encoded_for(decoder, width, form, path):
    """A source of what the decoder takes, from any encoder that works."""
    wanted = caps_of(decoder, Gst.PadDirection.SINK)
    for encoder in sorted(Gst.Registry.get().get_feature_list(
            Gst.ElementFactory), key=lambda factory: factory.get_name()):
        if role_of(encoder) == "encoder" and wanted.can_intersect(
                caps_of(encoder, Gst.PadDirection.SRC)):
            line = f"filesrc location={path} ! gdpdepay ! {decoder.get_name()}"
            try:
                run(f"{source(width, form)} ! {launch_text(encoder)} ! "
                    f"gdppay ! tee name=t ! queue ! filesink location={path} "
                    "t. ! queue", 0)
                run(line, 0)
                return line
            except Failed:
                pass
    raise Failed("no installed encoder makes its input")


def lines_for(factory, width, form, path):
    """By the element's place. @ stands for each link to one of ours."""
    name, role = launch_text(factory), role_of(factory)
    if role == "decoder":
        return {"before": f"{encoded_for(factory, width, form, path)} ! "
                          f"videoconvert @ {OURS} ! {PIXELS}"}
    start = source(width, form)
    if role == "encoder":
        return {"after": f"{start} ! {OURS} @ videoconvert ! {name}"}
    # Where the formats agree, videoconvert hands the pool through.
    return {
        "before": f"{start} ! {name} ! videoconvert @ {OURS} ! {PIXELS}",
        "after": f"{start} ! {OURS} @ {name} ! {PIXELS}",
        "between": f"{start} ! {OURS} @ {name} @ {OURS} ! {PIXELS}"}


def converter_lines_for(factory, width, form, path):
    """The same with clconvertscale and clpreprocess, which compile for each
    new format."""
    name, role = launch_text(factory), role_of(factory)
    to_yuv = f"clconvertscale ! video/x-raw,format=Y444 ! {PIXELS}"

    def before(start):
        lines = {"before a converter": f"{start} @ {to_yuv}"}
        if IS_LONG or factory.get_name() == "facedetect":
            lines["before a converter to tensors"] = f"{start} @ clpreprocess"
        return lines

    if role == "decoder":
        return before(encoded_for(factory, width, form, path))
    after = f"{source(width, 'NV24')} ! clconvertscale @ {name}"
    if role == "encoder":
        return {"after a converter": after}
    return {**before(f"{source(width, form)} ! {name}"),
            "after a converter": f"{after} ! {PIXELS}"}


def report(**fields):
    faulthandler.dump_traceback_later(120, exit=True)
    print("\n" + json.dumps(fields), flush=True)


def compare(case, line):
    """Reports "same", "wrong" or "left out", and returns False for that."""
    def reference(filling):
        report(**case, verdict="left out", why="it crashes or hangs by itself")
        return run(line.replace("@", CUT), filling)

    try:
        expected = reference(0x55)
        report(**case, verdict="wrong", why="a crash or a hang")
        try:
            got = run(line.replace("@", "!"), 0x55)
        except Failed as failure:
            got = str(failure)
        if got == expected:
            report(**case, verdict="same")
        elif any(reference(filling) != expected
                 for filling in (0xaa, 0x55, 0x01, 0xfe)):
            raise Failed("it is not deterministic")
        else:
            report(**case, verdict="wrong", line=line,
                   why=got if isinstance(got, str) else "other bytes")
    except Failed as failure:
        report(**case, verdict="left out", why=str(failure))
        return False
    return True


def sweep(name, path):
    factory = Gst.ElementFactory.find(name)
    for width in WIDTHS:
        for form in FORMATS:
            case = {"name": name, "case": f"{width} {form}"}
            report(**case, verdict="left out",
                   why="it crashes or hangs by itself")
            try:
                lines = lines_for(factory, width, form, path)
                more = (converter_lines_for(factory, width, form, path)
                        if IS_LONG or name in WITNESSES else {})
            except Failed as failure:
                report(**case, verdict="left out", why=str(failure))
                continue
            report(**case, verdict=None)
            compared = {
                place for place, line in (lines | more).items()
                if compare({**case, "case": f"{width} {form} {place}"}, line)}
            if compared & set(lines) and not IS_LONG:
                break


def main():
    # It keeps the device open, and so its programs.
    keeper = Gst.ElementFactory.make("cltranspose")
    keeper.set_state(Gst.State.READY)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:]:
            sweep(name, os.path.join(folder, "encoded"))
    keeper.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
