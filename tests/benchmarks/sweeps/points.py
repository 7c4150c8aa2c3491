# SPDX-License-Identifier: LGPL-2.1-or-later
"""One filter on one format: ours with each sampling, the peers and a copy."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

import references
from case import BRIEF, Case, Entry, sets_for
from filters import Filter
from sweeps import npp, opencv
from sweeps.pictures import Format, Picture

WEIGHTED_BY_ALPHA = "gaussian", "box", "bilateral"


class AnyOf:
    """What is expected of a peer that may follow any of some definitions. The
    later ones are computed only if the first does not fit."""

    def __init__(self, compute, definitions):
        self.first = compute(definitions[0])
        self.compute, self.others = compute, definitions[1:]

    def check(self, *bounds):
        return lambda *both: any(
            expected.check(*bounds)(*both) for expected in
            chain([self.first], map(self.compute, self.others)))


class Sample:
    """A picture, and what we must make of it."""

    def __init__(self, spec, video_format, opaque=False):
        self.spec, self.format = spec, video_format
        self.picture = Picture(video_format, spec.radius, opaque)
        self.windows = [spec.window(steps, span) for steps, (_, span)
                        in zip(video_format.steps, video_format.ranges)]
        self.is_weighted = (video_format.name.startswith("RGBA")
                            and spec.name in WEIGHTED_BY_ALPHA)
        self.expected = replace(self.picture.expected(self.reference),
                                ignores_fourth=video_format.name == "RGBx")

    def reference(self, samples, plane):
        window = self.windows[plane]
        if window.name == "bilateral" and samples.shape[2] == 4:
            colours, fourth = np.split(samples, [3], -1)
            alpha = fourth if self.is_weighted else None
            return np.dstack([window.bilateral(colours, alpha),
                              window.bilateral(fourth)])
        if self.is_weighted:
            return references.weighted_by_alpha(window.of, samples)
        black = self.format.ranges[plane][0] if window.name == "sobel" else 0
        return black + window.of(samples)

    def plain_bilateral(self, definition):
        return self.picture.expected(
            lambda samples, i: self.windows[i].bilateral(samples[..., :3],
                                                         **definition))

    def for_peer(self, peer):
        """The planes that it gets, and what it must make of them."""
        if self.spec.name == "bilateral":
            return ([plane[..., :3] for plane in self.picture.planes],
                    AnyOf(self.plain_bilateral, peer.BILATERALS))
        return self.picture.planes, (
            self.picture.expected(lambda a, i: self.windows[i].of(a))
            if self.is_weighted else self.expected)

    def verify(self, frame, _):
        bound = 0 if self.spec.is_exact else self.format.code
        return self.expected.check(bound, bound)(self.format.planes(frame), _)

    def ours(self, product, name, sampling="auto"):
        frame = self.picture.frame
        op = new_op(self.spec, self.format, sampling, product)
        return replace(
            product.operation(name, op, frame, frame, sets_for(frame)),
            verify=self.verify)


def new_op(spec, video_format, sampling, product):
    return spec.op(product, video_format.name, sampling, video_format.shape)


@dataclass(frozen=True)
class Point:
    spec: Filter
    format: Format
    # Adds ours on other formats, and on a GPU OpenCV for small windows.
    in_detail: bool = False

    @property
    def others(self):
        """The arguments of a Sample for each of our further contenders."""
        if not self.in_detail:
            return {}
        found = {f"ours, {name}": (self.spec, replace(self.format, name=name))
                 for name in ("NV12", "RGBx")}
        found["ours, opaque"] = self.spec, self.format, True
        if self.spec.radius == 100:
            found["ours, radius 5"] = Filter(self.spec.name, 5), self.format
        return found

    def compute_ahead(self, peer):
        sample = Sample(self.spec, self.format)
        return sample, sample.for_peer(peer), {
            name: Sample(*each) for name, each in self.others.items()}

    def prepare(self, peer, product, computed):
        sample, (planes, expected), others = computed
        frame = sample.picture.frame
        contenders = [sample.ours(product, "ours"),
                      sample.ours(product, "image", "image")]
        if contenders[0].sampling == "image":
            contenders.append(sample.ours(product, "buffer", "buffer"))
        contenders += [each.ours(product, name)
                       for name, each in others.items()]
        peers = {peer}
        if self.in_detail and self.spec.radius <= 7:
            peers.add(opencv)
        for each in sorted(peers, key=lambda module: module.NAME):
            contenders += each.all_for(product, planes, sample.windows,
                                       expected, sets_for(frame))
        contenders.append(product.device_copy(frame, sets_for(frame)))
        return Case(contenders, None, None, 2 * frame.nbytes / 1e9, "GB/s",
                    pace=BRIEF)

    def entry(self, product, targets=(), limits=(), place=None):
        peer = opencv if product.is_cpu() else npp
        programs = [(self.spec, self.format, sampling)
                    for sampling in ("auto", "image")]
        programs += [(*each[:2], "auto") for each in self.others.values()]
        return Entry(partial(self.prepare, peer), dict(targets), limits,
                     partial(self.compute_ahead, peer),
                     [partial(new_op, *each) for each in programs], place)


def from_the_host(spec):
    """Each repetition includes an upload."""
    rgba = Format("RGBA", "4K")
    samplings = {"ours": "auto", "image": "image", "buffer": "buffer"}
    programs = {name: partial(new_op, spec, rgba, sampling)
                for name, sampling in samplings.items()}

    def prepare(product, sample):
        frame = sample.picture.frame
        return Case([product.uploading(name, new(product), frame)
                     for name, new in programs.items()],
                    None, sample.verify, 1, "frames/s")

    return Entry(prepare, ahead=partial(Sample, spec, rgba),
                 programs=list(programs.values()))
