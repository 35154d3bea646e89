"""Numba, set up one way for the few loops that NumPy cannot vectorise."""

from collections.abc import Callable
from typing import Any

import numba

from irislab.storage import cache_dir, make_ignored


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use and release the GIL. The machine code is kept in our cache, not in the package."""
    make_ignored(cache_dir())
    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, config.CACHE_DIR or str(cache_dir() / "numba")
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = before
