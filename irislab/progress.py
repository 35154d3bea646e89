"""Progress bars that read well in a terminal and in a notebook."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from irislab.kernel import in_kernel, is_live

RELAY = "IRISLAB_PROGRESS"  # set by `irislab reproduce`, which passes a notebook's bars on to its terminal


def bar(title: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """A text bar that appears only if the work takes a while, and clears itself. A log gets a line every 30 s."""
    unseen = in_kernel() and not is_live() and RELAY not in os.environ
    watched = is_live() or sys.stdout.isatty() or os.environ.get(RELAY) == "terminal"
    pause = 1 if watched else 30
    return tqdm(
        items,
        title,
        file=sys.stdout,
        leave=False,
        delay=pause,
        mininterval=pause,
        maxinterval=pause,
        ncols=100,
        disable=unseen,
        **options,
    )
