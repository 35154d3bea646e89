"""An experiment's cases, one per combination of settings, including those that the data cannot support."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from irislab.errors import Unavailable, unknown

type Key = tuple[Any, ...]


class Grid[T]:
    """Values keyed by named settings. A case that raised `Unavailable` keeps its reason, all the way to the table."""

    def __init__(self, names: Iterable[str], cells: dict[Key, T | Unavailable]) -> None:
        self.names, self.cells = tuple(names), cells

    def __repr__(self) -> str:
        return f"<{len(self.values())} of {len(self.cells)} cases available, by {', '.join(self.names)}>"

    def __getitem__(self, key: Any) -> T:
        """One case's value, or its `Unavailable` raised."""
        value = self.cells.get(key if isinstance(key, tuple) else (key,), Unavailable(f"there is no case {key}"))
        if isinstance(value, Unavailable):
            raise value
        return value

    def __or__(self, other: "Grid[T]") -> "Grid[T]":
        return Grid(self.names, self.cells | other.cells)

    def items(self) -> Iterator[tuple[Any, T]]:
        """The available cases. A key of one setting is not wrapped in a tuple."""
        for key, value in self.cells.items():
            if not isinstance(value, Unavailable):
                yield key[0] if len(key) == 1 else key, value

    def values(self) -> list[T]:
        return [value for _, value in self.items()]

    def reasons(self) -> list[str]:
        """Why cases are unavailable, each reason once."""
        return list(dict.fromkeys(str(value) for value in self.cells.values() if isinstance(value, Unavailable)))

    def require(self) -> "Grid[T]":
        """This grid, unless no case at all is available."""
        if not self.values():
            raise Unavailable("; ".join(self.reasons()))
        return self

    def map[U](self, function: Callable[..., U], **settings: Iterable[Any]) -> "Grid[U]":
        """Apply `function` to each value, once for every combination of any further settings."""
        choices = list(product(*settings.values()))
        cells: dict[Key, U | Unavailable] = {}
        for (key, value), choice in product(self.cells.items(), choices):
            try:
                extra = dict(zip(settings, choice, strict=True))
                cells[*key, *choice] = value if isinstance(value, Unavailable) else function(value, **extra)
            except Unavailable as reason:
                cells[*key, *choice] = reason
        return Grid([*self.names, *settings], cells)

    def where(self, **fixed: Any) -> "Grid[T]":
        """The cases with these settings, which are dropped from the keys."""
        at = {self._position(name): value for name, value in fixed.items()}
        rest = [i for i in range(len(self.names)) if i not in at]
        cells = {tuple(k[i] for i in rest): v for k, v in self.cells.items() if all(k[i] == at[i] for i in at)}
        return Grid([self.names[i] for i in rest], cells)

    def gather(self, name: str) -> "Grid[list[T]]":
        """Collect the cases that differ only in one setting, such as the seed. All of them must be available."""
        at = self._position(name)
        groups: dict[Key, list[Any]] = {}
        for key, value in self.cells.items():
            groups.setdefault(key[:at] + key[at + 1 :], []).append(value)
        cells = {key: next((v for v in group if isinstance(v, Unavailable)), group) for key, group in groups.items()}
        return Grid(self.names[:at] + self.names[at + 1 :], cells)

    def _position(self, name: str) -> int:
        if name not in self.names:
            raise unknown("setting", name, self.names)
        return self.names.index(name)


def grid[T](function: Callable[..., T], **settings: Iterable[Any]) -> Grid[T]:
    """Call `function` with every combination of the settings."""
    return Grid((), {(): None}).map(lambda _, **choice: function(**choice), **settings)
