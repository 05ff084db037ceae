"""Penn Treebank tagging of whole sentences, or of the window around a span."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from kinsense.core.batching import batch_by_weight
from kinsense.core.caching import BlobCache
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.resources import get_tagger_directory
from kinsense.text.normalization import find_missing_breaks, mask_overlong_words, normalize_case
from kinsense.text.tag_corrections import correct_tags
from kinsense.text.tag_network import RECEPTIVE_RADIUS, TagNetwork
from kinsense.text.types import Occurrence

PADDING = "<pad>"  # the tag of a position outside the sentence
WINDOW_RADIUS = 3
_CONTEXT_WORDS = WINDOW_RADIUS + RECEPTIVE_RADIUS + 1
_CONTEXT_CHARACTERS = 400
_BATCH_SPANS = 128
_BATCH_TOKENS = 2000
_CORRECTIONS_VERSION = 1  # Increment when normalization or tag correction changes.
_WORDNET_POS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_WHITESPACE = re.compile(r"\s+")

_cache = BlobCache("tags")

TaggedSpan = tuple[int, int, str]  # a token's start, end and Penn tag


class SpanTags(NamedTuple):
    """The corrected tags of a span's tokens, and of `WINDOW_RADIUS` tokens on each side.

    Attributes:
        before: The tags before the span.
        inside: The tags of the span's tokens.
        after: The tags after the span.
        window: spaCy's uncorrected tags, as `tag_windows` returns them.
    """

    before: tuple[str, ...]
    inside: tuple[str, ...]
    after: tuple[str, ...]
    window: tuple[str, ...] = ()

    @classmethod
    def parse(cls, line: str) -> "SpanTags":
        """Parse the output of `str(span_tags)`."""
        return cls(*(tuple(field.split()) for field in line.split("|")))

    def __str__(self) -> str:
        return "|".join(map(" ".join, self))

    @property
    def head(self) -> str:
        """The corrected tag of the span's head, which is first in "runners-up"."""
        first, last = self.inside[0], self.inside[-1]
        is_head_first = first.startswith("NN") and last in ("RP", "RB", "IN", "JJ")
        return first if is_head_first else _get_phrase_tag(self.inside)


def _get_phrase_tag(tags: Sequence[str]) -> str:
    """Represent a phrase by its initial verb, or else by its last token."""
    first, last = tags[0], tags[-1]
    is_modifier = first in ("VBG", "VBN") and last.startswith("NN")
    return first if first.startswith("VB") and not is_modifier else last


def wordnet_pos(penn_tag: str) -> str | None:
    """Map a Penn tag to a WordNet part of speech.

    Args:
        penn_tag: A Penn Treebank tag, such as `VBZ`.

    Returns:
        `n`, `v`, `a` or `r`, or None for a closed-class tag.
    """
    return _WORDNET_POS.get(penn_tag[:2])


@cache
def get_tagger_fingerprint() -> str:
    """Return a hash of the tagger model, for the keys of caches that depend on its tags."""
    metadata = (get_tagger_directory() / "meta.json").read_text(encoding="utf-8")
    return compute_fingerprint(metadata, _CORRECTIONS_VERSION)


@cache
def _load_network() -> TagNetwork:
    return TagNetwork(get_tagger_directory())


def tag_windows(occurrences: Iterable[tuple[str, int, int]]) -> list[tuple[str, ...]]:
    """Tag the window around each occurrence, with a disk cache.

    Args:
        occurrences: `(text, start, end)` triples, with the target at `text[start:end]`.

    Returns:
        Seven Penn tags per occurrence: three before the target, the target's, and three after.
        Positions outside the text are `PADDING`.
    """
    lines = _get_cached_lines(
        "window", occurrences, lambda cropped: map(" ".join, _compute_windows(cropped))
    )
    return [tuple(line.split()) for line in lines]


def tag_spans(occurrences: Iterable[tuple[str, int, int]]) -> list[SpanTags]:
    """Return the corrected tags in and around each `(text, start, end)` span."""
    return list(_compute_span_tags([_crop_context(*occurrence) for occurrence in occurrences]))


def tag_spans_cached(occurrences: Iterable[tuple[str, int, int]]) -> list[SpanTags]:
    """Return the result of `tag_spans`, with a disk cache."""
    lines = _get_cached_lines(
        "span", occurrences, lambda cropped: map(str, _compute_span_tags(cropped))
    )
    return list(map(SpanTags.parse, lines))


def _get_cached_lines(
    kind: str,
    occurrences: Iterable[tuple[str, int, int]],
    compute_lines: Callable[[list[Occurrence]], Iterable[str]],
) -> list[str]:
    cropped = [_crop_context(*occurrence) for occurrence in occurrences]
    prefix = f"{get_tagger_fingerprint()} {kind}"
    lines = _cache.get_or_compute_many(
        [f"{prefix} {start} {end} {text}" for text, start, end in cropped],
        lambda indices: map(str.encode, compute_lines([cropped[index] for index in indices])),
    )
    return [line.decode() for line in lines]


