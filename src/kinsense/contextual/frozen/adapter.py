"""Two affine maps that project occurrences and sense descriptions into a shared space.

`scripts/train_adapter.py` trains them on WordNet's examples. They ship with the package.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinsense.contextual.encoder.registry import DATA_DIRECTORY
from kinsense.contextual.vectors import Floats, normalize_vectors


class Adapter(NamedTuple):
    word_map: Floats
    word_shift: Floats
    sense_map: Floats
    sense_shift: Floats

    def project_words(self, layer_embeddings: Floats) -> Floats:
        """Map the output of `Encoder.embed_words` to unit vectors."""
        return normalize_vectors(
            layer_embeddings.reshape(-1, len(self.word_map)) @ self.word_map + self.word_shift
        )

    def project_senses(self, descriptions: Floats, synset_features: Floats) -> Floats:
        """Map description embeddings and synset features to unit vectors."""
        return normalize_vectors(
            np.hstack([descriptions, synset_features]) @ self.sense_map + self.sense_shift
        )


def get_adapter_path(fast: bool) -> Path:
    return DATA_DIRECTORY / ("adapter-fast.npz" if fast else "adapter.npz")


@cache
def load_adapter(fast: bool) -> Adapter:
    with np.load(get_adapter_path(fast)) as arrays:
        return Adapter(*(arrays[name].astype(np.float32) for name in Adapter._fields))
