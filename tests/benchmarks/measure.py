"""Timing, peak memory, and one way to print them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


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


def cost(command, cwd=None, status=0):
    """Wall time and peak memory of a process, start-up included."""
    done = subprocess.run(
        [sys.executable, "-Sc", METER, *map(str, command)], cwd=cwd, capture_output=True, text=True
    )
    if done.returncode != status:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def usage(process):
    """Processor seconds so far, and megabytes now. It needs Linux."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return Cost(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 2**20)


def load(process, wait, seconds=30):
    """Percent of a core, over a call of `wait(seconds)`."""
    before = usage(process).seconds
    wait(seconds)
    return 100 * (usage(process).seconds - before) / seconds


def compare(what, usual, large, at_most=None):
    """Costs at a usual size and at ten times that. The bar is for the latter."""
    both = "".join(f"{one.seconds:8.2f} s {one.megabytes:5.0f} MB" for one in (usual, large))
    print(
        f"  {what:44}{both} {large.seconds / usual.seconds:6.1f} x  {_bar(large.seconds, at_most)}",
        flush=True,
    )


def show(what, figure, unit, at_most=None, at_least=None):
    print(f"  {what:64} {figure:10.4g} {unit:8} {_bar(figure, at_most, at_least)}", flush=True)


def _bar(figure, at_most=None, at_least=None):
    if at_most is not None:
        return f"at most {at_most:g}" + ("" if figure <= at_most else "  SHORT")
    if at_least is not None:
        return f"at least {at_least:g}" + ("" if figure >= at_least else "  SHORT")
    return ""
