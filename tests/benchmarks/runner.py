# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs cases in a child process, so that one that crashes costs only itself.
Programs and references are made on all cores, while nothing is being timed."""

import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor

from cases import open_cases
from measuring import failed, measure
from peers import cuda_for

CORES = os.cpu_count()
# A case that takes longer has hung.
MOST_SECONDS = 600
# A fork would inherit the driver's state without its threads.
processes = multiprocessing.get_context("spawn")


def compile_programs(options, names, taken):
    """Fills the program cache. `taken` counts the programs that this process
    and the others have started on."""
    product, cases = open_cases(options)
    programs = [new_op for name in names for new_op in cases[name].programs]
    while True:
        with taken.get_lock():
            index, taken.value = taken.value, taken.value + 1
        if index >= len(programs):
            return
        product.free(programs[index](product))


def measure_in_turn(options, names, parent):
    product, cases = open_cases(options)
    for start in range(0, len(names), CORES):
        batch = [cases[name] for name in names[start:start + CORES]]
        with ThreadPoolExecutor(CORES) as pool:
            computed = [[pool.submit(entry.ahead)] if entry.ahead else []
                        for entry in batch]
            if start == 0:
                # PyTorch takes seconds to load, as do the compilers.
                cuda_for(product)
                parent.recv()
        for entry in batch:
            case = entry.prepare(
                product, *(each.result() for each in computed.pop(0)))
            result = measure(product, entry, case)
            del case
            product.clean_up()
            parent.send(result)


def start_compilers(options, cases):
    count = sum(len(entry.programs) for entry in cases.values())
    taken = processes.Value("i", 0)
    compilers = [processes.Process(target=compile_programs, daemon=True,
                                   args=(options, list(cases), taken))
                 for _ in range(min(CORES, count // 2))]
    for compiler in compilers:
        compiler.start()
    return compilers, taken


def outcomes(options, cases):
    """Yields the name and the result of each case."""
    names = list(cases)
    compilers, _shared_counter = start_compilers(options, cases)
    while names:
        pipe, other_end = processes.Pipe()
        child = processes.Process(target=measure_in_turn,
                                  args=(options, names, other_end))
        child.start()
        other_end.close()
        try:
            for compiler in compilers:
                compiler.join(MOST_SECONDS)
                compiler.kill()
            pipe.send("The cores are free.")
            while names and pipe.poll(MOST_SECONDS):
                result = pipe.recv()
                yield names.pop(0), result
            cause = f"It took more than {MOST_SECONDS} s."
            child.join(0 if names else MOST_SECONDS)
        except (EOFError, ConnectionError):
            child.join(MOST_SECONDS)
            cause = f"Its process ended with status {child.exitcode}."
        finally:
            child.kill()
        if names:
            yield names.pop(0), failed(cause)


def results(options, cases):
    """A case's wall time includes any work done then for those after it."""
    before = time.perf_counter()
    for name, result in outcomes(options, cases):
        now = time.perf_counter()
        yield {"case": name, "place": cases[name].place,
               "wall_seconds": now - before, **result}
        before = now
