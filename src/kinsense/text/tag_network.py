"""A NumPy forward pass of spaCy's small English tagger, restricted to the requested tokens.

The tokenizer, weights and tags are spaCy's. This implementation embeds each distinct word once,
drops context tokens once they leave the receptive field, and uses NumPy's BLAS.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from kinsense.core.blas import limit_blas_threads
from kinsense.core.errors import ResourceError

RECEPTIVE_RADIUS = 4  # a tag depends on this many tokens on each side
_OWN_PROCESS_VARIABLE = "KINSENSE_OWN_PROCESS"
_FEATURES = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"]
_MIN_MODEL_VERSION = (3, 5)  # Older models embed other features.
_MAX_VOCABULARY = 200_000

Floats = NDArray[np.float32]


class Tokens(NamedTuple):
    """The non-whitespace tokens of a text. `features` has shape (token_count, 6)."""

    starts: list[int]
    ends: list[int]
    features: NDArray[np.uint64]


class _MaxoutLayer:
    """A maxout layer followed by layer normalization."""

    def __init__(self, maxout: dict[str, Floats], norm: dict[str, Floats]) -> None:
        self._output_width, self._piece_count, input_width = maxout["W"].shape
        self.weights = np.ascontiguousarray(maxout["W"].transpose(2, 1, 0).reshape(input_width, -1))
        self._bias = maxout["b"].T.ravel()
        self._gain, self._shift = norm["G"], norm["b"]

    def __call__(self, inputs: Floats) -> Floats:
        return self.activate(inputs @ self.weights)

    def activate(self, pieces: Floats) -> Floats:
        pieces += self._bias
        outputs: Floats = pieces.reshape(-1, self._piece_count, self._output_width).max(axis=1)
        outputs -= outputs.mean(axis=1, keepdims=True)
        outputs /= np.sqrt(np.einsum("ij,ij->i", outputs, outputs) / self._output_width + 1e-8)[
            :, None
        ]
        outputs *= self._gain
        outputs += self._shift
        return outputs


class TagNetwork:
    """The tokenizer and tagger of the spaCy model in `model_directory`."""

    def __init__(self, model_directory: Path) -> None:
        _check_model_version(model_directory)
        _import_thinc()
        import srsly
        from thinc.backends import NumpyOps

        self._lock = threading.Lock()
        self._model_directory = model_directory
        self._hash = NumpyOps().hash
        self._tokenizer = _load_tokenizer(self._model_directory)
        model = srsly.read_msgpack(model_directory / "tok2vec" / "model")
        nodes = list(zip(model["nodes"], model["attrs"], model["params"], strict=True))
        self._embedding_tables = [
            (params["E"], srsly.msgpack_loads(attrs["seed"]))
            for node, attrs, params in nodes
            if node["name"] == "hashembed"
        ]
        weights = [params for node, _, params in nodes if node["name"] in ("maxout", "layernorm")]
        self._projection, *self._layers = map(_MaxoutLayer, weights[::2], weights[1::2])
        self._output = srsly.read_msgpack(model_directory / "tagger" / "model")["params"][-1]
        self._labels = np.array(
            orjson.loads((model_directory / "tagger/cfg").read_bytes())["labels"], "O"
        )

    def tokenize(self, text: str) -> Tokens:
        """Tokenize `text`, folding whitespace tokens into the preceding token's SPACY flag."""
        if len(self._tokenizer.vocab) > _MAX_VOCABULARY:  # the vocabulary grows without bound
            self._tokenizer = _load_tokenizer(self._model_directory)
        encodable = text.encode(errors="replace").decode()
        table = self._tokenizer(encodable).to_array([*_FEATURES, "IDX", "LENGTH"])
        if table[:, 5].any():
            table[:-1, 4] |= table[1:, 5]
            table = table[table[:, 5] == 0]
        starts = table[:, 6]
        return Tokens(starts.tolist(), (starts + table[:, 7]).tolist(), table[:, :6])

    def predict_tags(self, token_ranges: Sequence[tuple[Tokens, int, int]]) -> list[list[str]]:
        """Return the tags of the token indices [first, stop) for each `(tokens, first, stop)`."""
        with self._lock, limit_blas_threads():
            return self._run_forward_pass(token_ranges)

    def _run_forward_pass(self, token_ranges: Sequence[tuple[Tokens, int, int]]) -> list[list[str]]:
        features = []
        row_indices: list[int] = []
        distances: list[int] = []  # each row's distance from the requested tokens
        context_distances = list(range(1, RECEPTIVE_RADIUS + 1))
        for tokens, first, stop in token_ranges:
            context_start, context_stop = (
                max(0, first - RECEPTIVE_RADIUS),
                min(len(tokens.starts), stop + RECEPTIVE_RADIUS),
            )
            features.append(tokens.features[context_start:context_stop])
            first_row = len(distances) + RECEPTIVE_RADIUS - (first - context_start)
            row_indices += range(first_row, first_row + context_stop - context_start)
            distances += context_distances[::-1] + [0] * (stop - first) + context_distances
        vectors = self._embed_tokens(np.concatenate(features))
        # spaCy zero-pads positions outside the text.
        states = np.zeros((len(distances), vectors.shape[1]), np.float32)
        states[row_indices] = vectors
        row_distances = np.array(distances)
        for depth, layer in enumerate(self._layers):
            active_rows = np.flatnonzero(row_distances < RECEPTIVE_RADIUS - depth)
            neighbors = states[active_rows[:, None] + (-1, 0, 1)]
            states = layer(neighbors.reshape(-1, 3 * states.shape[1])) + neighbors[:, 1]
            row_distances = row_distances[active_rows]
        scores = states @ self._output["W"].T + self._output["b"]
        tags = iter(self._labels[scores.argmax(axis=1)])
        return [[next(tags) for _ in range(stop - first)] for _, first, stop in token_ranges]

    def _embed_tokens(self, features: NDArray[np.uint64]) -> Floats:
        rows = features.view(f"V{features.shape[1] * features.itemsize}").ravel()
        _, first_indices, inverse = np.unique(rows, return_index=True, return_inverse=True)
        # The projection is linear before its maxout, so each distinct value is projected once.
        pieces = np.zeros((len(first_indices), self._projection.weights.shape[1]), np.float32)
        blocks = np.split(self._projection.weights, len(self._embedding_tables))
        for column, (table, seed), block in zip(
            features[first_indices].T, self._embedding_tables, blocks, strict=True
        ):
            values, value_indices = np.unique(column, return_inverse=True)
            pieces += (table[self._hash(values, seed).T % len(table)].sum(axis=0) @ block)[
                value_indices
            ]
        return self._projection.activate(pieces)[inverse]


