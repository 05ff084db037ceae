"""Sentence segmentation and part-of-speech tagging."""

from kinsense.text.pos_tagger import PADDING, tag_sentences, tag_windows, wordnet_pos
from kinsense.text.sentences import sentence_spans

__all__ = ["PADDING", "sentence_spans", "tag_sentences", "tag_windows", "wordnet_pos"]
