"""Array types and operations. Importing SciPy's equivalents would slow start-up."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]
Indices = NDArray[np.intp]


def normalize_vectors(vectors: Codes | Floats) -> Floats:
    """Scale the last axis to length 1. Zero vectors stay zero."""
    scaled = vectors.astype(np.float32)
    scaled /= np.sqrt(np.einsum("...d,...d", scaled, scaled))[..., None].clip(1e-9)
    return scaled


def quantize_vectors(vectors: Floats, max_code: int = 127) -> Codes:
    """Quantize directions. Uncached vectors are quantized too, so caching changes no result."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-9)
    codes: Codes = np.rint(vectors * (max_code / peaks)).astype(np.int8)
    return codes


def softmax(logits: Floats) -> Floats:
    """Return probabilities along the last axis."""
    return np.asarray(np.exp(logits - logsumexp(logits)[..., None]))


def logsumexp(logits: Floats) -> Floats:
    total: Floats = np.logaddexp.reduce(logits, axis=-1)
    return total


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)), np.float32)


def logit(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(clipped / (1 - clipped)), np.float32)
