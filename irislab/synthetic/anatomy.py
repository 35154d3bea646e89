"""The measurements that make one eye differ from another.

Lengths are in millimetres. The head's frame has its origin at the corneal apex, x towards the nose, y down and z
along the line of sight. Every eye is built as a right eye; a left eye's frame is mirrored at the end.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from irislab.synthetic.capture import seeded

ASPHERICITY = -0.15  # the cornea's conic constant, Q
INDEX = 1.331  # of the aqueous humour at 780 nm
SCLERA_RADIUS = 13.35


@dataclass(frozen=True)
class Anatomy:
    subject: int
    eye: str
    cornea_radius: float
    iris_depth: float
    limbus: tuple[float, float]  # radii across and down
    alpha_deg: tuple[float, float]  # from the line of sight to the optical axis: to the temple, and down
    pupil_centre: tuple[float, float]
    pupil_radius: float  # at rest
    outer_corner: tuple[float, float]
    inner_corner: tuple[float, float]
    lid_heights: tuple[float, float]  # of the upper and the lower arch
    lid_peaks: tuple[float, float]  # where each arch peaks, from 0 at the outer corner to 1 at the inner
    crease: float  # above the upper lid's edge
    brow_height: float
    relief: tuple[float, float, float]  # how far brow, cheek and nose stand out

    def rng(self, purpose: str) -> np.random.Generator:
        return seeded(purpose, self.subject, self.eye)

    def sag(self, radius: NDArray | float) -> NDArray:
        """How far the cornea lies behind its apex."""
        squared = np.square(radius)
        return squared / (
            self.cornea_radius + np.sqrt(np.maximum(self.cornea_radius**2 - (1 + ASPHERICITY) * squared, 0))
        )

    def lids(self, x: NDArray, opening: float = 1) -> tuple[NDArray, NDArray]:
        """The y of the upper and the lower lid's edge. They meet beyond the corners."""
        (x0, y0), (x1, y1) = self.outer_corner, self.inner_corner
        t = np.clip((x - x0) / (x1 - x0), 0, 1)

        def arch(peak: float, fullness: float) -> NDArray:
            return ((t / peak) ** peak * ((1 - t) / (1 - peak)) ** (1 - peak)) ** fullness

        line = y0 + (y1 - y0) * t
        upper = line - self.lid_heights[0] * opening * arch(self.lid_peaks[0], 1.85)
        return upper, line + self.lid_heights[1] * opening**0.3 * arch(self.lid_peaks[1], 1.9)


@lru_cache(maxsize=256)
def anatomy(subject: int, eye: str) -> Anatomy:
    """A person's two eyes share their measurements, but not their textures."""
    rng = seeded("anatomy", subject)

    def about(mean: float, deviation: float) -> float:
        return mean + deviation * float(np.clip(rng.standard_normal(), -2, 2))

    across = about(5.9, 0.18)
    return Anatomy(
        subject,
        eye,
        cornea_radius=about(7.77, 0.16) + 0.8 * (across - 5.9),
        iris_depth=about(3.75, 0.08) + 0.5 * (across - 5.9),
        limbus=(across, across * about(0.97, 0.01)),
        alpha_deg=(about(5.45, 0.4), about(2.5, 0.4)),
        pupil_centre=(about(0.2, 0.08), about(-0.1, 0.06)),
        pupil_radius=about(1.85, 0.22),
        outer_corner=(about(-12.0, 0.5), about(0.2, 0.7)),
        inner_corner=(about(15.0, 0.7), about(1.8, 0.5)),
        lid_heights=(about(5.5, 0.55), about(4.6, 0.4)),
        lid_peaks=(about(0.48, 0.035), about(0.40, 0.035)),
        crease=about(3.2, 0.8),
        brow_height=about(16.5, 1.3),
        relief=(about(7, 1.2), about(4, 0.8), about(9, 1.5)),
    )
