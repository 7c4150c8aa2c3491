# SPDX-License-Identifier: LGPL-2.1-or-later
"""Timing of contenders that do the same work."""

import statistics
import time
from dataclasses import dataclass
from typing import Callable, Optional

import numpy as np

ROUND_SECONDS = 0.1
# Thread pools spin for a while after their work, and would slow the next one.
SETTLE_SECONDS = 0.15


@dataclass
class Contender:
    name: str
    # Does the work about as often as asked, and returns the seconds for one.
    time: Callable[[int], float]
    # The output of the last repetition.
    result: Callable[[], np.ndarray]
    detail: str = ""
    # verify(result, expected), for those that cannot meet the case's own.
    verify: Optional[Callable[[np.ndarray, np.ndarray], bool]] = None


def repeat(step, finish=lambda: None):
    """Makes a Contender's time from step(i), which may only queue the work."""

    def timed(count):
        start = time.perf_counter()
        for i in range(count):
            step(i)
        finish()
        return (time.perf_counter() - start) / count

    return timed


def median_seconds(contenders, least_count, rounds, settle):
    """Takes turns, so that a drifting clock or neighbour hits all alike."""
    counts = []
    for contender in contenders:
        contender.time(least_count)
        seconds = contender.time(least_count)
        counts.append(max(least_count, round(ROUND_SECONDS / seconds)))

    samples = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, count, taken in zip(contenders, counts, samples):
            time.sleep(SETTLE_SECONDS if settle else 0)
            taken.append(contender.time(count))
    return [statistics.median(taken) for taken in samples]
