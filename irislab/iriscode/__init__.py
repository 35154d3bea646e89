"""The classical matcher: segment, unwrap, encode, match."""

from irislab.iriscode.encode import DENSE, PAPER, Code, Template, encode
from irislab.iriscode.match import distances
from irislab.iriscode.pipeline import distance_matrix, gallery_scores, pair_scores, templates, with_outlines
from irislab.iriscode.segment import NoIris, Segmentation, segment
from irislab.rubbersheet import unwrap

__all__ = [
    "DENSE",
    "PAPER",
    "Code",
    "NoIris",
    "Segmentation",
    "Template",
    "distance_matrix",
    "distances",
    "encode",
    "gallery_scores",
    "pair_scores",
    "segment",
    "templates",
    "unwrap",
    "with_outlines",
]
