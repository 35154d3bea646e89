"""`irislab import`: a manifest from a folder of images."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from irislab.datasets.layouts import KINDS, LAYOUTS, Layout
from irislab.datasets.manifest import COLUMNS, describe, standardise
from irislab.datasets.splits import shared_subjects
from irislab.datasets.tables import MAX_ROWS, read_table, word
from irislab.errors import InputError, unknown

SUFFIXES = {".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm", ".ppm", ".jp"}

type Row = dict[str, Any]


def scan(layout: str, root: Path) -> tuple[pd.DataFrame, list[str]]:
    """Manifest rows for the images under `root`, and notes on what was left out."""
    known = LAYOUTS.get(word(layout).replace("_", "-"))
    if not known and "{" not in layout:
        raise unknown("layout (a pattern needs {subject})", layout, LAYOUTS)
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    root = root.resolve()
    files = _files(root)
    images = [file for file in files if file.suffix.lower() in SUFFIXES]
    rows = _by_layout(known, images) if known else _by_pattern(layout, images, root)
    if not rows:
        sample = f"such as {images[0].relative_to(root)}" if images else "none at all"
        raise InputError(
            f"No image under {root} fits the layout. Expected: {known.example if known else layout}. Found: {sample}."
        )
    notes = []
    if others := sorted({str(file) for file in images} - {row["path"] for row in rows}):
        notes.append(f"Left out {len(others)} image(s) that do not fit the layout, such as {others[0]}.")
    if known and known.lists:
        rows = _apply_lists(known, rows, files, notes)
    if known and known.metadata:
        rows = _apply_metadata(known, rows, files, notes)

    table = pd.DataFrame(rows).fillna("").astype(str)
    if "kind" in table:
        table["attack_type"] = [KINDS[kind.lower()] or "" for kind in table.pop("kind")]
        table["label"] = table["attack_type"].map(lambda kind: "attack" if kind else "bona_fide")
    if nameless := (table["subject"] == "").sum():
        notes.append(f"{nameless} image(s) name no subject, so each counts as a subject of its own.")
        table["subject"] = table["subject"].mask(
            table["subject"] == "", table["path"].map(lambda p: f"unnamed {Path(p).stem}")
        )
    if problems := standardise(table):
        named = [(line, f"{problem} in {table['path'][line]}") for line, problem in problems]
        raise InputError(describe(root, named))
    if both := shared_subjects(table):
        notes.append(f"{len(both)} subject(s) are in both train and test. The split is kept, and the tables say so.")
    return table[[*(name for name in COLUMNS if name in table), *table.columns.difference(COLUMNS)]], notes


def _files(root: Path) -> list[Path]:
    """Every visible file. Linked folders are followed, each once."""
    files, seen = [], set()
    for folder, inside, names in root.walk(follow_symlinks=True):
        seen.add(folder.resolve())
        inside[:] = sorted(n for n in inside if n[0] != "." and n != "__MACOSX" and (folder / n).resolve() not in seen)
        files += [folder / name for name in sorted(names) if name[0] != "."]
        if len(files) > 2 * MAX_ROWS:
            raise InputError(f"{root} holds more than the limit of {2 * MAX_ROWS:,} files.")
    return files


def _by_layout(layout: Layout, images: list[Path]) -> list[Row]:
    pattern = re.compile(rf"(?:^|/)(?:{layout.pattern})\.\w+$", re.IGNORECASE)
    sensors = {name.lower(): name for name in ("LG4000", "AD100", "Cogent", "Vista")}
    rows = []
    for image in images:
        if found := pattern.search(image.as_posix()):
            row = {"path": str(image), "subject": ""} | found.groupdict("")
            if "sensor" in row:
                row["sensor"] = sensors[row["sensor"].lower()]
            rows.append(row | {"database": layout.database.format(**row)})
    return rows


def _by_pattern(pattern: str, images: list[Path], root: Path) -> list[Row]:
    """`{name}` becomes a column, `*` matches within a name, and `**/` matches any folders."""
    pieces, names = [], []
    for piece in re.split(r"(\{[^{}]*\}|\*\*/|\*+)", pattern.replace("\\", "/")):
        if piece.startswith("{"):
            name = word(piece[1:-1])
            if not name.isidentifier() or name in {"path", "kind"}:
                raise InputError(f"{piece} cannot name a column.")
            value = r"[-+]?\d+(?:\.\d+)?" if name == "gaze_deg" else "[^/]+?"
            pieces.append(f"(?P={name})" if name in names else f"(?P<{name}>{value})")
            names.append(name)
        else:
            pieces.append("(?:.*/)?" if piece == "**/" else "[^/]*" if piece.startswith("*") else re.escape(piece))
    if "subject" not in names:
        raise InputError("The pattern needs {subject}.")
    compiled = re.compile("".join(pieces), re.IGNORECASE)
    matches = ((image, compiled.fullmatch(image.relative_to(root).as_posix())) for image in images)
    return [{"path": str(image)} | found.groupdict() for image, found in matches if found]


def _stem(name: str) -> str:
    """Lists cut extensions short, or leave them out."""
    return PurePosixPath(name.replace("\\", "/")).stem.lower()


def _apply_lists(layout: Layout, rows: list[Row], files: list[Path], notes: list[str]) -> list[Row]:
    """Keep the listed images, once on each side that lists them. Runs never score a training image."""
    on_disk = {_stem(row["path"]): row for row in rows}
    listed: dict[tuple[str, bool], Row] = {}
    absent = set()
    for name, split in (layout.lists or {}).items():
        file = next((file for file in files if file.name.lower() == name), None)
        if file is None:
            raise InputError(f"The list {name} is missing. Expected: {layout.example}.")
        for image, attack in re.findall(r'(?m)^\W*([^\s,;"]+)[ \t,;"]+([01])\b', file.read_text(encoding="utf-8-sig")):
            if (stem := _stem(image)) not in on_disk:
                absent.add(image)
                continue
            row = {"kind": "contacts" if attack == "1" else "live"} | on_disk[stem] | {"split": split}
            listed.setdefault((stem, split == "train"), row)
    for stem, trained in listed:
        if trained and (stem, False) in listed:
            name = Path(on_disk[stem]["path"]).name
            notes.append(f"{name} is listed for both training and testing. It is trained on, and never scored.")
    if not listed:
        raise InputError(f"The lists name none of the images. Expected: {layout.example}.")
    if absent:
        notes.append(f"INCOMPLETE: {len(absent)} listed image(s) are not on disk, such as {min(absent)}.")
    if unlisted := len(on_disk) - len({stem for stem, _ in listed}):
        notes.append(f"Left out {unlisted} image(s) that no list names.")
    return list(listed.values())


def _apply_metadata(layout: Layout, rows: list[Row], files: list[Path], notes: list[str]) -> list[Row]:
    """Notre Dame's tables give each image's subject, eye and lens."""
    facts: dict[str, Row] = {}
    for file in files:
        if file.match(layout.metadata, case_sensitive=False) and (
            layout.database == "NDCLD15" or re.match("train|verif", file.name.lower())
        ):
            facts |= (_ndcld15 if layout.database == "NDCLD15" else _ndcld13)(file)
    described = [row | facts[_stem(row["path"])] for row in rows if _stem(row["path"]) in facts]
    if not described:
        raise InputError(f"No table describes these images. Expected: {layout.example}.")
    if len(described) < len(rows):
        notes.append(f"Left out {len(rows) - len(described)} image(s) that no table describes.")
    return described


def _ndcld13(file: Path) -> dict[str, Row]:
    """The header's spelling is unconfirmed, so the columns are taken by position."""
    table = read_table(file, required=[])
    if table.shape[1] < 6 or not (lenses := table.iloc[:, 5].str.lower()).isin(["no", "yes", "cosmetic"]).all():
        raise InputError(
            f"{file} should have the image, subject and eye in columns 1 to 3, and No, Yes or Cosmetic in column 6."
        )
    split = "train" if file.name.lower().startswith("train") else "test"
    rows = zip(table.iloc[:, :3].to_numpy(), lenses, strict=True)
    return {
        _stem(image): {"subject": subject, "eye": eye, "kind": lens, "split": split}
        for (image, subject, eye), lens in rows
    }


def _ndcld15(file: Path) -> dict[str, Row]:
    """Its `contacts` column says Yes for soft and textured lenses alike. Only a tag tells them apart."""
    table = read_table(file, required=["sequenceid"], known=["eye"])
    textured = table.apply(lambda cells: cells.str.contains("contacts-(?:texture|cosmetic)", case=False)).any(axis=1)
    if not textured.any():
        raise InputError(
            f"{file} tags no image contacts-texture or contacts-cosmetic: soft and textured lenses look alike."
        )
    rows = zip(table["sequenceid"], table.get("eye", [""] * len(table)), textured, strict=True)
    return {_stem(image): {"eye": eye, "kind": "cosmetic" if tagged else "no"} for image, eye, tagged in rows}
