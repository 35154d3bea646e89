"""What every notebook starts with: its profile, its data, its runs, and a place for what it makes."""

import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from irislab import cluster
from irislab.datasets.databases import DEFAULT_DATABASE, LENS_STUDIES, LIVDET, by_database
from irislab.datasets.manifest import read_manifests
from irislab.errors import Unavailable
from irislab.grid import Grid
from irislab.intervals import Scores
from irislab.parameters import as_bool
from irislab.profiles import MEANINGS, UNREDUCED, load_profile
from irislab.report.folder import output_folder
from irislab.report.publisher import Publisher
from irislab.runs import Result, Run, execute, is_busy
from irislab.settings import RETRAIN_SINCE, SCHEDULER, data_label
from irislab.stored import stored
from irislab.synthetic import collections

SOURCES = {
    "shipped": "shipped with the package",
    "cached": "loaded from the cache",
    "trained": "trained just now",
    "computed": "computed just now",
}


class Lesson(Publisher):
    """Built from a notebook's parameters. With a manifest, no method ever returns synthetic rows in its place."""

    def __init__(
        self, profile: str = "", manifest: str | Path | Sequence[str] = "", out: str = "", retrain: bool | str = False
    ) -> None:
        self.profile = load_profile(profile)
        paths = [Path(str(path)) for path in (manifest if isinstance(manifest, list | tuple) else [manifest]) if path]
        self.rows = read_manifests(paths) if paths else None
        self._databases = {} if self.rows is None else by_database(self.rows)
        self._trained_since = float(os.environ.get(RETRAIN_SINCE, time.time())) if as_bool("retrain", retrain) else 0
        self._rig = cache(partial(collections.rig, self.profile.rig))
        self._announced: set[tuple[str, str]] = set()
        folder = output_folder(Path(str(out or "results")), private=bool(paths) or not out)
        super().__init__(folder, data_label(paths, self.rows), self.profile.name, private=bool(paths))

    def __repr__(self) -> str:
        return f"Data: {self.data}. Profile: {self.profile.name}."

    @property
    def is_synthetic(self) -> bool:
        """Whether the notebook runs on the built-in collections."""
        return self.rows is None

    def eyes(self, subjects: int | None = None) -> pd.DataFrame:
        """Images for recognition: the manifest's, less any attacks, or else the synthetic rig's `subjects` people."""
        if self.rows is None:
            return self._rig(subjects).copy()
        rows = self.rows[self.rows.reindex(columns=["label"])["label"] != "attack"]
        if rows.empty:
            raise Unavailable("the manifest holds no bona fide image")
        return rows

    def databases(self, wanted: Sequence[str]) -> list[str]:
        """The paper's databases, then any in the manifest that the paper does not use."""
        return [*wanted, *(name for name in self._databases if name not in {*LIVDET, *LENS_STUDIES})]

    def one_database(self, wanted: str) -> str:
        """`wanted`, unless that is the default and the manifest holds just one database."""
        only_one = not self.is_synthetic and len(self._databases) == 1
        return next(iter(self._databases)) if only_one and wanted == DEFAULT_DATABASE else wanted

    def attacks(self, database: str) -> pd.DataFrame:
        """One database of bona fide and attack images: the manifest's rows, or else its synthetic stand-in."""
        if self.rows is None and database not in self._databases:
            self._databases[database] = collections.stand_in(database, self.profile.attacks)
        if not self._databases:
            raise Unavailable("the manifest labels no image as bona_fide or attack")
        if database not in self._databases:
            raise Unavailable("the manifest does not hold this database")
        return self._databases[database].copy()

    def name_of(self, database: str) -> str:
        """A database's name for a title, which must not pass a stand-in off as the real thing."""
        return f"the synthetic stand-in for {database}" if self.is_synthetic else database

    def reductions(self, *parts: str) -> None:
        """Show where these parts of the profile, such as "pad" or "design.folds", differ from the `paper` profile."""
        ours, full = asdict(self.profile), asdict(load_profile("paper"))
        if not self.is_synthetic:  # a manifest is used whole
            parts = tuple(part for part in parts if part.partition(".")[0] not in {"rig", "attacks"})
        rows = [
            [MEANINGS.get(name, name), value, UNREDUCED.get(name, full[section][name])]
            for section, _, setting in (part.partition(".") for part in parts)
            for name, value in ours[section].items()
            if value != full[section][name] and setting in {"", name}
        ]
        if rows:
            self.table(
                None, pd.DataFrame(rows, columns=["setting", "here", "at full size"], dtype=object), "Reductions"
            )
        elif parts:
            self.say("Nothing is reduced: these are the paper's settings, as we read them.")

    def stored[T: (Scores, NDArray)](self, function: Callable[..., T], *arguments: Any) -> T:
        """A slow function of the package's, loaded like a run if it can be. Nothing of a user's eyes is stored."""
        if not self.is_synthetic or not function.__module__.startswith("irislab."):
            return function(*arguments)
        value, source = stored(function, *arguments, since=self._trained_since)
        if (function.__name__, source) not in self._announced:
            self._announced.add((function.__name__, source))
            print(f"  {function.__name__}: {SOURCES[source]}.", flush=True)
        return value

    def run(self, runs: Grid[Run]) -> Grid[Result]:
        """Every available run's result, with a word on whether it was loaded or trained."""
        jobs = [(" ".join(map(str, key)) if isinstance(key, tuple) else str(key), run) for key, run in runs.items()]
        sources = {}
        if (address := os.environ.get(SCHEDULER)) and jobs:
            for at, source in cluster.execute_all(address, jobs, self._trained_since):
                sources[at] = source
                print(f"  {jobs[at][0]}: {source} on the cluster", flush=True)
        results, waiting = {}, list(range(len(jobs)))
        while waiting:  # a run that another notebook is training is left until last
            waiting.remove(at := next((at for at in waiting if not is_busy(jobs[at][1])), waiting[0]))
            title, run = jobs[at]
            result = execute(run, self._trained_since, title)
            results[run] = replace(result, source=sources.get(at, result.source))
            if result.source == "trained":
                print(f"  {title}: trained in {result.provenance['seconds']:.0f} s", flush=True)
        counts = [f"{n} {SOURCES[source]}" for source, n in Counter(r.source for r in results.values()).items()]
        if missing := len(runs.cells) - len(jobs):
            counts.append(f"{missing} unavailable ({'; '.join(runs.reasons())})")
        print(f"  Runs: {', '.join(counts)}.", flush=True)
        return runs.map(results.__getitem__)
