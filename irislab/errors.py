"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class IrislabError(Exception):
    """The command line prints these without a traceback."""


class InputError(IrislabError, ValueError):
    """A file, parameter or array is not usable as given."""


class Unavailable(IrislabError):
    """The data is sound, but cannot support this experiment. The message gives the reason."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not one of `choices`."""
    known = list(choices)
    close = get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}.")
