"""The `contextual` method: labels the word's occurrences, then adds relatives' sentences."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinsense.contextual import WordModel, word_preset
from kinsense.contextual.corpus_scoring import CorpusScorer, CorpusScores
from kinsense.contextual.features import EncodedOccurrences
from kinsense.core.batching import split_into_chunks
from kinsense.core.blas import limit_blas_threads
from kinsense.core.progress import track_progress
from kinsense.formats.rows import OWN, RELATIVE, Row

from ..config import LabelSettings
from ..drop_counts import DropCounter
from ..retrieval.extraction import InstanceExtractor
from .collection import OccurrenceCollector
from .confidence import round_confidence
from .diversity import order_by_marginal_relevance
from .substitutions import SubstitutionScorer

_MIN_ROWS_PER_SENSE = 20  # A sense with fewer own rows also gets relatives' sentences.
_BATCH_SIZE = 8192
_MIN_NOUN_VERB_SHARE = 0.2  # Of the probability that the word is a noun or a verb.
_UNLISTED, _AMBIGUOUS, _OTHER_POS = "fits no listed sense", "ambiguous", "another part of speech"


class ContextualResult(NamedTuple):
    """The output of the score stage.

    Attributes:
        rows: The labelled rows. Each sense's are in order of preference.
        shares: Each sense's estimated share of the corpus, by sense id.
        unlisted_share: The estimated share of occurrences that fit no sense, if any were read.
        empty_reasons: Why a sense has no rows, by sense id.
    """

    rows: list[Row]
    shares: dict[str, float]
    unlisted_share: float | None
    empty_reasons: dict[str, str]


class ContextualLabeler:
    """Scores the candidate rows of one word with a `WordModel` adapted to the corpus."""

    def __init__(self, extractor: InstanceExtractor, settings: LabelSettings) -> None:
        entry = extractor.entry
        self._settings = settings
        self._model = WordModel(entry, extractor.wordnet, word_preset(settings.fast, entry.pos))
        self._collector = OccurrenceCollector(extractor, self._model, settings.max_rows_per_sense)
        self._substitutions = SubstitutionScorer(extractor, self._model)
        self._drops = DropCounter()
        self.drop_counters = [self._drops, self._substitutions.drops]

    @limit_blas_threads()
    def label_rows(self) -> ContextualResult:
        settings, entry = self._settings, self._model.entry
        sense_ids, max_rows = [sense.id for sense in entry.senses], settings.max_rows_per_sense
        has_own_rows = OWN in settings.kinds
        scorer = self._collector.collect_rows(uniform_only=not has_own_rows)
        rows = []
        if scorer and has_own_rows:
            for batch in split_into_chunks(self._collector.rows, _BATCH_SIZE):
                rows += self._label_own_rows(list(batch), scorer)
        counts = Counter(row.sense for row in rows)
        if RELATIVE in settings.kinds:
            target_count = min(max_rows, _MIN_ROWS_PER_SENSE) if has_own_rows else max_rows
            for label in track_progress(
                range(len(sense_ids)), f"Reading the relatives of {entry.name}"
            ):
                rows += self._substitutions.select_rows(
                    label, target_count - counts[sense_ids[label]]
                )
        shares = scorer.shares.tolist() if scorer else [1.0] * len(sense_ids)
        labelled_senses, reason = {row.sense for row in rows}, self._get_empty_reason()
        return ContextualResult(
            rows,
            dict(zip(sense_ids, shares, strict=False)),
            round(shares[-1], 3) if scorer else None,
            {sense_id: reason for sense_id in sense_ids if sense_id not in labelled_senses},
        )

    def _label_own_rows(self, rows: list[Row], scorer: CorpusScorer) -> list[Row]:
        occurrences = [row.occurrence for row in rows]
        encoded = self._model.encode(occurrences)
        scores = scorer.score(occurrences, encoded)
        reasons = get_rejection_reasons(self._model, encoded, scores)
        for reason, count in Counter(reasons[reasons != ""].tolist()).items():
            self._drops.add(reason, count)
        labelled_rows = []
        for label, sense in enumerate(self._model.entry.senses):
            accepted = np.flatnonzero((reasons == "") & (scores.labels == label))
            confidences = scores.confidences[accepted]
            order = order_by_marginal_relevance(encoded.embeddings[accepted], confidences)
            self._drops.add("near-duplicate", len(accepted) - len(order))
            labelled_rows += [
                replace(
                    rows[accepted[i]], sense=sense.id, confidence=round_confidence(confidences[i])
                )
                for i in order
            ]
        return labelled_rows

    def _get_empty_reason(self) -> str:
        kinds, read_count, reasons = self._settings.kinds, len(self._collector.rows), []
        if OWN in kinds:
            reasons.append(
                f"none of the {read_count:,} occurrences that were read clearly has this sense"
                if read_count
                else "the corpus has no usable occurrence of the word"
            )
        if RELATIVE in kinds:
            reasons.append("the word fits no sentence of its relatives")
        return ", and ".join(reasons)


def get_rejection_reasons(
    model: WordModel, encoded: EncodedOccurrences, scores: CorpusScores
) -> np.ndarray:
    """Return why each occurrence gets no label, or an empty string."""
    conditions = {
        _OTHER_POS: is_other_pos(encoded, model.entry.pos),
        _UNLISTED: scores.is_unlisted,
        _AMBIGUOUS: ~scores.is_confident(model.preset.coefficients["min_confidence"]),
    }
    return np.select(list(conditions.values()), list(conditions), "")


def is_other_pos(encoded: EncodedOccurrences, pos: str) -> np.ndarray:
    """Return whether the encoder reads a noun as a verb, or a verb as a noun."""
    nouns, verbs = encoded.pos_probabilities[:, :2].T
    own = {"n": nouns, "v": verbs}.get(pos, nouns + verbs)
    return np.asarray(own < _MIN_NOUN_VERB_SHARE * (nouns + verbs))
