# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cases that show when a texture cache helps a stencil."""

from functools import partial
from pathlib import Path

import references
from case import HEIGHT, WIDTH, Case, sets_for
from filters import GAUSSIANS, ours, textured

SOURCE = Path(__file__).with_name("textures.cl").read_bytes()
GROUP_SIZE = 256


def textbook(product, kernel, spec, frame, group_width):
    """A list of one contender, or of none if the device cannot run it."""
    weights = references.gaussian_weights(spec.sigma, spec.radius)
    options = (f"-DWIDTH={WIDTH} -DHEIGHT={HEIGHT} -DRADIUS={spec.radius} "
               f"-DGROUP_SIZE={GROUP_SIZE} -DGROUP_WIDTH={group_width} "
               f"-DWEIGHTS={''.join(f'{w:.9f}f,' for w in weights)}0")
    built = product.build(SOURCE, kernel.encode(), options.encode(),
                          GROUP_SIZE)
    if not built:
        return []
    sets = sets_for(frame)
    images = [product.image(frame.ctypes.data, WIDTH, HEIGHT, 4)
              for _ in range(0 if kernel == "buffer" else sets)]
    product.cleanups += [partial(product.free_image, each) for each in images]
    product.cleanups.append(lambda: product.free_kernel(built))

    group_height = GROUP_SIZE // group_width
    contender = product.on_sets(
        kernel, lambda i, a, b: product.launch(
            built, images[i] if images else a, b, GROUP_SIZE,
            WIDTH // group_width, HEIGHT // group_height),
        frame, frame, sets)
    contender.detail = f"a pixel an item, {group_width}x{group_height}"
    return [contender]


def kernels(product, spec):
    """On RGBx, since the textbook kernels do not weight by alpha."""
    frame = textured(HEIGHT, WIDTH, 4)
    return Case(
        [*(ours(product, f"ours, {sampling}",
                spec.op(product, "RGBx", sampling), frame)
           for sampling in ("buffer", "image")),
         *(contender for kernel in ("buffer", "image", "pairs")
           for group_width in (256, 16)
           for contender in textbook(product, kernel, spec, frame,
                                     group_width))],
        spec.of(frame[..., :3]),
        lambda result, expected: spec.verify(result[..., :3], expected),
        2 * frame.nbytes / 1e9, "GB/s", sets_for(frame))


def cases_for(product):
    """A CPU has no texture unit, so there is nothing to show."""
    return {f"textures {GAUSSIANS[radius]} 4K": (
        partial(kernels, spec=GAUSSIANS[radius]), {})
        for radius in ([] if product.is_cpu() else [1, 2, 4, 7])}
