"""Timing, peak memory, and one way to print them."""

import os
import subprocess
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best_time(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def cost(command, cwd=None):
    """Wall time and peak memory of a process, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def show(what, figure, unit, at_most=None, at_least=None):
    bar = ""
    if at_most is not None:
        bar = f"at most {at_most:g}" + ("" if figure <= at_most else "  SHORT")
    if at_least is not None:
        bar = f"at least {at_least:g}" + ("" if figure >= at_least else "  SHORT")
    print(f"  {what:64} {figure:10.4g} {unit:8} {bar}", flush=True)
