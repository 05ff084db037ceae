"""Profiles a word: samples, scores and clusters its occurrences, then describes each group."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np

from kinsense.contextual import WordModel, word_preset
from kinsense.contextual.corpus_scoring import CorpusScorer
from kinsense.contextual.features import EncodedOccurrences, encode_occurrences
from kinsense.contextual.vectors import Floats, Indices
from kinsense.core.blas import limit_blas_threads
from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.reading import StrPath
from kinsense.core.progress import track_progress
from kinsense.formats.rows import Row
from kinsense.indexer import CorpusIndex
from kinsense.indexer.index import open_index
from kinsense.labeler.scoring.contextual import is_other_pos
from kinsense.lexicon import NONE_OF_THESE, Entry, Inventory, WordNet, parse_pos
from kinsense.lexicon.inflection import get_entry_forms
from kinsense.lexicon.inventory import as_inventory
from kinsense.profiler.clustering import cluster_occurrences, get_clustering_vectors, refine_labels
from kinsense.profiler.lexicography import ContextStatistics, find_substitutes, rank_examples
from kinsense.profiler.results import (
    CandidateSense,
    Example,
    GroupShares,
    SenseProfile,
    Share,
    WordProfile,
)
from kinsense.profiler.sampling import Sample, draw_sample, summarize_names
from kinsense.profiler.shares import Mask, estimate_share, group_rows, make_grouper

DEFAULT_SAMPLE_SIZE = 400
MAX_SAMPLE_SIZE = 5000  # Clustering takes quadratic time and memory.
_EXAMPLE_COUNT = 3
_CERTAIN_PROBABILITY = 0.8


def profile_words(
    words: str | Entry | Iterable[str | Entry],
    index: CorpusIndex | StrPath,
    *,
    pos: str | None = None,
    senses: Inventory | StrPath | None = None,
    sample_size: int = DEFAULT_SAMPLE_SIZE,
    by: str | None = None,
    where: str | Iterable[str] = (),
    seed: int = 0,
    fast: bool = False,
) -> Iterator[WordProfile]:
    """Show which senses a corpus uses, and discover those that the inventory lacks.

    Args:
        words: A word such as `bank` or `bank.v`, an `Entry`, or an iterable of those. A word that
            WordNet lacks is profiled from its clusters alone.
        index: A `CorpusIndex`, or its directory.
        pos: The part of speech of the words that do not specify one.
        senses: A senses file or an `Inventory`. Default: WordNet's senses.
        sample_size: The occurrences to sample for each word, at most 5,000.
        by: A metadata field to split the shares by, or a condition such as `year>=2017`. A date
            field is split by year.
        where: Conditions on metadata that restrict the corpus, as in `CorpusIndex.where`.
        seed: Seeds the sample.
        fast: Whether to use the small encoder.

    Returns:
        A profile of each word, in the order given. Each is computed when it is requested.

    Raises:
        InputError: An option is invalid, or neither the inventory nor the corpus has a word.
        StoreError: The index is missing or damaged, or has no metadata for `by` or `where`.
    """
    if not 1 <= sample_size <= MAX_SAMPLE_SIZE:
        raise InputError(f"sample_size must be in [1, {MAX_SAMPLE_SIZE}]; got {sample_size}.")
    corpus, inventory = open_index(index).where(where), as_inventory(senses)
    get_group = make_grouper(by, corpus) if by else None
    entries = [
        word if isinstance(word, Entry) else _resolve_word(word, pos, inventory, corpus)
        for word in ([words] if isinstance(words, str | Entry) else words)
    ]

    def build_profile(entry: Entry) -> WordProfile:
        sample = draw_sample(entry, corpus, inventory.wordnet, sample_size, seed)
        groups = list(map(get_group, sample.metadata)) if get_group else []
        return _ProfileBuilder(entry, corpus, inventory.wordnet, sample, fast).build(by, groups)

    return map(build_profile, track_progress(entries, "Profiling words"))


def profile_word(
    word: str | Entry,
    index: CorpusIndex | StrPath,
    *,
    pos: str | None = None,
    senses: Inventory | StrPath | None = None,
    sample_size: int = DEFAULT_SAMPLE_SIZE,
    by: str | None = None,
    where: str | Iterable[str] = (),
    seed: int = 0,
    fast: bool = False,
) -> WordProfile:
    """Return the profile of one word. `profile_words` describes the arguments and errors."""
    [profile] = profile_words(
        word,
        index,
        pos=pos,
        senses=senses,
        sample_size=sample_size,
        by=by,
        where=where,
        seed=seed,
        fast=fast,
    )
    return profile


def _resolve_word(word: str, pos: str | None, inventory: Inventory, index: CorpusIndex) -> Entry:
    """Return the inventory's entry, or one without senses if only the corpus has the word."""
    try:
        return inventory.entry(word, pos)
    except UnknownWordError:
        named = re.fullmatch(r"(.+)[.#]([nvar])", word.strip(), re.IGNORECASE)
        lemma, pos = named.groups() if named else (word.strip(), pos or "n")
        lemma, pos = lemma.replace("_", " "), parse_pos(pos)
        if pos == "n" and 4 * index.count(singular := lemma.removesuffix("s")) > index.count(lemma):
            lemma = singular
        entry = Entry(lemma, pos, (), custom=True)
        if not index.count(get_entry_forms(entry)):
            raise
        return entry


