# SPDX-License-Identifier: LGPL-2.1-or-later
"""The work that is planned for each target."""

from itertools import product
from typing import NamedTuple

import numpy

WITH_FLOAT64 = ("skl", "gfx906", "gfx1030", "gfx1100")
SMALL_WINDOWS = [
    f"{name} radius={radius}" for radius in (1, 2)
    for name in ("gaussian", "box", "sharpen", "median", "erode", "open",
                 "bilateral")
] + ["sobel", "roberts", "laplacian",
     "convolve mask=1,2,3;4,5,6;7,8,9",
     "convolve mask=" + ";".join(["1,2,3,4,5"] * 5),
     "dilate mask=0,1,0;1,1,1;0,1,0",
     "median mask=" + ";".join(["0,1,1,1,0"] * 5)]
PICTURES = ("RGBA", "RGBx", "RGB", "NV12", "I420", "YUY2", "GRAY8",
            "P010_10LE", "RGBA64_LE", "float32")
# Between them, these reach every kernel and every source file.
QUICK = {
    "transpose 90r NV12 3840", "transpose horiz RGB 1366",
    "transpose 90r YUY2 3840", "transpose 2,0,1 float32 640x640x3",
    "transpose 1,2,0 float32 3x640x640", "transpose 0,2,1 float32 10000x4x4",
    "product float32 2048x2048x2048", "product float16 2048x2048x2048",
    "product float64 256x256x256", "product float32 1x2048x2048",
    "product float32 4096x2048x4", "product float32 64x16384x64",
    "product float32 577x577x577", "product float32 1x1000000x1",
    "product S16LE 6 to 2", "product RGBA", "product tile-size=2",
    "gaussian radius=2 NV12", "gaussian sigma=2 RGBA", "sharpen radius=1 RGBA",
    "median radius=1 RGBA",
    "median radius=2 GRAY8", "open radius=2 GRAY8", "bilateral radius=1 RGBA",
    "sobel GRAY8", "roberts GRAY8", "laplacian GRAY8",
    "convolve mask 5x5 GRAY8", "dilate mask 3x3 GRAY8", "box radius=40 RGBA",
    "convolve mask 9x9 RGBA", "median radius=4 RGBA", "gaussian sigma=40 RGBA",
    "convolve mask 7x7 RGBA", "sobel sampling=image RGBA", "kernel xBGR",
    "pixelate regions=100,100,300,200 region-shape=ellipse RGBA",
    "gaussian sigma=10 matte NV12", "sobel matte RGBA",
    "box border=black components=all ARGB", "open radius=1 NV12",
    "convert NV12 to RGBA", "convert RGBA to NV12",
    "convert NV12 to NV12 1920 lanczos", "convert RGBA to RGBA 64 bilinear",
    "convert P010_10LE pq to NV12", "preprocess NV12 to 64 float16 chw"}


class Job(NamedTuple):
    name: str
    element: str
    caps: str
    # Its kernels must keep everything in registers.
    is_strict: bool = True


def tensor(kind, *shape):
    return ("other/tensors,format=static,num_tensors=1,framerate=0/1,"
            f"types={kind},dimensions=(string)"
            + ":".join(map(str, reversed(shape))))


def picture(name, width=3840, height=2160):
    if name == "float32":
        return tensor(name, height, width)
    return (f"video/x-raw,format={name},width={width},height={height},"
            "framerate=30/1")


