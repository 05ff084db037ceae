"""Detection of a model's target words in text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from kinsense.lexicon.inflection import find_word, get_entry_forms, get_table_lemmas
from kinsense.lexicon.instances import is_instance_sense
from kinsense.lexicon.lemmatization import find_lemmas
from kinsense.lexicon.names import is_given_name
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.pos_tagger import SpanTags, tag_spans_cached, wordnet_pos
from kinsense.text.sentences import sentence_spans
from kinsense.text.tag_corrections import is_certain_verb
from kinsense.text.types import Occurrence

MAX_CONTEXT_CHARACTERS = 1000  # Per side. Bounds the context in text with no sentence boundaries.
_NOUN_MODIFIER_TAGS = ("DT", "PRP$", "JJ", "POS")
_WORD_PATTERN = re.compile(r"\w+")


class Mention(NamedTuple):
    """An occurrence found in a longer text.

    Attributes:
        entries: The entries that have its surface form.
        occurrence: The word in its sentence.
        offset: The start of that sentence in the text.
    """

    entries: Sequence[Entry]
    occurrence: Occurrence
    offset: int


class MentionFinder:
    """Finds entries' forms through an index of first tokens, in time independent of their count."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)

    @cached_property
    def _entry_indices_by_first_token(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for entry_index, entry in enumerate(self._entries):
            # A form with no word characters has the key "", which matches every text.
            for first_token in {"".join(_tokenize(form)[:1]) for form in get_entry_forms(entry)}:
                index.setdefault(first_token, []).append(entry_index)
        return index

    def _find_candidate_entries(self, text: str) -> list[Entry]:
        tokens = self._entry_indices_by_first_token.keys() & {"", *_tokenize(text)}
        entry_indices = {
            entry_index
            for token in tokens
            for entry_index in self._entry_indices_by_first_token[token]
        }
        return [self._entries[entry_index] for entry_index in sorted(entry_indices)]

    def _match_spans(self, text: str) -> dict[tuple[int, int], list[Entry]]:
        matches: dict[tuple[int, int], list[Entry]] = {}
        for entry in self._find_candidate_entries(text):
            for span in find_word(text, entry):
                matches.setdefault(span, []).append(entry)
        return matches

    def find_entries(self, form: str) -> list[Entry]:
        """Return the entries that have `form` as a surface form."""
        form = form.strip()
        return self._match_spans(form).get((0, len(form)), [])

    def find_mentions(self, text: str) -> list[Mention]:
        """Return every mention of the entries, in text order, regardless of its POS in context."""
        mentions = []
        for span in sentence_spans(text) if self._find_candidate_entries(text) else ():
            offset = span[0]
            for (start, end), entries in sorted(self._match_spans(text[slice(*span)]).items()):
                mentions.append(_make_mention(entries, text, span, offset + start, offset + end))
        return mentions


def _tokenize(text: str) -> list[str]:
    return _WORD_PATTERN.findall(text.lower())


def make_mention_at_span(entries: Sequence[Entry], text: str, start: int, end: int) -> Mention:
    """Return the mention at `text[start:end]`, with the enclosing sentence as its context."""
    spans = sentence_spans(text)
    start_index = bisect_right(spans, start, key=lambda span: span[0])
    end_index = bisect_left(spans, end, key=lambda span: span[1])
    context_start = spans[start_index - 1][0] if start_index else 0
    context_end = spans[end_index][1] if end_index < len(spans) else len(text)
    return _make_mention(entries, text, (context_start, context_end), start, end)


def _make_mention(
    entries: Sequence[Entry], text: str, sentence_span: tuple[int, int], start: int, end: int
) -> Mention:
    context_start = max(sentence_span[0], start - MAX_CONTEXT_CHARACTERS)
    context_end = min(sentence_span[1], end + MAX_CONTEXT_CHARACTERS)
    context = text[context_start:context_end].replace("\n", " ")
    return Mention(
        entries, Occurrence(context, start - context_start, end - context_start), context_start
    )


def select_entries(
    mentions: Sequence[Mention], span_given: Sequence[bool], wordnet: WordNet
) -> list[Entry | None]:
    """Return the entry that matches each mention's POS tag, or None if no entry does.

    A mention whose span the caller gave always gets an entry.
    """
    unambiguous = [
        len(mention.entries) == 1 and has_span
        for mention, has_span in zip(mentions, span_given, strict=True)
    ]
    ambiguous_occurrences = [
        mention.occurrence
        for mention, is_unambiguous in zip(mentions, unambiguous, strict=True)
        if not is_unambiguous
    ]
    tags = iter(tag_spans_cached(ambiguous_occurrences))
    return [
        mention.entries[0]
        if is_unambiguous
        else _select_entry(mention, next(tags), has_span, wordnet)
        for mention, is_unambiguous, has_span in zip(mentions, unambiguous, span_given, strict=True)
    ]


def _select_entry(
    mention: Mention, tags: SpanTags, has_span: bool, wordnet: WordNet
) -> Entry | None:
    text, start, end = mention.occurrence
    form, pos = text[start:end], wordnet_pos(tags.head)
    # Custom entries rank first, then exact lemmas: `glasses` before the plural of `glass`.
    entries = sorted(
        mention.entries, key=lambda entry: (not entry.custom, entry.word != form.lower())
    )
    entry = next((entry for entry in entries if entry.pos == pos), entries[0])
    if has_span:
        return entry
    if entry.pos == pos:
        return None if _is_given_name(entry, form, tags, wordnet) else entry
    if "-" in form and "-" in entry.word:  # The tags of "lay-bys" describe its parts.
        return entry
    if entry.custom:
        return entry if _is_custom_use(entry, form, tags) else None
    if len(tags.inside) > 1 and entry.pos == "n" and tags.inside[0] == "NNS":
        return entry  # a head-first plural
    # A POS that WordNet lacks for this form is a tagging error, except for verbs, since
    # noun-to-verb conversion is productive, and for a noun that a determiner introduces.
    is_derived_noun = pos == "n" and entry.pos == "v" and tags.before[-1] in _NOUN_MODIFIER_TAGS
    is_tagging_error = pos in ("n", "a", "r") and not find_lemmas(wordnet, form, pos)
    return entry if is_tagging_error and not is_derived_noun else None


def _is_given_name(entry: Entry, form: str, tags: SpanTags, wordnet: WordNet) -> bool:
    """Return whether the form of a common noun is used as a given name, as in "Bill paid"."""
    if entry.custom or tags.head != "NNP" or not (form.istitle() and is_given_name(form)):
        return False
    senses = wordnet.get_senses(entry.word, entry.pos)
    is_proper_noun = bool(senses) and (
        wordnet.is_capitalized(senses[0]) or any(is_instance_sense(wordnet, s) for s in senses)
    )
    return not is_proper_noun and tags.before[-1] not in _NOUN_MODIFIER_TAGS


def _is_custom_use(entry: Entry, form: str, tags: SpanTags) -> bool:
    """Return whether a custom word may have its entry's POS, although it is tagged otherwise.

    The tagger guesses the tags of words that it does not know, so only the confusions of noun
    and verb that the neighboring tags confirm are trusted.
    """
    pos, previous_tag = wordnet_pos(tags.head), tags.before[-1]
    is_known_word = form.islower() and pos in get_table_lemmas(form)
    if (entry.pos, pos) == ("n", "v"):
        has_subject = previous_tag.startswith(("NN", "TO", "RB", "W"))
        is_verb = is_certain_verb(previous_tag) or (
            (is_known_word and (has_subject or previous_tag == "CC"))
            or (has_subject and form.islower() and tags.after[0] in ("DT", "PRP", "PRP$"))
        )
        return not is_verb
    if (entry.pos, pos) == ("v", "n"):
        return not (is_known_word or previous_tag in _NOUN_MODIFIER_TAGS)
    return True
