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


class Failure(Exception):
    """A contender could not do its work."""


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
    """Takes turns, so that a drifting clock or neighbour hits all alike. A
    contender that fails drops out, and has its Failure in place of a time."""
    failures = {}

    def each_working():
        return ((i, contender) for i, contender in enumerate(contenders)
                if i not in failures)

    counts = {}
    for i, contender in each_working():
        try:
            contender.time(least_count)
            seconds = contender.time(least_count)
            counts[i] = max(least_count, round(ROUND_SECONDS / seconds))
        except Failure as failure:
            failures[i] = failure

    samples = [[] for _ in contenders]
    for _ in range(rounds):
        for i, contender in each_working():
            time.sleep(SETTLE_SECONDS if settle else 0)
            try:
                samples[i].append(contender.time(counts[i]))
            except Failure as failure:
                failures[i] = failure
    return [failures.get(i) or statistics.median(taken)
            for i, taken in enumerate(samples)]