def tag_sentences(texts: Iterable[str]) -> Iterator[list[TaggedSpan]]:
    """Tokenize and tag texts.

    Args:
        texts: Sentences, consumed lazily in batches.

    Yields:
        For each text, the `(start, end, tag)` of each token. Whitespace tokens are omitted.
    """
    texts = iter(texts)
    while batch := list(islice(texts, _BATCH_SPANS)):
        network = _load_network()
        sentences = [network.tokenize(mask_overlong_words(text)) for text in batch]
        token_ranges = [
            (tokens, first, min(first + _BATCH_TOKENS, len(tokens.starts)))
            for tokens in sentences
            for first in range(0, len(tokens.starts), _BATCH_TOKENS)
        ]
        # Each group fits in the CPU cache.
        groups = batch_by_weight(
            token_ranges, lambda s: s[2] - s[1] + 2 * RECEPTIVE_RADIUS, _BATCH_TOKENS
        )
        tags = (
            tag
            for group in groups
            for range_tags in network.predict_tags(group)
            for tag in range_tags
        )
        for tokens in sentences:
            yield list(zip(tokens.starts, tokens.ends, tags, strict=False))


def tag_with_corrections(texts: Iterable[str]) -> Iterator[list[TaggedSpan]]:
    """Tag as `tag_sentences` does, but repair the tagger's input and its clear errors.

    Words in capitals are case-normalized, and words are split from attached punctuation. The
    offsets refer to the original texts.
    """
    return (tokens for tokens, _ in _tag_and_correct(texts))


def _tag_and_correct(
    texts: Iterable[str],
) -> Iterator[tuple[list[TaggedSpan], list[TaggedSpan] | None]]:
    """Yield each text's corrected tokens, and spaCy's tokens if the input needed no repair."""
    texts = iter(texts)
    while batch := list(islice(texts, _BATCH_SPANS)):
        normalized_texts = [normalize_case(mask_overlong_words(text)) for text in batch]
        break_offsets = list(map(find_missing_breaks, normalized_texts))
        inputs = [
            " ".join(text[start:end] for start, end in pairwise([0, *offsets, len(text)]))
            for text, offsets in zip(normalized_texts, break_offsets, strict=True)
        ]
        for text, tagger_input, offsets, tokens in zip(
            batch, inputs, break_offsets, tag_sentences(inputs), strict=True
        ):
            words = [tagger_input[start:end] for start, end, _ in tokens]
            tags = correct_tags(words, [tag for _, _, tag in tokens])
            inserted_offsets = [offset + index for index, offset in enumerate(offsets)]
            corrected_tokens = []
            for (start, end, _), tag in zip(tokens, tags, strict=True):
                shift = bisect_left(inserted_offsets, start)
                corrected_tokens.append((start - shift, end - shift, tag))
            yield corrected_tokens, tokens if tagger_input == text else None


def _crop_context(text: str, start: int, end: int) -> Occurrence:
    """Crop `text` to the words on which the tags of the span's window depend."""
    before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
    after = text[end : end + _CONTEXT_CHARACTERS]
    left = " ".join((before + ".").split()[-_CONTEXT_WORDS - 1 :])[:-1]
    right = " ".join(("." + after).split()[: _CONTEXT_WORDS + 1])[1:]
    word = _WHITESPACE.sub(" ", text[start:end])
    return Occurrence(left + word + right, len(left), len(left) + len(word))


def _compute_span_tags(cropped: Sequence[Occurrence]) -> Iterator[SpanTags]:
    results = _tag_and_correct(occurrence.text for occurrence in cropped)
    for occurrence, (tokens, spacy_tokens) in zip(cropped, results, strict=True):
        window = (
            next(_compute_windows([occurrence]))
            if spacy_tokens is None
            else _build_window(_select_span_tags(spacy_tokens, occurrence))
        )
        yield _select_span_tags(tokens, occurrence)._replace(window=window)


def _select_span_tags(tokens: Sequence[TaggedSpan], occurrence: Occurrence) -> SpanTags:
    first = bisect_right(tokens, occurrence.start, key=lambda token: token[1])
    stop = max(first, bisect_left(tokens, occurrence.end, key=lambda token: token[0]))
    return _split_tags([tag for _, _, tag in tokens], first, stop)


def _split_tags(tags: Sequence[str], first: int, stop: int) -> SpanTags:
    return SpanTags(
        (*[PADDING] * WINDOW_RADIUS, *tags[:first])[-WINDOW_RADIUS:],
        tuple(tags[first:stop]) or (PADDING,),
        (*tags[stop:], *[PADDING] * WINDOW_RADIUS)[:WINDOW_RADIUS],
    )


def _build_window(tags: SpanTags) -> tuple[str, ...]:
    return (*tags.before, _get_phrase_tag(tags.inside), *tags.after)


def _compute_windows(cropped: Sequence[Occurrence]) -> Iterator[tuple[str, ...]]:
    """Yield spaCy's tag windows, running the network on the tokens of each window only."""
    for offset in range(0, len(cropped), _BATCH_SPANS):
        network = _load_network()
        token_ranges, spans = [], []
        for text, start, end in cropped[offset : offset + _BATCH_SPANS]:
            tokens = network.tokenize(text)
            first = bisect_right(tokens.ends, start)
            stop = max(first, bisect_left(tokens.starts, end))
            window_start = max(0, first - WINDOW_RADIUS)
            token_ranges.append(
                (tokens, window_start, min(len(tokens.starts), stop + WINDOW_RADIUS))
            )
            spans.append((first - window_start, stop - window_start))
        for tags, (first, stop) in zip(network.predict_tags(token_ranges), spans, strict=True):
            yield _build_window(_split_tags(tags, first, stop))
