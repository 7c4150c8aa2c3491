# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the suites of this folder share: scikit-image's photographs, and the
optional packages that ./run installs."""

import importlib.util
import unittest
from pathlib import Path

PHOTOGRAPHS = Path("/usr/lib/python3/dist-packages/skimage/data")


def is_installed(module):
    return importlib.util.find_spec(module) is not None


def needs(module):
    return unittest.skipUnless(
        is_installed(module),
        f"{module} is not installed; tests/pipelines/networks/run installs it")
