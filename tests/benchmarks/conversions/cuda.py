# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer's CUDA converter, from the system's GStreamer or from the one that
CUDA_GSTREAMER_PREFIX names."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from conversions import frames, reference
from peers import cuda_for

NAME = "cudaconvertscale"
# Enough that the one download, whose time is subtracted, hardly matters.
LEAST_FRAMES = 4000


def environment_for(product):
    """The variables that select a GStreamer with the element, or None. A
    prefix is not probed, so that a wrong one fails with its cause."""
    if not cuda_for(product):
        return None
    prefix = os.environ.get("CUDA_GSTREAMER_PREFIX")
    if not prefix:
        probe = subprocess.run(["gst-inspect-1.0", "--exists", NAME])
        return {} if probe.returncode == 0 else None

    cores = [core for folder in ("lib*", "lib/*") for core in
             Path(prefix).glob(f"{folder}/libgstreamer-1.0.so.0")]
    if not cores:
        sys.exit(f"CUDA_GSTREAMER_PREFIX is {prefix}, which has no GStreamer.")
    libraries = cores[0].parent
    registry = tempfile.TemporaryDirectory()
    product.cleanups.append(registry.cleanup)
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [
            str(libraries), os.environ.get("LD_LIBRARY_PATH")])),
        "GST_PLUGIN_PATH_1_0": "",
        "GST_PLUGIN_SYSTEM_PATH_1_0": libraries / "gstreamer-1.0",
        "GST_PLUGIN_SCANNER_1_0":
            Path(prefix, "libexec/gstreamer-1.0/gst-plugin-scanner"),
        "GST_REGISTRY_1_0": Path(registry.name, "registry.bin"),
    }


def elements(output, between=""):
    return (f"cudaupload ! {between} {NAME} name=timed ! cudadownload "
            f"! {output.caps}")


def on_device(product, source, output, sets):
    """A list of one contender, or of none. resident.c runs it."""
    environment = environment_for(product)
    if environment is None:
        return []
    contender = product.resident(
        NAME, elements(output), source.caps, frames.smooth(source, output),
        sets, LEAST_FRAMES, environment=environment)
    contender.verify = reference.peer_check(source, output)
    return [contender]
