"""The relatives of `contextual`: near in WordNet, and monosemous or with a dominant sense."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet, to_lemma

from .base import Relative, RelativesBySense, apply_user_overrides, get_sense_synsets
from .restrictions import get_restriction

# In order of distance. A word related to two senses is assigned to the nearer one.
RELATIONS = ("synonym", "hyponym", "similar", "hypernym", "descendant", "sibling")
MIN_DOMINANT_SENSE_PROBABILITY = 0.6
MAX_RELATIVES = 160  # Per sense. Many are too rare to occur in a corpus.


def select_contextual_relatives(entry: Entry, wordnet: WordNet) -> RelativesBySense:
    """Return each sense's relatives, nearest first, including the dropped ones."""
    candidates = {
        sense.id: _collect_candidates(wordnet, get_sense_synsets(sense, wordnet))
        for sense in entry.senses
    }
    min_distances: dict[str, int] = {}
    lemma_counts = Counter[tuple[str, int]]()
    for relatives in candidates.values():
        for lemma, relative in relatives.items():
            if not relative.dropped:
                distance = RELATIONS.index(relative.relation)
                min_distances[lemma] = min(distance, min_distances.get(lemma, distance))
                lemma_counts[lemma, distance] += 1

    relatives_by_sense: RelativesBySense = {sense: [] for sense in candidates}
    target_lemmas = set(map(to_lemma, entry.spellings))
    for sense, relatives in candidates.items():
        remaining_count = MAX_RELATIVES
        for lemma, relative in relatives.items():
            distance = RELATIONS.index(relative.relation)
            if lemma in target_lemmas:
                continue
            if relative.dropped:
                reason: str | None = relative.dropped
            elif distance > min_distances[lemma] or lemma_counts[lemma, distance] > 1:
                reason = "shared with another sense"
            else:
                reason = None if remaining_count > 0 else "enough nearer relatives"
                remaining_count -= 1
            relatives_by_sense[sense].append(replace(relative, dropped=reason))
    return {
        sense: [
            replace(r, dropped=r.dropped or get_restriction(wordnet, r.word, entry.pos))
            for r in relatives
        ]
        for sense, relatives in apply_user_overrides(entry, relatives_by_sense).items()
    }


def _collect_candidates(wordnet: WordNet, synsets: list[int]) -> dict[str, Relative]:
    candidates: dict[str, Relative] = {}
    for relation, synset in _iter_related_synsets(wordnet, synsets):
        for word in wordnet.get_words(synset):
            lemma = to_lemma(word)
            if lemma not in candidates or candidates[lemma].dropped:
                relative = Relative(
                    word.replace("_", " "), relation, _get_rejection_reason(wordnet, synset, word)
                )
                candidates[lemma] = (
                    candidates.get(lemma, relative) if relative.dropped else relative
                )
    return dict(sorted(candidates.items(), key=lambda item: RELATIONS.index(item[1].relation)))


def _iter_related_synsets(wordnet: WordNet, synsets: list[int]) -> Iterator[tuple[str, int]]:
    def follow_relations(sources: list[int], *relations: str) -> list[int]:
        return [
            target
            for source in sources
            for target in wordnet.get_related_synsets(source, *relations)
        ]

    hyponyms, hypernyms = (
        follow_relations(synsets, "hyponym"),
        follow_relations(synsets, "hypernym"),
    )
    similar = follow_relations(synsets, "similar", "verb_group")
    siblings = follow_relations(hypernyms, "hyponym") + follow_relations(similar, "similar")
    # Only a proper name can substitute for a proper name.
    siblings += follow_relations(follow_relations(synsets, "instance_hypernym"), "instance_hyponym")
    groups = (
        synsets,
        hyponyms,
        similar,
        hypernyms,
        follow_relations(hyponyms, "hyponym"),
        siblings,
    )
    for relation, group in zip(RELATIONS, groups, strict=True):
        # Frequent synsets first, since they are more likely to occur in a corpus.
        for synset in sorted(group, key=lambda synset: -wordnet.synset_tag_counts[synset]):
            yield relation, synset


def _get_rejection_reason(wordnet: WordNet, synset: int, word: str) -> str | None:
    if len(word) < 3:
        return "too short"
    senses = wordnet.get_senses(to_lemma(word), wordnet.get_pos(synset))
    counts = {
        wordnet.get_synset(s): wordnet.sense_tag_counts[s] + 0.5 / n
        for n, s in enumerate(senses, 1)
    }
    return (
        None
        if counts.get(synset, 0) >= MIN_DOMINANT_SENSE_PROBABILITY * sum(counts.values())
        else "ambiguous"
    )
