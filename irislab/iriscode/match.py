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
BLOCK = 16  # templates that stay in the processor's cache while the others stream past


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
        _compare(
            a, b, start, square, turns, code.columns, LEAST_OVERLAP * code.bits, code.full_overlap * code.bits, out
        )

    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(block, range(0, len(first), BLOCK)))
    return out


def _arrange(templates: Sequence[Template | None], code: Code, turns: int) -> NDArray[np.uint64]:
    """(template, bits or valid, phase, column), wrapped at the end, so that every rotation is one run of memory."""
    stride = code.positions // code.columns
    phases = np.arange(min(stride, 2 * turns + 1))[:, None]
    index = (phases - turns + stride * np.arange(code.columns + 2 * turns // stride)) % code.positions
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
    a: NDArray, b: NDArray, start: int, square: bool, turns: int, columns: int, least: float, full: float, out: NDArray
) -> None:
    phases = a.shape[2]
    for j in range(start if square else 0, len(b)):
        for i in range(start, min(start + BLOCK, j + 1 if square else len(a))):
            best = math.inf
            for turn in range(2 * turns + 1):
                at, phase = divmod(turn, phases)
                bits_a, valid_a = a[i, 0, phase, at:], a[i, 1, phase, at:]
                at, phase = divmod(2 * turns - turn, phases)
                bits_b, valid_b = b[j, 0, phase, at:], b[j, 1, phase, at:]
                differ = shared = np.uint64(0)
                for k in range(columns):
                    both = valid_a[k] & valid_b[k]
                    differ += _ones((bits_a[k] ^ bits_b[k]) & both)
                    shared += _ones(both)
                if shared >= least:
                    distance = differ / shared
                    if shared < full:  # near 0.5 this is Daugman's score normalisation, but 0 stays 0
                        distance = 0.5 * (2 * distance) ** math.sqrt(shared / full)
                    best = min(best, distance)
            if best < math.inf:
                out[i, j] = best
                if square:
                    out[j, i] = best
