"""All-words disambiguation, and the semantic relatedness of senses."""

from kinsense.allwords.collection.results import TaggedDocument, TaggingReport, to_frame
from kinsense.allwords.config import FORMATS, METHODS, SCHEMES, Settings
from kinsense.allwords.output import OUTPUT_FORMATS, Output, perl_token
from kinsense.allwords.similarity.measures import MEASURES
from kinsense.allwords.similarity.similarity import ScoredPair, Similarity
from kinsense.allwords.tagger import Tagger
from kinsense.allwords.tokens import (
    Reason,
    SenseTrace,
    Sentence,
    Support,
    TaggedSentence,
    TaggedToken,
    Token,
    Trace,
)

__all__ = [
    "FORMATS",
    "MEASURES",
    "METHODS",
    "OUTPUT_FORMATS",
    "SCHEMES",
    "Output",
    "Reason",
    "ScoredPair",
    "SenseTrace",
    "Sentence",
    "Settings",
    "Similarity",
    "Support",
    "TaggedDocument",
    "TaggedSentence",
    "TaggedToken",
    "Tagger",
    "TaggingReport",
    "Token",
    "Trace",
    "perl_token",
    "to_frame",
]
