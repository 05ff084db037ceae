"""Explains why a relative that the user supplied gave no rows."""

from collections.abc import Iterable
from itertools import islice

from kinsense.core.progress import track_progress
from kinsense.formats.rows import RELATIVE, Row
from kinsense.lexicon import Sense
from kinsense.lexicon.wordnet import to_lemma

from ..pipeline import WordJob
from ..relatives.base import Relative
from ..relatives.inspection import find_relatives
from ..retrieval.extraction import InstanceExtractor
from ..retrieval.sentences import SentenceRetriever

_SAMPLE_SIZE = 32  # Sentences read per relative.


def explain_unused_relatives(job: WordJob, rows: Iterable[Row]) -> dict[str, str]:
    """Return the reason that each added or listed relative has none of `rows`, by relative."""
    entry = job.entry
    used_lemmas = {to_lemma(row.relative) for row in rows if row.relative}
    unused_lemmas = [
        set(map(to_lemma, (*(sense.relatives or ()), *sense.added)))
        - {*map(to_lemma, sense.excluded), *used_lemmas}
        for sense in entry.senses
    ]
    if not any(unused_lemmas):
        return {}
    relatives_by_sense = find_relatives(entry, job.settings.method, job.wordnet)
    unused_relatives = [
        (sense, relative)
        for sense, lemmas, relatives in zip(
            entry.senses, unused_lemmas, relatives_by_sense, strict=True
        )
        for relative in (*relatives.kept, *relatives.dropped)
        if to_lemma(relative.word) in lemmas
    ]
    return {
        relative.word: _explain_relative(job, sense, relative)
        for sense, relative in track_progress(unused_relatives, "Checking unused relatives")
    }


def _explain_relative(job: WordJob, sense: Sense, relative: Relative) -> str:
    if relative.dropped:
        return f"it is dropped: {relative.dropped}"
    if RELATIVE not in job.settings.kinds:
        return "the settings exclude rows from relatives"
    is_contextual = job.settings.family == "contextual"
    retriever = SentenceRetriever(job.index, job.settings.seed)
    extractor = InstanceExtractor(job.entry, retriever, job.wordnet, strict=is_contextual)
    results = list(islice(extractor.substitute_relative(sense, relative), _SAMPLE_SIZE))
    if not results:
        return "the corpus does not contain it"
    if not any(results):
        reasons = ", ".join(reason for reason, _ in extractor.drops.counts.most_common(3))
        return f"its sentences were dropped: {reasons}"
    if is_contextual:
        return "its sentences scored too low, or the sense has enough rows without them"
    return "the sense reached its row limit without it"
