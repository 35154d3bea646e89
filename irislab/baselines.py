"""The hand-crafted attack detector that Fang et al. compare against: local binary patterns and an SVM."""

__lazy_modules__ = ["sklearn.pipeline", "sklearn.preprocessing", "sklearn.svm"]  # stored scores need none of them

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from irislab.datasets.splits import Split
from irislab.datasets.views import FRAME, stream_views
from irislab.intervals import Scores

NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
RADII = (1, 2, 3)
# A uniform pattern changes between 0 and 1 at most twice around the ring. Each has a bin, and the rest share bin 0.
_UNIFORM = np.array([(code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2 for code in range(256)])
_BIN = _UNIFORM.cumsum() * _UNIFORM


def lbp_histograms(images: NDArray[np.uint8]) -> NDArray[np.float64]:
    """For (N, H, W) images, the share of each uniform pattern at each of three radii."""
    height, width = images.shape[1:]
    features = []
    for r in RADII:
        centre = images[:, r:-r, r:-r]
        codes = np.zeros_like(centre)
        for bit, (dy, dx) in enumerate(NEIGHBOURS):
            neighbour = images[:, r + r * dy : height - r + r * dy, r + r * dx : width - r + r * dx]
            codes |= (neighbour >= centre).astype(np.uint8) << bit
        features.append([np.bincount(_BIN, np.bincount(code.ravel(), minlength=256)) / code.size for code in codes])
    return np.hstack(features)


def lbp_svm(split: Split, size: int = 224) -> Scores:
    """An attack score for each test image, from the whole frame. The SVM's own boundary lies at 0.5."""
    train, test = (np.vstack([lbp_histograms(part) for part in stream_views(side, FRAME, size)]) for side in split)
    detector = make_pipeline(StandardScaler(), SVC()).fit(train, split.train["label"] == "attack")
    return Scores.of(expit(detector.decision_function(test)), split.test["label"] == "attack", split.test["subject"])
