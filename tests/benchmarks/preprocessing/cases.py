# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases of clpreprocess."""

from dataclasses import replace
from functools import partial

from case import PIPELINE, Case
from conversions import frames
from conversions.cases import DEFAULT_METHOD
from preprocessing import cuda, opencv, reference
from preprocessing.jobs import MEAN, SOURCE, STD, Job
from product import METHODS
from streams import READ_ALL, link

FRAME = Job(640, "float32", "letterbox")
REGIONS = Job(224, "float16", "stretch", 64)
LINK = "link, both ways"


def ours(product, job, name, method=DEFAULT_METHOD, regions_change=False):
    op = product.preprocess(
        SOURCE.caps.encode(), job.side, job.side, job.type.encode(),
        job.fit.encode(), METHODS[method], MEAN.ctypes.data, STD.ctypes.data,
        job.n_regions)
    set_regions = [partial(product.preprocess_regions, op, each.ctypes.data,
                           job.n_regions) for each in job.regions]
    if job.n_regions:
        set_regions[-1]()
    contender = product.operation(
        name, op, frames.noisy(SOURCE), job.black(), job.sets,
        set_regions if regions_change else None)
    return replace(contender, verify=reference.check(job, method))


def on_device(product, job):
    changing = partial(ours, product, job, regions_change=job.n_regions > 0)
    contenders = [changing("ours")]
    if job.n_regions:
        contenders += [ours(product, job, "ours, fixed regions"),
                       changing("ours, bilinear", "bilinear")]
    return Case([*contenders, *cuda.all_for(product, job),
                 *opencv.all_for(product, job)], None, None, 1, "frames/s",
                job.sets)


def whole_pipeline(product, job):
    """The link carries a frame up while it carries a tensor's bytes down."""
    frame, tensor = frames.noisy(SOURCE), job.black()
    mean, std = (",".join(map(str, each)) for each in (MEAN, STD))
    elements = (f"clpreprocess width={job.side} height={job.side} "
                f"type={job.type} fit={job.fit} mean={mean} std={std} ! queue")

    def pipeline(name, pool):
        return product.pipeline(name, elements, SOURCE.caps, frame, tensor,
                                f"{READ_ALL} {pool}", lambda _: 1000)

    return Case([pipeline("ours", "--pool"),
                 pipeline("from pageable memory", ""),
                 link(product, LINK, frame, [(True, True)], tensor.nbytes)],
                None, reference.check(job, DEFAULT_METHOD), 1, "frames/s",
                pace=PIPELINE)


def cases_for(product):
    def case(job, where, prepare, targets):
        return f"preprocess {job}, {where}", (partial(prepare, job=job),
                                              targets)

    if product.is_cpu():
        return dict([case(FRAME, "on the device", on_device, {opencv.NAME: 2}),
                     case(REGIONS, "on the device", on_device, {})])
    targets = {cuda.LIBRARIES: 4, cuda.COMPILED: 4}
    return dict([case(FRAME, "on the device", on_device, targets),
                 case(REGIONS, "on the device", on_device, targets),
                 case(FRAME, "host to host", whole_pipeline, {LINK: 0.85})])
