"""`irislab check`: everything that is wrong with a manifest, and what it is good for."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from irislab.datasets.images import fingerprint, load_image
from irislab.datasets.manifest import SYNTHETIC, Problems, describe, has, parse_manifest
from irislab.datasets.splits import shared_subjects
from irislab.datasets.support import supported
from irislab.errors import InputError
from irislab.parallel import WORKERS
from irislab.progress import bar


@dataclass
class Report:
    rows: pd.DataFrame
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def problems(self) -> str:
        return "\n".join([*(f"Error: {text}" for text in self.errors), *(f"Warning: {text}" for text in self.warnings)])

    def __str__(self) -> str:
        items = [f"  {', '.join(names)}: {reason or 'supported'}" for reason, names in supported(self.rows).items()]
        return "\n".join([counts(self.rows), "Items:", *items, self.problems() or "No problems found."])


def check(paths: Sequence[Path]) -> Report:
    """Read the manifests and every image that they name."""
    parsed = [parse_manifest(path) for path in paths]
    rows = pd.concat([table for table, _ in parsed], keys=range(len(paths)))  # indexed by file and line
    errors: list[Problems] = [problems for _, problems in parsed]
    copies: list[Problems] = [[] for _ in paths]
    with ThreadPoolExecutor(WORKERS) as pool:
        found = list(
            bar(
                "checking images",
                pool.map(
                    _inspect,
                    rows["path"].fillna(""),
                ),
                total=len(rows),
            )
        )

    first: dict[str, int] = {}
    facts = rows.reindex(columns=["split", "label", "gaze_deg", "database"]).astype(object).fillna("").to_numpy()
    for at, ((file, line), (digest, fault)) in enumerate(zip(rows.index, found, strict=True)):
        if fault:
            errors[file].append((line, fault))
        elif digest and (earlier := first.setdefault(digest, at)) != at:
            other_file, other_line = rows.index[earlier]
            twin = f"duplicate: the same image as row {other_line}" + (
                "" if other_file == file else f" of {paths[other_file]}"
            )
            (split, label, *_), (other_split, other_label, *_) = facts[at], facts[earlier]
            if label != other_label and label and other_label:
                errors[file].append((line, f"{twin}, with another label"))
            elif rows["path"].iloc[at] == rows["path"].iloc[earlier] and (facts[at] == facts[earlier]).all():
                errors[file].append((line, f"{twin}, listed twice"))
            else:
                leak = ", across the split; the test copy is not scored" if split != other_split else ""
                copies[file].append((line, twin + leak))

    report = Report(rows.reset_index(drop=True))
    report.errors = [describe(path, problems) for path, problems in zip(paths, errors, strict=True) if problems]
    report.warnings = [describe(path, problems) for path, problems in zip(paths, copies, strict=True) if problems]
    for database, part in rows.groupby(facts[:, 3]):
        for column in ("label", "gaze_deg", "split"):
            if 0 < len(blank := part.index[~has(part, column)]) < len(part):
                report.warnings.append(
                    f"{len(blank)} row(s), from row {blank[0][1]}, have no {column}. What needs it leaves them out."
                )
        if both := shared_subjects(part):
            lines = [f"{name} (row {part.index[part['subject'] == name][0][1]})" for name in both[:10]]
            report.warnings.append(
                f"{len(both)} subject(s) {f'of {database} ' if database else ''}are in both train and test: "
                + ", ".join(lines + ["..."] * (len(both) > 10))
            )
    return report


def counts(rows: pd.DataFrame) -> str:
    """Images and subjects, then images by database, class, split and angle."""
    lines = [f"{len(rows):,} images of {rows['subject'].nunique():,} subjects"]
    for column in ("database", "label", "attack_type", "split", "eye", "gaze_deg"):
        if has(rows, column).any():
            tally = rows[column].value_counts().sort_index().to_dict()
            shown = [f"{f'{name:g}' if isinstance(name, float) else name}: {n:,}" for name, n in tally.items()]
            lines.append(f"  {column}: " + ", ".join(shown[:40] + ["..."] * (len(shown) > 40)))
    return "\n".join(lines)


def _inspect(path: str) -> tuple[str, str]:
    """An image's fingerprint, or why it cannot be read. An empty path is reported elsewhere."""
    try:
        if path and not path.startswith(SYNTHETIC):
            load_image(path)
        return fingerprint(path) if path else "", ""
    except InputError as error:
        return "", str(error)
