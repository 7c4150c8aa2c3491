# SPDX-License-Identifier: LGPL-2.1-or-later
"""The tune property: each element with its default plan and with a poor one,
and with what tuning makes of each. Nothing is kept in the cache folder."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np

import references
from case import Case, Entry, TimeLimit, random_array, sets_for
from conversions import frames, reference
from timing import Pace

LIMITS = [TimeLimit("tuned", 1.03, "default"),
          TimeLimit("tuned from poor", 1.11, "default"),
          TimeLimit("tuned from poor", 1.11, "tuned")]
# Enough that the one download, whose time is subtracted, hardly matters.
LEAST_FRAMES_ON_GPU = 400
PLAN = re.compile(r"<timed> cl-plan,.* kernel=.string.(\w+), "
                  r"tile-width=.uint.(\d+), tile-height=.uint.(\d+), "
                  r"work-group-size=.uint.(\d+)")
MIRRORED_NEGATIVE = (
    "kernel void mirror (write_only image2d_t dst, uint index, "
    "read_only image2d_t src) { int x = get_global_id (0), "
    "y = get_global_id (1); write_imagef (dst, (int2) (x, y), 1 - "
    "read_imagef (src, (int2) (get_global_size (0) - 1 - x, y))); }")


@dataclass
class Work:
    element: str
    caps: str
    source: np.ndarray
    # Computes the reference, and returns a check of the output's bytes.
    new_check: Callable[[], Callable[[np.ndarray], bool]]
    output_caps: str = "ANY"
    poor_tile: int = 16

    def elements(self, tune):
        return (f"clupload ! {self.element} name=timed tune={tune} ! "
                f'cldownload ! capsfilter caps="{self.output_caps}"')

    def environment(self, product, is_poor):
        limits = [product.environment.get("GST_CL_LIMITS", "")]
        return {"GST_CL_CACHE_SIZE": "0", "GST_CL_LIMITS": ",".join(
            limits + is_poor * [f"preferred-tile={self.poor_tile}"])}


def random_frame(size):
    video = frames.Video("RGBA", size)
    frame = random_array((video.height, video.width, 4))
    frame[..., 3] = 255
    return video.caps, frame


def is_near(expected, bound, dtype=np.uint8):
    """Bytes wrap round when they are subtracted, but only equals give 0."""
    return lambda got: abs(
        got.view(dtype).reshape(expected.shape) - expected).max() <= bound


def rotation(size, _):
    caps, frame = random_frame(size)
    return Work("cltranspose video-direction=90r", caps, frame,
                lambda: is_near(np.rot90(frame, -1), 0))


def blur(size, _):
    caps, frame = random_frame(size)

    def across(plane):
        return references.sum_down(np.ascontiguousarray(plane.swapaxes(0, 1)),
                                   references.gaussian_weights(3, 9))

    return Work("climagefilter sigma=3 radius=9", caps, frame,
                lambda: is_near(across(across(frame)), 1))


def product_of_matrices(size, folder):
    side = 2048 if size == "4K" else 768
    a, b = np.random.default_rng().standard_normal((2, side, side), np.float32)
    np.save(folder / "b.npy", b)
    return Work(
        f"clmatmul matrix-location={folder / 'b.npy'}",
        "other/tensors,format=static,num_tensors=1,framerate=0/1,"
        f"types=float32,dimensions=(string){side}:{side}", a,
        lambda: is_near(a.astype(float) @ b, 1e-4 * side**0.5, np.float32))


def scaling(size, _):
    source = frames.Video("NV12", size)
    output = frames.Video("RGBA", "1080p" if size == "4K" else "640x360")

    def new_check():
        check = reference.check(source, output, "lanczos")
        return lambda got: check(got, None)

    return Work("clconvertscale method=lanczos", source.caps,
                frames.noisy(source), new_check, output.caps)


def preprocessing(size, _):
    caps, frame = random_frame(size)
    height, width = frame.shape[0] // 3, frame.shape[1] // 3

    def new_check():
        means = frame[..., :3].reshape(height, 3, width, 3, 3).mean((1, 3))
        return is_near(np.moveaxis(means, 2, 0) / 255, 1e-5, np.float32)

    return Work(f"clpreprocess width={width} height={height} method=area",
                caps, frame, new_check)


def user_kernel(size, _):
    caps, frame = random_frame(size)
    return Work(f'clkernel source="{MIRRORED_NEGATIVE}"', caps, frame,
                lambda: is_near(255 - frame[:, ::-1], 0), poor_tile=2)


WORKS = {"cltranspose 90r RGBA": rotation,
         "climagefilter gaussian 3 RGBA": blur,
         "clmatmul float32": product_of_matrices,
         "clconvertscale lanczos NV12 to RGBA": scaling,
         "clpreprocess area RGBA to a third": preprocessing,
         "clkernel mirrored negative RGBA": user_kernel}


def compile_candidates(product, new_work):
    """A search of each kind fills the driver's own cache. Those that count
    must run alone, and would otherwise take ten seconds each."""
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name)
    work = new_work("1080p" if product.is_cpu() else "4K", path)
    work.source.tofile(path / "in")
    searches = []
    for is_poor in False, True:
        searches.append(subprocess.Popen(
            [product.folder / "tests/benchmarks/resident", work.caps,
             work.elements(True), path / "in", path / "out", "1"],
            stdin=subprocess.DEVNULL,
            env={**product.environment, **work.environment(product, is_poor)}))
    check = work.new_check()
    for search in searches:
        search.wait()
    return work, check, folder


def compare_plans(product, prepared):
    work, check, folder = prepared
    product.cleanups.append(folder.cleanup)
    sets = sets_for(work.source)

    def start(name, tune, is_poor):
        log = Path(folder.name, name)
        return log, product.resident(
            name, work.elements(tune), work.caps, work.source, sets,
            1 if product.is_cpu() else LEAST_FRAMES_ON_GPU,
            environment={**work.environment(product, is_poor),
                         "GST_DEBUG": "clelement:4", "GST_DEBUG_NO_COLOR": "1",
                         "GST_DEBUG_FILE": str(log)})

    def ready(log, contender):
        contender.time(1)
        contender.detail = "{}, {}x{}, {} items".format(
            *PLAN.search(log.read_text()).groups())
        contender.round_seconds = 0.1 if product.is_cpu() else 0.03
        return contender

    untuned = [start("default", False, False), start("poor", False, True)]
    default, poor = (ready(*each) for each in untuned)
    return Case(
        [default, ready(*start("tuned", True, False)), poor,
         ready(*start("tuned from poor", True, True))],
        None, lambda got, _: check(got), 1, "frames/s", sets,
        pace=Pace(rounds=15 if product.is_cpu() else 5))


def cases_for(product):
    return {f"tuning {name}": Entry(
        compare_plans, limits=LIMITS,
        ahead=partial(compile_candidates, product, new_work))
        for name, new_work in WORKS.items()}
