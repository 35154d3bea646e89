"""Where files live, and how they are replaced safely."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
SHIPPED = PACKAGE / "shipped"  # laid out like the cache


def cache_dir() -> Path:
    """The folder of trained runs and rendered frames. `IRISLAB_CACHE` moves it."""
    return Path(os.environ.get("IRISLAB_CACHE") or user_cache_path("irislab")).expanduser().absolute()


def bundled(name: str) -> Path:
    """A top-level folder of the project: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / "_bundled"
    return (inside if inside.is_dir() else PACKAGE.parent) / name


def digest(value: object) -> str:
    """A file name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def make_ignored(folder: Path) -> None:
    """Create `folder` so that git ignores it, wherever it lies. An existing folder is left as it is."""
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
