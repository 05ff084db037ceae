"""All-words disambiguation with the `contextual` method."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from kinsense.allwords.candidates import Candidates
from kinsense.allwords.tokens import Passage
from kinsense.contextual import WordModel, running_text_preset, word_preset
from kinsense.contextual.candidates import CandidateSenses, build_wordnet_candidates
from kinsense.contextual.encoder.transformer import TargetSpans
from kinsense.contextual.features import EncodedOccurrences, encode_passages
from kinsense.contextual.scoring import compute_discourse_votes, score_candidates
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.contextual.vectors import Floats, sigmoid, softmax
from kinsense.core.blas import limit_blas_threads
from kinsense.lexicon import Entry, Inventory

if TYPE_CHECKING:
    from kinsense.indexer import CorpusIndex

_MAX_CACHED_WORDS = 10_000  # The vectors of one word take about 10 kB.
_MAX_CACHED_CUSTOM_WORDS = 1500
_CONFIDENCE_THRESHOLD = 0.9  # Corpus adaptation is skipped at or above this probability.

_SenseIndices = tuple[int, ...]


class ContextualMethod:
    """Scores the targets of passages, adapting to `index` if one is given."""

    def __init__(self, inventory: Inventory, index: "CorpusIndex | None", fast: bool) -> None:
        self._wordnet = inventory.wordnet
        self._preset = running_text_preset(fast)
        self._adaptation = None
        if index is not None:
            from kinsense.allwords.corpus_adaptation import CorpusAdaptation

            self._adaptation = CorpusAdaptation(index, self._wordnet)
        self._candidate_senses: dict[_SenseIndices, CandidateSenses] = {}
        self._get_custom_model = lru_cache(_MAX_CACHED_CUSTOM_WORDS)(self._build_custom_model)

    def score(self, passage: Passage) -> list[list[float]]:
        """Return the probability of each candidate sense of each target.

        A target's probabilities sum to less than 1 by the probability that no sense fits.
        """
        return self.score_passages([passage])[0]

    @limit_blas_threads()
    def score_passages(self, passages: Sequence[Passage]) -> list[list[list[float]]]:
        """Like `score` for each passage, with the encoder's work batched across them."""
        encoded = encode_passages(list(map(_get_target_spans, passages)), self._preset.fast)
        self._load_candidate_senses([t.candidates for p in passages for t in p.targets])
        results, first_row = [], 0
        for passage in passages:
            rows = slice(first_row, first_row + len(passage.targets))
            results.append(self._score_passage(passage, encoded.select(rows)))
            first_row = rows.stop
        return results

    def _score_passage(self, passage: Passage, encoded: EncodedOccurrences) -> list[list[float]]:
        rows_by_word: dict[object, list[int]] = defaultdict(list)
        for row, target in enumerate(passage.targets):
            candidates = target.candidates
            key = candidates.entries if candidates.custom else tuple(candidates.sense_indices)
            rows_by_word[key].append(row)
        scores: list[list[float]] = [[] for _ in passage.targets]
        for rows in rows_by_word.values():
            candidates = passage.targets[rows[0]].candidates
            if candidates.custom:
                occurrences = [passage.get_occurrence(passage.targets[row]) for row in rows]
                model = self._get_custom_model(candidates.entries[0])
                probabilities = model.score(occurrences, encoded.select(rows))
            else:
                probabilities = self._score_word(candidates, encoded.select(rows))
            for row, row_probabilities in zip(rows, probabilities.tolist(), strict=True):
                scores[row] = row_probabilities
        return scores

    def _score_word(self, candidates: Candidates, encoded: EncodedOccurrences) -> Floats:
        """Score all occurrences of one word in a passage."""
        senses = self._candidate_senses[tuple(candidates.sense_indices)]
        logits, _, listed_logits = score_candidates(encoded, senses, self._preset)
        if self._adaptation and len(candidates.readings) == 1:
            is_uncertain = softmax(logits).max(axis=1) < _CONFIDENCE_THRESHOLD
            if is_uncertain.any():
                lemma, pos = candidates.readings[0]
                adjustment = self._adaptation.load_adjustment(lemma, pos, self._preset)
                first_sense = self._wordnet.get_senses(lemma, pos).start
                columns = np.array(candidates.sense_indices) - first_sense
                logits[is_uncertain] += adjustment(encoded.embeddings[is_uncertain])[:, columns]
        if min(logits.shape) > 1:
            votes = compute_discourse_votes(encoded, softmax(logits))
            logits += self._preset.coefficients["discourse"]["vote"] * votes
        return softmax(logits) * sigmoid(listed_logits)[:, None]

    def _load_candidate_senses(self, candidate_lists: Sequence[Candidates]) -> None:
        """Load the words that are not in memory, embedding their new senses in one batch."""
        if len(self._candidate_senses) > _MAX_CACHED_WORDS:
            self._candidate_senses.clear()
        words = dict.fromkeys(tuple(c.sense_indices) for c in candidate_lists if not c.custom)
        missing = [senses for senses in words if senses not in self._candidate_senses]
        all_senses = [sense for senses in missing for sense in senses]
        embeddings = load_sense_embeddings(self._wordnet, all_senses, self._preset.fast)
        for senses in missing:
            word_embeddings, embeddings = np.split(embeddings, [len(senses)])
            self._candidate_senses[senses] = build_wordnet_candidates(
                self._wordnet, senses, word_embeddings
            )

    def _build_custom_model(self, entry: Entry) -> WordModel:
        model = WordModel(entry, self._wordnet, word_preset(self._preset.fast, entry.pos))
        if self._adaptation:
            self._adaptation.adapt_model(model)
        return model


def _get_target_spans(passage: Passage) -> list[TargetSpans]:
    spans_by_sentence: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for target in passage.targets:
        spans_by_sentence[target.sentence_index].append((target.token.start, target.token.end))
    return [(passage.sentences[index].text, spans) for index, spans in spans_by_sentence.items()]
