"""A run's description in, its scores out: shipped, cached or trained now."""

from irislab.runs.description import Run
from irislab.runs.execute import embeddings, execute, load_network
from irislab.runs.result import Result

__all__ = ["Result", "Run", "embeddings", "execute", "load_network"]
