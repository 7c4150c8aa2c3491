# SPDX-License-Identifier: LGPL-2.1-or-later
"""The filters on whole frames, over their sizes and over formats."""

from math import ceil

from case import TimeLimit
from filters import GAUSSIANS, Filter
from sweeps.pictures import Format
from sweeps.points import Point, from_the_host

RADII = [1, 2, 3, 5, 7, 12, 13, 25, 50, 100]
SWEEPS = {
    "convolve": [Filter("convolve", side // 2)
                 for side in (3, 5, 7, 9, 11, 15, 21, 31, 45, 63)],
    "bilateral": [Filter("bilateral", side // 2, (side - 1) / 4)
                  for side in (3, 5, 7, 9, 13, 21, 31)],
    "median": [Filter("median", side // 2)
               for side in (3, 5, 7, 9, 11, 15, 21, 31)],
    "gaussian": sorted(
        [*GAUSSIANS.values(),
         *(Filter("gaussian", ceil(3 * sigma), sigma)
           for sigma in (0.8, 3.5, 5, 7, 14, 20, 40, 100))],
        key=lambda spec: spec.radius),
    "box": [Filter("box", radius) for radius in RADII],
    "erode": [Filter("erode", radius) for radius in RADII],
}
FORMATS = ["RGBA", "RGBx", "RGB", "NV12", "I420", "YUY2", "GRAY8",
           "P010_10LE", "RGBA64_LE"]
OVER_FORMATS = [GAUSSIANS[6], Filter("convolve", 7), Filter("median", 3),
                Filter("bilateral", 3, 1.5)]
# These are measured in detail. On a GPU, each may take so many copies' time.
COPIES = {
    GAUSSIANS[1]: 1.4, GAUSSIANS[2]: 1.8, GAUSSIANS[4]: 2.8, GAUSSIANS[7]: 4.5,
    GAUSSIANS[30]: None, Filter("sobel", 1): 1.8, Filter("median", 1): 2,
    Filter("median", 2): 9, Filter("convolve", 3): 5,
    **{Filter(name, 100): None for name in ("box", "erode", "dilate")}}
# By radius, on an H100.
MEDIAN_SECONDS = {3: 450e-6, 4: 800e-6, 7: 2000e-6}
WIDE_GAUSSIAN_SECONDS = 500e-6
CPU_TARGETS = {GAUSSIANS[2]: 1.2, Filter("median", 1): 1,
               Filter("box", 100): 1}
# On a CPU, the largest radii for 4K and for 1080p. Beyond them, it is 360p.
CPU_RADII = {"convolve": (3, 7), "bilateral": (0, 2), "median": (2, 2),
             "gaussian": (30, 512)}
AUTO_IS_FASTEST = [TimeLimit("ours", 1.1, "image")]


def size_for(product, spec):
    if not product.is_cpu() or spec.name not in CPU_RADII:
        return "4K"
    return ["4K", "1080p", "360p"][
        sum(spec.radius > most for most in CPU_RADII[spec.name])]


def gpu_goals(spec):
    least_radius = {"convolve": 4, "bilateral": 3}.get(spec.name)
    limits = []
    if spec.name == "median" and spec.radius in MEDIAN_SECONDS:
        limits.append(TimeLimit("ours", MEDIAN_SECONDS[spec.radius]))
    if spec.name == "gaussian" and spec.sigma >= 20:
        limits.append(TimeLimit("ours", WIDE_GAUSSIAN_SECONDS))
    if spec in COPIES:
        limits.append(TimeLimit("ours, NV12", 0.6, "ours"))
        if COPIES[spec]:
            limits.append(TimeLimit("ours", COPIES[spec], "device copy"))
        if spec.radius == 100:
            limits.append(TimeLimit("ours", 3, "ours, radius 5"))
    is_held = least_radius and spec.radius >= least_radius
    return {"NPP": 2} if is_held else {}, limits


def entry_for(product, spec, video_format, place=None, has_goals=True):
    targets, limits = {}, []
    if has_goals and not product.is_cpu():
        targets, limits = gpu_goals(spec)
    elif has_goals and spec in CPU_TARGETS:
        targets = {"OpenCV": CPU_TARGETS[spec]}
    return Point(spec, video_format, has_goals and spec in COPIES).entry(
        product, targets, limits + AUTO_IS_FASTEST,
        place and {**place, "frame": video_format.size})


def over_sizes(product):
    for name, specs in SWEEPS.items():
        for spec in specs:
            rgba = Format("RGBA", size_for(product, spec))
            sigma = f", sigma {spec.sigma:g}" if name == "gaussian" else ""
            place = {"sweep": name, "x": 2 * spec.radius + 1,
                     "label": str(spec).split()[1] + sigma}
            yield (f"sweep {spec}{sigma}, {rgba.size}",
                   entry_for(product, spec, rgba, place))


def over_formats(product):
    for spec in OVER_FORMATS:
        size = size_for(product, spec)
        for name in FORMATS:
            place = {"sweep": f"{spec} by format", "x": name, "label": name}
            yield (f"sweep formats, {spec}, {size} {name}",
                   entry_for(product, spec, Format(name, size), place, False))


def cases_for(product):
    cases = dict([*over_sizes(product), *over_formats(product)])
    for spec in COPIES:
        if spec.name not in SWEEPS:
            cases[f"filter {spec} 4K"] = entry_for(product, spec,
                                                   Format("RGBA", "4K"))
    for spec in [*(GAUSSIANS[radius] for radius in (1, 2, 4, 7)),
                 Filter("convolve", 3), Filter("median", 2)]:
        cases[f"sampling {spec} 4K, from the host"] = from_the_host(
            spec)._replace(limits=[TimeLimit("ours", 1.1, other)
                                   for other in ("image", "buffer")])
    return cases
