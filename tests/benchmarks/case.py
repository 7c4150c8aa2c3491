# SPDX-License-Identifier: LGPL-2.1-or-later
"""What all cases are made of."""

from dataclasses import dataclass
from typing import Callable, NamedTuple, Optional, Sequence

import numpy as np

from timing import Pace

WIDTH, HEIGHT = 3840, 2160
# Buffers rotate until they cover this much, so that no cache holds them.
FOOTPRINT = 256 << 20
# For the points of a sweep.
BRIEF = Pace(rounds=5, seconds=0.01, budget=0.4, least_rounds=1)
# For whole pipelines, of which each round starts a process.
PIPELINE = Pace(rounds=5, budget=6)


@dataclass
class Case:
    # The first is the one that the others are compared with.
    contenders: list
    expected: np.ndarray
    verify: Callable[[np.ndarray, np.ndarray], bool]
    # The work of one repetition, as the unit counts it.
    work: float
    unit: str
    sets: int = 1
    # error(result, expected), where that is to be shown.
    error: Optional[Callable[[np.ndarray, np.ndarray], float]] = None
    pace: Pace = Pace()


@dataclass
class TimeLimit:
    """One contender takes at most so many times as long as another, or without
    another so many seconds."""
    name: str
    at_most: float
    against: Optional[str] = None


class Entry(NamedTuple):
    """What is known of a case before it is prepared."""
    # prepare(product) returns the Case.
    prepare: Callable
    # The least speed of ours, as a multiple of each named contender's.
    targets: dict = {}
    limits: Sequence[TimeLimit] = ()
    # Work for the host alone, such as references, which runs beside that of
    # other cases. What it returns is a second argument of `prepare`.
    ahead: Optional[Callable] = None
    # Each makes an operation from the product, to compile it beforehand.
    programs: Sequence[Callable] = ()
    # Where the case lies in a sweep, for plot.py.
    place: Optional[dict] = None


def sets_for(array):
    return max(1, FOOTPRINT // (2 * array.nbytes))


def random_array(shape, itemsize=1):
    """Of unsigned integers, which is all that a transpose sees of any type."""
    size = int(np.prod(shape)) * itemsize
    words = np.random.SFC64().random_raw(-(-size // 8))
    return words.view(np.uint8)[:size].view(f"u{itemsize}").reshape(shape)


def moving_case(product, source, expected, verify, contenders):
    sets = sets_for(source)
    return Case([*contenders, product.device_copy(source, sets)], expected,
                verify, 2 * source.nbytes / 1e9, "GB/s", sets)
