"""Each job beside the obvious alternative, taking turns in one run. docs/performance.md has the results.

Each side has a process of its own, so that neither gains from the other's settings, and each has its own peak memory.
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
import torch
from jobs import JOBS

from irislab import hardware


@cache
def prepared(name, scale):
    torch.manual_seed(0)
    return JOBS[name](scale)


def describe(name, scale):
    size, _, baseline = prepared(name, scale)
    return size, baseline is not None


def turn(name, scale, side):
    """Seconds, peak gigabytes, and the answer."""
    work = prepared(name, scale)[1 + side]
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        answer = work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), answer if type(answer) is np.ndarray else None


def agreement(ours, theirs):
    if ours is None or theirs is None:
        return ""
    return "identical" if np.array_equal(ours, theirs) else f"r = {np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]:.4f}"


def row(name, scale, repeats, patience):
    context, rounds = multiprocessing.get_context("spawn"), []
    with ProcessPoolExecutor(1, context) as first, ProcessPoolExecutor(1, context) as second:
        size, compared = first.submit(describe, name, scale).result()
        while len(rounds) < repeats and sum(side[0] for sides in rounds for side in sides) < patience:
            pools = [first, second][: 1 + compared]
            rounds.append([pool.submit(turn, name, scale, side).result() for side, pool in enumerate(pools)])
    seconds = [statistics.median(one[0] for one in side) for side in zip(*rounds, strict=True)]
    cells = [f"{taken:.2f} s, {last[1]:.1f} GB" for taken, last in zip(seconds, rounds[-1], strict=True)]
    if compared:
        cells += [f"{seconds[1] / seconds[0]:.1f}", agreement(*(last[2] for last in rounds[-1]))]
    return [name, size, str(len(rounds)), *cells, *[""] * (4 - len(cells))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=list(JOBS))
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--patience", type=float, default=60, help="start no further round after this many seconds")
    options = parser.parse_args()
    print(hardware.detect(), "| Job | Size | Rounds | irislab | Baseline | Ratio | Answers |", sep="\n")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in options.jobs or JOBS:
            for scale in options.scales:
                print("|", " | ".join(row(name, scale, options.repeats, options.patience)), "|", flush=True)
