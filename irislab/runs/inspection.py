"""What a run's trained network can tell besides its scores."""

__lazy_modules__ = ["irislab"]  # stored scores need no torch

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from irislab import hardware, training
from irislab.datasets.manifest import identities
from irislab.datasets.views import load_views, stream_views
from irislab.intervals import Scores
from irislab.runs.execute import load_network
from irislab.runs.result import Result


def embeddings(result: Result, rows: pd.DataFrame) -> NDArray[np.float32]:
    """A trained recogniser's features for any images, as unit vectors."""
    batches = stream_views(rows, result.run.view, result.run.recipe.size, title="embedding")
    return training.embed(load_network(result), batches, hardware.detect())


def embedding_scores(result: Result, gallery: pd.DataFrame, probes: pd.DataFrame) -> Scores:
    """A probe's score for an eye is its greatest cosine with that eye's enrolled images."""
    similarity = embeddings(result, probes) @ embeddings(result, gallery).T
    owners, enrolled = identities(gallery).to_numpy(), identities(gallery).unique().to_numpy()
    best = np.stack([similarity[:, owners == eye].max(axis=1) for eye in enrolled], axis=1)
    return Scores.of(best, identities(probes).to_numpy()[:, None] == enrolled, probes["subject"])


def score_cam_maps(result: Result, rows: pd.DataFrame, target: str = "") -> NDArray[np.float32]:
    """A detector's map for each row, explaining `target` or else the row's own label."""
    from irislab.explain import score_cam  # grad-cam is slow to import

    network, size = load_network(result), result.run.recipe.size
    pairs = zip(training.as_input(load_views(rows, result.run.view, size)), rows["label"], strict=True)
    maps = [score_cam(network, image[None], target or label) for image, label in pairs]  # type: ignore[arg-type]
    return np.array(maps, np.float32).reshape(-1, size, size)
