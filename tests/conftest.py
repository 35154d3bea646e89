import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
TINY = ROOT / "tests" / "tiny.toml"


def pytest_configure(config):
    """No test sees the user's cache or settings."""
    cache = tempfile.mkdtemp(prefix="irislab-tests-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    for name in ("PROFILE", "WEIGHTS", "SCHEDULER", "RETRAIN_SINCE", "PRECISION"):
        os.environ.pop(f"IRISLAB_{name}", None)
    os.environ.update(IRISLAB_CACHE=cache, NUMBA_CACHE_DIR=str(Path(cache) / "numba"))


@pytest.fixture(scope="session")
def reference():
    if not (folder := os.environ.get("IRISLAB_REFERENCE_DATA")):
        pytest.skip("IRISLAB_REFERENCE_DATA is not set, so there is no outside data to compare with")
    return Path(folder)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of this test's own."""
    monkeypatch.setenv("IRISLAB_CACHE", str(tmp_path / "cache"))
    yield tmp_path / "cache"
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


@pytest.fixture
def pictures(tmp_path):
    """A manifest of 48 image files whose attacks are striped, so that a network learns them in seconds."""
    rng, lines = np.random.default_rng(0), ["path,subject,label,split"]
    (tmp_path / "pictures").mkdir()
    for number in range(48):
        pixels = rng.integers(90, 130, (32, 32), dtype=np.uint8)
        pixels[::4] += 90 * (number % 2)
        Image.fromarray(pixels).save(tmp_path / "pictures" / f"{number}.png")
        label, split = ["bona_fide", "attack"][number % 2], "train" if number < 32 else "test"
        lines.append(f"{number}.png,{number // 4:03},{label},{split}")
    (tmp_path / "pictures" / "manifest.csv").write_text("\n".join(lines))
    return tmp_path / "pictures" / "manifest.csv"
