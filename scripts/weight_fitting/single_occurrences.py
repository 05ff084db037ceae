"""Fits the coefficients that score an occurrence without its neighbors in the corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from kinsense.contextual import WordModel
from kinsense.contextual.adaptation import CORPUS_FEATURES, compute_corpus_statistics
from kinsense.contextual.compounds import find_compound_senses
from kinsense.contextual.features import (
    LISTED_FEATURES,
    SENSE_FEATURES,
    compute_listed_features,
    compute_sense_features,
    encode_occurrences,
)
from kinsense.contextual.scoring import compute_discourse_votes, score_candidates
from kinsense.contextual.vectors import sigmoid, softmax
from kinsense.contextual.word_model import COMPOUND_FEATURES
from kinsense.indexer import CorpusIndex
from kinsense.labeler.scoring.sampling import ADAPTATION_SAMPLE_SIZE, sample_occurrences
from kinsense.lexicon import WordNet

from .coefficients import Coefficients, get_task
from .development_sets import WordSet
from .regression import Choices, make_binary_choices

# The weight of each set in the test for unlisted senses. The default is 1.
_LISTED_WEIGHTS = {"unlisted": 3.0, "custom less a sense": 0.5}


def group_by_name(
    word_sets: Iterable[WordSet], make_choices: Callable[[WordSet], Choices]
) -> dict[str, list[Choices]]:
    """Return each set's choices, without the rows that have no right candidate."""
    sets = defaultdict(list)
    for word_set in word_sets:
        choices = make_choices(word_set)
        if (rows := choices.is_gold.any(axis=1)).any():
            offsets = np.broadcast_to(choices.offsets, choices.is_gold.shape)[rows]
            features, is_gold = choices.features[rows], choices.is_gold[rows]
            sets[word_set.name].append(
                choices._replace(features=features, is_gold=is_gold, offsets=offsets)
            )
    return sets


def get_set_task(word_set: WordSet) -> str:
    return "running_text" if "all words" in word_set.name else get_task(word_set.entry.pos)


def fit_sense_weights(coefficients: Coefficients, word_sets: Sequence[WordSet]) -> None:
    def make_choices(word_set: WordSet) -> Choices:
        features = compute_sense_features(word_set.encoded, word_set.candidates)
        is_gold = word_set.get_gold_mask()
        if word_set.entry.custom:  # An omitted sense is right if no listed one is.
            is_omitted = word_set.candidates.label_indices == len(word_set.entry.senses)
            is_gold |= np.outer(~is_gold.any(axis=1), is_omitted)
        weight = min(1, _LISTED_WEIGHTS.get(word_set.name, 1))
        return Choices(word_set.entry.word, features, is_gold, 0, weight)

    start = None  # The other tasks inherit the weights that their data says nothing about.
    for task in ("word", "verb", "running_text"):
        sets = group_by_name((s for s in word_sets if get_set_task(s) == task), make_choices)
        weights, _ = coefficients.fit_group(task, "sense", SENSE_FEATURES, sets, start)
        start = weights if start is None else start


def fit_listed_weights(coefficients: Coefficients, word_sets: Sequence[WordSet]) -> None:
    def make_choices(word_set: WordSet) -> Choices:
        encoded, candidates = word_set.encoded, word_set.candidates
        features = compute_sense_features(encoded, candidates)
        weights = coefficients.get_preset(get_set_task(word_set)).get_weights(
            "sense", SENSE_FEATURES
        )
        probabilities = softmax(features @ weights)
        listed_features = compute_listed_features(features, probabilities)
        is_listed = word_set.get_gold_mask().any(axis=1)
        # A gold sense of a compound says nothing about the senses of the word.
        is_compound = np.array([any("%" in sense for sense in gold) for gold in word_set.gold])
        # Nor does an occurrence that an omitted WordNet sense explains.
        is_omitted = (
            probabilities[:, candidates.label_indices == len(word_set.entry.senses)].sum(axis=1)
            > 0.5
        )
        rows = is_listed | ~(is_compound | is_omitted)
        weight = _LISTED_WEIGHTS.get(word_set.name, 1)
        return make_binary_choices(
            word_set.entry.word, listed_features[rows], is_listed[rows], weight
        )

    coefficients.fit_group(
        "shared", "listed", LISTED_FEATURES, group_by_name(word_sets, make_choices)
    )


def fit_corpus_weights(
    coefficients: Coefficients, word_sets: Sequence[WordSet], index: CorpusIndex, wordnet: WordNet
) -> None:
    """Fit the adaptation to a uniform sample of `index`. All tasks share its weights."""

    def make_choices(word_set: WordSet) -> Choices:
        entry, candidates = word_set.entry, word_set.candidates
        preset = coefficients.get_preset(get_task(entry.pos))
        rows = sample_occurrences(entry, index, wordnet, ADAPTATION_SAMPLE_SIZE)
        sample = encode_occurrences([row.occurrence for row in rows], preset.fast)
        scores = score_candidates(sample, candidates, preset)
        responsibilities = softmax(scores.logits) * sigmoid(scores.listed_logits)[:, None]
        statistics = compute_corpus_statistics(
            sample.embeddings, scores.context_logits, responsibilities, len(rows)
        )
        unit_weights = np.eye(len(CORPUS_FEATURES), dtype=np.float32)
        columns = [statistics.to_adjustment(w)(word_set.encoded.embeddings) for w in unit_weights]
        offsets = score_candidates(word_set.encoded, candidates, preset).logits
        return Choices(entry.word, np.stack(columns, axis=-1), word_set.get_gold_mask(), offsets)

    coefficients.fit_group(
        "shared", "corpus", CORPUS_FEATURES, group_by_name(word_sets, make_choices)
    )


def fit_discourse_weight(coefficients: Coefficients, word_sets: Sequence[WordSet]) -> None:
    preset = coefficients.get_preset("running_text")

    def make_choices(word_set: WordSet) -> Choices:
        logits = score_candidates(word_set.encoded, word_set.candidates, preset).logits
        votes = compute_discourse_votes(word_set.encoded, softmax(logits))
        return Choices(word_set.entry.word, votes[..., None], word_set.get_gold_mask(), logits)

    coefficients.fit_group(
        "running_text", "discourse", ["vote"], group_by_name(word_sets, make_choices)
    )


def fit_compound_weights(
    coefficients: Coefficients, word_sets: Sequence[WordSet], wordnet: WordNet
) -> None:
    sets: dict[str, dict[str, list[Choices]]] = {
        "word": defaultdict(list),
        "verb": defaultdict(list),
    }
    for name, entry, occurrences, gold, *_ in word_sets:
        model = WordModel(entry, wordnet, coefficients.get_preset(get_task(entry.pos)))
        for occurrence, gold_senses in zip(occurrences, gold, strict=True):
            senses = find_compound_senses(entry, wordnet, occurrence)
            ids = [*(wordnet.sense_keys[sense] for sense in senses), *(s.id for s in entry.senses)]
            if senses and (is_gold := np.isin(ids, gold_senses)).any():
                features = model.compute_compound_features(occurrence, senses)
                sets[model.preset.task][name].append(
                    Choices(entry.word, features[None], is_gold[None])
                )
    for task, task_sets in sets.items():
        coefficients.fit_group(task, "compound", COMPOUND_FEATURES, task_sets)
