"""Logistic models, and their cross-validation by word."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import minimize

from kinsense.contextual.vectors import logsumexp, softmax

FOLD_COUNT = 5
_PENALTY = 0.02


class Choices(NamedTuple):
    """Occurrences of one word, each choosing among the same candidates.

    Attributes:
        word: The unit of cross-validation.
        features: Shape (row_count, candidate_count, feature_count).
        is_gold: Shape (row_count, candidate_count). Each row has at least one.
        offsets: Fixed terms of the logits, broadcast to the shape of `is_gold`.
        weight: The weight of each row in the loss.
    """

    word: str
    features: np.ndarray
    is_gold: np.ndarray
    offsets: np.ndarray | float = 0
    weight: float = 1

    def count_correct(self, weights: np.ndarray) -> int:
        best = (self.features @ weights + self.offsets).argmax(axis=1)
        return int(self.is_gold[np.arange(len(best)), best].sum())


def make_binary_choices(
    word: str, features: np.ndarray, labels: np.ndarray, weight: float = 1
) -> Choices:
    """Express logistic regression as a choice between "no" and "yes"."""
    pairs = np.stack([np.zeros_like(features), features], axis=1)
    return Choices(word, pairs, np.column_stack([~labels, labels]), 0, weight)


def fit_choices(groups: Sequence[Choices], start: np.ndarray | None = None) -> np.ndarray:
    """Return the weights that maximize the gold's likelihood, shrunk toward `start`."""
    start = np.zeros(groups[0].features.shape[-1]) if start is None else start
    merged = []  # Groups with equal numbers of candidates are evaluated together.
    for count in {group.is_gold.shape[1] for group in groups}:
        parts = [
            (
                g.features,
                g.is_gold,
                np.broadcast_to(g.offsets, g.is_gold.shape),
                np.full(len(g.is_gold), g.weight),
            )
            for g in groups
            if g.is_gold.shape[1] == count
        ]
        merged.append([np.concatenate(arrays) for arrays in zip(*parts, strict=True)])

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = _PENALTY * ((weights - start) ** 2).sum() / 2, _PENALTY * (weights - start)
        for features, is_gold, offsets, row_weights in merged:
            logits = features @ weights + offsets
            gold_logits = np.where(is_gold, logits, -1e4)
            loss += row_weights @ (logsumexp(logits) - logsumexp(gold_logits))
            errors = (softmax(logits) - softmax(gold_logits)) * row_weights[:, None]
            gradient += errors.ravel() @ features.reshape(-1, len(weights))
        return loss, gradient

    return minimize(compute_loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x


def get_fold(word: str) -> int:
    return zlib.crc32(word.encode()) % FOLD_COUNT


T = TypeVar("T")


def fit_folds(groups: Sequence[Choices], fit: Callable[[list[Choices]], T]) -> Callable[[str], T]:
    """Return a function from a word to a model that was fitted without it."""
    models = [fit([g for g in groups if get_fold(g.word) != fold]) for fold in range(FOLD_COUNT)]
    return lambda word: models[get_fold(word)]


def compute_calibration_error(confidences: np.ndarray, is_correct: np.ndarray) -> float:
    bins = np.minimum((10 * confidences).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidences - is_correct)).sum() / max(1, len(bins)))
