"""Adaptation of a word's model to sentences, as a linear term in the logit of each sense."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.vectors import Floats, Indices, logsumexp, softmax

CORPUS_FEATURES = ("centroid", "hubness", "log_share")
_SHARE_PSEUDOCOUNT = 1
_CENTROID_PSEUDOCOUNT = 2  # Shrinks the centroid of a sense with few rows toward the mean.
_WEIGHT_PENALTY = 0.05
_BIAS_PENALTY = 0.5


class LogitAdjustment(NamedTuple):
    """A linear term added to the sense logits.

    Attributes:
        weights: Shape (sense_count, dimension), for concatenated layer embeddings.
        bias: Shape (sense_count,).
    """

    weights: Floats
    bias: Floats

    def __call__(self, embeddings: Floats) -> Floats:
        return embeddings @ self.weights.T + self.bias


class CorpusStatistics(NamedTuple):
    """What unlabelled or weakly labelled occurrences show about each candidate sense.

    Attributes:
        centroids: The closeness of an occurrence to each sense's soft centroid.
        hubness: How much a sense's logit exceeds the others' on any occurrence of the word.
        log_shares: The logarithm of each sense's smoothed share of a uniform sample.
    """

    centroids: LogitAdjustment
    hubness: Floats
    log_shares: Floats

    def to_adjustment(self, weights: Floats) -> LogitAdjustment:
        """Combine the statistics with the weights of `CORPUS_FEATURES`."""
        centroid, hubness, log_share = weights
        bias = centroid * self.centroids.bias + hubness * self.hubness + log_share * self.log_shares
        return LogitAdjustment(centroid * self.centroids.weights, bias)


def compute_corpus_statistics(
    embeddings: Floats, context_logits: Floats, responsibilities: Floats, uniform_count: int
) -> CorpusStatistics:
    """Summarize a word's occurrences.

    Args:
        embeddings: Unit-length embeddings, shape (row_count, dimension).
        context_logits: Logits without the sense prior, shape (row_count, candidate_count).
        responsibilities: P(candidate | row), with the shape of `context_logits`.
        uniform_count: The number of leading rows that are a uniform sample. Only they give
            shares, so retrieving a rare sense does not make it look frequent.
    """
    mean = embeddings[: uniform_count or None].mean(axis=0)
    soft_counts = responsibilities.sum(axis=0)
    smoothed_counts = soft_counts + _CENTROID_PSEUDOCOUNT
    centroids = responsibilities.T @ embeddings - np.outer(soft_counts, mean)
    centroids /= smoothed_counts[:, None]
    bias = -np.einsum("sd,sd->s", centroids, mean + centroids / 2)
    # Weight the senses equally; otherwise the most frequent sense would look like a hub.
    row_weights = (responsibilities / smoothed_counts).sum(axis=1)
    centered_logits = context_logits - context_logits.mean(axis=1, keepdims=True)
    hubness = row_weights @ centered_logits / (row_weights.sum() + 1)
    counts = responsibilities[:uniform_count].sum(axis=0) + _SHARE_PSEUDOCOUNT
    return CorpusStatistics(
        LogitAdjustment(centroids, bias), hubness, np.log(counts / counts.sum())
    )


def fit_supervised_adjustment(
    embeddings: Floats, logits: Floats, labels: Indices
) -> LogitAdjustment:
    """Fit an L2-regularized logistic regression on gold labels, with `logits` as a fixed offset.

    Args:
        embeddings: Unit-length embeddings, shape (row_count, dimension).
        logits: The model's current logits, shape (row_count, sense_count).
        labels: Gold sense indices, shape (row_count,).
    """
    from scipy.optimize import minimize

    mean = embeddings.mean(axis=0)
    centered = embeddings - mean
    one_hot_labels = labels[:, None] == np.arange(logits.shape[1])
    inputs = np.hstack(
        [centered / _WEIGHT_PENALTY**0.5, np.full((len(embeddings), 1), _BIAS_PENALTY**-0.5)]
    )
    inputs = inputs.astype(np.float32)

    def compute_loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = logits + inputs @ parameters.reshape(logits.shape[1], -1).T.astype(np.float32)
        loss = (logsumexp(scores) - scores[one_hot_labels]).sum(
            dtype=np.float64
        ) + parameters @ parameters / 2
        return loss, ((softmax(scores) - one_hot_labels).T @ inputs).ravel() + parameters

    initial_parameters = np.zeros(logits.shape[1] * inputs.shape[1])
    solution = minimize(
        compute_loss, initial_parameters, jac=True, method="L-BFGS-B", options={"maxiter": 60}
    ).x
    solution = solution.reshape(logits.shape[1], -1).astype(np.float32)
    weights = solution[:, :-1] / _WEIGHT_PENALTY**0.5
    return LogitAdjustment(weights, solution[:, -1] * _BIAS_PENALTY**-0.5 - weights @ mean)