class _ProfileBuilder:
    """Assigns each sampled occurrence to a listed sense, a cluster, or the names."""

    @limit_blas_threads()
    def __init__(
        self, entry: Entry, index: CorpusIndex, wordnet: WordNet, sample: Sample, fast: bool
    ) -> None:
        self._entry, self._wordnet = entry, wordnet
        encoded = encode_occurrences([row.occurrence for row in sample.rows], fast)
        labels, confidences = _label_rows(entry, wordnet, sample.rows, encoded, fast)
        is_capitalized = encoded.letter_case[:, 1] > 0
        # A word that WordNet lacks and the corpus always capitalizes is itself the name.
        has_common_use = bool(entry.senses) or 2 * is_capitalized.sum() < len(labels)
        is_name = (labels == len(entry.senses)) & is_capitalized & has_common_use
        is_other = is_other_pos(encoded, entry.pos) & ~is_name
        self._kept = np.flatnonzero(~is_name & ~is_other)
        self._rows = [sample.rows[row] for row in self._kept]
        self._encoded = encoded.select(self._kept)
        self._labels, self._confidences = labels[self._kept], confidences[self._kept]
        self._documents = np.array([row.doc for row in self._rows], str)
        self._drops: Counter[str] = sample.drops.copy()
        self._drops["another part of speech"] += int(is_other.sum())
        names = sample.names + [_make_example(sample.rows[row]) for row in np.flatnonzero(is_name)]
        read_count = len(self._rows) + len(names) + self._drops.total()
        self._names = summarize_names(names, read_count)
        self._match_count = index.count(get_entry_forms(entry))
        occurrence_count = self._match_count * len(self._rows) / max(1, read_count)
        self._statistics = ContextStatistics(entry, index, self._rows, occurrence_count)

    @limit_blas_threads()
    def build(self, by: str | None, group_values: Sequence[str]) -> WordProfile:
        entry, labels = self._entry, self._assign_groups()
        is_unlisted = (labels < 0) | (labels >= len(entry.senses))
        cluster_masks = (
            labels == label for label in np.unique(labels[labels >= len(entry.senses)])
        )
        candidates, candidate_masks = [], dict[str, Mask]()
        for mask in sorted(cluster_masks, key=np.count_nonzero, reverse=True):
            candidates.append(self._describe_candidate(mask, candidate_masks.keys()))
            candidate_masks[candidates[-1].name] = mask
        sense_masks = {sense.id: labels == label for label, sense in enumerate(entry.senses)}
        senses = [self._describe_sense(s.id, s.gloss, sense_masks[s.id]) for s in entry.senses]
        groups = [
            GroupShares(
                value,
                int(group.sum()),
                {key: self._estimate_share(mask, group) for key, mask in sense_masks.items()},
                {key: self._estimate_share(mask, group) for key, mask in candidate_masks.items()},
                self._estimate_share(is_unlisted, group),
            )
            for value, group in group_rows(
                [group_values[row] for row in self._kept.tolist()] if by else []
            ).items()
        ]
        unlisted = self._estimate_share(is_unlisted)
        return WordProfile(
            entry.word,
            entry.pos,
            self._match_count,
            len(self._rows),
            unlisted.share,
            (unlisted.low, unlisted.high),
            senses,
            candidates,
            self._names,
            dict((+self._drops).most_common()),
            by,
            groups,
        )

    def _assign_groups(self) -> Indices:
        """Return each row's sense index, or the sense count plus its cluster's index, or -1."""
        sense_count, vectors = len(self._entry.senses), get_clustering_vectors(self._encoded)
        labels = np.where(self._labels == sense_count, -1, self._labels)
        unlisted_rows = np.flatnonzero(labels < 0)
        clusters = cluster_occurrences(self._encoded.select(unlisted_rows), len(labels))
        for index, members in enumerate(clusters):
            labels[unlisted_rows[members]] = sense_count + index
        refined = refine_labels(vectors, labels, self._confidences < _CERTAIN_PROBABILITY)
        # The scorer is the better judge between two listed senses.
        return np.where(np.maximum(labels, refined) < sense_count, labels, refined)

    def _estimate_share(self, mask: Mask, group: Mask | slice = slice(None)) -> Share:
        return estimate_share(mask[group], self._documents[group].tolist())

    def _describe_sense(self, sense_id: str, gloss: str, mask: Mask) -> SenseProfile:
        rows, examples = self._select_rows(mask)
        return SenseProfile(
            **asdict(self._estimate_share(mask)),
            sense=sense_id,
            gloss=gloss,
            count=len(rows),
            collocates=self._statistics.find_collocates(rows),
            examples=examples[:_EXAMPLE_COUNT],
        )

    def _describe_candidate(self, mask: Mask, used_names: Iterable[str]) -> CandidateSense:
        rows, examples = self._select_rows(mask)
        keywords = self._statistics.find_keywords(rows)
        substitutes = find_substitutes(self._encoded.meanings[mask], self._entry, self._wordnet)
        used = {NONE_OF_THESE, *used_names, *(s.id.rpartition(".")[2] for s in self._entry.senses)}
        # A proper name, as in tweet.trump, says who is in the news and not what the word means.
        counts = Counter(re.findall(r"\w+", " ".join(row.text for row in rows)))
        common_words = [w for w in keywords if counts[w] > counts[w.title()] + counts[w.upper()]]
        names = (
            re.sub(r"\W+", "_", word) for word in (*common_words, *substitutes, f"new_{len(used)}")
        )
        return CandidateSense(
            **asdict(self._estimate_share(mask)),
            name=next(name for name in names if name not in used),
            count=len(rows),
            keywords=keywords,
            substitutes=substitutes,
            examples=examples[:_EXAMPLE_COUNT],
            members=examples,
        )

    def _select_rows(self, mask: Mask) -> tuple[list[Row], list[Example]]:
        """Return the rows of a group, and the same as examples, the best first."""
        rows = [self._rows[row] for row in np.flatnonzero(mask)]
        order = rank_examples(rows, self._encoded.embeddings[mask], self._confidences[mask])
        return rows, [_make_example(rows[index]) for index in order]


def _label_rows(
    entry: Entry, wordnet: WordNet, rows: Sequence[Row], encoded: EncodedOccurrences, fast: bool
) -> tuple[Indices, Floats]:
    """Return each row's sense index, or the sense count if none fits, and its probability."""
    if not (entry.senses and rows):
        return np.full(len(rows), len(entry.senses)), np.ones(len(rows), np.float32)
    model = WordModel(entry, wordnet, word_preset(fast, entry.pos))
    scores = CorpusScorer(model, [row.occurrence for row in rows], encoded, len(rows)).scores
    labels = np.where(scores.is_unlisted, len(entry.senses), scores.labels)
    return labels, np.where(scores.is_unlisted, scores.probabilities[:, -1], scores.confidences)


def _make_example(row: Row) -> Example:
    return Example(row.text, row.start, row.end, row.doc or "")
