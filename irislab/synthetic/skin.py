"""The markings of skin and sclera, painted on the head as seen from the front with the lids at rest."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from irislab.fields import Field, bell, blur, mix, noise, ramp, sample
from irislab.synthetic.anatomy import Anatomy

STEP = 0.08  # mm
X = np.arange(-26, 26, STEP, dtype=np.float32)
Y = np.arange(-19, 17, STEP, dtype=np.float32)[:, None]
SHAPE = (len(Y), len(X))


def at(texture: Field, x: NDArray, y: NDArray) -> Field:
    return sample(texture, (x - X[0]) / STEP, (y - Y[0, 0]) / STEP)


@lru_cache(maxsize=16)
def markings(body: Anatomy) -> tuple[Field, Field, Field]:
    """The skin's reflectance, its shininess, and the sclera's reflectance."""
    rng = body.rng("skin")
    upper, lower = body.lids(X)
    rows, columns = np.indices(SHAPE, dtype=np.float32)
    # Folds follow the lids, but run on smoothly past the corners.
    high, low = (blur(lid[None], 22) for lid in (upper, lower))
    above, below = high - Y, Y - low
    sides = ramp(X, body.outer_corner[0] - 6, body.outer_corner[0] + 2) * ramp(
        X, body.inner_corner[0] + 2, body.inner_corner[0] - 5
    )
    wander = noise(rng, SHAPE, 40, 70)

    folds = bell(above - body.crease * (0.55 + 0.45 * sides) + 0.12 * wander, 0.3) * rng.uniform(0.15, 0.35)
    folds += bell(above - body.crease - 0.3, 1.1) * rng.uniform(0.04, 0.12)
    for distance, side in [(body.crease + rng.uniform(1, 3), above), *((d, below) for d in rng.uniform(2, 7, 3))]:
        patchy = ramp(noise(rng, (1, len(X)), 1, 80), -0.6, 1)
        folds += bell(side - float(distance) + 0.25 * wander, rng.uniform(0.15, 0.4)) * patchy * rng.uniform(0.03, 0.12)
    follow = rows - mix(high, low, ramp(Y, -4, 6)) / STEP * ramp(np.abs(Y), 24, 4)
    lines = sample(noise(rng, SHAPE, 3.2, 20), columns, follow + 2 * wander)
    pores = noise(rng, SHAPE, 2.4, 3)
    grain = (
        rng.uniform(0.008, 0.026) * lines
        + 0.012 * pores
        + 0.012 * noise(rng, SHAPE, 14)
        + 0.022 * noise(rng, SHAPE, 70)
    )
    reflectance = rng.uniform(0.66, 0.84) * (1 + grain - folds * sides)
    for x, y, size, depth in rng.uniform([-20, -15, 0.2, 0.04], [20, 14, 0.7, 0.22], (rng.poisson(3), 4)).tolist():
        reflectance *= 1 - depth * bell(X - x, size) * bell(Y - y, size)  # a mole
    shine = rng.uniform(0.08, 0.28) * (0.25 + ramp(0.7 * pores + 0.6 * lines, 0.5, 2.2))

    # Vessels are faint in the infrared. The caruncle and its fold fill the inner corner.
    vessels = bell(noise(rng, SHAPE, 16, 45), 0.1) * ramp(noise(rng, SHAPE, 40), 0, 1.5) * ramp(np.abs(X), 6, 10)
    inward = X - body.inner_corner[0] + 0.09 * (Y - body.inner_corner[1]) ** 2
    caruncle = (
        -0.16 * bell(inward + 4.6, 0.35)
        - 0.2 * bell(inward + 3, 0.4)
        + ramp(inward, -3.5, -2.5) * (0.12 + 0.04 * pores)
    )
    sclera = rng.uniform(0.56, 0.7) * (1 - 0.1 * vessels + caruncle + 0.015 * wander)
    return tuple(np.asarray(layer, np.float32) for layer in (reflectance, shine, sclera))  # type: ignore[return-value]
