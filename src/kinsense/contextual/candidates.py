"""The candidate senses that compete for the occurrences of a word."""

from collections.abc import Sequence
from operator import add
from typing import NamedTuple

import numpy as np

from kinsense.contextual.custom_senses import (
    build_template_occurrences,
    embed_custom_descriptions,
    find_example_occurrences,
    get_user_examples,
)
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.contextual.sense_space import load_sense_space
from kinsense.contextual.vectors import Floats, Indices, normalize_vectors
from kinsense.lexicon.instances import is_instance_sense
from kinsense.lexicon.senses import Entry, get_sense_indices, make_wordnet_sense
from kinsense.lexicon.wordnet import WordNet, to_lemma

# The features of a candidate that do not depend on the occurrence.
PRIOR_FEATURES = ("has_examples", "sense_count", "synset_count", "is_defined", "is_omitted")
_HAS_EXAMPLES, _SENSE_COUNT, _SYNSET_COUNT, _IS_DEFINED, _IS_OMITTED = range(len(PRIOR_FEATURES))
_COUNTS = slice(_SENSE_COUNT, _SYNSET_COUNT + 1)
_PARAPHRASE_SIMILARITY = 0.68  # A custom sense this similar to a WordNet sense stands for it.


class CandidateSenses(NamedTuple):
    """One row per candidate. A label's probability is the sum over its candidates.

    A merged sense keeps a candidate for each WordNet sense, so merging changes no other label.

    Attributes:
        descriptions: Description vectors, shape (candidate_count, DIMENSION).
        examples: Example vectors, imputed where a candidate has none, of the same shape.
        usages: The examples' usage vectors, likewise.
        prior_features: Shape (candidate_count, len(PRIOR_FEATURES)).
        prior_offsets: Logits that apply the user's weights, shape (candidate_count,).
        is_capitalized: 1 if WordNet always capitalizes the sense, shape (candidate_count,).
        label_indices: The index of each candidate's sense in the entry. The index after the last
            sense means "none of these".
        instance_senses: The WordNet sense index of each candidate that is a named instance.
    """

    descriptions: Floats
    examples: Floats
    usages: Floats
    prior_features: Floats
    prior_offsets: Floats
    is_capitalized: Floats
    label_indices: Indices
    instance_senses: dict[int, int]


def build_wordnet_candidates(
    wordnet: WordNet, sense_indices: Sequence[int], embeddings: Floats
) -> CandidateSenses:
    """Give each sense a label of its own. `embeddings` is from `load_sense_embeddings`."""
    senses = list(sense_indices)
    descriptions, examples, usages = embeddings.swapaxes(0, 1)
    # Counts are per spelling (*behaviour* has none), so the synset's count is a feature too.
    numbers = np.array([wordnet.get_sense_number(sense) for sense in senses])
    features = np.zeros((len(senses), len(PRIOR_FEATURES)), np.float32)
    features[:, _HAS_EXAMPLES] = examples.any(axis=1)
    features[:, _SENSE_COUNT] = np.log(wordnet.sense_tag_counts[senses] + 1 / numbers)
    features[:, _SYNSET_COUNT] = np.log(
        wordnet.synset_tag_counts[wordnet.sense_synset[senses]] + 0.5
    )
    return CandidateSenses(
        descriptions,
        _impute_examples(descriptions, examples),
        _impute_examples(np.zeros_like(usages), usages),
        features,
        np.zeros(len(senses), np.float32),
        np.array([wordnet.is_capitalized(sense) for sense in senses], np.float32),
        np.arange(len(senses)),
        {},
    )


