"""Selects a sense from a token's scores, and records the result and its trace."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from kinsense.allwords.candidates import Candidates
from kinsense.allwords.config import Settings
from kinsense.allwords.similarity.measures import MEASURES
from kinsense.allwords.tokens import ContextEvidence, Reason, SenseTrace, TaggedToken, Trace
from kinsense.core.methods import CONTEXTUAL
from kinsense.lexicon.senses import NONE_OF_THESE
from kinsense.lexicon.wordnet import WordNet


class SelectionRule(NamedTuple):
    """The best score must exceed `threshold`, unless `usemono` is set and there is one sense."""

    threshold: float
    usemono: bool

    def select_index(self, scores: Sequence[float]) -> int | None:
        """Return the index of the first maximum, or None if the rule rejects it."""
        best_score = max(scores)
        if best_score > self.threshold or (self.usemono and len(scores) == 1):
            return scores.index(best_score)
        return None


class SenseSelector:
    """Applies the selection options of `settings`. It never rescales a score."""

    def __init__(self, settings: Settings, wordnet: WordNet) -> None:
        is_measure = settings.method in MEASURES
        self._has_probabilities = settings.method == CONTEXTUAL
        self.rule = (
            SelectionRule(settings.context_score, settings.usemono)
            if is_measure or self._has_probabilities
            else SelectionRule(0, False)
        )
        self._rejection_reason = Reason.NOT_RELATED if is_measure else Reason.UNSURE
        self._backoff = settings.backoff
        self._min_confidence = settings.min_confidence
        self._wordnet = wordnet
        self._supersenses: dict[str, str | None] = {}

    def assign_sense(
        self, result: TaggedToken, candidates: Candidates, scores: Sequence[float]
    ) -> None:
        """Store the selected sense in `result`, or the reason that none is selected."""
        index = self.rule.select_index(scores)
        is_fallback = index is None and self._backoff
        if is_fallback:
            index = candidates.first_sense_index
        if index is not None:
            result.score = scores[index]
        if index is None or (self._min_confidence and scores[index] < self._min_confidence):
            result.lemma, result.reason = candidates.readings[0][0], self._rejection_reason
        elif index == len(candidates):
            result.lemma, result.reason = candidates.readings[0][0], Reason.NONE_OF_THESE
        else:
            candidate = candidates[index]
            result.lemma, result.pos, result.sense, result.number, result.synset, result.gloss = (
                candidate
            )
            result.fallback = is_fallback
            if candidate.sense not in self._supersenses:
                self._supersenses[candidate.sense] = self._find_supersense(candidates, index)
            result.supersense = self._supersenses[candidate.sense]

    def _find_supersense(self, candidates: Candidates, index: int) -> str | None:
        synsets = map(self._wordnet.get_synset, candidates.get_sense_indices(index))
        names = set(map(self._wordnet.get_supersense, synsets))
        return names.pop() if len(names) == 1 else None

    def build_trace(
        self, candidates: Candidates, scores: Sequence[float], evidence: ContextEvidence | None
    ) -> Trace:
        """Pair each candidate with its score. Only SenseRelate supplies `evidence`."""
        senses = []
        for index, score in enumerate(scores[: len(candidates)]):
            sense_indices = candidates.get_sense_indices(index)
            supports = [evidence.support[sense] for sense in sense_indices] if evidence else []
            support = max(supports, key=lambda words: sum(w.score for w in words), default=[])
            candidate = candidates[index]
            senses.append(
                SenseTrace(candidate.name, candidate.sense, candidate.gloss, score, support)
            )
        if len(scores) > len(candidates):
            senses.append(SenseTrace(NONE_OF_THESE, NONE_OF_THESE, "none of these", scores[-1], []))
        unlisted_probability = max(0.0, 1 - math.fsum(scores)) if self._has_probabilities else None
        return Trace(evidence.context if evidence else [], senses, unlisted_probability)
