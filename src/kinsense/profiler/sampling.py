"""Draws a uniform random sample of a word's occurrences, and sets its names apart."""

import random
import re
from collections import Counter
from typing import NamedTuple

from kinsense.core.batching import split_into_chunks
from kinsense.formats.rows import Row
from kinsense.indexer import CorpusIndex, Hit
from kinsense.labeler.retrieval.extraction import InstanceExtractor
from kinsense.labeler.retrieval.filters import NAME_REASONS
from kinsense.labeler.retrieval.sentences import SentenceRetriever
from kinsense.labeler.retrieval.windows import split_long_hit
from kinsense.lexicon import Entry, WordNet
from kinsense.lexicon.inflection import get_entry_forms
from kinsense.profiler.results import Example, NameUsage

_DOCUMENTS_PER_OCCURRENCE = 4
_MAX_SENTENCES_PER_OCCURRENCE = 12  # Bounds the work for a word that is mostly something else.
_BATCH_SIZE = 64
_MAX_NAMES = 5
_NAME_PREFIX = re.compile(r"(?:(?<![^\s(\"“])[A-Z][\w&'’-]*\.? ){0,2}$")
_NAME_SUFFIX = re.compile(r"(?: [A-Z][\w&-]+){0,2}")


class Sample(NamedTuple):
    """Occurrences with their documents' metadata, the names among the matches, and drop counts."""

    rows: list[Row]
    metadata: list[dict[str, str]]
    names: list[Example]
    drops: Counter[str]


def draw_sample(
    entry: Entry, index: CorpusIndex, wordnet: WordNet, sample_size: int, seed: int
) -> Sample:
    """Sample documents uniformly, then sentences uniformly from all of theirs.

    Every occurrence thus has the same chance, however many others its document has.
    """
    forms = get_entry_forms(entry)
    documents = index.rank_documents(forms, {}, _DOCUMENTS_PER_OCCURRENCE * sample_size, seed=seed)
    long_hits = (hit for document in documents for hit in index.read_hits(document, forms))
    hits = [hit for long_hit in long_hits for hit in split_long_hit(long_hit)]
    random.Random(seed).shuffle(hits)
    extractor = InstanceExtractor(entry, SentenceRetriever(index, seed), wordnet, strict=True)
    sample = Sample([], [], [], Counter())
    for batch in split_into_chunks(
        hits[: _MAX_SENTENCES_PER_OCCURRENCE * sample_size], _BATCH_SIZE
    ):
        for hit, result in zip(batch, extractor.filter_hits(batch), strict=True):
            if len(sample.rows) == sample_size:
                return sample
            _add_result(sample, hit, result, sample_size)
    return sample


def _add_result(sample: Sample, hit: Hit, result: list[Row] | str, sample_size: int) -> None:
    if not isinstance(result, str):
        rows = result[: sample_size - len(sample.rows)]
        sample.rows.extend(rows)
        sample.metadata.extend([dict(hit.metadata)] * len(rows))
    elif result in NAME_REASONS:
        sample.names.append(Example(hit.text, *hit.spans[-1], hit.doc))
    else:
        sample.drops[result] += 1


def summarize_names(names: list[Example], match_count: int) -> NameUsage:
    examples = {_get_full_name(example): example for example in reversed(names)}
    counts = dict(Counter(map(_get_full_name, names)).most_common(_MAX_NAMES))
    share = round(len(names) / max(1, match_count), 4)
    return NameUsage(len(names), share, counts, [examples[name] for name in counts])


def _get_full_name(example: Example) -> str:
    text, start, end = example.text, example.start, example.end
    prefix, suffix = _NAME_PREFIX.search(text[:start][-60:]), _NAME_SUFFIX.match(text, end)
    assert prefix and suffix, "both patterns match the empty string"
    return re.sub(r"^(?:The|An?|In|On|At) ", "", prefix[0]) + text[start:end] + suffix[0]
