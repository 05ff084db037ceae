"""Explains why a word has no rows."""

from kinsense.formats.rows import OWN, RELATIVE
from kinsense.indexer import CorpusIndex
from kinsense.lexicon.inflection import get_entry_forms

from .config import LabelSettings
from .results import LabelledWord

_UNLISTED = "fits no listed sense"
_BELOW_FLOOR = "below the confidence floor"


def explain_missing_rows(word: LabelledWord, index: CorpusIndex, settings: LabelSettings) -> str:
    """Return the cause and the remedy for a `word` that has no rows."""
    occurrence_count = index.count(get_entry_forms(word.entry))
    corpus = (
        f"the documents with {' and '.join(index.conditions)}" if index.conditions else "the corpus"
    )
    if occurrence_count:
        causes = [f"the word occurs {_format_count(occurrence_count, 'time')} in {corpus}"]
    else:
        causes = [f"the word does not occur in {corpus}"]
    remedies = []
    if occurrence_count and OWN not in settings.kinds:
        causes.append("only `relative` rows are generated")
        remedies.append("Use method contextual, with `own` rows, to label the word's occurrences.")
    if word.drops:
        counts = ", ".join(f"{reason} {count:,}" for reason, count in word.drops.items())
        causes.append(f"every candidate sentence was dropped ({counts})")
    elif RELATIVE in settings.kinds and not (occurrence_count and OWN in settings.kinds):
        causes.append("no usable relative of its senses occurs there")
    elif word.empty_reasons:
        causes += dict.fromkeys(word.empty_reasons.values())
    if _BELOW_FLOOR in word.drops:
        remedies.append(f"Lower min_confidence, which is {settings.min_confidence:g}.")
    if _UNLISTED in word.drops:
        remedies.append(f"To find the missing senses, run: kinsense profile {word.entry.name}")
    default_remedy = "Relax the conditions." if index.conditions else "Index more text."
    return f"{'; '.join(causes)}. {' '.join(remedies) or default_remedy}"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
