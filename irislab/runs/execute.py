"""Getting a run's scores: shipped with the package, else from the cache, else by training now."""

__lazy_modules__ = ["irislab", "torch"]  # stored scores need no torch

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from filelock import FileLock, Timeout
from torch import nn

import irislab
from irislab import checkpoints, hardware, storage, training
from irislab.datasets.spool import spooled
from irislab.datasets.views import stream_views
from irislab.runs.description import Run
from irislab.runs.result import Result
from irislab.runs.store import FORMAT, Folder, Record
from irislab.storage import cache_dir, make_ignored


def execute(run: Run, trained_since: float = 0, title: str = "") -> Result:
    """The run's result. A network trained before the Unix time `trained_since` is trained again."""
    with _locked(run) as cache:
        for source, folder in _folders(run, cache):
            if (found := folder.read_scores(run.test_key)) and found[1]["finished"] >= trained_since:
                return Result(run, *found, source)
        model, record, source = _network(run, cache, trained_since, title)
        batches = stream_views(run.split.test, run.view, run.recipe.size, title="scoring")
        outputs = training.predict(model, batches, hardware.detect())
        cache.write_scores(run.test_key, outputs, record)
        return Result(run, outputs, record, source)


def load_network(result: Result) -> nn.Module:
    """The result's network, on the CPU and in evaluation mode. Most shipped runs hold none, and must train one."""
    with _locked(result.run) as cache:
        model, record, _ = _network(result.run, cache, result.record["finished"], "")
    if record["log"] != result.record["log"]:
        print("  This run's network was not stored. One trained here stands in for it, and will differ a little.")
    return model.cpu().eval()


def is_busy(run: Run) -> bool:
    """Whether another process is working on this run's network."""
    try:
        with _locked(run, timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def _locked(run: Run, timeout: float = -1) -> Iterator[Folder]:
    """The run's cache folder. Whoever asks for the same network meanwhile waits, then finds it trained."""
    make_ignored(cache_dir())
    path = cache_dir() / "runs" / run.key
    path.mkdir(parents=True, exist_ok=True)
    with FileLock(path / "lock", timeout):
        yield Folder(path)


def _folders(run: Run, cache: Folder) -> list[tuple[str, Folder]]:
    return [("shipped", Folder(storage.SHIPPED / "runs" / run.key)), ("cached", cache)]


def _network(run: Run, cache: Folder, trained_since: float, title: str) -> tuple[nn.Module, Record, str]:
    for source, folder in _folders(run, cache):
        if (found := folder.read_network()) and found[1]["finished"] >= trained_since:
            model = run.build(pretrained=False)
            model.load_state_dict(found[0])
            return model, found[1], source

    started, machine = time.perf_counter() - checkpoints.seconds_spent(cache.checkpoint), hardware.detect()
    torch.manual_seed(run.seed)
    model = run.build(pretrained=run.weights == "imagenet")
    labels, size = run.labels(run.split.train), run.recipe.size
    with spooled(stream_views(run.split.train, run.view, size, title="loading images"), size) as images:
        log = training.fit(model, images, labels, run.recipe, run.seed, machine, cache.checkpoint, title or run.model)
    provenance = {
        "irislab": irislab.__version__,
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "device": machine.device.type,
        "precision": machine.precision,
        "seconds": round(time.perf_counter() - started, 1),
    }
    record = {"format": FORMAT, "finished": time.time(), "settings": run.settings, "log": log, "provenance": provenance}
    cache.write_network(model.state_dict(), record)
    return model, record, "trained"
