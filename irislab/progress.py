"""Progress bars that read well in a terminal, in a notebook and in a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def bar(title: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """A text bar that appears only if the work takes a while, and clears itself."""
    return tqdm(items, title, file=sys.stdout, leave=False, delay=1, mininterval=1, ncols=110, **options)
