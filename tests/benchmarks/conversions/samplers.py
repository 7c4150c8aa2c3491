# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases that show whether the hardware sampler would help a conversion.
The output is RGBx, since a sampler cannot weight colours by alpha."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from conversions import frames
from conversions.cases import NV12, case_of, name_of, ours, sets_between
from conversions.frames import Video
from product import poisoned

SOURCE = Path(__file__).with_name("samplers.cl").read_bytes()
GROUP_WIDTH, GROUP_HEIGHT = 32, 4
GROUP_SIZE = GROUP_WIDTH * GROUP_HEIGHT
# The pixels of an item, across and down.
BLOCKS = [(1, 6), (4, 2)]
METHOD = "bilinear"


@dataclass
class Plane:
    """The part of a frame that goes into one image."""
    offset: int
    width: int
    height: int
    channels: int


def ways_for(source):
    """Maps each way's label to its kernel and the planes of its images."""
    width, height = source.width, source.height
    if source.is_rgb:
        return {"": ("scale", [Plane(0, width, height, 4)])}
    chroma = Plane(width * height, width // 2, height // 2, 2)
    return {"both planes, ": ("nv12", [chroma, Plane(0, width, height, 1)]),
            "chroma only, ": ("nv12", [chroma])}


def build(product, kernel, source, output, planes, block):
    options = (f"-DWIDTH={output.width} -DACROSS={block[0]} -DDOWN={block[1]} "
               f"-DGROUP_WIDTH={GROUP_WIDTH} -DGROUP_HEIGHT={GROUP_HEIGHT} "
               f"-DSCALE={source.width / output.width}f "
               f"-DLUMA_IS_IMAGE={len(planes) - 1}")
    built = product.build(SOURCE, kernel.encode(), options.encode(),
                          GROUP_SIZE)
    if built:
        product.cleanups.append(lambda: product.free_kernel(built))
    return built


def images_of(product, frame, planes):
    images = [product.image(frame.ctypes.data + plane.offset, plane.width,
                            plane.height, plane.channels) for plane in planes]
    product.cleanups += [partial(product.free_image, each) for each in images]
    return images


def sampled(product, source, output, kernel, planes, block):
    """Two contenders, or none if the device cannot run the kernel. One has
    images that are already filled. The other fills its one set of images from
    each frame's buffer, as the element would have to."""
    built = build(product, kernel, source, output, planes, block)
    if not built:
        return []
    frame, sets = frames.noisy(source), sets_between(source, output)
    filled = [images_of(product, frame, planes) for _ in range(sets)]
    refilled = images_of(product, poisoned(frame), planes)

    def launch(images, a, b):
        product.set_image(built, 2, images[0])
        if kernel == "nv12":
            product.set_image(built, 3, images[-1])
        product.launch(built, a, b, GROUP_SIZE,
                       output.width // (GROUP_WIDTH * block[0]),
                       output.height // (GROUP_HEIGHT * block[1]))

    def fill_and_launch(_, a, b):
        for image, plane in zip(refilled, planes):
            product.fill_image(image, a, plane.offset, plane.width,
                               plane.height)
        launch(refilled, a, b)

    steps = {"sampler": lambda i, a, b: launch(filled[i], a, b),
             "fill + sampler": fill_and_launch}
    return [product.on_sets(name, step, frame, output.empty(), sets)
            for name, step in steps.items()]


def compare(product, source, output):
    own = ours(product, "ours", source, output, METHOD)
    trials = [
        replace(each, verify=own.verify,
                detail=f"{label}{block[0]}x{block[1]} pixels an item")
        for label, way in ways_for(source).items() for block in BLOCKS
        for each in sampled(product, source, output, *way, block)]
    return case_of([own, *trials], source, output)


def cases_for(product):
    """A CPU has no texture unit, so there is nothing to show."""
    large, small = Video("RGBx"), Video("RGBx", "1080p")
    pairs = [(small, large), (large, small), (NV12, large)]
    return {name_of(source, output, METHOD) + ", through a sampler": (
        partial(compare, source=source, output=output), {"fill + sampler": 1})
        for source, output in ([] if product.is_cpu() else pairs)}
