"""Greedy compound detection, equivalent to that of WordNet::Tools."""

from collections.abc import Iterator, Sequence
from functools import cache

from kinsense.lexicon.wordnet import WordNet


@cache
def _build_prefix_table(wordnet: WordNet) -> dict[str, bool]:
    """Map each word prefix of a compound to whether it is itself a compound."""
    compounds = [entry[:-2] for entry in wordnet.entries if "_" in entry]
    prefixes = {}
    for compound in compounds:
        while compound := compound.rpartition("_")[0]:
            prefixes[compound] = False
    return prefixes | dict.fromkeys(compounds, True)


def join_compounds(wordnet: WordNet, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Yield (first index, last index, spelling) for each longest compound or single word."""
    prefixes = _build_prefix_table(wordnet)
    first = 0
    while first < len(words):
        last = index = first
        longest = prefix = words[first]
        while prefix in prefixes and (index := index + 1) < len(words):
            prefix = f"{prefix}_{words[index]}"
            if prefixes.get(prefix):
                last, longest = index, prefix
        yield first, last, longest
        first = last + 1
