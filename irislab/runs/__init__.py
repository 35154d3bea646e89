"""A run's description in, its scores out: shipped, cached or trained now."""

from irislab.runs.description import Run
from irislab.runs.execute import execute, is_busy, load_network
from irislab.runs.inspection import embedding_scores, embeddings, score_cam_maps
from irislab.runs.result import Result

__all__ = ["Result", "Run", "embedding_scores", "embeddings", "execute", "is_busy", "load_network", "score_cam_maps"]
