import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from irislab.cli import main


@pytest.fixture
def cluster(tmp_path, cache, monkeypatch):
    """A real scheduler and two workers, on loopback."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # here and in the notebook, since threads change the rounding
    file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--scheduler-file", file]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "2", "--no-nanny")
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_worker_killed_mid_run_changes_nothing(cluster, cache, pictures, tmp_path, capsys):
    address, workers = cluster
    (profile := tmp_path / "p.toml").write_text("[pad]\nsize = 32\nepochs = 8\nmin_steps = 0")
    command = ["reproduce", "13", "--manifest", str(pictures), "--profile", str(profile), "--out"]
    finished = threading.Event()

    def kill_one_that_is_training():
        while not finished.wait(0.02):
            for worker in workers:
                held = [Path(file.path) for file in psutil.Process(worker.pid).open_files()]
                if any(path.name == "lock" and path.with_name("checkpoint.safetensors").exists() for path in held):
                    return worker.kill()

    threading.Thread(target=kill_one_that_is_training, daemon=True).start()
    status = main([*command, str(tmp_path / "spread"), "--scheduler", address])
    finished.set()
    assert status == 0 and sum(worker.poll() is None for worker in workers) == 1
    assert capsys.readouterr().out.count("on the cluster") == 3
    shutil.rmtree(cache / "runs")
    assert main([*command, str(tmp_path / "local")]) == 0
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / name / "fang" / "fig2.csv") for name in ("spread", "local")))
