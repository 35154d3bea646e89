import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from safetensors.torch import load_file

from irislab import checkpoints, metrics, read_manifest, storage, training
from irislab.datasets.splits import Split, attack_split
from irislab.profiles import load_profile
from irislab.runs import Run, execute, load_network

RECIPE = replace(load_profile("quick").pad, size=32, epochs=3, batch=8, min_steps=0)
IN_ANOTHER_PROCESS = """
import sys
from dataclasses import replace
from test_runs import RECIPE, execute, run_on
print(execute(run_on(sys.argv[1], recipe=replace(RECIPE, epochs=int(sys.argv[2])))).source)
"""


def run_on(manifest, **changes):
    settings = {"model": "DenseNet", "recipe": RECIPE, "weights": "random"} | changes
    return Run(attack_split(read_manifest(manifest)), **settings)


def start(manifest, epochs):
    command = [sys.executable, "-c", IN_ANOTHER_PROCESS, manifest, str(epochs)]
    return subprocess.Popen(command, cwd=__file__.removesuffix("test_runs.py"), stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("precision", ["float32", "bf16"])
def test_a_run_learns_and_is_then_loaded(pictures, cache, precision, monkeypatch):
    monkeypatch.setenv("IRISLAB_PRECISION", precision)
    first, second = execute(run_on(pictures)), execute(run_on(pictures))
    assert (first.source, second.source, first.provenance["precision"]) == ("trained", "cached", precision)
    assert first.outputs.dtype == np.float32 and (first.outputs == second.outputs).all()
    assert metrics.auc(first.scores().positive, first.scores().negative) > 0.9
    assert not load_network(second).training


def test_only_retraining_trains_again(pictures, cache, tmp_path, monkeypatch):
    run = run_on(pictures)
    execute(run)
    other_test_set = replace(run, split=Split(run.split.train, run.split.test[:4]))
    assert execute(other_test_set).source == "cached"
    now = time.time()
    assert [execute(run, trained_since=now).source for _ in range(2)] == ["trained", "cached"]
    shutil.move(cache / "runs", tmp_path / "runs")
    monkeypatch.setattr(storage, "SHIPPED", tmp_path)
    assert execute(run).source == "shipped"


def test_the_key_follows_content_and_not_location(pictures, tmp_path):
    key = run_on(pictures).key
    assert run_on(shutil.copytree(pictures.parent, tmp_path / "moved") / "manifest.csv").key == key
    changes = [{"seed": 1}, {"model": "PBS"}, {"weights": "imagenet"}, {"recipe": replace(RECIPE, flip=False)}]
    keys = [key, *(run_on(pictures, **change).key for change in changes)]
    Image.new("L", (32, 32)).save(pictures.parent / "0.png")
    keys.append(run_on(pictures).key)
    text = pictures.read_text().replace("\n0.png,000,bona_fide", "\n0.png,000,attack")
    pictures.write_text(text.replace("\n1.png,000,attack", "\n1.png,000,bona_fide"))
    keys.append(run_on(pictures).key)
    assert len(set(keys)) == len(keys)


def test_leaks_are_left_out_or_stated(pictures):
    shutil.copy(pictures.parent / "0.png", pictures.parent / "40.png")
    pictures.write_text(pictures.read_text().replace("47.png,011", "47.png,000"))
    run = run_on(pictures)
    assert len(run.split.test) == 15
    assert run.note == "1 copies of training images not scored; 1 test subject(s) also in the training set"


def test_damaged_files_are_recomputed(pictures, cache):
    good = execute(run_on(pictures))
    for pattern, source in [("scores-*", "cached"), ("*.*", "trained")]:
        for file in (cache / "runs" / good.run.key).glob(pattern):
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        again = execute(run_on(pictures))
        assert again.source == source and (again.outputs == good.outputs).all()


@pytest.mark.parametrize(("optimiser", "pause", "steps_left"), [("adam", 0, 4), ("sgd", 0, 4), ("adam", 3600, 8)])
def test_an_interrupted_run_resumes_exactly(pictures, cache, monkeypatch, optimiser, pause, steps_left):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", pause)
    run = run_on(pictures, recipe=replace(RECIPE, optimiser=optimiser))
    whole = execute(run).outputs
    shutil.rmtree(cache)
    steps, augment = [], training._augment

    def counting(*arguments):
        steps.append(1)
        if len(steps) == 10:  # in the third epoch of four steps each
            raise KeyboardInterrupt
        return augment(*arguments)

    monkeypatch.setattr(training, "_augment", counting)
    with pytest.raises(KeyboardInterrupt):
        execute(run)
    assert (execute(run).outputs == whole).all()
    assert len(steps) == 10 + steps_left


@pytest.mark.parametrize("timed", [True, False])
def test_a_resumed_run_counts_the_seconds_of_every_stretch(pictures, cache, monkeypatch, timed):
    save, clock, hours = checkpoints.save, time.perf_counter, []
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + 3600 * len(hours))
    rate = training._rate

    def an_hour_a_step(*arguments):
        hours.append(1)
        return rate(*arguments)

    def save_and_stop(path, model, optimiser, log, seconds):
        save(path, model, optimiser, log, seconds)
        if not timed:  # as release 0.1.0 wrote it
            checkpoints.write_tensors(path, load_file(path), log)
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "_rate", an_hour_a_step)
    monkeypatch.setattr(checkpoints, "save", save_and_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            execute(run_on(pictures))
    result = execute(run_on(pictures))
    assert len(hours) == 12  # three epochs of four steps, none repeated
    assert result.provenance["seconds"] // 3600 == (12 if timed else 4)


@pytest.mark.parametrize(("step_seconds", "saved_after"), [(0, [1]), (10, [1, 3, 5]), (20, [1, 2, 3, 4, 5])])
def test_short_epochs_are_saved_once_a_minute(pictures, cache, monkeypatch, step_seconds, saved_after):
    rate, steps, saves = training._rate, [], []
    monkeypatch.setattr(time, "perf_counter", lambda: step_seconds * len(steps))
    monkeypatch.setattr(training, "_rate", lambda *arguments: steps.append(1) or rate(*arguments))
    monkeypatch.setattr(checkpoints, "save", lambda path, model, optimiser, log, seconds: saves.append(len(log)))
    execute(run_on(pictures, recipe=replace(RECIPE, epochs=6)))  # of four steps each
    assert saves == saved_after


def test_after_a_kill_two_processes_train_it_once(pictures, cache):
    with start(pictures, 12) as killed:
        while not list(cache.glob("runs/*/checkpoint.safetensors")) and killed.poll() is None:
            time.sleep(0.02)
        killed.kill()
    assert not list(cache.glob("runs/*/network.safetensors"))
    both = [start(pictures, 12) for _ in range(2)]
    assert sorted(process.communicate()[0].split()[-1] for process in both) == ["cached", "trained"]


def test_divergence_is_an_error(pictures, cache):
    with pytest.raises(training.Diverged):
        execute(run_on(pictures, recipe=replace(RECIPE, optimiser="sgd", rate=1e30)))
    assert not list(cache.glob("runs/*/scores-*"))
