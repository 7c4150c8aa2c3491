# SPDX-License-Identifier: LGPL-2.1-or-later
"""The product's own code: its operations through bridge.c, and its elements
through pipeline.c and resident.c."""

import json
import os
import subprocess
import tempfile
from ctypes import (CDLL, c_char_p, c_double, c_int, c_size_t, c_uint,
                    c_uint64, c_void_p, create_string_buffer)
from pathlib import Path

import numpy as np

from timing import Contender, Failure, ask, repeat

DIRECTIONS = {"90r": 1, "180": 2, "ul-lr": 6}
COMPONENTS = {"auto": 0, "all": 3}
METHODS = {"bilinear": 1, "bilinear2": 2, "catrom": 3, "lanczos": 5, "area": 6}
SAMPLINGS = {"auto": 0, "image": 1, "buffer": 2}
# The least length of a round that runs in a pipeline.
PIPELINE_SECONDS = 0.1

SIGNATURES = {
    "open": (c_char_p, c_char_p),
    "is_cpu": (c_int,),
    "queue": (c_void_p,),
    "finish": (None,),
    "use_device_clock": (None,),
    "device_seconds": (c_double,),
    "handle": (c_void_p, c_void_p),
    "upload": (c_void_p, c_void_p, c_size_t),
    "download": (None, c_void_p, c_void_p, c_size_t),
    "release": (None, c_void_p),
    "copy": (None, c_void_p, c_void_p, c_size_t),
    "force_tile": (None, c_uint),
    "turn": (c_void_p, c_char_p, c_uint, c_uint, c_int),
    "permute": (c_void_p, c_void_p, c_uint, c_char_p),
    "set_regions": (None, c_void_p, c_uint),
    "filter": (c_void_p, c_char_p, c_uint, c_uint, c_char_p, c_double, c_uint,
               c_void_p, c_int, c_int),
    "matmul": (c_void_p, *[c_uint] * 8),
    "color": (c_void_p, c_char_p, c_uint, c_uint),
    "convert": (c_void_p, c_char_p, c_char_p, c_int, c_int, c_double),
    "preprocess": (c_void_p, c_char_p, c_uint, c_uint, c_char_p, c_char_p,
                   c_int, c_void_p, c_void_p, c_uint),
    "preprocess_regions": (None, c_void_p, c_void_p, c_uint),
    "load": (None, c_void_p, c_void_p),
    "describe": (c_char_p, c_void_p, c_char_p, c_size_t),
    "enqueue": (None, c_void_p, c_void_p, c_void_p),
    "allocate": (c_void_p, c_void_p, c_size_t),
    "enqueue_upload": (None, c_void_p, c_void_p, c_void_p),
    "image": (c_void_p, c_void_p, c_size_t, c_size_t, c_uint),
    "fill_image": (None, c_void_p, c_void_p, *[c_size_t] * 3),
    "set_image": (None, c_void_p, c_uint, c_void_p),
    "free_image": (None, c_void_p),
    "free": (None, c_void_p),
    "local_memory": (c_uint64,),
    "build": (c_void_p, c_char_p, c_char_p, c_char_p, c_size_t),
    "launch": (None, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t,
               c_size_t),
    "free_kernel": (None, c_void_p),
    "link_open": (c_void_p, c_void_p, c_void_p, c_size_t, c_size_t),
    "link_copy": (None, c_void_p, c_int, c_int, c_uint),
    "link_read": (None, c_void_p, c_void_p),
    "link_close": (None, c_void_p),
}


def poisoned(like):
    """All bits set, which no result is, and which floats read as NaN."""
    return np.full(like.nbytes, 255, np.uint8).view(like.dtype).reshape(
        like.shape)


