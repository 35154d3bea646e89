"""`irislab reproduce`: run notebooks headlessly, whatever becomes of each."""

import io
import os
import sys
import time
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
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
from irislab.parallel import CORES
from irislab.profiles import load_profile
from irislab.report.folder import OutputFolder, output_folder
from irislab.settings import RETRAIN_SINCE, SCHEDULER, data_label
from irislab.storage import make_ignored

# A cell may train dozens of networks, so its limit is far above any run that is merely slow.
CELL_HOURS = {"quick": 6, "study": 48}
OTHER_CELL_HOURS = 30 * 24
KERNEL: dict[str, Any] = {
    "start_timeout": 300,
    "extra_arguments": ["--log-level=CRITICAL"],  # or a busy kernel reports its own shutdown as an interrupt
    "config": Config({"KernelManager": {"transport_encryption": "auto" if zmq.has("curve") else "disabled"}}),
}


def reproduce(
    items: Sequence[str] = (),
    profile: str = "",
    manifests: Sequence[Path] = (),
    out: Path | None = None,
    retrain: bool = False,
    scheduler: str = "",
    given: Sequence[tuple[str, str]] = (),
    timeout: int | None = None,
    jobs: int | None = None,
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

    # Two notebooks at once fill each other's idle moments. Users' data and the `paper` profile can need all the memory.
    jobs = min(len(chosen), jobs or (1 if manifests or scheduler or name == "paper" else min(2, CORES)))
    # The start time lets notebooks share a run that one of them has retrained.
    environment = {RETRAIN_SINCE: str(time.time())} | ({SCHEDULER: scheduler} if scheduler else {})
    environment[progress.RELAY] = "terminal" if sys.stdout.isatty() and jobs == 1 else "log"
    if jobs > 1:
        threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, CORES // jobs))
        environment |= {"OMP_NUM_THREADS": threads}

    def one(count: int, notebook: course.Notebook) -> tuple[str, tuple[str, str]]:
        print(f"[{count}/{len(chosen)}] {notebook.path.name}\n", end="", flush=True)
        started, output = time.time(), sys.stdout if jobs == 1 else _Prefixed(notebook.number)
        folder.mark(notebook.items, "unfinished", **labels)
        status, reason = _execute(notebook, shared | chosen[notebook], folder, timeout, output)
        unsaved = folder.with_status("unfinished", notebook.items)
        if status == "ok" and unsaved:
            status, reason = "failed", f"it did not save {', '.join(unsaved)}"
        folder.mark(unsaved, status, note=reason, **labels)
        took = f"{status} after {time.time() - started:.0f} s"
        print(f"  {took}: {reason}" if reason else f"  {took}", file=output, flush=True)
        return notebook.path.name, (status, reason)

    with patch.dict(os.environ, environment), ThreadPool(jobs) as pool:  # its threads do not outlive an interrupt
        outcomes = dict(pool.starmap(one, enumerate(chosen, 1), chunksize=1))

    failed = {name: reason for name, (status, reason) in outcomes.items() if status == "failed"}
    for name, reason in failed.items():
        print(f"FAILED {name}: {reason}\n  see {folder.path / 'executed' / name}", file=sys.stderr)
    done = sum(status == "ok" for status, _ in outcomes.values())
    print(f"{done} of {len(outcomes)} notebooks ran. {folder.index} lists the items.")
    return int(bool(failed) or not done)


def _execute(
    notebook: course.Notebook, values: dict[str, Any], folder: OutputFolder, timeout: int, output: Any
) -> tuple[str, str]:
    """The notebook's status, and the reason if that is not "ok"."""
    copy = folder.path / "executed" / notebook.path.name
    try:
        papermill.execute_notebook(
            nbformat.read(notebook.path, 4),
            str(copy).replace("{", "{{").replace("}", "}}"),  # papermill treats the path as a template
            values,
            progress_bar=False,
            stdout_file=output,
            execution_timeout=timeout,
            **KERNEL,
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


class _Prefixed(io.StringIO):
    """Passes on a notebook's lines under its number, so that those of several can be told apart."""

    def __init__(self, number: str) -> None:
        super().__init__()
        self.number = number

    def write(self, text: str) -> int:
        sys.stdout.write("".join(f"  {self.number}: {line.strip()}\n" for line in text.splitlines() if line.strip()))
        sys.stdout.flush()
        return len(text)


def _cell(count: int, source: str) -> str:
    return f"cell In[{count}] ({source.partition('\n')[0][:70]})"
