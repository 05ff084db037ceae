"""Fine-tunes the default encoder: each WordNet example must select its sense's description."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kinsense.contextual.descriptions import Description
from kinsense.contextual.encoder.backends import get_device_name
from kinsense.contextual.encoder.encoder import Encoder
from kinsense.contextual.encoder.registry import EncoderSpec
from kinsense.contextual.frozen.adapter import load_adapter
from kinsense.contextual.sense_space import DIMENSION, LOGIT_SCALE, build_description_inputs
from kinsense.contextual.vectors import normalize_vectors
from kinsense.lexicon import WordNet

from .data import SenseData, group_by_length
from .network import LowRankNetwork, Projection, to_tensor
from .optimization import optimize, save_arrays

BATCH_SIZE = 48
MASKED_LOGIT = -1e4
_FROZEN_LAYER_COUNT = 6
_RANK = 48
_LEARNING_RATE = 8e-4
_NEGATIVE_COUNT = 1500
_INITIAL_SYNONYM_WEIGHT = 0.4


def load_pretrained_encoder(spec: EncoderSpec) -> Encoder:
    models = (replace(spec.models[0], updates=None),)
    return Encoder(EncoderSpec(spec.name, models), get_device_name())


def embed_description_inputs(
    descriptions: list[Description], wordnet: WordNet, encoder: Encoder
) -> tuple[np.ndarray, np.ndarray]:
    """Return the input of the sense projection for each description, and the synonyms' mean."""
    words = sorted({word for description in descriptions for word in description.synonyms})
    synonym_mean = encoder.embed_texts(words).mean(axis=0)
    return build_description_inputs(descriptions, wordnet, encoder, synonym_mean), synonym_mean


def sample_candidates(
    word_rows: list[list[int]], sense_count: int, negative_count: int, seed: int
) -> tuple[np.ndarray, Tensor]:
    """Return the sorted rows of the words' and of random senses, and a mask of each word's own."""
    negatives = np.random.default_rng(seed).integers(sense_count, size=negative_count)
    rows = np.unique([*negatives, *(row for rows in word_rows for row in rows)])
    is_own = np.zeros((len(word_rows), len(rows)), bool)
    for mask, own_rows in zip(is_own, word_rows, strict=True):
        mask[np.searchsorted(rows, own_rows)] = True
    return rows, to_tensor(is_own)


def train_default_encoder(spec: EncoderSpec, data: SenseData, work_directory: Path) -> None:
    """Write the updates and projections of `spec`."""
    torch.manual_seed(0)
    inputs, synonym_mean = embed_description_inputs(
        data.descriptions, data.wordnet, load_pretrained_encoder(spec)
    )
    network, examples = LowRankNetwork(spec.models[0], _FROZEN_LAYER_COUNT, _RANK), data.examples
    windows = network.frozen_layers.build_windows([example.passage for example in examples])
    batches = group_by_length([len(window.ids) for window in windows], BATCH_SIZE)
    with torch.no_grad():
        sample = torch.cat([network([windows[i] for i in batch[:16]]) for batch in batches[:30]])
    word_matrix, sense_matrix = _initialize_projections(inputs)
    words, senses = Projection(word_matrix, sample.cpu().numpy()), Projection(sense_matrix, inputs)
    # Only senses with examples are ever the answer. This bias keeps that out of the vectors.
    example_bias = nn.ParameterList([to_tensor(np.zeros(1))])
    has_examples = np.isin(np.arange(len(inputs)), [example.row for example in examples])

    def compute_loss(step: int) -> Tensor:
        batch = [examples[index] for index in batches[step]]
        gold_rows = [example.row for example in batch]
        word_rows = list(map(data.get_candidate_rows, gold_rows))
        rows, is_own = sample_candidates(word_rows, len(inputs), _NEGATIVE_COUNT, step)
        meanings = words(network([windows[index] for index in batches[step]]))
        logits = LOGIT_SCALE * meanings @ senses(to_tensor(inputs[rows])).T
        logits = logits + example_bias[0] * to_tensor(has_examples[rows])
        is_synonym = to_tensor(data.synsets[gold_rows, None] == data.synsets[rows]) & ~is_own
        answers = to_tensor(np.searchsorted(rows, gold_rows))
        losses = sum(
            cross_entropy(logits.masked_fill(mask, MASKED_LOGIT), answers, reduction="none")
            for mask in (~is_own, is_synonym)
        )
        return (to_tensor([float(example.weight) for example in batch]) * losses).sum() / BATCH_SIZE

    parameter_groups = [
        {"params": network.parameters(), "lr": _LEARNING_RATE},
        {"params": example_bias.parameters(), "lr": 1e-2},
        *words.get_parameter_groups(0.03),
        *senses.get_parameter_groups(0.012),
    ]
    modules = nn.ModuleList([network, words, senses, example_bias])
    optimize(modules, parameter_groups, compute_loss, len(batches), work_directory / "mpnet.pt")
    save_arrays(spec.models[0].updates, network.export_updates())
    projections = {**words.export("word"), **senses.export("sense"), "synonym_mean": synonym_mean}
    save_arrays(spec.projections, projections)


def _initialize_projections(description_inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Start from the linear adapter of the frozen encoders, reduced to its main components."""
    adapter = load_adapter(fast=False)
    _, _, layer_6, layer_12, _ = np.split(adapter.word_map, 5)
    text_map, feature_map = np.split(adapter.sense_map, [len(layer_6)])
    sense_matrix = np.vstack([text_map, _INITIAL_SYNONYM_WEIGHT * text_map, feature_map])
    centered = description_inputs[::4] - description_inputs.mean(axis=0)
    vectors = normalize_vectors(centered @ sense_matrix)
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSION:]
    word_matrix = np.vstack([layer_6, np.zeros_like(layer_6), layer_12])
    return word_matrix @ components, sense_matrix @ components
