# SPDX-License-Identifier: LGPL-2.1-or-later
"""The peers on a CUDA device. Two things favour them: their border is written
only once, and their tables of regions are built beforehand, so that only the
upload is timed."""

from functools import cache, partial

from peers import cuda_for, optional_module
from preprocessing import reference
from preprocessing.chains import Chains
from preprocessing.npp import Npp
from timing import Contender, Failure, repeat

# The first has only the kernels that NPP and PyTorch ship. In the second,
# PyTorch generates a kernel for this job.
LIBRARIES, COMPILED, CV_CUDA = "NPP/PyTorch", "torch.compile", "CV-CUDA"


def in_turn(steps):
    for step in steps:
        step()


def recorded(torch, steps):
    """One step that replays them as a CUDA graph."""
    in_turn(steps)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        in_turn(steps)
    finally:
        graph.capture_end()
    # The graph uses the steps' buffers, so it has to keep them.
    return [lambda _=steps: graph.replay()]


def contender(torch, job, name, detail, chain, graph=True):
    """The chain is built at its first use, so that it can fail alone."""
    stream = torch.cuda.Stream()
    inputs, outputs = (
        [torch.from_numpy(array).cuda() for _ in range(job.sets)]
        for array in (job.smooth_frame(), job.black()))

    @cache
    def build():
        sets = [chain(frame, regions, job.picture(output)) for
                frame, regions, output in zip(inputs, job.regions.tolist(),
                                              outputs)]
        if graph:
            sets = [recorded(torch, steps) for steps in sets]
        # The result must come from the timed runs.
        job.picture(outputs[-1]).fill_(float("nan"))
        return repeat(lambda i: in_turn(sets[i % job.sets]),
                      torch.cuda.synchronize)

    def timed(count):
        try:
            with torch.cuda.stream(stream):
                return build()(count)
        except (RuntimeError, TypeError, AttributeError) as error:
            raise Failure(str(error)) from error

    shares = reference.BT601 if name == CV_CUDA else reference.BT709
    return Contender(name, timed, lambda: outputs[-1].cpu().numpy(), detail,
                     reference.peer_check(job, shares))


def ways_for_frame(chains):
    return [
        (LIBRARIES, "convert by 709CSC, then super",
         partial(chains.convert_first, twist=False)),
        (LIBRARIES, "convert, then super", chains.convert_first),
        (LIBRARIES, "super, then convert", chains.resize_first),
        (LIBRARIES, "convert, then interpolate", chains.interpolate),
        (COMPILED, "after NPP's super",
         partial(chains.resize_first, fuse=True)),
        (COMPILED, "means of 6x6 pixels", chains.block_means)]


def ways_for_regions(chains):
    """A graph would fix the regions of single resizes, and the sizes of the
    two batches that antialiasing takes. NPP does not antialias a region that
    is reduced along only one axis."""
    convert_first = partial(chains.convert_first, batch=True)
    resize_first = partial(chains.resize_first, batch=True)
    ways = [
        (LIBRARIES, "convert, then linear; aliases",
         partial(convert_first, antialias=False)),
        (LIBRARIES, "linear, then convert; aliases",
         partial(resize_first, antialias=False)),
        (LIBRARIES, "convert, then super; some alias", convert_first, False),
        (LIBRARIES, "super, then convert; some alias", resize_first, False),
        (LIBRARIES, "a call a region; some alias", chains.convert_first,
         False),
        ("NPP, fixed regions", "a graph of calls; some alias",
         chains.convert_first),
        (COMPILED, "after convert and linear; aliases",
         partial(convert_first, antialias=False, fuse=True)),
        (COMPILED, "after NPP's linear; aliases",
         partial(resize_first, antialias=False, fuse=True)),
        (COMPILED, "bilinear gather; aliases", chains.gather)]
    if torchvision := optional_module("torchvision"):
        ways.append((LIBRARIES, "convert, then roi_align; antialiases",
                     partial(chains.roi_align, torchvision=torchvision)))
    return ways


def all_for(product, job):
    torch = cuda_for(product)
    npp = torch and Npp(torch)
    if not npp or not npp.is_installed():
        return []
    chains = Chains(torch, npp, job)
    ways = (ways_for_regions if job.n_regions else ways_for_frame)(chains)
    if cvcuda := optional_module("cvcuda"):
        ways.append((CV_CUDA, "convert, then hq_resize; antialiases",
                     partial(chains.hq_resize, cvcuda=cvcuda), False))
    return [contender(torch, job, *way) for way in ways]
