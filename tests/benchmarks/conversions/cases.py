# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of clconvertscale."""

from dataclasses import replace
from functools import partial

from case import FOOTPRINT, PIPELINE, Case, Entry, TimeLimit, sets_for
from conversions import cuda, frames, npp, reference
from conversions.frames import Video
from product import METHODS
from streams import READ_ALL

RGBA, NV12, I420, PQ = map(Video, ["RGBA", "NV12", "I420", "P010_10LE"])
RGBA_1080P, NV12_1080P = Video("RGBA", "1080p"), Video("NV12", "1080p")
DEFAULT_METHOD = "bilinear2"
# Its fixed-point arithmetic is off by up to 6.5 codes on the smooth frames.
VIDEOCONVERTSCALE_BOUND = 8


def sets_between(source, output):
    return FOOTPRINT // (source.empty().nbytes + output.empty().nbytes)


def new_op(product, source, output, method):
    return product.convert(source.caps.encode(), output.caps.encode(),
                           METHODS[method], source.is_pq, reference.PQ_PEAK)


def ours(product, name, verify, source, output, method):
    contender = product.operation(
        name, new_op(product, source, output, method), frames.noisy(source),
        output.empty(), sets_between(source, output))
    return replace(contender, verify=verify)


def entry_of(prepare, jobs, targets, limits=()):
    """`jobs` has the source, output and method of each of our contenders."""
    return Entry(
        partial(prepare, jobs=jobs), targets, limits,
        lambda: [reference.check(*job) for job in jobs],
        [lambda product, job=job: new_op(product, *job) for job in jobs])


def case_of(contenders, source, output):
    """Each contender has its own verify."""
    moved = source.empty().nbytes + output.empty().nbytes
    return Case(contenders, None, None, moved / 1e9, "GB/s",
                sets_between(source, output))


def convert(product, checks, jobs):
    """The copy is of a 4K RGBA frame, whatever is converted."""
    source, output, _ = jobs[0]
    contenders = [ours(product, "ours", checks[0], *jobs[0])]
    if (source, output) == (NV12, RGBA):
        sets = sets_between(source, output)
        contenders += [*npp.nv12_to_rgb(product, source, sets),
                       *cuda.on_device(product, source, output, sets)]
    copied = frames.noisy(RGBA)
    contenders.append(product.device_copy(copied, sets_for(copied)))
    contenders[-1].detail = str(RGBA)
    return replace(case_of(contenders, source, output), work=1,
                   unit="frames/s")


def scale(product, checks, jobs):
    """RGBx is the work that NPP does, which does not weight by alpha."""
    source, output, method = jobs[0]
    return case_of([
        ours(product, "ours", checks[0], *jobs[0]),
        ours(product, "ours, RGBx", checks[1], *jobs[1]),
        *npp.resize(product, source, output, method,
                    sets_between(source, output))], source, output)


def whole_pipeline(product, source, output, method):
    """Every source takes the pool that it is offered, and every sink reads the
    whole frame. On a GPU, a queue lets the sink read during the next frame."""
    cpu = product.is_cpu()
    options, tail = ("", "") if cpu else (READ_ALL, " ! queue")

    def pipeline(name, elements, frame, verify, pool="--pool", detail="",
                 environment=dict, least=5 if cpu else 500):
        """A run takes about half a second, or `least` frames if longer."""
        contender = product.pipeline(
            name, elements + tail, source.caps, frame, output.empty(),
            f"{options} {pool}", lambda count: max(5 * count, least),
            environment=environment)
        return replace(contender, verify=verify, detail=detail)

    def peer(name, elements, bound=reference.PEER_BOUND, **more):
        return pipeline(name, elements, frames.smooth(source, output),
                        reference.peer_check(source, output, bound), **more)

    own = (f"clconvertscale method={method} ! {output.caps}",
           frames.noisy(source), reference.check(source, output, method))
    contenders = [pipeline("ours", *own)]
    if not cpu:
        contenders.append(pipeline("from pageable memory", *own, pool=""))
    # videoconvertscale does not map tones.
    if cpu and not source.is_pq:
        contenders.append(peer(
            "videoconvertscale",
            f"videoconvertscale n-threads=2 method={method} ! {output.caps}",
            VIDEOCONVERTSCALE_BOUND))
    if (environment := cuda.environment_for(product)) is not None:
        contenders += [
            peer(cuda.NAME, cuda.elements(output, between), detail=detail,
                 environment=lambda: environment, least=150)
            for between, detail in [("", ""),
                                    ("queue !", "a queue after the upload")]]
    return Case(contenders, None, None, 1, "frames/s", pace=PIPELINE)


def name_of(source, output, method=DEFAULT_METHOD):
    if source.size == output.size:
        return f"convert {source} to {output.format}"
    return f"scale {source} to {output}, {method}"


def device_cases(gpu):
    def conversion(source, output, targets=(), limits=()):
        return name_of(source, output) + ", on the device", entry_of(
            convert, [(source, output, DEFAULT_METHOD)],
            dict(targets) if gpu else {}, limits if gpu else [])

    def scaling(source, output, method, speedup):
        has_target = gpu and npp.can_resize(source, output, method)
        padded = (replace(each, format="RGBx") for each in (source, output))
        return name_of(source, output, method) + ", on the device", entry_of(
            scale, [(source, output, method), (*padded, method)],
            {"NPP": speedup} if has_target else {})

    speedups = {"bilinear": 1, "area": 1, "catrom": 1.5, "lanczos": 1.5,
                "bilinear2": None}
    return [
        conversion(NV12, RGBA, {"NPP": 2, cuda.NAME: 1}),
        conversion(PQ, NV12, limits=[TimeLimit("ours", 3, "device copy")]),
        conversion(RGBA, NV12), conversion(NV12, I420),
        conversion(NV12, NV12_1080P), conversion(NV12, RGBA_1080P),
        *(scaling(source, output, method, speedup)
          for source, output in [(RGBA, RGBA_1080P),
                                 (RGBA, Video("RGBA", "640x360")),
                                 (RGBA_1080P, RGBA)]
          for method, speedup in speedups.items())]


def pipeline_cases(gpu):
    def pipeline(source, output, targets=(), method=DEFAULT_METHOD):
        return name_of(source, output, method) + ", host to host", (
            partial(whole_pipeline, source=source, output=output,
                    method=method), dict(targets))

    if gpu:
        return [pipeline(NV12, output, {cuda.NAME: 1.5})
                for output in (RGBA, NV12_1080P)]
    return [pipeline(NV12, RGBA, {"videoconvertscale": 2}),
            pipeline(NV12, NV12_1080P, {"videoconvertscale": 1}, "lanczos"),
            pipeline(I420, RGBA), pipeline(RGBA, I420),
            pipeline(NV12, NV12_1080P), pipeline(PQ, NV12)]


def cases_for(product):
    gpu = not product.is_cpu()
    return dict(device_cases(gpu) + pipeline_cases(gpu))
