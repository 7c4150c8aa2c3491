# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ways to preprocess with NPP, PyTorch and CV-CUDA."""

from functools import partial

import numpy as np

from case import HEIGHT, WIDTH
from preprocessing import reference
from preprocessing.jobs import BLACK, GAIN, chroma_region, planes_of

DECODING = reference.decoding().tolist()
NORMALISATION = np.column_stack([GAIN, BLACK]).tolist()


class Chains:
    """A chain takes a frame, its regions on the host, and the N×3×H×W picture
    to fill. It returns the steps to time, as npp.py describes them."""

    def __init__(self, torch, npp, job):
        self.torch, self.npp, self.job = torch, npp, job
        self.gain, self.black = (
            torch.from_numpy(each.astype(job.type)).cuda().view(3, 1, 1)
            for each in (GAIN, BLACK))
        new = partial(torch.empty, dtype=torch.uint8, device="cuda")
        self.rgb = new(HEIGHT, WIDTH, 3)
        self.chroma = new(2, HEIGHT // 2, WIDTH // 2)
        self.resized = new(job.count, job.height, job.side, 3)
        self.planes = new(3, job.count, job.height, job.side)

    def normalise(self, codes, picture):
        """One kernel, whatever the type and the strides of `codes`."""
        self.torch.addcmul(self.black, codes, self.gain, out=picture)

    def decode(self, y, u, v, picture):
        """For torch.compile, which fuses it with what comes before."""
        picture.copy_(self.torch.stack([
            (a * y + b * u + c * v + d).clamp(0, 255) * gain + black
            for (a, b, c, d), (gain, black) in zip(DECODING, NORMALISATION)],
            1))

    def compiled(self, function, *arguments):
        return partial(self.torch.compile(function, dynamic=False), *arguments)

    def upload(self, array):
        """A tensor on the device, and the step that uploads it again."""
        on_host = self.torch.from_numpy(array).pin_memory()
        on_device = on_host.cuda()
        return on_device, partial(on_device.copy_, on_host, non_blocking=True)

    def resize(self, crops, antialias, batch):
        resize = self.npp.resize_batch if batch else self.npp.resize_each
        return resize(crops, antialias)

    def convert_first(self, frame, regions, picture, antialias=True,
                      batch=False, fuse=False, twist=True):
        def finish(codes, picture):
            picture.copy_(codes.permute(0, 3, 1, 2) * self.gain.float()
                          + self.black)

        crops = [(self.rgb, *pair) for pair in zip(regions, self.resized)]
        convert = self.npp.twist_to_rgb if twist else self.npp.to_rgb
        return [convert(frame, self.rgb),
                *self.resize(crops, antialias, batch),
                self.compiled(finish, self.resized, picture) if fuse else
                partial(self.normalise, self.resized.permute(0, 3, 1, 2),
                        picture)]

    def side_by_side(self, make_steps, other_steps):
        """Steps that run those of make_steps() on a stream of their own."""
        cuda = self.torch.cuda
        main, side = cuda.current_stream(), cuda.Stream()
        with cuda.stream(side):
            steps = make_steps()
        return [partial(side.wait_stream, main), *steps, *other_steps,
                partial(main.wait_stream, side)]

    def resize_first(self, frame, regions, picture, antialias=True,
                     batch=False, fuse=False):
        """NPP resizes no pairs of bytes, so chroma is split into planes."""
        def finish(planes, picture):
            self.decode(*planes.float(), picture)

        luma, chroma = planes_of(frame)
        halves = [chroma_region(*region) for region in regions]
        crops = [(source, *pair) for source, places, targets in zip(
            [luma, *self.chroma], [regions, halves, halves], self.planes)
            for pair in zip(places, targets)]
        split = partial(self.chroma.copy_, chroma.permute(2, 0, 1))
        resize = partial(self.resize, antialias=antialias, batch=batch)
        if batch:
            steps = [split, *resize(crops)]
        else:
            steps = self.side_by_side(partial(resize, crops[:len(regions)]),
                                      [split, *resize(crops[len(regions):])])
        if fuse:
            return [*steps, self.compiled(finish, self.planes, picture)]
        return [*steps, self.npp.planes_to_rgb(self.planes),
                partial(self.normalise, self.planes.transpose(0, 1), picture)]

    def through_floats(self, frame, picture, resize):
        def finish():
            self.normalise(resize(self.rgb.permute(2, 0, 1)[None].to(
                self.torch.float32,
                memory_format=self.torch.contiguous_format)), picture)

        return [self.npp.twist_to_rgb(frame, self.rgb), finish]

    def interpolate(self, frame, _, picture):
        return self.through_floats(frame, picture, partial(
            self.torch.nn.functional.interpolate, size=picture.shape[2:],
            mode="bilinear", antialias=True))

    def roi_align(self, frame, regions, picture, torchvision):
        """It averages as many samples as an output pixel covers."""
        boxes, upload = self.upload(np.float32(
            [(0, x, y, x + width, y + height)
             for x, y, width, height in regions]))
        return [upload, *self.through_floats(frame, picture, partial(
            torchvision.ops.roi_align, boxes=boxes, output_size=self.job.side,
            aligned=True))]

    def block_means(self, frame, _, picture):
        """Only for the whole frame, reduced by an even whole number."""
        height = picture.shape[2]

        def mean(plane):
            factor = plane.shape[0] // height
            return sum(plane[None, y::factor, x::factor].float()
                       for y in range(factor)
                       for x in range(factor)) / factor ** 2

        def whole(frame, picture):
            luma, chroma = planes_of(frame)
            self.decode(*map(mean, [luma, *chroma.unbind(2)]), picture)

        return [self.compiled(whole, frame, picture)]

    def gather(self, frame, regions, picture):
        """Bilinear samples straight from the frame."""
        torch, side = self.torch, self.job.side

        def taps(start, length, step, first):
            """Two pairs of an index and a weight, for each output pixel."""
            centres = (torch.arange(side, device="cuda") + 0.5) / side
            at = (start + centres * length - first) / step
            low = at.floor()
            last = (start + length - 1) // step
            return [(index.clamp(start // step, last).int(), weight)
                    for index, weight in [(low, 1 - at + low),
                                          (low + 1, at - low)]]

        def whole(frame, boxes, picture):
            x, y, width, height = boxes[:, :, None].unbind(1)

            def sample(plane, step):
                return sum(
                    plane[row[:, :, None], column[:, None]]
                    * down[:, :, None] * across[:, None]
                    for row, down in taps(y, height, step, step / 2)
                    for column, across in taps(x, width, step, 0.5))

            luma, chroma = planes_of(frame)
            self.decode(sample(luma, 1), sample(chroma[..., 0], 2),
                        sample(chroma[..., 1], 2), picture)

        boxes, upload = self.upload(np.float32(regions))
        return [upload, self.compiled(whole, frame, boxes, picture)]

    def hq_resize(self, frame, regions, picture, cvcuda, antialias=True):
        def batch_of(images):
            batch = cvcuda.TensorBatch(len(images))
            batch.pushback([cvcuda.as_tensor(each, "HWC") for each in images])
            return batch

        stream = cvcuda.as_stream(self.torch.cuda.current_stream())
        return [
            partial(cvcuda.cvtcolor_into,
                    cvcuda.as_tensor(self.rgb[None], "NHWC"),
                    cvcuda.as_tensor(frame.view(1, -1, WIDTH, 1), "NHWC"),
                    cvcuda.ColorConversion.YUV2RGB_NV12, stream=stream),
            partial(cvcuda.hq_resize_into, batch_of(self.resized),
                    batch_of([self.rgb] * len(regions)), antialias=antialias,
                    roi=[(y, x, y + height, x + width)
                         for x, y, width, height in regions],
                    interpolation=cvcuda.Interp.LINEAR, stream=stream),
            partial(self.normalise, self.resized.permute(0, 3, 1, 2), picture)]
