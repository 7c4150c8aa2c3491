# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer within the test's own process."""

import warnings

import gi
import numpy as np

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import GLib, GObject, Gst, GstVideo  # noqa: E402, F401

Gst.init([])

BASE_CLASSES = "GstObject", "GstElement", "GstBaseTransform"


def elements():
    """One of each that the plugin has, by name."""
    return {feature.get_name(): feature.create() for feature in
            Gst.Registry.get().get_feature_list_by_plugin("opencl")
            if isinstance(feature, Gst.ElementFactory)}


def own_properties(element):
    """Without those of GStreamer's base classes, which are its to explain."""
    return [spec for spec in element.list_properties()
            if spec.owner_type.name not in BASE_CLASSES]


def is_writable(spec):
    return bool(spec.flags & GObject.ParamFlags.WRITABLE)


def rgba_caps(frame):
    return "video/x-raw,format=RGBA,width={1},height={0},framerate=1/1".format(
        *frame.shape)


def buffer_of(data, **regions):
    """With a region of interest for each type=(x, y, width, height)."""
    buffer = Gst.Buffer.new_wrapped(bytes(data))
    for kind, rectangle in regions.items():
        GstVideo.buffer_add_video_region_of_interest_meta(buffer, kind,
                                                          *rectangle)
    return buffer


def play_to_end(pipeline, buffers, label):
    """Fails on an error or a warning."""
    pipeline.set_state(Gst.State.PLAYING)
    if source := pipeline.get_by_name("in"):
        for buffer in buffers:
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")
    message = pipeline.get_bus().timed_pop_filtered(
        300 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR
        | Gst.MessageType.WARNING)
    if message is None or message.type != Gst.MessageType.EOS:
        raise AssertionError(f"{label}: " + (
            message.get_structure().get_value("gerror").message
            if message else "it never ended"))


def samples_of(line, *buffers):
    """All that a launch line gives. The buffers go to its appsrc name=in."""
    pipeline = Gst.parse_launch(
        f"{line} ! appsink name=out sync=false wait-on-eos=false")
    try:
        play_to_end(pipeline, buffers, line)
        sink = pipeline.get_by_name("out")
        return list(iter(lambda: sink.emit("pull-sample"), None))
    finally:
        pipeline.set_state(Gst.State.NULL)


def array_of(sample):
    """A tensor, with the type and the shape of its caps."""
    fields = sample.get_caps().get_structure(0)
    shape = [int(side) for side in fields.get_string("dimensions").split(":")]
    buffer = sample.get_buffer()
    return np.frombuffer(buffer.extract_dup(0, buffer.get_size()),
                         fields.get_string("types")).reshape(shape[::-1])


def placement_of(sample):
    """Its GstCLPlacementMeta as a dictionary, with a list of the entries."""
    def fields_of(structure):
        names = map(structure.nth_field_name, range(structure.n_fields()))
        return {name: structure.get_value(name) for name in names
                if name != "entries"}

    buffer = sample.get_buffer()
    meta = buffer.get_custom_meta("GstCLPlacementMeta").get_structure()
    entries = meta.get_array("entries")[1]
    with warnings.catch_warnings():
        # GValueArray is deprecated, and PyGObject has no other way to them.
        warnings.simplefilter("ignore", DeprecationWarning)
        return {**fields_of(meta), "entries": [
            fields_of(entries.get_nth(i)) for i in range(entries.n_values)]}


class Passage:
    """Sends buffers through a part of a launch line. Keeps the bytes and
    duration of the last that came out, and its first element with any plan."""

    def __init__(self, part, caps, *buffers):
        pipeline = Gst.parse_launch(
            f'appsrc name=in format=time caps="{caps}" ! {part} ! '
            "appsink name=out sync=false wait-on-eos=false")
        source = pipeline.get_by_name("in")
        try:
            play_to_end(pipeline, buffers, part)
            for _ in buffers:
                sample = pipeline.get_by_name("out").emit("pull-sample")
            output = sample.get_buffer()
            self.duration = output.duration
            self.bytes = np.frombuffer(
                output.extract_dup(0, output.get_size()), np.uint8)
            self.element = source.get_static_pad("src").get_peer().get_parent()
            if self.element.find_property("plan"):
                self.plan = self.element.get_property("plan")
        finally:
            pipeline.set_state(Gst.State.NULL)
