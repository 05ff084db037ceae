"""The filter stage: turns retrieved sentences into candidate rows, or counts why it cannot."""

import string
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from kinsense.core.io.headers import compute_fingerprint
from kinsense.formats.rows import OWN, RELATIVE, Row
from kinsense.indexer import Hit
from kinsense.lexicon.inflection import find_word, get_entry_forms
from kinsense.lexicon.senses import Entry, Sense
from kinsense.lexicon.substitution import substitute
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.pos_tagger import SpanTags, wordnet_pos

from ..drop_counts import DropCounter
from ..relatives.base import LISTED, Relative
from .filters import MatchFilter, follows_proper_noun, get_wordnet_spellings
from .quality import SentenceFilter
from .sentences import SentenceRetriever, TaggedHit, tag_hits
from .target import TargetWord

MAX_CONSECUTIVE_REJECTIONS = 500  # A stream ends after this many dropped sentences in a row.
_PUNCTUATION_AND_WHITESPACE = (string.punctuation + string.whitespace).encode()

# Maps a match (sentence, start, end, tags) to its row, or to the reason for dropping it.
_RowBuilder = Callable[[TaggedHit, int, int, SpanTags], Row | str]


class InstanceExtractor:
    """Lazy streams of rows for one entry, with sentences deduplicated across all streams.

    Args:
        entry: The target word.
        retriever: The source of sentences.
        wordnet: The database that the entry's sense keys refer to.
        strict: Cut windows from long text, and give each occurrence of the target word a row.
            Drop non-prose, sentences that already contain the target word, and matches
            inside WordNet compounds; and allow WordNet's proper names as relatives.
        exhaustive: Ignore `MAX_CONSECUTIVE_REJECTIONS`.
    """

    def __init__(
        self,
        entry: Entry,
        retriever: SentenceRetriever,
        wordnet: WordNet,
        *,
        strict: bool = False,
        exhaustive: bool = False,
    ) -> None:
        self.entry = entry
        self.wordnet = wordnet
        self.drops = DropCounter()
        self.retriever = retriever
        self._strict = strict
        self._exhaustive = exhaustive
        self._target = TargetWord(entry, retriever.index, wordnet)
        self._seen_sentences: set[bytes] = set()

    def count_occurrences(self, relative: Relative) -> int:
        """Count all forms of `relative` in the corpus, before filtering."""
        return self.retriever.index.count(self._build_filter(relative).forms)

    def substitute_relative(self, sense: Sense, relative: Relative) -> Iterator[Row | None]:
        """For each sentence with `relative`, yield its substituted row, or None if dropped."""
        match_filter, spelling = self._build_filter(relative), self._target.get_spelling(sense)
        build_row = partial(self._build_relative_row, sense, spelling, relative, match_filter)
        return self._extract_rows(list(match_filter.forms), build_row)

    def extract_own_rows(self) -> Iterator[Row]:
        """Yield the occurrences of the target word, with an empty `sense`."""
        return filter(None, self._extract_rows(get_entry_forms(self.entry), self._own_row_builder))

    def extract_hit_rows(self, hits: Sequence[Hit]) -> list[Row]:
        """Like `extract_own_rows`, for given sentences of the target word."""
        return [row for result in self.filter_hits(hits) for row in self._count_drop(result)]

    def filter_hits(self, hits: Sequence[Hit]) -> list[list[Row] | str]:
        """Return the rows of each sentence of the target word, or the reason for dropping it."""
        return [self._filter_sentence(hit, self._own_row_builder) for hit in tag_hits(hits)]

    def _count_drop(self, result: list[Row] | str) -> list[Row]:
        if isinstance(result, str):
            self.drops.add(result)
            return []
        return result

    @cached_property
    def _sentence_filter(self) -> SentenceFilter:
        return SentenceFilter(self.retriever.sample_corpus())

    @cached_property
    def _own_row_builder(self) -> _RowBuilder:
        entry, word = self.entry, self.entry.spellings[0]
        word_filter = MatchFilter(word, entry.pos, self.wordnet, False, self._strict, self._strict)
        names = {self._target.get_spelling(sense) for sense in entry.senses} - {word}
        name_filter = word_filter
        if names:
            name_filter = MatchFilter(min(names), entry.pos, self.wordnet, True, self._strict)
        return partial(self._build_own_row, word_filter, name_filter)

    def _extract_rows(self, forms: list[str], build_row: _RowBuilder) -> Iterator[Row | None]:
        rejection_count = 0
        for hit in self.retriever.retrieve_sentences(forms, split_long=self._strict):
            rows = self._count_drop(self._filter_sentence(hit, build_row))
            rejection_count = 0 if rows else rejection_count + 1
            if rejection_count >= MAX_CONSECUTIVE_REJECTIONS and not self._exhaustive:
                return
            yield from rows
            if not rows:
                yield None

    def _filter_sentence(self, hit: TaggedHit, build_row: _RowBuilder) -> list[Row] | str:
        """Return the rows of a sentence, or the reason for dropping it."""
        original_key = _get_deduplication_key(hit.text)
        reason = "repeated sentence" if original_key in self._seen_sentences else None
        if self._strict and not reason:
            reason = self._sentence_filter.get_rejection_reason(hit.text)
        rows: list[Row] = []
        for start, end, tags in () if reason else hit.matches:
            result = build_row(hit, start, end, SpanTags.parse(tags))
            if isinstance(result, str):
                reason = result
                continue
            if (
                row_key := _get_deduplication_key(result.text)
            ) in self._seen_sentences and not rows:
                reason = "repeated sentence"
                break
            self._seen_sentences.update((original_key, row_key))
            rows.append(result)
            if result.kind == RELATIVE or not self._strict:
                break
        return reason if reason and not rows else rows

    def _build_relative_row(
        self,
        sense: Sense,
        spelling: str,
        relative: Relative,
        match_filter: MatchFilter,
        hit: TaggedHit,
        start: int,
        end: int,
        tags: SpanTags,
    ) -> Row | str:
        text, target, pos = hit.text, self._target, self.entry.pos
        is_name = match_filter.is_name and (pos == "n" or not relative.word.islower())
        if reason := match_filter.get_rejection_reason(text, start, end, tags):
            return reason
        tag = match_filter.get_inflection_tag(text[start:end], tags)
        if tag is None:
            return "tag and spelling disagree"
        if tag in target.unattested_degrees:
            return "the word lacks that form"
        if self._strict and find_word(f"{text[:start]} {text[end:]}", self.entry):
            return "already holds the word"
        if self._strict and not is_name and pos == "n" and tags.after[0].startswith("NN"):
            return "modifies another noun"
        if self._strict and not is_name and target.would_lack_determiner(tag, tags):
            return "count noun in a mass noun's place"
        result = substitute(
            text, start, end, spelling, pos, tag, name=is_name, number=target.number
        )
        if isinstance(result, str):
            return result
        return Row(
            id=self._compute_row_id(hit, start),
            kind=RELATIVE,
            word=self.entry.word,
            pos=pos,
            sense=sense.id,
            text=result.text,
            start=result.start,
            end=result.end,
            window=tags.window,
            relative=relative.word,
            relation=relative.relation,
            original=text,
            doc=hit.doc,
            offset=hit.offset,
        )

    def _build_own_row(
        self,
        word_filter: MatchFilter,
        name_filter: MatchFilter,
        hit: TaggedHit,
        start: int,
        end: int,
        tags: SpanTags,
    ) -> Row | str:
        entry, form = self.entry, hit.text[start:end]
        reason: str | None
        if entry.custom and form[0].isupper() and follows_proper_noun(hit.text, start, tags):
            reason = "part of a longer name"  # For example, "Jacksonville Jaguars" for *jaguar*.
        elif entry.custom:
            reason = None if _is_pos_compatible(entry.pos, form, tags) else "another part of speech"
        else:
            match_filter = word_filter if form.islower() else name_filter
            reason = match_filter.get_rejection_reason(hit.text, start, end, tags)
        return reason or Row(
            id=self._compute_row_id(hit, start),
            kind=OWN,
            word=entry.word,
            pos=entry.pos,
            sense="",
            text=hit.text,
            start=start,
            end=end,
            window=tags.window,
            original=hit.text,
            doc=hit.doc,
            offset=hit.offset,
        )

    def _compute_row_id(self, hit: TaggedHit, start: int) -> str:
        """Hash everything but the sense, so that a relabelled row keeps its id."""
        return compute_fingerprint(self.entry.name, hit.doc, hit.offset, hit.text, start)

    def _build_filter(self, relative: Relative) -> MatchFilter:
        word, pos = relative.word, self.entry.pos
        if relative.relation == LISTED:
            # Users may write a name in lowercase.
            spellings = get_wordnet_spellings(self.wordnet, word, pos)
            is_name = not word.islower() or (
                pos == "n" and word not in spellings and " " not in word
            )
        else:
            is_name = not word.islower() and (self._strict or pos != "n")
        return MatchFilter(word, pos, self.wordnet, is_name, self._strict)


def _get_deduplication_key(text: str) -> bytes:
    """Ignore punctuation and case, which vary between reports of the same quotation."""
    return text.encode("latin-1", "ignore").translate(None, _PUNCTUATION_AND_WHITESPACE).lower()


def _is_pos_compatible(pos: str, form: str, tags: SpanTags) -> bool:
    """The tagger is unreliable on custom words, so a noun only excludes a lowercase verb."""
    tagged_pos = wordnet_pos(tags.head)
    return tagged_pos == pos or (pos == "n" and (tagged_pos != "v" or not form.islower()))
