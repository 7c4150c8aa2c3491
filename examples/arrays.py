# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls a pipeline like a function, with NumPy arrays in and out.

Needs PyGObject (python3-gi and gir1.2-gstreamer-1.0 on Debian) and NumPy.
"""

from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


class Pipeline:
    """Each call sends one array of any shape through `elements`."""

    def __init__(self, elements: str) -> None:
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in ! {elements} ! appsink name=out sync=false")
        self.source = self.pipeline.get_by_name("in")
        self.sink = self.pipeline.get_by_name("out")
        self.pipeline.set_state(Gst.State.PLAYING)

    def __call__(self, array: NDArray[Any]) -> NDArray[Any]:
        # Tensor caps list the innermost dimension first.
        dimensions = ":".join(map(str, reversed(array.shape)))
        self.source.props.caps = Gst.Caps.from_string(
            "other/tensors,format=static,num_tensors=1,framerate=0/1,"
            f"types={array.dtype.name},dimensions=(string){dimensions}")
        data = Gst.Buffer.new_wrapped(array.tobytes())
        self.source.emit("push-buffer", data)

        sample = self.pull()
        caps, buffer = sample.get_caps(), sample.get_buffer()
        tensor = caps.get_structure(0)
        sizes = [int(n) for n in tensor.get_string("dimensions").split(":")]
        return np.frombuffer(buffer.extract_dup(0, buffer.get_size()),
                             tensor.get_string("types")).reshape(sizes[::-1])

    def pull(self) -> Any:
        bus = self.pipeline.get_bus()
        while not (sample := self.sink.emit("try-pull-sample", Gst.SECOND)):
            if message := bus.pop_filtered(Gst.MessageType.ERROR):
                raise RuntimeError(message.parse_error()[0].message)
        return sample

    def close(self) -> None:
        self.pipeline.set_state(Gst.State.NULL)


def main() -> None:
    Gst.init([])
    random = np.random.default_rng(1)
    b = random.integers(-9, 9, (4, 2))
    matrix = ";".join(",".join(map(str, row)) for row in b)
    pipeline = Pipeline(f"cltranspose ! clmatmul matrix={matrix}")

    for columns in 3, 500:
        a = random.standard_normal((4, columns), np.float32)
        product = pipeline(a)
        np.testing.assert_allclose(product, a.T @ b, atol=1e-4)
        print(f"{a.shape} became {product.shape}, and matches NumPy")
    pipeline.close()


if __name__ == "__main__":
    main()
