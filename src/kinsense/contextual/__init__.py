"""Pretrained encoders, and the model that matches a word in context with its senses."""

from kinsense.contextual.encoder.encoder import encode, load_encoder
from kinsense.contextual.presets import running_text_preset, word_preset
from kinsense.contextual.sense_embeddings import build_sense_vectors
from kinsense.contextual.word_model import WordModel

__all__ = [
    "WordModel",
    "build_sense_vectors",
    "encode",
    "load_encoder",
    "running_text_preset",
    "word_preset",
]