def _check_model_version(model_directory: Path) -> None:
    version = orjson.loads((model_directory / "meta.json").read_bytes())["version"]
    if tuple(map(int, re.findall(r"[0-9]+", version)[:2])) < _MIN_MODEL_VERSION:
        raise ResourceError(
            f"The spaCy model in {model_directory} has version {version}, but kinsense requires "
            "3.5 or later. Upgrade it with `python -m spacy download en_core_web_sm`, or "
            "uninstall it so that kinsense downloads its own copy."
        )


def _load_tokenizer(model_directory: Path) -> Any:
    """Load the model's tokenizer, computing only the lexical attributes that the tagger uses."""
    import srsly
    from spacy.attrs import IDS
    from spacy.lang.en import EnglishDefaults
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import create_vocab

    vocab: Any = create_vocab("en", EnglishDefaults)
    vocab.from_disk(model_directory / "vocab", exclude=["strings", "vectors"])
    getters = vocab.lex_attr_getters
    vocab.lex_attr_getters = {IDS[f]: getters[IDS[f]] for f in _FEATURES if IDS[f] in getters}
    tokenizer_config = srsly.msgpack_loads((model_directory / "tokenizer").read_bytes())

    def skip_ascii_words(
        match: Callable[[str], object], default: object
    ) -> Callable[[str], object]:
        """Bypass a slow pattern for alphabetic ASCII words, which no rule splits."""
        return lambda word: default if word.isalpha() and word.isascii() else match(word)

    return Tokenizer(
        vocab,
        tokenizer_config["exceptions"],
        prefix_search=re.compile(tokenizer_config["prefix_search"]).search,
        suffix_search=skip_ascii_words(re.compile(tokenizer_config["suffix_search"]).search, None),
        infix_finditer=skip_ascii_words(
            re.compile(tokenizer_config["infix_finditer"]).finditer, ()
        ),
        url_match=skip_ascii_words(re.compile(tokenizer_config["url_match"]).match, None),
        max_cache_size=_MAX_VOCABULARY,
    )


def _import_thinc() -> None:
    """Import Thinc without torch if `KINSENSE_OWN_PROCESS` is set, which saves about a second.

    This disables Thinc's torch support for the whole process, so only the CLI opts in.
    """
    if os.environ.get(_OWN_PROCESS_VARIABLE) and "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import thinc  # noqa: F401
        finally:
            del sys.modules["torch"]
