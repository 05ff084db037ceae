"""Embeddings of occurrences and of sense descriptions, cached on disk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

import numpy as np

from kinsense.contextual.encoder.backends import get_device_name
from kinsense.contextual.encoder.registry import (
    EncoderSpec,
    get_encoder_spec,
    get_frozen_encoder_spec,
)
from kinsense.contextual.encoder.transformer import TargetSpans, Transformer
from kinsense.contextual.vectors import Codes, Floats, normalize_vectors, quantize_vectors
from kinsense.core.batching import split_into_chunks
from kinsense.core.caching import BlobCache
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.progress import report_task
from kinsense.text.types import Occurrence

T = TypeVar("T")
_CACHE_VERSION = 2
_CONTEXT_CHARACTERS = 300  # Exceeds the word pieces of context that a transformer keeps.
_CACHE_WRITE_BATCH_SIZE = 4096  # A killed job keeps the batches that it has written.


class Encoder:
    """Embeds an occurrence as unit vectors: one per selected layer, and one for its context.

    Attributes:
        spec: The models that it runs.
        dimension: The length of each vector.
        embedding_count: The number of vectors per occurrence.
        fingerprint: Identifies the weights, layers and device, for cache keys.
    """

    def __init__(self, spec: EncoderSpec, device: str) -> None:
        self.spec = spec
        self._models = [Transformer(model, device) for model in spec.models]
        # Descriptions are embedded with the pretrained weights, which fine-tuning targets.
        pretrained = replace(spec.models[-1], updates=None, layers=spec.models[-1].layers[-1:])
        self._text_model = (
            Transformer(pretrained, device) if spec.models[-1].updates else self._models[-1]
        )
        self.dimension = pretrained.checkpoint.dimension
        self.embedding_count = sum(len(model.layers) for model in spec.models) + 1
        self.fingerprint = compute_fingerprint(_CACHE_VERSION, spec.embedding_fingerprint, device)
        self._cache = BlobCache(f"vectors-{self.fingerprint}")

    def embed_words(self, occurrences: Sequence[Occurrence]) -> Floats:
        """Return layer embeddings, shape (len(occurrences), embedding_count, dimension)."""
        crops = [_crop_context(*occurrence) for occurrence in occurrences]
        keys = [f"{spans[0]} {text}" for text, spans in crops]
        codes = self._encode_with_cache(
            keys, crops, self._encode_words, self.embedding_count * self.dimension
        )
        return normalize_vectors(codes.reshape(len(crops), self.embedding_count, self.dimension))

    def embed_flattened(self, occurrences: Sequence[Occurrence]) -> Floats:
        """Like `embed_words`, with each occurrence's vectors concatenated."""
        shape = (len(occurrences), self.embedding_count * self.dimension)
        return self.embed_words(occurrences).reshape(shape)

    def embed_passages(self, passages: Sequence[TargetSpans]) -> Floats:
        """Like `embed_words`, but uncached, and the targets of a text share forward passes."""
        return normalize_vectors(self._encode_words(passages, lambda _: None))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector per text, from the pretrained weights."""
        return normalize_vectors(
            self._encode_with_cache(texts, texts, self._encode_texts, self.dimension)
        )

    def _encode_words(
        self, passages: Sequence[TargetSpans], advance: Callable[[float], None]
    ) -> Codes:
        model_fraction = 1 / len(self._models)
        *first_outputs, last_output = [
            m.embed_words(passages, lambda n: advance(n * model_fraction)) for m in self._models
        ]
        return quantize_vectors(
            np.concatenate(
                [*(embeddings[:, :-1] for embeddings in first_outputs), last_output], axis=1
            )
        )

    def _encode_texts(self, texts: Sequence[str], advance: Callable[[float], None]) -> Codes:
        return quantize_vectors(self._text_model.embed_texts(texts, advance))

    def _encode_with_cache(
        self,
        keys: Sequence[str],
        items: Sequence[T],
        encode: Callable[[Sequence[T], Callable[[float], None]], Codes],
        record_size: int,
    ) -> Codes:
        def encode_missing(missing_indices: list[int]) -> Iterator[bytes]:
            with report_task("Encoding", len(missing_indices)) as advance:
                for batch in split_into_chunks(missing_indices, _CACHE_WRITE_BATCH_SIZE):
                    for code in encode([items[index] for index in batch], advance):
                        yield code.tobytes()

        keys = [f"{record_size} {key}" for key in keys]
        packed = b"".join(
            self._cache.get_or_compute_many(keys, encode_missing, _CACHE_WRITE_BATCH_SIZE)
        )
        return np.frombuffer(packed, np.int8).reshape(len(keys), record_size)


def load_encoder(fast: bool = False) -> Encoder:
    """Return the process-wide encoder for the current device.

    Args:
        fast: Whether to use the small encoder.

    Raises:
        InputError: `KINSENSE_DEVICE` is invalid.
    """
    return _get_cached_encoder(get_encoder_spec(fast), get_device_name())


def load_frozen_encoder(fast: bool) -> Encoder:
    """Return the encoder of a model of format version 1."""
    return _get_cached_encoder(get_frozen_encoder_spec(fast), get_device_name())


_get_cached_encoder = cache(Encoder)


def encode(occurrences: Sequence[Occurrence], fast: bool = False) -> Floats:
    """Embed words in context.

    Args:
        occurrences: `(text, start, end)` triples.
        fast: Whether to use the small encoder.

    Returns:
        Concatenated layer embeddings, shape (len(occurrences), embedding_count * dimension).

    Raises:
        ResourceError: A checkpoint is missing and cannot be downloaded.
    """
    return load_encoder(fast).embed_flattened(occurrences)


def _crop_context(text: str, start: int, end: int) -> TargetSpans:
    crop_start = max(0, start - _CONTEXT_CHARACTERS)
    return text[crop_start : end + _CONTEXT_CHARACTERS], [(start - crop_start, end - crop_start)]
