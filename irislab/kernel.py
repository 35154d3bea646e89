"""Whether somebody is looking at this notebook, or papermill or nbval is running it."""

import sys
from typing import Any


def _kernel() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)


def in_kernel() -> bool:
    return _kernel() is not None


def is_live() -> bool:
    """JupyterLab lets a cell ask for input, and headless runners do not."""
    return in_kernel() and bool(_kernel().get_parent().get("content", {}).get("allow_stdin"))
