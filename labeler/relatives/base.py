"""The `Relative` type, and the user overrides that apply to every method."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from kinsense.lexicon.senses import Entry, Sense, get_sense_indices
from kinsense.lexicon.wordnet import WordNet, to_lemma

LISTED = "listed"  # The relation of a relative that the user supplied.


@dataclass(frozen=True)
class Relative:
    """A word related to a sense.

    Attributes:
        word: Its spelling in text.
        relation: Its relation to the sense, such as `synonym`, or `listed` if user-supplied.
        dropped: The reason that it is not used, or None if it is kept.
    """

    word: str
    relation: str
    dropped: str | None = None


RelativesBySense = dict[str, list[Relative]]  # By sense id, in the entry's order.


def get_kept_relatives(relatives: Iterable[Relative]) -> list[Relative]:
    return [relative for relative in relatives if relative.dropped is None]


def get_sense_synsets(sense: Sense, wordnet: WordNet) -> list[int]:
    """Return the synsets of the sense's WordNet keys."""
    return [wordnet.get_synset(index) for index in get_sense_indices(sense, wordnet)]


def apply_user_overrides(
    entry: Entry, relatives_by_sense: Mapping[str, Sequence[Relative]]
) -> RelativesBySense:
    """Apply the relatives that the user listed, added or excluded to those of a method."""
    user_words = {sense.id: (*(sense.relatives or ()), *sense.added) for sense in entry.senses}
    lemma_counts = Counter(
        lemma
        for sense in entry.senses
        for lemma in set(map(to_lemma, user_words[sense.id])) - set(map(to_lemma, sense.excluded))
    )
    result: RelativesBySense = {}
    for sense in entry.senses:
        method_relatives = relatives_by_sense.get(sense.id, ())
        relations = {relative.word: relative.relation for relative in method_relatives}
        user_relatives = [
            Relative(
                word, relations.get(word, LISTED), get_conflict_reason(word, entry, lemma_counts)
            )
            for word in user_words[sense.id]
        ]
        other_relatives = [
            replace(r, dropped="listed for another sense")
            if to_lemma(r.word) in lemma_counts
            else r
            for r in (method_relatives if sense.relatives is None else ())
        ]
        excluded_lemmas = set(map(to_lemma, sense.excluded))
        result[sense.id] = [
            replace(relative, dropped="switched off")
            if to_lemma(relative.word) in excluded_lemmas
            else relative
            for relative in deduplicate_relatives([*user_relatives, *other_relatives])
        ]
    return result


def get_conflict_reason(word: str, entry: Entry, lemma_counts: Counter[str]) -> str | None:
    if to_lemma(word) in map(to_lemma, entry.spellings):
        return "the word itself"
    return "shared with another sense" if lemma_counts[to_lemma(word)] > 1 else None


def deduplicate_relatives(relatives: Iterable[Relative]) -> list[Relative]:
    by_lemma: dict[str, Relative] = {}
    for relative in relatives:
        by_lemma.setdefault(to_lemma(relative.word), relative)
    return list(by_lemma.values())
