"""Builds the scorer of an entry from its candidate senses, WordNet's or custom."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.custom_senses import find_example_occurrences, get_user_examples
from kinsense.contextual.encoder.encoder import load_frozen_encoder
from kinsense.contextual.frozen.custom_senses import (
    embed_definitions,
    find_unlisted_senses,
    get_background_senses,
)
from kinsense.contextual.frozen.presets import Preset
from kinsense.contextual.frozen.scoring import (
    BIAS_COLUMN,
    RejectionModel,
    SenseScorer,
    build_wordnet_scorer,
    compute_sense_vectors,
)
from kinsense.contextual.frozen.sense_embeddings import (
    compute_mean_embeddings,
    load_sense_embeddings,
)
from kinsense.contextual.vectors import Floats, logsumexp, normalize_vectors
from kinsense.lexicon.senses import Entry, Sense, get_sense_indices
from kinsense.lexicon.wordnet import WordNet


def build_entry_scorer(entry: Entry, wordnet: WordNet, preset: Preset) -> SenseScorer:
    """Build a scorer with one column per sense, and "none of these" for a custom entry.

    A merged sense pools one candidate for each of its WordNet senses.
    """
    if entry.custom:
        return _build_custom_scorer(entry, wordnet, preset)
    sense_indices, label_indices = _expand_senses(entry.senses, wordnet)
    scorer = build_wordnet_scorer(wordnet, sense_indices, preset)
    return replace(scorer, label_indices=label_indices)


def _build_custom_scorer(entry: Entry, wordnet: WordNet, preset: Preset) -> SenseScorer:
    encoder, listed_count = load_frozen_encoder(preset.fast), len(entry.senses)

    def compute_definition_vectors(senses: Sequence[Sense]) -> Floats:
        embeddings = embed_definitions(entry, senses, wordnet, encoder)
        return compute_sense_vectors(embeddings, preset.definition_weights, preset.fast)

    senses = [*entry.senses, *find_unlisted_senses(entry, wordnet, encoder)]
    definition_vectors = compute_definition_vectors(senses)
    if all(get_sense_indices(sense, wordnet) for sense in senses):
        sense_indices, group_indices = _expand_senses(senses, wordnet)
        embeddings = load_sense_embeddings(wordnet, sense_indices, encoder)
        user_examples = compute_mean_embeddings(
            [find_example_occurrences(entry, get_user_examples(s, wordnet)) for s in senses],
            encoder,
        )
        examples = normalize_vectors(embeddings.examples + user_examples[group_indices])
        embeddings = embeddings._replace(examples=examples)
        scorer = build_wordnet_scorer(wordnet, sense_indices, preset, embeddings)
    else:
        group_indices = np.arange(len(senses))
        prior = np.where(group_indices < listed_count, 0, preset.unlisted_prior)
        scorer = SenseScorer(definition_vectors, prior.astype(np.float32))
    label_indices = np.minimum(group_indices, listed_count)  # Unlisted senses count as "none".
    background_vectors = compute_definition_vectors(get_background_senses(entry.pos))
    background_vectors[:, BIAS_COLUMN] += preset.background_prior
    return SenseScorer(
        scorer.vectors,
        _apply_user_weights(scorer.prior, label_indices, entry, wordnet),
        np.append(label_indices, listed_count),
        RejectionModel(definition_vectors, background_vectors),
    )


def _expand_senses(senses: Sequence[Sense], wordnet: WordNet) -> tuple[list[int], NDArray[np.intp]]:
    """Return the WordNet sense indices of `senses`, and the position in `senses` of each."""
    groups = [get_sense_indices(sense, wordnet) for sense in senses]
    group_indices = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return [index for group in groups for index in group], group_indices


def _apply_user_weights(
    prior: Floats, label_indices: NDArray[np.intp], entry: Entry, wordnet: WordNet
) -> Floats:
    """Redistribute the listed senses' prior mass in proportion to any user-supplied weights."""
    weights = np.array([sense.count for sense in entry.senses])
    groups = [get_sense_indices(sense, wordnet) for sense in entry.senses]
    default_weights = [wordnet.sense_tag_counts[group].sum() if group else 1 for group in groups]
    if np.array_equal(weights, default_weights) or not weights.any():
        return prior
    log_mass = logsumexp(prior[label_indices < len(weights)])
    weighted_prior = prior.copy()
    for label_index, probability in enumerate((weights / weights.sum()).clip(1e-4)):
        mask = label_indices == label_index
        weighted_prior[mask] += log_mass + np.log(probability) - logsumexp(prior[mask])
    return weighted_prior