def transposes():
    for direction, name, width in product(
            ("90r", "horiz"), PICTURES[:1] + PICTURES[2:-1], (3840, 1366)):
        yield Job(f"transpose {direction} {name} {width}",
                  f"cltranspose video-direction={direction}",
                  picture(name, width, width * 9 // 16))
    for kind, axes, shape in (("float32", "1,0", (4096, 4096)),
                              ("float32", "1,0", (4095, 4097)),
                              ("float64", "1,0", (4096, 4096)),
                              ("float32", "2,0,1", (640, 640, 3)),
                              ("uint8", "2,0,1", (640, 640, 3)),
                              ("float32", "1,2,0", (3, 640, 640)),
                              ("float32", "0,2,1", (10000, 4, 4))):
        yield Job(f"transpose {axes} {kind} {'x'.join(map(str, shape))}",
                  f"cltranspose axes={axes}", tensor(kind, *shape))


def products(target, folder):
    def with_b(k, n):
        path = folder / f"{k}x{n}.npy"
        numpy.save(path, numpy.ones((k, n), numpy.float32))
        return f"clmatmul matrix-location={path}"

    kinds = ["float32", "float16"] + ["float64"] * (target in WITH_FLOAT64)
    for kind, (m, k, n) in product(kinds, (
            (2048, 2048, 2048), (2047, 1023, 2049), (256, 256, 256),
            (577, 577, 577), (768, 768, 768), (1409, 1409, 1409),
            (64, 16384, 64), (1, 1000000, 1), (4096, 512, 24), (24, 512, 4096),
            (1, 2048, 2048), (4, 2048, 2048), (4096, 2048, 1),
            (4096, 2048, 4), (65536, 3, 3), (65536, 16, 16))):
        name = f"product {kind} {m}x{k}x{n}"
        yield Job(name, with_b(k, n), tensor(kind, m, k))
        if m > 2000 and k > 1000:
            yield Job(f"{name} transposed", f"{with_b(k, n)} transpose-a=true",
                      tensor(kind, k, m))
    for name, k, n in (("S16LE", 6, 2), ("S32LE", 2, 2), ("F32LE", 32, 32)):
        yield Job(f"product {name} {k} to {n}", with_b(n, k),
                  f"audio/x-raw,format={name},layout=interleaved,rate=48000,"
                  f"channels={k},channel-mask=(bitmask)0")
    for name in ("RGBA", "RGB", "RGBA64_LE"):
        yield Job(f"product {name}", with_b(3, 3), picture(name))
    yield Job("product tile-size=2", f"{with_b(256, 256)} tile-size=2",
              tensor("float32", 256, 256), is_strict=False)


def filters():
    def job(settings, name, is_strict=True):
        words = settings.split("=")[-1].count(";") + 1
        short = settings.split(" mask=")[0] + (
            f" mask {words}x{words}" if "mask=" in settings else "")
        return Job(f"{short} {name}", f"climagefilter filter={settings}",
                   picture(name), is_strict)

    for settings, name in product(SMALL_WINDOWS, PICTURES):
        yield job(settings, name)
    for extra, name in product(("border=mirror", "border=black",
                                "regions=100,100,300,200"), ("RGBA", "NV12")):
        yield job(f"gaussian radius=2 {extra}", name)
    yield job("box border=black components=all", "ARGB")
    for settings, name in product((
            "gaussian sigma=2", "gaussian sigma=10", "box radius=40",
            "dilate radius=5", "median radius=4", "bilateral radius=6",
            "gaussian sigma=40", "median radius=15",
            "convolve mask=" + ";".join([",".join("1234567")] * 7),
            "convolve mask=" + ";".join([",".join("123456789")] * 9),
            "pixelate", "gaussian sampling=image", "sobel sampling=image",
            "pixelate regions=100,100,300,200 region-shape=ellipse",
            "open radius=13 regions=100,100,300,200",
            "gaussian border=black components=color"), ("RGBA", "NV12")):
        yield job(settings, name, is_strict=False)
    for settings, name in product(("gaussian sigma=10", "box", "sobel"),
                                  ("RGBA", "NV12", "P010_10LE")):
        yield Job(f"{settings} matte {name}",
                  f"climagefilter name=it filter={settings} "
                  "fakesrc ! it.sink_matte", picture(name))
    yield Job("kernel xBGR", 'clkernel source="kernel void k (write_only '
              "image2d_t d, uint i, read_only image2d_t s) { write_imagef (d, "
              '(int2) 0, read_imagef (s, (int2) 0)); }"', picture("xBGR"),
              is_strict=False)


def conversions():
    def job(source, target, width=3840, method="", hdr=""):
        name = f"convert {source} {hdr} to {target} " + (
            f"{width} {method}" if method else "")
        caps = picture(target, width, width * 9 // 16)
        return Job(" ".join(name.split()),
                   f"clconvertscale name=it method={method or 'bilinear2'} ! "
                   f"capsfilter caps={caps}",
                   picture(source) + f",colorimetry=bt2100-{hdr}" * bool(hdr))

    for name in PICTURES[1:-1] + ("A420", "I422_10LE", "GBRA"):
        yield job(name, "RGBA")
        yield job("RGBA", name)
        yield job(name, name, 1920, "lanczos")
    for name, (width, method) in product(("RGBA", "NV12"), (
            (1920, "bilinear2"), (1920, "bilinear"), (640, "area"),
            (484, "area"), (640, "lanczos"), (7680, "catrom"),
            (64, "bilinear"))):
        yield job(name, name, width, method)
    yield job("NV12", "RGBA", 1920, "bilinear2")
    for hdr, target in product(("pq", "hlg"), ("NV12", "RGBA")):
        yield job("P010_10LE", target, hdr=hdr)
        yield job("P010_10LE", target, 1920, "lanczos", hdr)


def preprocessing():
    def job(source, kind, layout, count, more="", hdr=""):
        side = 224 if count else 640
        name = (f"preprocess {source} {hdr} to {count or ''} {kind} {layout} "
                + more.split("=")[-1])
        return Job(" ".join(name.split()),
                   f"clpreprocess width={side} height={side} type={kind} "
                   f"layout={layout} {more}"
                   + f" roi-type=* batch-size={count}" * bool(count),
                   picture(source) + f",colorimetry=bt2100-{hdr}" * bool(hdr))

    for count in (0, 64):
        for kind, layout in product(("float32", "float16", "uint8", "int8"),
                                    ("chw", "hwc")):
            yield job("NV12", kind, layout, count)
        for name in ("RGBA", "RGB", "I420", "YUY2", "GRAY8"):
            yield job(name, "float32", "chw", count)
        for more in ("channels=gray", "method=bilinear", "method=lanczos"):
            yield job("NV12", "float32", "chw", count, more)
        yield job("P010_10LE", "float16", "chw", count, hdr="pq")


def all_jobs(target, folder):
    return [*transposes(), *products(target, folder), *filters(),
            *conversions(), *preprocessing()]
