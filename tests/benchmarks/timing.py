# SPDX-License-Identifier: LGPL-2.1-or-later
"""Timing of contenders that do the same work."""

import statistics
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Callable, Optional

# Thread pools spin for a while after their work, and would slow the next one.
SETTLE_SECONDS = 0.04
# A first call that takes this long needs no warm-up, unless it compiled.
LONG_SECONDS = 0.5


class Failure(Exception):
    """A contender could not do its work."""


@dataclass(frozen=True)
class Pace:
    rounds: int = 7
    # The length of a round on a GPU. A CPU's is twice that.
    seconds: float = 0.025
    # A contender whose rounds would take longer in all gets fewer of them.
    budget: float = 3
    least_rounds: int = 3


@dataclass
class Contender:
    name: str
    # Does the work about as often as asked, and returns the seconds for one.
    time: Callable[[int], float]
    # The output of the last repetition.
    result: Callable[[], Any]
    detail: str = ""
    # verify(result, expected), for those that cannot meet the case's own.
    verify: Optional[Callable[[Any, Any], bool]] = None
    # Of our filters: "image" or "buffer".
    sampling: str = ""
    # Whether its first call may include compiling.
    compiles: bool = True
    # For whole pipelines, which need longer rounds than kernels do.
    round_seconds: float = 0


def repeat(step, finish=lambda: None):
    """Makes a Contender's time from step(i), which may only queue the work.
    The last i is -1, so a round ends on the last of a cycle of buffers."""

    def timed(count):
        start = time.perf_counter()
        for i in range(-count, 0):
            step(i)
        finish()
        return (time.perf_counter() - start) / count

    return timed


def ask(process, count):
    """A Contender's time from a process that reads counts and prints times."""
    with suppress(BrokenPipeError):
        process.stdin.write(b"%d\n" % count)
    answer = process.stdout.readline()
    if not answer:
        raise Failure(f"Its process ended with status {process.wait()}.")
    if float(answer) <= 0:
        raise Failure("Its round was too short to time.")
    return float(answer)


class Schedule:
    """Warms a contender up, and finds the length and number of its rounds."""

    def __init__(self, contender, least_count, pace, is_cpu):
        self.contender = contender
        length = contender.round_seconds or pace.seconds * (1 + is_cpu)
        seconds, elapsed = self.trial(least_count)
        is_warm = not contender.compiles and elapsed > LONG_SECONDS
        if not is_warm:
            seconds, elapsed = self.trial(least_count)
        self.count = max(least_count, round(length / seconds))
        # A trial that was as long as a round counts as one.
        self.samples = [seconds] if self.count == least_count else []
        self.rounds = min(pace.rounds, max(
            pace.least_rounds, int(pace.budget / max(elapsed, length))))

    def trial(self, count):
        start = time.perf_counter()
        return self.contender.time(count), time.perf_counter() - start


def median_seconds(contenders, least_count, pace, is_cpu):
    """Takes turns, so that a drifting clock or neighbour hits all alike. A
    contender that fails drops out, and has its Failure in place of a time."""
    schedules, failures = {}, {}
    for i, contender in enumerate(contenders):
        try:
            schedules[i] = Schedule(contender, least_count, pace, is_cpu)
        except Failure as failure:
            failures[i] = failure

    for _ in range(pace.rounds):
        for i, each in schedules.items():
            if i in failures or len(each.samples) >= each.rounds:
                continue
            time.sleep(SETTLE_SECONDS if is_cpu else 0)
            try:
                each.samples.append(each.contender.time(each.count))
            except Failure as failure:
                failures[i] = failure
    return [failures.get(i) or statistics.median(schedules[i].samples)
            for i in range(len(contenders))]
