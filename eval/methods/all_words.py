"""Evaluation of methods that run through the all-words `Tagger`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from kinsense.allwords import Reason, Sentence, TaggedToken, Tagger, Token
from kinsense.core.progress import track_progress
from kinsense.formats.corpora.types import AnnotatedDocument, AnnotatedSentence, AnnotatedToken
from kinsense.lexicon.senses import NONE_OF_THESE
from kinsense.lexicon.wordnet import to_lemma
from kinsense.text.pos_tagger import tag_sentences, wordnet_pos
from kinsense.text.types import Occurrence

from ..cases import Answer, Case, Task
from ..config import EvaluationConfig
from .names import MEASURES


def build_tagger(task: Task, method: str, config: EvaluationConfig) -> Tagger:
    options = {"usemono": True, "trace": task.restricted, **config.tagger_options}
    return Tagger(
        method,
        senses=config.inventory,
        index=config.index,
        fast=config.fast,
        seed=config.seed,
        **options,
    )


def run_tagger(task: Task, method: str, config: EvaluationConfig) -> list[Answer]:
    """Tag whole documents with the data's lemmas and POS, and return one answer per case."""
    tagger = build_tagger(task, method, config)
    # Lexical-sample ids may repeat across words, so case indices serve as ids.
    case_ids = [case.id if task.documents else str(index) for index, case in enumerate(task.cases)]
    cases = dict(zip(case_ids, task.cases, strict=True))
    documents = [
        document
        for document in task.documents or _build_context_documents(task.cases)
        if any(token.id in cases for token in _iter_targets(document))
    ]
    results = tagger.pipe(map(_to_tagger_sentences, documents), workers=config.workers)
    answers = {}
    for tagged, document in zip(
        results, track_progress(documents, f"Tagging with {method}"), strict=True
    ):
        tokens = chain.from_iterable(sentence.tokens for sentence in tagged)
        for target, token in zip(_iter_targets(document), tokens, strict=True):
            if target.id in cases:
                answers[target.id] = convert_to_answer(token, cases[target.id], method)
    return [answers[case_id] for case_id in case_ids]


def _iter_targets(document: AnnotatedDocument) -> Iterator[AnnotatedToken]:
    return (token for sentence in document.sentences for token in sentence.tokens if token.id)


def _to_tagger_sentences(document: AnnotatedDocument) -> list[Sentence]:
    """Strip the gold labels. As in the thesis, context windows contain only the targets."""
    sentences, offset = [], 0
    for line, (text, tokens) in enumerate(document.sentences, 1):
        targets = [
            Token(token.start, token.end, token.lemma and to_lemma(token.lemma), token.pos)
            for token in tokens
            if token.id
        ]
        sentences.append(Sentence(text, targets, offset, line))
        offset += len(text) + 1
    return sentences


def convert_to_answer(token: TaggedToken, case: Case, method: str) -> Answer:
    if token.reason == Reason.NONE_OF_THESE:
        return Answer(NONE_OF_THESE, token.score)
    if token.sense and method in MEASURES and len(case.entry.senses) == 1 and not token.trace:
        return Answer(token.sense, math.inf)  # Monosemous: certain at any relatedness.
    if token.sense is None or token.trace is None:
        return Answer(token.sense, token.score)
    candidate_ids = {sense.id for sense in case.entry.senses}
    scores = {
        sense.sense: sense.score for sense in token.trace.senses if sense.sense in candidate_ids
    }
    if not scores:
        return Answer(token.sense if token.sense in candidate_ids else None, token.score)
    best_sense = max(scores, key=scores.__getitem__)
    if method in MEASURES:
        return (
            Answer(best_sense, scores[best_sense])
            if scores[best_sense] > 0 or token.fallback
            else Answer()
        )
    # Move the probability of the excluded senses, but not that of "no sense fits", to the rest.
    listed_probability = sum(sense.score for sense in token.trace.senses)
    return Answer(best_sense, listed_probability * scores[best_sense] / (sum(scores.values()) or 1))


def _build_context_documents(cases: Sequence[Case]) -> Iterable[AnnotatedDocument]:
    """Convert each lexical-sample case to one sentence with POS-tagged content words."""
    lines = [_crop_to_line(case.occurrence or Occurrence("", 0, 0)) for case in cases]
    tagged = tag_sentences(line.text for line in lines)
    for index, (case, (text, start, end), words) in enumerate(
        zip(cases, lines, tagged, strict=True)
    ):
        tokens = [
            AnnotatedToken(token_start, token_end, None, pos, "context")
            for token_start, token_end, penn_tag in words
            if (pos := wordnet_pos(penn_tag)) and (token_end <= start or token_start >= end)
        ]
        tokens.append(AnnotatedToken(start, end, case.entry.word, case.entry.pos, str(index)))
        tokens.sort(key=lambda token: token.start)
        yield AnnotatedDocument(case.id, (AnnotatedSentence(text, tuple(tokens)),))


def _crop_to_line(occurrence: Occurrence) -> Occurrence:
    text, start, end = occurrence
    line_start = text.rfind("\n", 0, start) + 1
    return Occurrence(
        text[line_start:end] + text[end:].partition("\n")[0], start - line_start, end - line_start
    )
