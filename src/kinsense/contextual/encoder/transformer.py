"""Word and text embeddings from one pretrained transformer."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kinsense.contextual.encoder.backends import Backend, load_backend
from kinsense.contextual.encoder.registry import ModelSpec
from kinsense.contextual.vectors import Floats

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

Span = tuple[int, int]
TargetSpans = tuple[str, Sequence[Span]]  # A text and its target spans, in text order.

# In word pieces. A window stays under the graph's MAX_TOKENS.
_MAX_TARGET_DISTANCE = 96  # Targets within this distance share a forward pass.
_MAX_TARGET_TOKENS = 16
_MAX_TEXT_TOKENS = 64


class Window(NamedTuple):
    """The token ids of one pass, and each target's output row and token span."""

    ids: list[int]
    targets: list[tuple[int, int, int]]


class Transformer:
    """A model that is downloaded and loaded on first use."""

    def __init__(self, spec: ModelSpec, device: str) -> None:
        self.spec = spec
        self._device = device

    @cached_property
    def backend(self) -> Backend:
        return load_backend(self.spec.fetch_weights(), self.spec.layers, self._device)

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.spec.fetch_weights().directory / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text
        return tokenizer

    def embed_words(
        self, passages: Sequence[TargetSpans], advance: Callable[[float], None]
    ) -> Floats:
        """Return each target's embedding at each layer, then the mean over its context."""
        row_count = sum(len(spans) for _, spans in passages)
        return self._pool_hidden_states(self.build_windows(passages), row_count, advance)

    def build_windows(self, passages: Sequence[TargetSpans]) -> list[Window]:
        """Tokenize texts into the forward passes that their targets need."""
        windows: list[Window] = []
        row_count = 0
        encodings = self._tokenize([text for text, _ in passages])
        for encoding, (_, spans) in zip(encodings, passages, strict=True):
            windows += _split_into_windows(encoding, spans, row_count, self.spec.context)
            row_count += len(spans)
        return windows

    def embed_texts(self, texts: Sequence[str], advance: Callable[[float], None]) -> Floats:
        """The mean of the last layer over each text."""
        windows = []
        for row, encoding in enumerate(self._tokenize(texts)):
            *ids, end_token = encoding.ids
            ids = [*ids[:_MAX_TEXT_TOKENS], end_token]
            windows.append(Window(ids, [(row, 0, len(ids))]))
        return self._pool_hidden_states(windows, len(texts), advance)[:, -1]

    def _tokenize(self, texts: Sequence[str]) -> Iterator["Encoding"]:
        # A lone surrogate becomes one "?", so that offsets hold.
        return (self._tokenizer.encode(text.encode(errors="replace").decode()) for text in texts)

    def _pool_hidden_states(
        self, windows: list[Window], row_count: int, advance: Callable[[float], None]
    ) -> Floats:
        pooled = np.zeros(
            (row_count, len(self.spec.layers) + 1, self.spec.checkpoint.dimension), np.float32
        )
        if not windows:
            return pooled
        backend, (left_context, right_context) = self.backend, self.spec.context

        def run_batch(batch: list[Window]) -> int:
            states = backend([window.ids for window in batch])
            for batch_index, (ids, targets) in enumerate(batch):
                for row, first, last in targets:
                    for layer_index, state in enumerate(states):
                        pooled[row, layer_index] = state[batch_index, first:last].mean(axis=0)
                    start = max(0, first - left_context - 1)
                    stop = min(len(ids), last + right_context + 1)
                    pooled[row, -1] = states[-1][batch_index, start:stop].mean(axis=0)
            return sum(len(window.targets) for window in batch)

        with ThreadPoolExecutor(backend.thread_count) as executor:
            # On Ctrl-C, map cancels the batches that have not begun.
            for target_count in executor.map(run_batch, _batch_windows(windows, backend)):
                advance(target_count)
        return pooled


def _split_into_windows(
    encoding: "Encoding", spans: Sequence[Span], first_row: int, context: tuple[int, int]
) -> Iterator[Window]:
    """Cut a text into the windows that its targets need."""
    start_token, *ids, end_token = encoding.ids
    offsets = encoding.offsets[1:-1]
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    left_context, right_context = context
    groups: list[list[tuple[int, int, int]]] = []
    for row, (start, end) in enumerate(spans, first_row):
        first = bisect_right(ends, start)
        # A target without word pieces, such as a control character, uses the next piece.
        last = min(max(bisect_left(starts, end), first + 1), first + _MAX_TARGET_TOKENS)
        if not groups or not 0 <= first - groups[-1][0][1] <= _MAX_TARGET_DISTANCE:
            groups.append([])
        groups[-1].append((row, first, last))
    for group in groups:
        window_start = max(0, group[0][1] - left_context)
        window_end = max(last for _, _, last in group) + right_context
        targets = [
            (row, first - window_start + 1, last - window_start + 1) for row, first, last in group
        ]
        yield Window([start_token, *ids[window_start:window_end], end_token], targets)


def _batch_windows(windows: list[Window], backend: Backend) -> Iterator[list[Window]]:
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: -len(window.ids)):
        if batch:
            length = len(batch[0].ids)
            is_full = (len(batch) + 1) * length > backend.batch_tokens
            if is_full or (len(window.ids) != length and not backend.supports_padding):
                yield batch
                batch = []
        batch.append(window)
    yield batch
