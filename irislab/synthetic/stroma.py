"""An iris's own texture, on a polar sheet: rows run from the pupil's edge to the root, and columns around."""

from functools import lru_cache

import cv2
import numpy as np

from irislab.fields import Field, bell, blur, noise, ramp, sample
from irislab.synthetic.anatomy import Anatomy

SHAPE = (128, 1024)


@lru_cache(maxsize=16)
def give(body: Anatomy) -> Field:
    """How far the tissue strays from an even stretch, in rows and columns per mm of the pupil's radius."""
    rng = body.rng("iris stiffness")
    pinned = np.sin(np.linspace(0, np.pi, SHAPE[0], dtype=np.float32))[:, None]
    sheet = np.dstack([6 * pinned * noise(rng, SHAPE, 50, 90), 7 * noise(rng, SHAPE, 60, 110)])
    return np.concatenate([sheet, sheet[:, :1]], axis=1)


@lru_cache(maxsize=16)
def stroma(body: Anatomy) -> Field:
    """Channels: reflectance; height in mm; and the height's slopes outwards and around."""
    rng = body.rng("iris")
    rows, columns = np.indices(SHAPE, dtype=np.float32)
    rho = rows / (SHAPE[0] - 1)

    # The collarette is a jagged ridge between the pupillary and the ciliary zone.
    around = (1, SHAPE[1])
    edge = rng.uniform(0.26, 0.38) + 0.035 * noise(rng, around, 1, 45) + 0.02 * noise(rng, around, 1, 12)
    ciliary = ramp(rho - edge, -0.03, 0.03)
    collarette = bell(rho - edge, 0.045) * (1 + 0.5 * noise(rng, SHAPE, 20, 25))

    # Crypts are radial ovals on both sides of the collarette, with smaller ones near the root.
    pits = np.zeros(SHAPE, np.uint8)
    for _ in range(rng.integers(12, 55)):
        column, near_root = int(rng.integers(SHAPE[1])), rng.random() < 0.3
        row = rng.uniform(0.65, 0.9) if near_root else edge[0, column] + rng.normal(0.08, 0.12)
        size = rng.uniform(0.5, 1.0 if near_root else 1.6)
        axes, tilt, depth = (round(7 * size), round(8 * size)), rng.normal(0, 20), int(rng.integers(110, 255))
        for wrap in (-SHAPE[1], 0, SHAPE[1]):
            cv2.ellipse(pits, (column + wrap, round(row * SHAPE[0])), axes, tilt, 0, 360, (depth,), -1)
    ragged = columns + 2.5 * noise(rng, SHAPE, 7, 9), rows + 2 * noise(rng, SHAPE, 7, 9)
    crypts = blur(sample(pits.astype(np.float32) / 255, *ragged, cv2.BORDER_WRAP), 1.3)

    # Fibres run outwards in wavy bundles, and part around the crypts.
    sway = columns + 3.0 * noise(rng, SHAPE, 22, 30) + 40 * np.gradient(blur(crypts, 4), axis=1)
    strands = noise(rng, SHAPE, 45, 2.6) * (1 - 0.45 * ciliary) + 0.8 * noise(rng, SHAPE, 36, 7)
    fibres = sample(strands, sway, rows, cv2.BORDER_WRAP)
    bumps = 0.9 * noise(rng, SHAPE, 24, 18) + 0.7 * noise(rng, SHAPE, 9, 10) * (0.4 + 0.6 * ciliary)

    # Contraction furrows are broken rings in the ciliary zone.
    furrows = np.zeros(SHAPE, np.float32)
    for radius in rng.uniform(0.58, 0.86, rng.integers(1, 5)).tolist():
        furrows += bell(rho - radius - 0.015 * noise(rng, around, 1, 90), 0.013) * ramp(
            noise(rng, around, 1, 70), -0.3, 0.7
        )

    contrast = rng.uniform(0.3, 1.2)  # some irises are nearly smooth in the infrared
    detail = 0.05 * fibres + 0.05 * bumps + 0.09 * collarette - 0.27 * crypts - 0.12 * furrows
    zones = rng.uniform(-0.12, 0.14) * (1 - ciliary) + 0.045 * noise(rng, SHAPE, 50, 110) - 0.16 * ramp(rho, 0.7, 1.0)
    ruff = 1 - 0.7 * ramp(rho + 0.006 * noise(rng, around, 1, 9), 0.035, 0.0)
    reflectance = rng.uniform(0.2, 0.34) * np.exp(contrast * detail + zones) * ruff

    dome = (0.12 + 0.95 * rng.uniform() ** 1.7 + 0.1 * noise(rng, SHAPE, 60, 120)) * np.sin(np.pi * rho**0.65)
    height = dome + ramp(rho, 0, 0.1) * (
        0.008 * fibres + 0.022 * bumps + 0.1 * collarette - 0.2 * crypts - 0.05 * furrows
    )
    outwards, sideways = np.gradient(blur(height - dome, 1.5))
    millimetres_per_row, millimetres_per_column = 4.1 / SHAPE[0], 2 * np.pi * (1.9 + 4.1 * rho) / SHAPE[1]
    sheet = np.dstack([reflectance, height, outwards / millimetres_per_row, sideways / millimetres_per_column])
    return np.concatenate([sheet, sheet[:, :1]], axis=1).astype(np.float32)
