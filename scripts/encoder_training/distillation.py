"""Distills the small encoder from the default one, on WordNet's examples and unlabelled text."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div, log_softmax

from kinsense.contextual.encoder.registry import EncoderSpec
from kinsense.contextual.encoder.transformer import TargetSpans
from kinsense.contextual.sense_space import LOGIT_SCALE
from kinsense.contextual.vectors import normalize_vectors

from .contrastive import (
    BATCH_SIZE,
    MASKED_LOGIT,
    embed_description_inputs,
    load_pretrained_encoder,
    sample_candidates,
)
from .data import SenseData, group_by_length
from .network import LowRankNetwork, Projection, to_tensor
from .optimization import fit_ridge, optimize, save_arrays
from .sense_table import load_sense_vectors

_FROZEN_LAYER_COUNT = 2
_RANK = 48
_LEARNING_RATE = 2e-3
_NEGATIVE_COUNT = 500
_SENTENCE_BATCH_SIZE = 16
_SENTENCE_EPOCH_COUNT = 2
_INITIAL_SENTENCE_COUNT = 1200
_COSINE_WEIGHT = 6
_GOLD_WEIGHT = 0.4
_DESCRIPTION_STRIDE = 4


def train_fast_encoder(
    spec: EncoderSpec,
    data: SenseData,
    sense_vectors_path: Path,
    sentences: list[TargetSpans],
    sentence_meanings: np.ndarray,
    work_directory: Path,
) -> None:
    """Write the updates and projections of `spec`, into the default encoder's sense space.

    Args:
        spec: The student.
        data: The senses and examples.
        sense_vectors_path: The teacher's vectors of `data`.
        sentences: Unlabelled sentences.
        sentence_meanings: The teacher's vector of each of their targets.
        work_directory: Where checkpoints are kept.
    """
    torch.manual_seed(0)
    descriptions, example_meanings, example_means = load_sense_vectors(data, sense_vectors_path)
    sense_vectors = to_tensor(normalize_vectors(descriptions + 0.7 * example_means))
    teacher_meanings = to_tensor(np.vstack([example_meanings, sentence_meanings]))
    examples, pretrained = data.examples, load_pretrained_encoder(spec)
    word_rows = [data.get_candidate_rows(example.row) for example in examples]
    word_rows += (data.find_word_rows(text[a:b]) for text, spans in sentences for a, b in spans)

    network = LowRankNetwork(spec.models[0], _FROZEN_LAYER_COUNT, _RANK)
    windows = network.frozen_layers.build_windows([*(e.passage for e in examples), *sentences])
    lengths = [len(window.ids) for window in windows]
    batches = group_by_length(lengths[: len(examples)], BATCH_SIZE)
    for epoch in range(_SENTENCE_EPOCH_COUNT):
        sentence_batches = group_by_length(lengths[len(examples) :], _SENTENCE_BATCH_SIZE, epoch)
        batches += ([len(examples) + index for index in batch] for batch in sentence_batches)
    np.random.default_rng(0).shuffle(batches)

    sample = pretrained.embed_passages(sentences[:_INITIAL_SENTENCE_COUNT])[:, :-1]
    sample = sample.reshape(len(sample), -1)
    words = Projection(fit_ridge(sample, sentence_meanings[: len(sample)], 3)[0], sample)

    def compute_loss(step: int) -> Tensor:
        batch = [windows[index] for index in batches[step]]
        targets = [target for window in batch for target, _, _ in window.targets]
        own_rows = [word_rows[target] for target in targets]
        rows, is_own = sample_candidates(own_rows, len(descriptions), _NEGATIVE_COUNT, step)
        student, teacher = words(network(batch)), teacher_meanings[targets]
        logits = [LOGIT_SCALE * meanings @ sense_vectors[rows].T for meanings in (student, teacher)]
        own_logits = [values.masked_fill(~is_own, MASKED_LOGIT) for values in logits]
        loss = _COSINE_WEIGHT * (1 - (student * teacher).sum(dim=1)).mean()
        loss = loss + 2 * _compute_divergence(*own_logits) + 0.5 * _compute_divergence(*logits)
        if targets[0] < len(examples):
            answers = to_tensor(np.searchsorted(rows, [examples[target].row for target in targets]))
            loss = loss + _GOLD_WEIGHT * cross_entropy(own_logits[0], answers)
        return loss * min(1, 2 * len(targets) / BATCH_SIZE)

    parameter_groups = [
        {"params": network.parameters(), "lr": _LEARNING_RATE},
        *words.get_parameter_groups(0.03),
    ]
    modules = nn.ModuleList([network, words])
    optimize(modules, parameter_groups, compute_loss, len(batches), work_directory / "minilm.pt")

    # The small model also embeds the senses that the table lacks, so it needs no large one.
    inputs, synonym_mean = embed_description_inputs(
        data.descriptions[::_DESCRIPTION_STRIDE], data.wordnet, pretrained
    )
    sense_map, sense_shift = fit_ridge(inputs, descriptions[::_DESCRIPTION_STRIDE], 0.5)
    save_arrays(spec.models[0].updates, network.export_updates())
    projections = {"sense_map": sense_map, "sense_shift": sense_shift, "synonym_mean": synonym_mean}
    save_arrays(spec.projections, {**words.export("word"), **projections})


def _compute_divergence(student_logits: Tensor, teacher_logits: Tensor) -> Tensor:
    student, teacher = log_softmax(student_logits, 1), log_softmax(teacher_logits, 1)
    return kl_div(student, teacher, reduction="batchmean", log_target=True)
