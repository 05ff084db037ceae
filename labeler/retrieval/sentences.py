"""The retrieve stage: POS-tagged sentences that contain a word.

Pages of results are cached by the word searched for. Targets thus share their common relatives,
a stopped run keeps its work, and a repeated run needs neither Lucene nor the tagger.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from typing import NamedTuple

import orjson

from kinsense.core.caching import BlobCache
from kinsense.core.io.headers import compute_fingerprint
from kinsense.indexer import CorpusIndex, Hit
from kinsense.text.pos_tagger import get_tagger_fingerprint, tag_spans

from .windows import split_long_hit

_CACHE_VERSION = 3
_MIN_PAGE_SIZE = 16
_MAX_PAGE_SIZE = 128
_MAX_MATCHES_PER_SENTENCE = 4

# Nearly every English sentence has one of these, so their sentences sample the corpus.
_COMMON_WORDS = ("the", "a", "to", "and", "of", "in", "is", "i", "you", "it", "my")
_CORPUS_SAMPLE_SIZE = 200


class TaggedHit(NamedTuple):
    """A sentence, with the start, end and serialized `SpanTags` of each match in it."""

    doc: str
    offset: int
    text: str
    matches: Sequence[tuple[int, int, str]]


@dataclass(frozen=True)
class SentenceRetriever:
    """Reads sentences from `index`, in the random order that `seed` determines."""

    index: CorpusIndex
    seed: int = 0

    def sample_corpus(self) -> list[str]:
        """Return sentences that show the register of the corpus, whatever the seed."""

        def read_sample() -> bytes:
            hits = islice(self.index.sentences(_COMMON_WORDS), _CORPUS_SAMPLE_SIZE)
            return orjson.dumps([next(split_long_hit(hit)).text for hit in hits])

        key = compute_fingerprint(
            _CACHE_VERSION, self.index.fingerprint, self.index.generation, "sample"
        )
        sample: list[str] = orjson.loads(self._cache.get_or_compute(key, read_sample))
        return sample

    @property
    def _cache(self) -> BlobCache:
        return BlobCache("uses", scope=self.index.cache_scope)

    def retrieve_sentences(self, forms: Sequence[str], split_long: bool) -> Iterator[TaggedHit]:
        """Lazily yield each sentence with one of `forms`. See `split_long_hit` for `split_long`."""
        forms = sorted({form.lower() for form in forms})
        query_key = compute_fingerprint(
            _CACHE_VERSION,
            self.index.fingerprint,
            self.index.generation,
            get_tagger_fingerprint(),
            forms,
            self.seed,
            split_long,
        )
        hits: Iterator[Hit] | None = None  # Opened on the first cache miss.
        hit_position = 0

        def compute_page(start: int, stop: int) -> bytes:
            nonlocal hits, hit_position
            if hits is None:
                hits = self.index.sentences(forms, seed=self.seed)
                hits = chain.from_iterable(map(split_long_hit, hits)) if split_long else hits
            page_hits = list(islice(hits, start - hit_position, stop - hit_position))
            hit_position = stop
            return orjson.dumps(list(map(tuple, tag_hits(page_hits))))

        start = 0
        for page_index in count():
            # Pages grow with the number of sentences read, which bounds unused tagging.
            page_size = min(_MAX_PAGE_SIZE, max(_MIN_PAGE_SIZE, start // 4))
            page = self._cache.get_or_compute(
                f"{query_key} {page_index}", partial(compute_page, start, start + page_size)
            )
            start += page_size
            records = orjson.loads(page)
            yield from map(TaggedHit._make, records)
            if len(records) < page_size:
                return


def tag_hits(hits: Sequence[Hit]) -> list[TaggedHit]:
    matches = [(hit, hit.spans[:_MAX_MATCHES_PER_SENTENCE]) for hit in hits]
    tags = iter(tag_spans((hit.text, *span) for hit, spans in matches for span in spans))
    return [
        TaggedHit(hit.doc, hit.offset, hit.text, [(*span, str(next(tags))) for span in spans])
        for hit, spans in matches
    ]
