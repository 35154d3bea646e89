"""Fitting an ellipse to the dark-to-light edge near a first guess."""

import numpy as np
from numpy.typing import NDArray

from irislab.ellipse import Ellipse
from irislab.fields import sample


def rays(image: NDArray, outline: Ellipse, angles: NDArray, factors: NDArray) -> NDArray:
    """(angles, factors) samples on scaled copies of the outline. NaN outside the frame."""
    centre = np.array(outline[:2])
    x, y = ((outline.points(angles) - centre).T[:, :, None] * factors) + centre[:, None, None]
    inside = (x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= image.shape[0] - 1)
    return np.where(inside, sample(image, x, y), np.float32(np.nan))


def peaks(rise: NDArray, factors: NDArray) -> tuple[NDArray, NDArray]:
    """Where along each ray `rise` is greatest, between samples, and how great it is there."""
    best = rise[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (rise[np.arange(len(rise)), best + step] for step in (-1, 0, 1))
    nudge = np.clip((after - before) / (2 * np.maximum(2 * at - before - after, 1e-9)), -0.5, 0.5)
    return np.interp(best + nudge, np.arange(len(factors)), factors), np.maximum(at, 0)


def adjust(
    outline: Ellipse, angles: NDArray, found: NDArray, weights: NDArray, tolerance: float, stiffness: float
) -> tuple[Ellipse, float]:
    """Move and stretch the outline to pass through the edges `found`, given as multiples of its own radius.

    Edges further than `tolerance` from the fit are ignored, and `stiffness` resists a change of shape.
    Also returns the share of the weight that the fit explains.
    """
    basis = np.c_[np.ones(len(angles)), np.cos(angles), np.sin(angles), np.cos(2 * angles), np.sin(2 * angles)]
    weights = weights / (weights.sum() + 1e-9)
    prior = np.diag([1e-6, 1e-3, 1e-3, stiffness, stiffness])
    # A lid or a glint spoils one arc, so start from all edges and from each way of leaving a third out.
    kept = np.vstack([np.ones(len(angles)), np.cos(angles - np.arange(8)[:, None] * np.pi / 4) < 0.5])
    for width in tolerance * np.array([4, 3, 2, 1.5, 1, 1]):
        weighted = (kept * weights)[:, None] * basis.T
        terms = np.linalg.solve(weighted @ basis + prior, (weighted @ (found - 1))[..., None])[..., 0]
        kept = np.maximum(1 - ((found - 1 - terms @ basis.T) / width) ** 2, 0) ** 2
    support = kept @ weights
    grow, right, down, stretch, shear = terms[support.argmax()]
    moved = outline.shape @ [[1 + grow + stretch, shear], [shear, 1 + grow - stretch]]
    axes, radii, _ = np.linalg.svd(moved)
    centre = outline.shape @ [right, down] + outline[:2]
    return Ellipse.from_shape(centre, (axes * radii) @ axes.T), float(support.max())
