"""SenseRelate: a sense's score is the sum of its maximum relatedness to each context word."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinsense.allwords.candidates import WORD_CACHE_SIZE
from kinsense.allwords.selection import SelectionRule
from kinsense.allwords.similarity.measures import Measure
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.allwords.tokens import ContextEvidence, Passage, Support
from kinsense.lexicon.compiler import PARTS_OF_SPEECH
from kinsense.lexicon.wordnet import WordNet

# Batch limits, which bound memory for any sentence length and polysemy.
_MAX_BATCH_WINDOW_POSITIONS = 4000
_MAX_BATCH_SENSE_PAIRS = 1_000_000


class _ScoredBatch(NamedTuple):
    """The scores of a batch of targets. A cell pairs one target sense with one context word."""

    targets: list[int]
    senses: Ragged  # of each target
    cells: Ragged  # the context words of each of those senses
    pairs: Ragged  # the senses of each cell's context word
    relatedness: Floats  # of each pair
    contributions: Floats  # by each cell
    scores: list[list[float]]  # of each target's candidates


class SenseRelate:
    """Scores senses by their relatedness to the words in a window.

    Args:
        wordnet: The database.
        measures: The measure for targets of each part of speech.
        window: The window size in words, including the target.
        pair_score: The threshold that a relatedness must exceed to count.
        forcepos: Whether to coerce context words to the target's part of speech.
        fixed_rule: If given, a word contributes only the sense that this rule selects to the
            targets on its right.
    """

    def __init__(
        self,
        wordnet: WordNet,
        measures: Mapping[str, Measure],
        *,
        window: int,
        pair_score: float,
        forcepos: bool,
        fixed_rule: SelectionRule | None,
    ) -> None:
        self._wordnet = wordnet
        self._measures = [measures[pos] for pos in PARTS_OF_SPEECH]
        self._sense_pos = wordnet.synset_pos[wordnet.sense_synset]
        self._window = window
        self._pair_score = pair_score
        self._forcepos = forcepos
        self._fixed_rule = fixed_rule
        self._get_coerced_senses = lru_cache(WORD_CACHE_SIZE)(self._coerce_senses)

    def score(
        self, passage: Passage, report_batch: Callable[[float], None] = lambda _: None
    ) -> list[list[float]]:
        """Return the scores of each target's candidates.

        `report_batch` receives each batch's fraction of the targets.
        """
        scores: dict[int, list[float]] = {}
        for batch in self._score_batches(passage):
            report_batch(len(batch.targets) / len(passage.targets))
            scores.update(zip(batch.targets, batch.scores, strict=True))
        return [scores[target] for target in range(len(scores))]

    def explain(
        self, passage: Passage, report_batch: Callable[[float], None]
    ) -> list[ContextEvidence]:
        """Return each target's context words, with their contributions to each sense."""
        words = [passage.get_word(target) for target in passage.targets]
        evidence: dict[int, ContextEvidence] = {}
        for batch in self._score_batches(passage):
            report_batch(len(batch.targets) / len(passage.targets))
            for batch_index, target in enumerate(batch.targets):
                sense_positions = range(*batch.senses.starts[batch_index : batch_index + 2])
                context = [words[word] for word in batch.cells.get_row(sense_positions[0])]
                support = {
                    int(batch.senses.values[sense_position]): list(
                        self._find_support(batch, sense_position, context)
                    )
                    for sense_position in sense_positions
                }
                evidence[target] = ContextEvidence(context, support)
        return [evidence[target] for target in range(len(evidence))]

    def _find_support(
        self, batch: _ScoredBatch, sense_position: int, context: list[str]
    ) -> Iterator[Support]:
        for cell, word in enumerate(context, batch.cells.starts[sense_position]):
            if batch.contributions[cell]:
                start, end = batch.pairs.starts[cell : cell + 2]
                best = batch.pairs.values[start + np.nanargmax(batch.relatedness[start:end])]
                yield Support(
                    word, self._wordnet.get_sense_name(int(best)), float(batch.contributions[cell])
                )

    def _score_batches(self, passage: Passage) -> Iterator[_ScoredBatch]:
        sentences = np.array([target.sentence_index for target in passage.targets], int)
        indices = np.arange(len(sentences))
        sentence_starts = np.searchsorted(sentences, sentences)
        sentence_ends = np.searchsorted(sentences, sentences, "right")
        window = min(self._window, 2 * len(indices) + 1)
        right_width = (window - 1) // 2
        right_widths = np.where(indices == sentence_starts, max(right_width, 1), right_width)
        window_starts = np.maximum(indices - window // 2, sentence_starts)
        window_ends = np.minimum(indices + right_widths + 1, sentence_ends)
        senses_by_target = [target.candidates.sense_indices for target in passage.targets]
        batch_size = _choose_batch_size(senses_by_target, window)

        # The fixed scheme is sequential, so step k batches the k-th targets of all sentences.
        rule = self._fixed_rule
        step_indices = indices - sentence_starts if rule else np.zeros_like(indices)
        steps = Ragged.from_row_indices(step_indices, indices, 0)
        for step_targets in map(steps.get_row, range(len(steps.lengths))):
            for start in range(0, len(step_targets), batch_size):
                targets = step_targets[start : start + batch_size]
                spans = Ragged.from_ranges(window_starts[targets], window_ends[targets])
                context_words = spans.values[spans.values != targets[spans.row_indices]]
                windows = Ragged(spans.starts - np.arange(len(targets) + 1), context_words)
                batch = self._score_batch(passage, targets.tolist(), windows, senses_by_target)
                yield batch
                for target, scores in zip(batch.targets, batch.scores, strict=True):
                    if rule and (selected := rule.select_index(scores)) is not None:
                        candidates = passage.targets[target].candidates
                        senses_by_target[target] = candidates.get_sense_indices(selected)

    def _score_batch(
        self,
        passage: Passage,
        targets: list[int],
        windows: Ragged,
        senses_by_target: list[list[int]],
    ) -> _ScoredBatch:
        senses = Ragged.from_rows([senses_by_target[target] for target in targets])
        cells = windows.take(senses.row_indices)
        sense_positions = cells.row_indices
        cell_senses = senses.values[sense_positions]
        pairs = self._get_context_senses(passage, senses_by_target, cells.values, cell_senses)
        relatedness = self._compute_relatedness(np.repeat(cell_senses, pairs.lengths), pairs.values)
        best = np.fmax.reduceat(relatedness, pairs.starts[:-1])
        contributions = np.where(best > self._pair_score, best, 0)
        totals = (
            np.bincount(sense_positions, contributions, len(senses.values)).astype(float).tolist()
        )
        bounds = senses.starts.tolist()
        scores = [
            passage.targets[target].candidates.aggregate_scores(totals[start:end])
            for target, start, end in zip(targets, bounds, bounds[1:], strict=False)
        ]
        return _ScoredBatch(targets, senses, cells, pairs, relatedness, contributions, scores)

    def _get_context_senses(
        self,
        passage: Passage,
        senses_by_target: list[list[int]],
        words: Integers,
        target_senses: Integers,
    ) -> Ragged:
        """Return the senses of each cell's context word, coerced if `forcepos` is set."""
        is_used = np.bincount(words) > 0
        used_words, word_indices = np.flatnonzero(is_used).tolist(), (np.cumsum(is_used) - 1)[words]
        if not self._forcepos:
            return Ragged.from_rows([senses_by_target[word] for word in used_words]).take(
                word_indices
            )
        spellings = {word: passage.get_word(passage.targets[word]) for word in used_words}
        senses_by_pos = [
            self._get_coerced_senses(spellings[word], tuple(senses_by_target[word]), pos)
            if pos in "nv"
            else senses_by_target[word]
            for word in used_words
            for pos in PARTS_OF_SPEECH
        ]
        return Ragged.from_rows(senses_by_pos).take(
            word_indices * len(PARTS_OF_SPEECH) + self._sense_pos[target_senses]
        )

    def _coerce_senses(self, spelling: str, senses: tuple[int, ...], pos: str) -> list[int]:
        """Return a word's senses in `pos`: those of its spelling, else of its derived forms."""
        wordnet = self._wordnet
        if any(wordnet.get_pos(wordnet.get_synset(sense)) == pos for sense in senses):
            return list(senses)
        lemmas = wordnet.get_base_forms(spelling, pos) or [wordnet.get_lemma(senses[0])]
        same_spelling = [sense for lemma in lemmas for sense in wordnet.get_senses(lemma, pos)]
        derived = [
            wordnet.find_sense_in_synset(
                pointer.target, wordnet.get_words(pointer.target)[pointer.target_word - 1]
            )
            for sense in senses
            for synset in [wordnet.get_synset(sense)]
            for pointer in wordnet.get_pointers(synset)
            if pointer.relation == "derivation"
            and wordnet.get_pos(pointer.target) == pos
            and wordnet.get_words(synset)[pointer.source_word - 1].lower()
            == wordnet.get_lemma(sense)
        ]
        return same_spelling or [sense for sense in derived if sense is not None] or list(senses)

    def _compute_relatedness(self, first: Integers, second: Integers) -> Floats:
        if len(set(self._measures)) == 1:
            return self._measures[0].compute_scores(first, second)
        relatedness = np.empty(len(first))
        for pos, measure in enumerate(self._measures):
            selected = np.flatnonzero(self._sense_pos[first] == pos)
            relatedness[selected] = measure.compute_scores(first[selected], second[selected])
        return relatedness


def _choose_batch_size(senses_by_target: list[list[int]], window: int) -> int:
    """Return the number of targets per batch that respects both batch limits."""
    pair_count = sum(len(senses) ** 2 for senses in senses_by_target)
    pairs_per_position = 1 + pair_count // max(1, len(senses_by_target))
    position_count = min(_MAX_BATCH_WINDOW_POSITIONS, _MAX_BATCH_SENSE_PAIRS // pairs_per_position)
    return max(1, position_count // window)
