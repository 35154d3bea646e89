"""Masked Hamming distances, the least over rotations."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from irislab.errors import InputError
from irislab.iriscode.encode import Code, Template
from irislab.jit import compiled
from irislab.parallel import WORKERS

LEAST_OVERLAP = 0.04  # of the bits; with fewer in common, two codes cannot be compared
BLOCK = 64  # templates that stay in the processor's cache while the others stream past
WORDS = 8  # of a streaming template, held in registers at a time


def distances(first: Sequence[Template | None], second: Sequence[Template | None] | None = None) -> NDArray[np.float32]:
    """Each of `first` against each of `second`, or of itself. NaN where there is no template or too little overlap.

    To try a rotation, each iris turns half of the way, mask and all, so the order of a pair does not matter.
    """
    square = second is None
    second = first if second is None else second
    out = np.full((len(first), len(second)), np.nan, np.float32)
    codes = {template.code for template in (*first, *second) if template}
    if len(codes) > 1:
        raise InputError("These templates were made with different codes, and cannot be compared.")
    if not codes:
        return out
    code = codes.pop()
    turns = code.shift // code.shift_step
    a = _arrange(first, code, turns)
    b = a if square else _arrange(second, code, turns)

    def block(start: int) -> None:
        rows = a[: start + BLOCK] if square else a
        _compare(rows, b, start, turns, code.columns, LEAST_OVERLAP * code.bits, code.full_overlap * code.bits, out)
        if square:
            out[start : start + BLOCK, :start] = out[:start, start : start + BLOCK].T

    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(block, range(0, len(second), BLOCK)))
    return out


def _arrange(templates: Sequence[Template | None], code: Code, turns: int) -> NDArray[np.uint64]:
    """(template, bits or valid, phase, column), wrapped at the end, so that every rotation is one run of memory."""
    stride = code.positions // code.columns
    phases = np.arange(min(stride, 2 * turns + 1))[:, None]
    index = (
        phases - turns + stride * np.arange(code.columns + 2 * turns // stride + -code.columns % WORDS)
    ) % code.positions
    arranged = np.zeros((len(templates), 2, *index.shape), np.uint64)
    for row, template in zip(arranged, templates, strict=True):
        if template:
            row[:] = template.bits[index], template.valid[index]
    return arranged


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    """The processor's own count of set bits."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


_ones: Any = _popcount  # numba supplies the first argument


@compiled
def _compare(
    a: NDArray, b: NDArray, start: int, turns: int, columns: int, least: float, full: float, out: NDArray
) -> None:
    """All of `a` against the block of `b` at `start`, laid out so that each vector lane takes one of its templates.

    The inner loops have fixed lengths and take no slices, which is what lets the compiler vectorise them.
    """
    phases, width, groups = a.shape[2], min(BLOCK, len(b) - start), -(-columns // WORDS)
    block, probe = np.zeros((groups, 2, WORDS, BLOCK), np.uint64), np.empty((2, WORDS), np.uint64)
    counts, distance = np.zeros((2, BLOCK), np.uint64), np.empty(BLOCK, np.float32)
    best = np.full((len(a), BLOCK), np.inf, np.float32)
    for turn in range(2 * turns + 1):
        at, phase = divmod(2 * turns - turn, phases)
        for j, side, k in np.ndindex(width, 2, columns):
            block[k // WORDS, side, k % WORDS, j] = b[start + j, side, phase, at + k]
        at, phase = divmod(turn, phases)
        for i in range(len(a)):
            for group in range(groups):
                for k in range(WORDS):
                    column = np.uint64(at + group * WORDS + k)
                    probe[0, k], probe[1, k] = a[i, 0, phase, column], a[i, 1, phase, column]
                for j in range(BLOCK):
                    differ, shared = counts[0, j], counts[1, j]
                    for k in range(WORDS):
                        both = probe[1, k] & block[group, 1, k, j]
                        differ += _ones((probe[0, k] ^ block[group, 0, k, j]) & both)
                        shared += _ones(both)
                    counts[0, j], counts[1, j] = differ, shared
            for j in range(BLOCK):
                distance[j] = np.float32(np.int32(counts[0, j])) / np.float32(np.int32(counts[1, j]))
            if full:
                for j in range(BLOCK):
                    if counts[1, j] < full:  # near 0.5 this is Daugman's score normalisation, but 0 stays 0
                        distance[j] = 0.5 * (2 * distance[j]) ** math.sqrt(counts[1, j] / full)
            for j in range(BLOCK):
                better = (counts[1, j] >= least) & (distance[j] < best[i, j])
                best[i, j] = distance[j] if better else best[i, j]
                counts[0, j] = counts[1, j] = 0
    for i, j in np.ndindex(len(a), width):
        if best[i, j] < np.inf:
            out[i, start + j] = best[i, j]
