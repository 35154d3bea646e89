"""`irislab reproduce`: run notebooks headlessly, one after another, whatever becomes of each."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import papermill
import zmq
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from papermill.exceptions import PapermillExecutionError
from traitlets.config import Config

from irislab import cluster, course, parameters, progress
from irislab.datasets.check import check
from irislab.errors import InputError
from irislab.profiles import load_profile
from irislab.report.folder import OutputFolder, output_folder
from irislab.settings import RETRAIN_SINCE, SCHEDULER, data_label
from irislab.storage import make_ignored

# A cell may train dozens of networks, so its limit is far above any run that is merely slow.
CELL_HOURS = {"quick": 6, "study": 48}
OTHER_CELL_HOURS = 30 * 24


def reproduce(
    items: Sequence[str] = (),
    profile: str = "",
    manifests: Sequence[Path] = (),
    out: Path | None = None,
    retrain: bool = False,
    scheduler: str = "",
    given: Sequence[tuple[str, str]] = (),
    timeout: int | None = None,
) -> int:
    """Returns the exit status: 1 if a notebook failed, or if the data supported none of them."""
    chosen = parameters.resolve(list(given), course.select(list(items)))
    name = load_profile(profile).name
    rows = None
    if manifests:
        report = check(manifests)
        if report.errors:
            raise InputError(report.problems())
        print(report.problems(), end="\n" if report.warnings else "")
        rows = report.rows
    if scheduler:
        cluster.check_workers(scheduler)
    # Only the default data and settings belong among the committed figures.
    own = bool(manifests) or any(setting == "score_file" for setting, _ in given)
    folder = output_folder(out or Path("results" if own else "figures"), private=own)
    make_ignored(folder.path / "executed")
    labels = {"profile": name, "data": data_label(manifests, rows)}
    shared = {
        "profile": profile,
        "manifest": [str(p.absolute()) for p in manifests],
        "out": str(folder.path),
        "retrain": retrain,
    }
    timeout = timeout or 3600 * (OTHER_CELL_HOURS if manifests else CELL_HOURS.get(name, OTHER_CELL_HOURS))

    outcomes = {}
    # The start time lets notebooks share a run that one of them has retrained.
    environment = {RETRAIN_SINCE: str(time.time()), progress.RELAY: "terminal" if sys.stdout.isatty() else "log"}
    with patch.dict(os.environ, environment | ({SCHEDULER: scheduler} if scheduler else {})):
        for count, (notebook, values) in enumerate(chosen.items(), 1):
            print(f"[{count}/{len(chosen)}] {notebook.path.name}", flush=True)
            started = time.time()
            folder.mark(notebook.items, "unfinished", **labels)
            status, reason = _execute(notebook, shared | values, folder, timeout)
            unsaved = folder.with_status("unfinished", notebook.items)
            if status == "ok" and unsaved:
                status, reason = "failed", f"it did not save {', '.join(unsaved)}"
            folder.mark(unsaved, status, note=reason, **labels)
            outcomes[notebook.path.name] = status, reason
            print(f"  {status} after {time.time() - started:.0f} s" + (f": {reason}" if reason else ""), flush=True)

    failed = {name: reason for name, (status, reason) in outcomes.items() if status == "failed"}
    for name, reason in failed.items():
        print(f"FAILED {name}: {reason}\n  see {folder.path / 'executed' / name}", file=sys.stderr)
    done = sum(status == "ok" for status, _ in outcomes.values())
    print(f"{done} of {len(outcomes)} notebooks ran. {folder.index} lists the items.")
    return int(bool(failed) or not done)


def _execute(notebook: course.Notebook, values: dict[str, Any], folder: OutputFolder, timeout: int) -> tuple[str, str]:
    """The notebook's status, and the reason if that is not "ok"."""
    copy = folder.path / "executed" / notebook.path.name
    try:
        papermill.execute_notebook(
            nbformat.read(notebook.path, 4),
            str(copy).replace("{", "{{").replace("}", "}}"),  # papermill treats the path as a template
            values,
            progress_bar=False,
            stdout_file=sys.stdout,
            start_timeout=300,
            execution_timeout=timeout,
            config=Config({"KernelManager": {"transport_encryption": "auto" if zmq.has("curve") else "disabled"}}),
        )
    except PapermillExecutionError as error:
        if error.ename == "Unavailable":
            return "unavailable", error.evalue
        return "failed", f"{_cell(error.exec_count, error.source)} raised {error.ename}: {error.evalue}"
    except (CellTimeoutError, DeadKernelError) as error:
        cause = f"ran for more than {timeout} s" if isinstance(error, CellTimeoutError) else "killed the kernel"
        started = [cell for cell in nbformat.read(copy, 4).cells if cell.get("execution_count")]
        return "failed", f"{_cell(len(started), started[-1].source if started else '')} {cause}"
    except (OSError, RuntimeError) as error:  # the kernel did not start, or the executed copy could not be saved
        return "failed", str(error)
    return "ok", ""


def _cell(count: int, source: str) -> str:
    return f"cell In[{count}] ({source.partition('\n')[0][:70]})"