class Product:
    def __init__(self, build, device, device_clock=False):
        self.folder = Path(build)
        self.cleanups = []
        self.shared = {}
        self.environment = dict(
            os.environ, GST_PLUGIN_PATH=str(self.folder / "gst/elements"))
        if device != "auto":
            self.environment["GST_CL_DEVICE"] = device
        bridge = CDLL(str(self.folder / "tests/benchmarks/libbridge.so"))
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(bridge, "bridge_" + name)
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)
        self.name = self.open(device.encode()).decode()
        # Some loaders cut OCL_ICD_FILENAMES off at its first colon, in place.
        # A child process would then see only the first driver.
        os.environ.update(os.environ.copy())
        self.device_clock = device_clock
        if device_clock:
            self.use_device_clock()

    def clean_up(self):
        while self.cleanups:
            self.cleanups.pop()()
        self.shared.clear()

    def buffer(self, array):
        memory = self.upload(array.ctypes.data, array.nbytes)
        self.cleanups.append(lambda: self.release(memory))
        return self.handle(memory)

    def copies(self, key, array, count):
        """Buffers that start as `array`, which a case's contenders share."""
        # Keeping the array keeps its id from being used again.
        _, buffers = self.shared.setdefault(key, (array, []))
        while len(buffers) < count:
            buffers.append(self.buffer(array))
        return buffers[:count]

    def transpose(self, array, axes):
        """The operation for numpy.transpose(array, axes)."""
        sizes = (c_uint * 4)(*(*reversed(array.shape), 1, 1)[:4])
        return self.permute(sizes, array.itemsize,
                            ",".join(map(str, axes)).encode())

    def on_device(self, name, step, source, like, sets):
        """A contender that queues step(input, output) on `sets` buffers."""
        return self.on_sets(name, lambda _, a, b: step(a, b), source, like,
                            sets)

    def on_sets(self, name, step, source, like, sets):
        """The same for step(index of the set, input, output). Only the last
        output, which is verified, is the contender's own."""
        inputs = self.copies(("input", id(source)), source, sets)
        poison = poisoned(like)
        outputs = [*self.copies(("output", like.nbytes), poison, sets - 1),
                   self.buffer(poison)]

        def result():
            array = np.empty(like.shape, like.dtype)
            self.download(outputs[-1], array.ctypes.data, array.nbytes)
            return array

        on_host_clock = repeat(
            lambda i: step(i % sets, inputs[i % sets], outputs[i % sets]),
            self.finish)

        def on_device_clock(count):
            on_host_clock(count)
            return self.device_seconds() / count

        return Contender(
            name, on_device_clock if self.device_clock else on_host_clock,
            result)

    def operation(self, name, op, source, like, sets, before=None):
        """`before` has a function for each set, which precedes its launch."""
        def step(index, a, b):
            if before:
                before[index]()
            self.enqueue(op, a, b)

        self.cleanups.append(lambda: self.free(op))
        contender = self.on_sets(name, step, source, like, sets)
        text = create_string_buffer(100)
        contender.sampling = self.describe(op, text, len(text)).decode()
        contender.detail = text.value.decode()
        return contender

    def uploading(self, name, op, source):
        """Each repetition starts from a buffer that the host wrote, like those
        of the pool that the elements offer."""
        memory = self.allocate(source.ctypes.data, source.nbytes)
        self.cleanups += [lambda: self.free(op), lambda: self.release(memory)]
        return self.on_device(
            name, lambda _, b: self.enqueue_upload(op, memory, b), source,
            source, 1)

    def device_copy(self, source, sets):
        contender = self.on_device(
            "device copy", lambda a, b: self.copy(a, b, source.nbytes),
            source, source, sets)
        contender.verify = lambda result, _: np.array_equal(result, source)
        return contender

    def file_of(self, array):
        """In a folder of its own, which lasts as long as the case."""
        folder = tempfile.TemporaryDirectory()
        self.cleanups.append(folder.cleanup)
        path = Path(folder.name, "in")
        array.tofile(path)
        return path

    def resident(self, name, elements, caps, source, sets, least_frames,
                 side=(), environment=None):
        """Times the one of `elements` that is named "timed", on frames that
        stay on its device. The result is the last frame's bytes. `side` is a
        request pad's name, its caps, and an array of `sets` buffers for it."""
        given = self.file_of(source)
        got = given.with_name("out")
        further = [*side[:2], self.file_of(side[2])] if side else []
        process = subprocess.Popen(
            [self.folder / "tests/benchmarks/resident", caps, elements, given,
             got, str(sets), *further], bufsize=0, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**self.environment, **(environment or {})})
        self.cleanups.append(process.communicate)

        return Contender(name,
                         lambda count: ask(process, max(count, least_frames)),
                         lambda: np.fromfile(got, np.uint8),
                         round_seconds=PIPELINE_SECONDS)

    def pipeline(self, name, elements, caps, source, like, options="",
                 frames=lambda count: max(count, 12), figure="frame",
                 environment=dict):
        """`frames` gives the length of a run, `figure` names what counts of
        it, and `environment` gives each run its further variables."""
        given = self.file_of(source)
        got = given.with_name("out")

        def timed(count):
            run = subprocess.run(
                [self.folder / "tests/benchmarks/pipeline", *options.split(),
                 caps, elements, given, got, str(frames(count))],
                env={**self.environment, **environment()},
                stdout=subprocess.PIPE)
            if run.returncode != 0:
                raise Failure(f"{elements} ended with status "
                              f"{run.returncode}.")
            return json.loads(run.stdout)[figure]

        return Contender(
            name, timed,
            lambda: np.fromfile(got, like.dtype).reshape(like.shape),
            round_seconds=PIPELINE_SECONDS)
