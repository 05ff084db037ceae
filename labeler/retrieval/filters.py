"""Decides whether a corpus match is an occurrence of the word that was searched for."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from kinsense.lexicon.inflection import (
    NounNumber,
    find_head_span,
    forms,
    get_form_tag,
    get_noun_number,
    get_paradigm,
)
from kinsense.lexicon.multiword import find_enclosing_compound
from kinsense.lexicon.substitution import is_sentence_start
from kinsense.lexicon.wordnet import WordNet, to_lemma
from kinsense.text.pos_tagger import SpanTags, wordnet_pos

NAME_REASONS = ("a name or part of one", "part of a longer name")

_JOINED_BEFORE = re.compile(r"\w[-‐‑'’@._]$|[#@]$")
_JOINED_AFTER = re.compile(r"[-‐‑@._]\w|-\s|['’](?!s\b|S\b)\w")
_CAPITALIZED_BEFORE = re.compile(r"\b[A-Z][\w&.]* $")
_CAPITALIZED_AFTER = re.compile(r" [A-Z]")


@dataclass
class MatchFilter:
    """The filter for one word. `is_name` is set if it is, or may be, a proper name.

    `is_scored` admits doubtful matches, because a model will test whether any sense fits them.
    """

    word: str
    pos: str
    wordnet: WordNet = field(repr=False)
    is_name: bool = False
    strict: bool = False
    is_scored: bool = False

    @cached_property
    def forms(self) -> dict[str, tuple[str, ...]]:
        """The lowercase forms to search for, each with its possible Penn tags."""
        if self.is_name and self.pos == "n" and not self.word.islower():
            return {self.word.lower(): ("NN",)}
        tags_by_form = {form.lower(): tags for form, tags in forms(self.word, self.pos).items()}
        if self.pos == "n" and get_noun_number(self.word) is NounNumber.PLURAL:
            tags_by_form[self.word.lower()] = ("NNS",)
        elif self.pos == "n" and len(tags_by_form) > 1:
            tags_by_form[self.word.lower()] = ("NN",)  # The lexicon tags a mass noun as plural too.
        return tags_by_form

    def _get_head_tag(self, tags: SpanTags) -> str:
        """Return the tag of the token that carries the inflection."""
        if len(tags.inside) == 1 or self.pos == "v":
            return tags.inside[0]
        if self.pos == "n" and find_head_span(self.word, "n")[1] < len(self.word):
            return next((tag for tag in tags.inside if tag.startswith("NN")), tags.inside[0])
        # The token tags of "at once" or "well-known" do not give the tag of the phrase.
        return tags.inside[-1] if self.pos == "n" else next(iter(get_paradigm(self.word, self.pos)))

    def get_inflection_tag(self, form: str, tags: SpanTags) -> str | None:
        """Return the tag to inflect a substitute for, or None if `form` contradicts `tags`."""
        tag = self._get_head_tag(tags)
        possible_tags = self.forms.get(" ".join(form.lower().replace("’", "'").split()), ())
        if self.is_name and self.pos == "n":
            return possible_tags[0] if possible_tags else None
        if self.pos == "n" and tag == "NNS" and possible_tags == ("NN",):
            return tag if "NNS" in forms(self.word, "n")[self.word] else None
        return tag if get_form_tag(tag) in possible_tags else None

    def get_rejection_reason(self, text: str, start: int, end: int, tags: SpanTags) -> str | None:
        """Return why the match is not a standalone occurrence of the word, or None if it is."""
        if _JOINED_BEFORE.search(text, max(0, start - 2), start) or _JOINED_AFTER.match(text, end):
            return "part of a longer word"
        check = self._get_name_rejection_reason if self.is_name else self._get_word_rejection_reason
        if reason := check(text, start, end, tags):
            return reason
        if self.pos == "v" and tags.after[0] == "RP":
            return "part of a phrasal verb"
        lemma = to_lemma(self.word)
        if self.strict and find_enclosing_compound(self.wordnet, text, start, end, lemma, self.pos):
            return "part of a compound"
        if (
            self.strict
            and not self.is_scored
            and text[start:end].lower() in self._lexicalized_plurals
        ):
            return "a form with a meaning of its own"
        return None

    def _get_word_rejection_reason(
        self, text: str, start: int, end: int, tags: SpanTags
    ) -> str | None:
        tag, form = self._get_head_tag(tags), text[start:end]
        if self.is_scored and self.pos == "n" and _is_definite_noun(text, start, end, tags):
            return None
        if tag.startswith("NNP"):
            return "a name or part of one"
        if wordnet_pos(tag) != self.pos:
            return "another part of speech"
        if form[0].isupper() and self.word[0].islower() and not form.isupper():
            in_name = tags.after[0].startswith("NNP") and _CAPITALIZED_AFTER.match(text, end)
            if (in_name and self.pos == "n") or not is_sentence_start(text, start):
                return "a name or part of one"
        return None

    def _get_name_rejection_reason(
        self, text: str, start: int, end: int, tags: SpanTags
    ) -> str | None:
        form = text[start:end]
        if form.islower() and not self.word.islower() and not text.islower():
            return "not the name"
        if self.pos != "n":
            return (
                None
                if wordnet_pos(self._get_head_tag(tags)) == self.pos
                else "another part of speech"
            )
        if form.islower() and wordnet_pos(self._get_head_tag(tags)) == "v" and self._is_verb:
            return "another part of speech"
        precedes_name = tags.after[0].startswith("NNP") and _CAPITALIZED_AFTER.match(text, end)
        return (
            "part of a longer name"
            if follows_proper_noun(text, start, tags) or precedes_name
            else None
        )

    @cached_property
    def _is_verb(self) -> bool:
        return bool(self.wordnet.get_senses(to_lemma(self.word), "v"))

    @cached_property
    def _lexicalized_plurals(self) -> set[str]:
        """Plurals such as *arms* and *goods*, which have attested senses of their own."""
        plurals = self.forms.keys() - {self.word.lower()} if self.pos == "n" else ()
        counts = self.wordnet.sense_tag_counts
        return {
            form
            for form in plurals
            if any(counts[s] for s in self.wordnet.get_senses(to_lemma(form), "n"))
        }


def _is_definite_noun(text: str, start: int, end: int, tags: SpanTags) -> bool:
    """Whether the match is a whole phrase such as "the Church", in which a capital is no name."""
    return (
        text[max(0, start - 5) : start].lower().split()[-1:] == ["the"]
        and tags.inside[-1].startswith("NN")
        and not tags.after[0].startswith(("NN", "CD", "JJ"))
        and not text.startswith(" of", end)
    )


def follows_proper_noun(text: str, start: int, tags: SpanTags) -> bool:
    return tags.before[-1] == "NNP" and bool(_CAPITALIZED_BEFORE.search(text[:start][-40:]))


def get_wordnet_spellings(wordnet: WordNet, word: str, pos: str) -> set[str]:
    """Return the spellings of `word` across its senses, such as `turkey` and `Turkey`."""
    lemma = to_lemma(word)
    synsets = map(wordnet.get_synset, wordnet.get_senses(lemma, pos))
    spellings = (w for synset in synsets for w in wordnet.get_words(synset) if w.lower() == lemma)
    return {spelling.replace("_", " ") for spelling in spellings}
