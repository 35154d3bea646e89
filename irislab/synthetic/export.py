"""Writing collections out for other programs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from irislab.datasets.images import save_image
from irislab.datasets.manifest import write_manifest
from irislab.errors import InputError
from irislab.parallel import WORKERS
from irislab.profiles import Profile
from irislab.progress import bar
from irislab.synthetic.capture import Capture
from irislab.synthetic.collections import NAMES, collection
from irislab.synthetic.renderer import render_capture


def export(
    names: list[str], profile: Profile, out: Path, subjects: int | None = None, images: bool = True
) -> Iterator[Path]:
    """Write `out/NAME.csv` for each collection, and its frames as PNG files under `out/NAME/`. Yields the manifests."""
    if subjects is not None and not 1 <= subjects <= 1000:
        raise InputError(f"subjects must be from 1 to 1000, not {subjects}.")
    for name, rows in {name: collection(name, profile, subjects) for name in names or NAMES}.items():
        if images:
            captures = [Capture.parse(path) for path in rows["path"]]
            files = [
                out.absolute() / name / subject / f"{c.eye}_{c.gaze_deg:+03.0f}_{c.shot:02}.png"
                for subject, c in zip(rows["subject"], captures, strict=True)
            ]
            with ThreadPoolExecutor(WORKERS) as pool:
                list(bar(name, pool.map(_write, captures, files), total=len(files)))
            rows = rows.assign(path=list(map(str, files)), capture=rows["path"])
        write_manifest(rows, out / f"{name}.csv")
        yield out / f"{name}.csv"


def _write(capture: Capture, file: Path) -> None:
    save_image(render_capture(capture).image, file)
