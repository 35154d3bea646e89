"""Copy a cache's runs and computations into the package, made small. docs/contributing.md gives the steps."""

import argparse
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from irislab.datasets.databases import DEFAULT_DATABASE
from irislab.datasets.splits import attack_split
from irislab.models import DETECTORS
from irislab.profiles import Profile, load_profile
from irislab.runs import Run
from irislab.runs.store import Folder
from irislab.storage import SHIPPED, atomic
from irislab.synthetic import collections

BITS = 12  # significant ones, of each number: a relative error of 1 in 4,000 at most
TIMELESS = {"finished": 0}  # so that `retrain` passes over a shipped file, whatever the user's clock says


def coarse(values: NDArray) -> NDArray:
    if values.dtype.kind != "f":
        return values
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**BITS), exponent - BITS)


def ship(cache: Path, package: Path) -> None:
    for source in sorted(cache.glob("**/[!.]*.npz")):
        with np.load(source) as archive:
            arrays = {name: coarse(values) for name, values in archive.items()}
        arrays["record"] = np.array(json.dumps(json.loads(arrays["record"].item()) | TIMELESS))
        with atomic(package / source.relative_to(cache)) as scratch:
            np.savez_compressed(scratch, allow_pickle=False, **arrays)


def ship_networks(cache: Path, package: Path, profile: Profile) -> None:
    """The three detectors of notebook 16. Half precision keeps more of a kernel than scoring in bf16 does."""
    split = attack_split(collections.stand_in(DEFAULT_DATABASE, profile.attacks))
    for place in (Path("runs", Run(split, model, profile.pad).key) for model in DETECTORS):
        if found := Folder(cache / place).read_network():
            state = {name: x.half() if x.ndim == 4 else x for name, x in found[0].items()}
            Folder(package / place).write_network(state, found[1] | TIMELESS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="one that has held nothing but this profile on synthetic eyes")
    parser.add_argument("--profile", type=load_profile, default="study")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    options = parser.parse_args()
    # First, since a new network clears its folder's scores.
    ship_networks(options.cache, options.out, options.profile)
    ship(options.cache, options.out)
    print(f"{sum(file.stat().st_size for file in options.out.rglob('*.*')) / 1e6:.1f} MB in {options.out}")
