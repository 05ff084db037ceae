"""Orders rows so that a prefix is both confident and varied."""

import numpy as np

from kinsense.contextual.vectors import Floats

_DUPLICATE_SIMILARITY = 0.98
_REDUNDANT_SIMILARITY = 0.85  # Above this cosine, a row adds less than a different one would.
_REDUNDANCY_PENALTY = 3
_BLOCK_SIZE = 2048  # Rows are compared within blocks, which keeps the time linear.


def order_by_marginal_relevance(embeddings: Floats, confidences: Floats) -> list[int]:
    """Return row indices by confidence less redundancy with earlier rows, without near-duplicates.

    Args:
        embeddings: Unit vectors, shape (row_count, dimension).
        confidences: Shape (row_count,).
    """
    order = []
    for start in range(0, len(embeddings), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        similarities = embeddings[block] @ embeddings[block].T
        nearest = np.zeros(len(similarities), np.float32)
        while (is_distinct := nearest < _DUPLICATE_SIMILARITY).any():
            penalties = _REDUNDANCY_PENALTY * (nearest - _REDUNDANT_SIMILARITY).clip(0)
            best = int(np.where(is_distinct, confidences[block] - penalties, -np.inf).argmax())
            order.append(start + best)
            nearest = np.maximum(nearest, similarities[best])
    return order
