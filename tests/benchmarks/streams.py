# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whole pipelines, beside plain PCIe copies, OpenGL and FFmpeg."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import references
from case import (HEIGHT, PIPELINE, WIDTH, Case, TimeLimit, random_array,
                  sets_for)
from filters import GAUSSIANS, textured
from product import DIRECTIONS, PIPELINE_SECONDS
from timing import Contender, Failure, Pace

CAPS = "video/x-raw,format={},width={},height={},framerate=60/1"
RGBA = CAPS.format("RGBA", WIDTH, HEIGHT)
COLORS = np.array([[.6, .3, .1], [.2, .7, .1], [.1, .3, .6]])

TRANSPOSE = "cltranspose ! queue"
CHAIN = ("cltranspose ! climagefilter ! clmatmul matrix="
         + ";".join(",".join(map(str, row)) for row in COLORS) + " ! queue")
GL = ("glupload ! glvideoflip video-direction=ul-lr ! gldownload "
      "! video/x-raw,format=RGBA ! queue")

BLEND = """
kernel void blend(write_only image2d_t dst, unsigned int index,
                  read_only image2d_t a, read_only image2d_t b)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));

    write_imagef(dst, at, mix(read_imagef(a, at), read_imagef(b, at), 0.25f));
}
"""

# Pools have stopped growing by the end of the warm-up.
READ_ALL = f"--warm-up 52 --readers {min(8, max(os.cpu_count() // 2, 1))}"


def has_gl(product):
    return subprocess.run(
        f"gst-launch-1.0 videotestsrc num-buffers=1 ! {GL} ! fakesink".split(),
        env=product.environment, capture_output=True).returncode == 0


def run_length(product, frames):
    return lambda _: frames // 10 if product.is_cpu() else frames


def link(product, name, frame, ways, down_size=None):
    """Copies the frame in each of `ways` in turn, which are (up, down). Where
    pinned memory lies changes its rate, so like a pipeline each round takes
    its own. With `down_size`, only so many of its bytes come down."""
    up_bytes = np.frombuffer(frame, np.uint8)
    down_bytes = up_bytes[:down_size]
    expected = np.concatenate([up_bytes, down_bytes])
    both = np.empty_like(expected)

    def timed(count):
        handle = product.link_open(product.queue(), frame.ctypes.data,
                                   up_bytes.size, down_bytes.size)
        product.link_copy(handle, True, True, 20)
        start = time.perf_counter()
        for up, down in ways:
            product.link_copy(handle, up, down, count)
        seconds = (time.perf_counter() - start) / count
        product.link_read(handle, both.ctypes.data)
        product.link_close(handle)
        return seconds

    return Contender(name, timed, lambda: both,
                     verify=lambda result, _: (result == expected).all(),
                     round_seconds=PIPELINE_SECONDS)


def two_way_link(product, frame):
    if product.is_cpu():
        return []
    return [link(product, "link, both ways", frame, [(True, True)])]


def frame_and_transposed():
    frame = textured(HEIGHT, WIDTH, 4)
    return frame, np.ascontiguousarray(frame.transpose(1, 0, 2))


def chain_check(transposed):
    """Each of the two elements that round may be off by one."""
    expected = GAUSSIANS[6].of_rgba(transposed)
    expected[..., :3] = expected[..., :3] @ COLORS.T
    return lambda result, _: np.abs(result - expected).max() <= 2


def frame_rate(product):
    frame, transposed = frame_and_transposed()

    def pipeline(name, elements, pool, frames=500):
        return product.pipeline(name, elements, RGBA, frame, transposed,
                                f"{READ_ALL} {pool}",
                                run_length(product, frames))

    chain = pipeline("chain of three", CHAIN, "--pool")
    chain.verify = chain_check(transposed)
    contenders = [pipeline("ours", TRANSPOSE, "--pool"),
                  pipeline("from pageable memory", TRANSPOSE, ""), chain,
                  *two_way_link(product, frame)]
    if not product.is_cpu() and has_gl(product):
        contenders += [pipeline("OpenGL", GL, "", 50),
                       pipeline("OpenGL from its own pool", GL, "--pool", 100)]
    # On a shared host, PCIe's rate moves by a tenth from run to run.
    return Case(contenders, transposed, references.is_exact, 1, "frames/s",
                pace=PIPELINE if product.is_cpu()
                else Pace(rounds=11, budget=10))


