"""The relatives of `p1`, `p2` and `p3`, selected as in the thesis."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet, to_lemma

from .base import (
    Relative,
    RelativesBySense,
    apply_user_overrides,
    deduplicate_relatives,
    get_conflict_reason,
    get_kept_relatives,
    get_sense_synsets,
)

# Adjectives have no hypernyms in WordNet, so the head and satellites of a cluster are used.
_UPWARD_RELATIONS = ("hypernym", "instance_hypernym", "similar")


def select_thesis_relatives(entry: Entry, wordnet: WordNet) -> RelativesBySense:
    """Select synonyms and direct hypernyms, except the word, phrases and words that senses share.

    A sense without relatives ascends one level at a time, skipping words already collected.
    """
    relatives_by_sense: RelativesBySense = {sense.id: [] for sense in entry.senses}
    frontiers = {sense.id: get_sense_synsets(sense, wordnet) for sense in entry.senses}
    candidates = {
        sense: _get_synset_words(wordnet, synsets, "synonym")
        for sense, synsets in frontiers.items()
    }
    visited = {sense: set(synsets) for sense, synsets in frontiers.items()}
    collected: set[str] = set()
    relation = "similar" if entry.pos == "a" else "hypernym"
    while frontiers:
        for sense, synsets in frontiers.items():
            parents = (
                parent
                for synset in synsets
                for parent in wordnet.get_related_synsets(synset, *_UPWARD_RELATIONS)
            )
            frontiers[sense] = [
                parent for parent in dict.fromkeys(parents) if parent not in visited[sense]
            ]
            visited[sense].update(frontiers[sense])
            candidates[sense] = deduplicate_relatives(
                [*candidates[sense], *_get_synset_words(wordnet, frontiers[sense], relation)]
            )
        lemma_counts = Counter(to_lemma(r.word) for sense in frontiers for r in candidates[sense])
        for sense in frontiers:
            checked = (
                _check_relative(r, entry, lemma_counts, collected) for r in candidates[sense]
            )
            relatives_by_sense[sense] = deduplicate_relatives(
                [*relatives_by_sense[sense], *checked]
            )
        collected.update(lemma_counts)
        frontiers = {
            sense: synsets
            for sense, synsets in frontiers.items()
            if synsets and not get_kept_relatives(relatives_by_sense[sense])
        }
        candidates = {sense: [] for sense in frontiers}
        relation = "similar" if entry.pos == "a" else "ancestor"
    return apply_user_overrides(entry, relatives_by_sense)


def _check_relative(
    relative: Relative, entry: Entry, lemma_counts: Counter[str], collected: set[str]
) -> Relative:
    reason = get_conflict_reason(relative.word, entry, lemma_counts)
    if reason is None and " " in relative.word:
        reason = "a phrase"
    elif reason is None and to_lemma(relative.word) in collected:
        reason = "already collected"
    return replace(relative, dropped=reason)


def _get_synset_words(wordnet: WordNet, synsets: Iterable[int], relation: str) -> list[Relative]:
    words = (word for synset in synsets for word in wordnet.get_words(synset))
    return [Relative(word.replace("_", " "), relation) for word in words]
