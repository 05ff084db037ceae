"""Adapts the tagger's word models to an indexed corpus, on demand and with caching."""

import numpy as np

from kinsense import __version__
from kinsense.contextual import WordModel, load_encoder
from kinsense.contextual.adaptation import LogitAdjustment
from kinsense.contextual.presets import Preset
from kinsense.core.caching import BlobCache
from kinsense.core.io.headers import compute_fingerprint
from kinsense.indexer import CorpusIndex
from kinsense.labeler.scoring.sampling import adapt_model
from kinsense.lexicon import WordNet, wordnet_entry
from kinsense.text.pos_tagger import get_tagger_fingerprint

_SAMPLE_SIZE = 32  # Small, because a text has hundreds of words.


class CorpusAdaptation:
    """Fits logit adjustments to the sentences of one index."""

    def __init__(self, index: CorpusIndex, wordnet: WordNet) -> None:
        self._index = index
        self._wordnet = wordnet
        self._cache = BlobCache("adaptations", scope=index.cache_scope)

    def adapt_model(self, model: WordModel) -> None:
        adapt_model(model, self._index, self._wordnet)

    def load_adjustment(self, lemma: str, pos: str, preset: Preset) -> LogitAdjustment:
        """Return the adjustment for all senses of a WordNet word, fitting it on a cache miss."""
        encoder = load_encoder(preset.fast)
        corpus = (self._index.fingerprint, self._index.generation, _SAMPLE_SIZE)
        sources = (__version__, self._wordnet.fingerprint, corpus)
        models = (encoder.fingerprint, preset.fingerprint, get_tagger_fingerprint())
        sense_count = len(self._wordnet.get_senses(lemma, pos))
        shape = (sense_count, encoder.embedding_count * encoder.dimension + 1)

        def fit_parameters() -> bytes:
            """Return a float16 matrix of `shape`: the weights, then a column for the bias."""
            model = WordModel(wordnet_entry(self._wordnet, lemma, pos), self._wordnet, preset)
            adapt_model(model, self._index, self._wordnet, _SAMPLE_SIZE)
            adjustment = model.corpus_adjustment
            parameters = np.column_stack(adjustment) if adjustment else np.zeros(shape)
            return parameters.astype(np.float16).tobytes()

        key = compute_fingerprint(sources, models, lemma, pos)
        blob = self._cache.get_or_compute(key, fit_parameters)
        parameters = np.frombuffer(blob, np.float16).reshape(shape).astype(np.float32)
        return LogitAdjustment(parameters[:, :-1], parameters[:, -1])