def delay(product):
    frame, transposed = frame_and_transposed()

    def pipeline(name, options):
        return product.pipeline(name, TRANSPOSE, RGBA, frame, transposed,
                                "--readers 0 " + options, lambda _: 40,
                                "delay")

    kernel = product.operation(
        "kernel", product.turn(b"RGBA", WIDTH, HEIGHT, DIRECTIONS["ul-lr"]),
        frame, transposed, sets_for(frame))
    steps = kernel
    if not product.is_cpu():
        copies = link(product, "", frame, [(True, False), (False, True)])
        steps = Contender(
            "upload + kernel + download",
            lambda count: copies.time(count) + kernel.time(count),
            kernel.result, verify=lambda result, expected: (
                references.is_exact(result, expected)
                and copies.verify(copies.result(), None)))
    return Case([pipeline("ours", "--pool --one-at-a-time"),
                 pipeline("at 60 frames/s", "--pool --pace 60"),
                 pipeline("from pageable memory", "--one-at-a-time"), steps],
                transposed, references.is_exact, 1, "frames/s", pace=PIPELINE)


def odd_width(product):
    """In GStreamer's layout, such rows start anywhere in a cache line."""
    contenders = []
    for name, width in ("ours", WIDTH - 1), ("at 3840", WIDTH):
        frame = textured(HEIGHT, width, 4)
        transposed = np.ascontiguousarray(frame.transpose(1, 0, 2))
        contenders.append(product.pipeline(
            name, CHAIN, CAPS.format("RGBA", width, HEIGHT), frame, transposed,
            f"{READ_ALL} --pool", run_length(product, 500)))
        contenders[-1].verify = chain_check(transposed)
    return Case(contenders, None, None, 1, "frames/s", pace=PIPELINE)


def many_pipelines(product):
    planes = [random_array((1080, 1920, 1)), random_array((540, 960, 2))]
    frame, transposed = (
        np.concatenate([plane.transpose(axes).ravel() for plane in planes])
        for axes in [(0, 1, 2), (1, 0, 2)])
    ours = product.pipeline(
        "ours", TRANSPOSE, CAPS.format("NV12", 1920, 1080), frame, transposed,
        "--pool --streams 16 --warm-up 52", run_length(product, 400))
    return Case([ours, *two_way_link(product, frame)], transposed,
                references.is_exact, 1, "frames/s", pace=PIPELINE)


def ffmpeg_blend(product, folder, like):
    """Each input is read once and then repeated in memory. The time of a short
    run is taken off, so that starting and compiling do not count."""
    device = product.name.split(",")[0]
    source = f"-f rawvideo -pixel_format rgba -video_size {WIDTH}x{HEIGHT} -i"

    def run(frames, output):
        upload = f"loop=loop={frames - 1}:size=1,setpts=N,hwupload"
        start = time.perf_counter()
        done = subprocess.run(
            ["ffmpeg", "-init_hw_device", f"opencl=cl:,device_name={device}",
             *f"-y -nostdin -v error -filter_hw_device cl {source} a {source} "
             f"b -filter_complex [0]{upload}[a];[1]{upload}[b];[a][b]"
             "program_opencl=source=blend.cl:kernel=blend:inputs=2,hwdownload,"
             f"format=rgba -vsync passthrough {output}".split()], cwd=folder)
        if done.returncode != 0:
            raise Failure(f"ffmpeg ended with status {done.returncode}.")
        return time.perf_counter() - start

    def timed(_):
        frames = 20 if product.is_cpu() else 200
        return (run(2 + frames, "-f null -") - run(2, "-f null -")) / frames

    def result():
        run(2, "-f rawvideo out")
        return np.fromfile(folder / "out", np.uint8).reshape(2, *like.shape)[1]

    return Contender("FFmpeg program_opencl", timed, result)


