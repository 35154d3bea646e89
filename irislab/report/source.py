"""Showing the package's own code in a notebook, so that there is no second copy to drift."""

import inspect
import textwrap
from typing import Any

from IPython.display import Markdown


def source(*definitions: Any) -> Markdown:
    code = "\n\n".join(textwrap.dedent(inspect.getsource(definition)) for definition in definitions)
    return Markdown(f"```python\n{code}```")
