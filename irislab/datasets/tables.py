"""Reading a CSV file as people really save it."""

import csv
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from irislab.errors import InputError
from irislab.storage import atomic

MAX_ROWS = 1_000_000
MAX_BYTES = 512 * 2**20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
FORMULA = r"'*[=+\-@]"  # how text starts if a spreadsheet would run it; an apostrophe before it disarms it


def word(text: str) -> str:
    """One spelling for `Bona Fide`, `bona-fide` and `bona_fide`."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def read_table(path: Path, required: Collection[str], known: Collection[str] = ()) -> pd.DataFrame:
    """The table as text, indexed by line number. Its header is the first line naming every required column.

    Required and known columns get their standard spelling; the others keep theirs.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            skip, separator = _find_header(list(islice(file, HEADER_WITHIN)), required, path)
            file.seek(0)
            reader = csv.reader(islice(file, skip, None), delimiter=separator, skipinitialspace=True, strict=True)
            header = [word(name) if word(name) in {*required, *known} else name.strip() for name in next(reader)]
            rows = {}
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]):
                    rows[skip + reader.line_num] = cells
                if len(rows) > MAX_ROWS:
                    raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise InputError(f"Cannot read {path}: {error}. Look for a stray quotation mark.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path} has more than one column named {', '.join(repeated)}.")
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {line}: more cells than the header has. Put quotes around values with {separator!r}."
            )
        rows[line] = (cells + [""] * len(header))[: len(header)]
    names = [name or f"column_{number}" for number, name in enumerate(header, 1)]
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=str)
    table = table.apply(lambda cells: cells.str.replace(f"^'({FORMULA})", r"\1", regex=True))
    return table.loc[:, [bool(name) for name in header] | table.ne("").any().to_numpy()]


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Save a table so that its text stays text in a spreadsheet. `read_table` gives the text back unchanged."""

    def disarm(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell

    with atomic(path) as scratch:
        safe = table.map(disarm).rename(columns=disarm)
        safe.to_csv(scratch, index=False, float_format="%.10g", lineterminator="\n")


def numbers(cells: pd.Series) -> pd.Series:
    """Text as floats, with a decimal point or comma. What is not a finite number becomes NaN."""
    plain = cells.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-").str.removesuffix("\N{DEGREE SIGN}")
    values = pd.to_numeric(plain, errors="coerce").astype(float)
    return values.where(values.abs() < float("inf"))


def _find_header(lines: list[str], required: Collection[str], path: Path) -> tuple[int, str]:
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if sum(map(bool, cells)) > 1 and set(required) <= set(map(word, cells)):
                return number, separator
    start = next((f"It starts with {line.strip()[:80]!r}" for line in lines if line.strip()), "It is empty")
    raise InputError(f"{path} needs a header row with the columns {' and '.join(required)}. {start}.")