def blend(product):
    frames = np.stack([textured(HEIGHT, WIDTH, 4),
                       random_array((HEIGHT, WIDTH, 4))])
    temporary = tempfile.TemporaryDirectory()
    product.cleanups.append(temporary.cleanup)
    folder = Path(temporary.name)
    frames[0].tofile(folder / "a")
    frames[1].tofile(folder / "b")
    (folder / "blend.cl").write_text(BLEND)

    # A CPU takes a tenth of a second or more over each frame.
    options = "--warm-up 4" if product.is_cpu() else READ_ALL
    contenders = [
        product.pipeline(
            name, f"clkernel name=side source-location={folder}/blend.cl ! "
            "queue", RGBA, frames[0], frames[0],
            f"{options} {pool} --side {folder}/b",
            lambda _: 20 if product.is_cpu() else 500)
        for name, pool in [("ours", "--pool"), ("from pageable memory", "")]]
    if not product.is_cpu():
        contenders.append(link(product, "link, two up and one down", frames,
                               [(True, True)], frames[0].nbytes))
    if shutil.which("ffmpeg"):
        contenders.append(ffmpeg_blend(product, folder, frames[0]))
    # OpenCL lets a write be off by 0.6 of a code.
    return Case(contenders,
                np.float32(0.75) * frames[0] + np.float32(0.25) * frames[1],
                lambda result, exact: np.abs(result - exact).max() <= 0.6,
                1, "frames/s", pace=PIPELINE)


def cpu_time(product):
    frame, transposed = frame_and_transposed()
    ways = [("ours", TRANSPOSE, "--pool"),
            ("from pageable memory", TRANSPOSE, "")]
    if not product.is_cpu() and has_gl(product):
        ways += [("OpenGL", GL, "")]
    return Case([product.pipeline(name, elements, RGBA, frame, transposed,
                                  f"--pace 60 --readers 0 {pool}",
                                  lambda _: 40, "cpu")
                 for name, elements, pool in ways],
                transposed, references.is_exact, 1, "frames/s", pace=PIPELINE)


def first_frame(product):
    frame, transposed = frame_and_transposed()
    folder = tempfile.TemporaryDirectory()
    product.cleanups.append(folder.cleanup)
    fresh = itertools.count()

    def caches(name, **more):
        """Ours, PoCL's and NVIDIA's. GStreamer's registry stays."""
        path = Path(folder.name, str(name))
        return {"XDG_CACHE_HOME": path, "POCL_CACHE_DIR": path / "pocl",
                "CUDA_CACHE_PATH": path / "nvidia", "GST_CL_CACHE_SIZE": "",
                "GST_REGISTRY": os.environ.get(
                    "GST_REGISTRY", Path(folder.name, "registry")), **more}

    ways = {
        "ours": lambda: caches("warm"),
        "with only the driver's cache":
            lambda: caches("driver", GST_CL_CACHE_SIZE="0"),
        "cold": lambda: caches(next(fresh)),
    }
    return Case([product.pipeline(name, CHAIN, RGBA, frame, transposed,
                                  "--pool --readers 0 --warm-up 0",
                                  lambda _: 1, "first", environment)
                 for name, environment in ways.items()],
                transposed, chain_check(transposed), 1, "starts/s",
                pace=PIPELINE)


def cases_for(product):
    def on_gpu(targets):
        return type(targets)() if product.is_cpu() else targets

    return {
        "stream of 4K RGBA, frame rate": (
            frame_rate, on_gpu({"link, both ways": 0.85, "OpenGL": 4}),
            on_gpu([TimeLimit("from pageable memory", 0.5, "OpenGL"),
                    TimeLimit("chain of three", 1.11, "ours")])),
        "stream of RGBA 3839 wide, chain of three": (
            odd_width, {}, [TimeLimit("ours", 1.15, "at 3840")]),
        "stream of 4K RGBA, one frame's delay": (
            delay, {},
            on_gpu([TimeLimit("ours", 1.25, "upload + kernel + download")])),
        "streams of 1080p NV12, 16 at once": (
            many_pipelines, on_gpu({"link, both ways": 0.8})),
        "streams of 4K RGBA, a blend of two in clkernel": (
            blend, on_gpu({"FFmpeg program_opencl": 5,
                           "link, two up and one down": 0.85})),
        "stream of 4K RGBA at 60 frames/s, processor time": (
            cpu_time, {}),
        "stream of 4K RGBA, time to the first frame": (first_frame, {}),
    }