def build_entry_candidates(entry: Entry, wordnet: WordNet, fast: bool) -> CandidateSenses:
    """Return the entry's WordNet senses, then those that it omits, then its defined senses."""
    groups = [get_sense_indices(sense, wordnet) for sense in entry.senses]
    defined_labels = [label for label, group in enumerate(groups) if not group]
    listed = [sense for group in groups for sense in group]
    word_senses = wordnet.get_senses(to_lemma(entry.word), entry.pos) if entry.custom else ()
    omitted = [sense for sense in word_senses if sense not in listed]
    sense_indices = listed + omitted
    labels = np.repeat(np.arange(len(groups) + 1), [*map(len, groups), len(omitted)])
    embeddings = load_sense_embeddings(wordnet, sense_indices, fast)
    if entry.custom:
        examples = [
            get_user_examples(sense, wordnet) if sense.keys else [] for sense in entry.senses
        ]
        occurrences = [find_example_occurrences(entry, texts) for texts in [*examples, []]]
        user_examples = load_sense_space(fast).embed_example_groups(occurrences)
        embeddings[:, 1:] = normalize_vectors(embeddings[:, 1:] + user_examples[labels])
    if defined_labels:
        # A defined sense has a template example, so its competitors need an example too.
        rows = np.flatnonzero(~embeddings[:, 1].any(axis=1))
        senses = [make_wordnet_sense(wordnet, sense_indices[row]) for row in rows]
        templates = [build_template_occurrences(entry, sense) for sense in senses]
        embeddings[rows, 1] = load_sense_space(fast).embed_example_groups(templates)[:, 0]
    candidates = build_wordnet_candidates(wordnet, sense_indices, embeddings)._replace(
        label_indices=labels,
        instance_senses={i: s for i, s in enumerate(listed) if is_instance_sense(wordnet, s)},
    )
    if defined_labels:
        # The user chose the kept senses too, so they share the bonus over the omitted ones.
        candidates.prior_features[: len(listed), _IS_DEFINED] = 1
        candidates = _add_defined_senses(candidates, defined_labels, entry, wordnet, fast)
        candidates.prior_features[:, _IS_OMITTED] = candidates.label_indices == len(groups)
    default_weights = [wordnet.sense_tag_counts[group].sum() if group else 1 for group in groups]
    offsets = _compute_weight_offsets(
        entry, np.array(default_weights), np.array(list(map(bool, groups)))
    )
    return candidates._replace(prior_offsets=offsets[candidates.label_indices])


def _add_defined_senses(
    candidates: CandidateSenses,
    labels: list[int],
    entry: Entry,
    wordnet: WordNet,
    fast: bool,
) -> CandidateSenses:
    """Append the senses without WordNet keys. Each takes the omitted senses it paraphrases."""
    senses = [entry.senses[label] for label in labels]
    descriptions = embed_custom_descriptions(entry, senses, wordnet, fast)
    space = load_sense_space(fast)
    occurrences = [find_example_occurrences(entry, sense.examples) for sense in senses]
    templates = [build_template_occurrences(entry, sense) for sense in senses]
    examples = space.embed_example_groups(list(map(add, templates, occurrences)))[:, 0]
    # A template's syntax is not that of real sentences, so only the user's examples give a usage.
    usages = np.vstack([candidates.usages, space.embed_example_groups(occurrences)[:, 1]])
    similarities = candidates.descriptions @ descriptions.T
    is_omitted = candidates.label_indices == len(entry.senses)
    is_paraphrased = is_omitted & (similarities.max(axis=1) >= _PARAPHRASE_SIMILARITY)
    label_indices = np.where(
        is_paraphrased, np.array(labels)[similarities.argmax(axis=1)], candidates.label_indices
    )
    # WordNet's counts say nothing about a sense that the user chose to define.
    features = np.zeros((len(senses), len(PRIOR_FEATURES)), np.float32)
    features[:, _HAS_EXAMPLES], features[:, _IS_DEFINED] = examples.any(axis=1), 1
    features[:, _COUNTS] = candidates.prior_features[:, _COUNTS].max(axis=0, initial=0)
    candidates.prior_features[is_paraphrased, _COUNTS] = features[0, _COUNTS]
    zeros = np.zeros(len(senses), np.float32)
    return candidates._replace(
        descriptions=np.vstack([candidates.descriptions, descriptions]),
        examples=np.vstack([candidates.examples, _impute_examples(descriptions, examples)]),
        usages=_impute_examples(np.zeros_like(usages), usages),
        prior_features=np.vstack([candidates.prior_features, features]),
        is_capitalized=np.append(candidates.is_capitalized, zeros),
        label_indices=np.append(label_indices, labels),
    )


def _impute_examples(descriptions: Floats, examples: Floats) -> Floats:
    """Replace a missing example vector by the description plus the word's mean offset from it."""
    has_examples = np.asarray(examples.any(axis=1))
    offset = (examples - descriptions)[has_examples].sum(axis=0) / max(1, has_examples.sum())
    return np.where(has_examples[:, None], examples, descriptions + offset).astype(np.float32)


def _compute_weight_offsets(entry: Entry, default_weights: Floats, has_keys: Floats) -> Floats:
    """Return the logit that each label, and then "none", gains from the user's weights."""
    weights = np.array([sense.count for sense in entry.senses])
    offsets = np.zeros(len(weights) + 1, np.float32)
    if weights.any() and not np.array_equal(weights, default_weights):
        # Sense counts enter the prior with an exponent of about a half.
        default_prior = np.sqrt(np.where(has_keys, default_weights, default_weights.max()) + 1)
        ratios = (weights / weights.sum()).clip(1e-4) / (default_prior / default_prior.sum())
        offsets[:-1] = np.log(ratios)
    return offsets
