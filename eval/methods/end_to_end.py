"""End-to-end evaluation: the tagger reads raw text, and its tokens are aligned by span."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from kinsense.allwords import TaggedToken
from kinsense.core.progress import track_progress
from kinsense.formats.corpora.types import AnnotatedDocument

from ..cases import Answer, Task
from ..config import EvaluationConfig
from .all_words import build_tagger, convert_to_answer

END_TO_END_NOTE = (
    "End to end: {methods} tagged the raw text, without the gold sentences, tokens, lemmas or "
    "parts of speech. The other rows use the gold tokens."
)


def join_sentences(document: AnnotatedDocument) -> tuple[str, list[int]]:
    """Return the document as one paragraph, and the start offset of each sentence in it."""
    texts = [sentence.text for sentence in document.sentences]
    offsets = accumulate((len(text) + 1 for text in texts), initial=0)
    return " ".join(texts), list(offsets)[:-1]


def run_on_raw_text(task: Task, method: str, config: EvaluationConfig) -> list[Answer]:
    """Tag the detokenized documents, and answer each case with the token at its span."""
    cases = {case.id: case for case in task.cases}
    documents = [
        document
        for document in task.documents
        if any(token.id in cases for sentence in document.sentences for token in sentence.tokens)
    ]
    texts = (join_sentences(document)[0] for document in documents)
    results = build_tagger(task, method, config).pipe(texts, workers=config.workers)
    answers = {}
    for tagged, document in zip(
        results, track_progress(documents, f"Tagging raw text with {method}"), strict=True
    ):
        tokens = [token for sentence in tagged for token in sentence.tokens]
        for sentence, offset in zip(document.sentences, join_sentences(document)[1], strict=True):
            for target in sentence.tokens:
                if target.id in cases:
                    token = find_aligned_token(tokens, offset + target.start, offset + target.end)
                    answers[target.id] = (
                        convert_to_answer(token, cases[target.id], method) if token else Answer()
                    )
    return [answers[case.id] for case in task.cases]


def find_aligned_token(tokens: Sequence[TaggedToken], start: int, end: int) -> TaggedToken | None:
    """Return the token that overlaps the span most, preferring tokens that have a sense.

    A sense key includes its lemma, so a token with the wrong extent counts as a wrong answer.
    """
    first = bisect_right(tokens, start, key=lambda token: token.end)
    stop = bisect_left(tokens, end, key=lambda token: token.start)
    return max(
        tokens[first:stop],
        key=lambda token: (token.sense is not None, min(token.end, end) - max(token.start, start)),
        default=None,
    )
