"""scikit-learn transformers from occurrences to POS windows, context words or embeddings.

`X` holds raw sentences that contain `word`, or any other input of `to_occurrences`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.validation import check_is_fitted

from kinsense.formats.dataset_reader import WINDOW_SIZE
from kinsense.lexicon.senses import Entry
from kinsense.text.pos_tagger import tag_windows
from kinsense.text.types import Occurrence

from .estimators.base import TextEstimator
from .occurrences import to_occurrences

_TOKEN_PATTERN = re.compile(r"\w+|[^\w\s]")
_CHARACTERS_PER_WORD = 20
# The inclusive token range of each collocation, relative to the target.
_COLLOCATION_RANGES = (
    (-1, -1),
    (1, 1),
    (-2, -2),
    (2, 2),
    (-2, -1),
    (-1, 1),
    (1, 2),
    (-3, -1),
    (1, 3),
)
_COLLOCATION_RADIUS = 3


class _OccurrenceTransformer(TransformerMixin, TextEstimator):  # type: ignore[misc]
    """A stateless transformer. Subclasses with fitted state override these methods."""

    _requires_fit = False

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        return self

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {}

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return self


class TagWindows(_OccurrenceTransformer):
    """Transform occurrences to windows of Penn tags, for `WindowKNN` or a `OneHotEncoder`.

    Args:
        word: The target, as an `Entry`, `"bank"` or `"bank.n"`. Required for raw sentences.
    """

    def __init__(self, word: Entry | str | None = None) -> None:
        self.word = word

    def transform(self, X: Iterable[Any]) -> NDArray[np.object_]:
        """Return the tags centered on each target, shape (sample_count, 7)."""
        windows = tag_windows(to_occurrences(X, self.word))
        return np.array(windows, dtype=object).reshape(-1, WINDOW_SIZE)


class EncoderVectors(_OccurrenceTransformer):
    """Transform occurrences to L2-normalized contextual embeddings.

    Args:
        word: The target, as an `Entry`, `"bank"` or `"bank.n"`. Required for raw sentences.
        fast: Whether to use the small encoder.
    """

    _is_frozen = False  # Set for a model of format version 1, which records no encoder.

    def __init__(self, word: Entry | str | None = None, fast: bool = False) -> None:
        self.word = word
        self.fast = fast

    def transform(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """Return the embedding of each target, shape (sample_count, dimension)."""
        from kinsense.contextual.encoder.encoder import load_encoder, load_frozen_encoder

        encoder = load_frozen_encoder(self.fast) if self._is_frozen else load_encoder(self.fast)
        vectors = encoder.embed_flattened(to_occurrences(X, self.word))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        from kinsense.contextual.encoder.registry import get_encoder_spec

        return (
            {} if self._is_frozen else {"encoder": np.array(get_encoder_spec(self.fast).identity)}
        )

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        from kinsense.contextual.encoder.registry import check_encoder_identity

        self._is_frozen = "encoder" not in arrays
        if not self._is_frozen:
            check_encoder_identity(str(arrays["encoder"]), self.fast)
        return self


class _TfidfTransformer(_OccurrenceTransformer):
    """A sparse TF-IDF matrix, shape (sample_count, term_count), of `_extract_terms`."""

    _requires_fit = True

    def _extract_terms(self, X: Iterable[Any]) -> list[list[str]]:
        raise NotImplementedError

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Any:
        self.vectorizer_ = _make_vectorizer()
        return self.vectorizer_.fit_transform(self._extract_terms(X))

    def transform(self, X: Iterable[Any]) -> Any:
        check_is_fitted(self, "vectorizer_")
        return self.vectorizer_.transform(self._extract_terms(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.asarray(self.vectorizer_.get_feature_names_out())

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        terms = "\n".join(self.get_feature_names_out()).encode(errors="surrogatepass")
        return {"terms": np.frombuffer(terms, np.uint8), "idf": self.vectorizer_.idf_}

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        terms = arrays["terms"].tobytes().decode(errors="surrogatepass").split("\n")
        self.vectorizer_ = _make_vectorizer(terms)
        self.vectorizer_.idf_ = arrays["idf"]
        return self


def _make_vectorizer(terms: list[str] | None = None) -> TfidfVectorizer:
    return TfidfVectorizer(analyzer=set, vocabulary=terms, dtype=np.float32)


class TagTerms(_TfidfTransformer):
    """TF-IDF features with one column for each pair of window position and tag."""

    def __init__(self, word: Entry | str | None = None) -> None:
        self.word = word

    def _extract_terms(self, X: Iterable[Any]) -> list[list[str]]:
        windows = TagWindows(self.word).transform(X)
        return [[f"{position} {tag}" for position, tag in enumerate(window)] for window in windows]


class NearbyWords(_TfidfTransformer):
    """Transform occurrences to sparse TF-IDF of context words, collocations and target form.

    The output has shape (sample_count, term_count).

    Args:
        word: The target, as an `Entry`, `"bank"` or `"bank.n"`. Required for raw sentences.
        width: The number of context tokens on each side of the target.
    """

    def __init__(self, word: Entry | str | None = None, width: int = 20) -> None:
        self.word = word
        self.width = width

    def _extract_terms(self, X: Iterable[Any]) -> list[list[str]]:
        return [
            self._extract_context_terms(occurrence) for occurrence in to_occurrences(X, self.word)
        ]

    def _extract_context_terms(self, occurrence: Occurrence) -> list[str]:
        text, start, end = occurrence
        character_radius = max(self.width, _COLLOCATION_RADIUS) * _CHARACTERS_PER_WORD
        left_tokens = _TOKEN_PATTERN.findall(text[max(0, start - character_radius) : start].lower())
        right_tokens = _TOKEN_PATTERN.findall(text[end : end + character_radius].lower())
        padding = ["<edge>"] * _COLLOCATION_RADIUS
        window = [
            *(padding + left_tokens)[-_COLLOCATION_RADIUS:],
            "_",
            *(right_tokens + padding)[:_COLLOCATION_RADIUS],
        ]
        collocations = []
        for first, last in _COLLOCATION_RANGES:
            tokens = window[_COLLOCATION_RADIUS + first : _COLLOCATION_RADIUS + last + 1]
            collocations.append(f"{first},{last} {' '.join(tokens)}")
        context_words = [
            token
            for token in left_tokens[::-1][: self.width] + right_tokens[: self.width]
            if token.isalpha()
        ]
        return [*context_words, *collocations, " ".join(["form", *text[start:end].lower().split()])]
