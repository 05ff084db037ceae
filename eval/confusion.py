"""The confusion matrix of one word."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kinsense.formats.corpora.sense_keys import parse_sense_key
from kinsense.lexicon.wordnet import to_lemma

from .cases import Answer, Case

COMPOUND = "compound"
WRONG_COMPOUND = "wrong compound"
NO_ANSWER = "no answer"


class Confusion(NamedTuple):
    """The confusion matrix of one word.

    An instance with several gold senses counts under the predicted one if that is gold, else under
    the first. All senses of other lemmas (*art gallery*, *arts*) have the label `compound`.

    Attributes:
        gold: The row labels.
        answered: The column labels.
        counts: Instance counts, shape (len(gold), len(answered)).
    """

    gold: list[str]
    answered: list[str]
    counts: list[list[int]]


def count_confusions(case_answers: Sequence[tuple[Case, Answer]]) -> Confusion:
    entry = case_answers[0][0].entry

    def get_label(sense: str) -> str:
        parsed = parse_sense_key(sense)
        return COMPOUND if parsed and parsed[0] != to_lemma(entry.word) else sense

    pair_counts: Counter[tuple[str, str]] = Counter()
    for case, answer in case_answers:
        column = get_label(answer.sense or NO_ANSWER)
        if answer.sense in case.gold:
            pair_counts[column, column] += 1
        else:
            row = get_label(case.gold[0])
            pair_counts[row, WRONG_COMPOUND if row == column else column] += 1
    rows, columns = ({pair[axis] for pair in pair_counts} for axis in (0, 1))
    entry_senses = [sense.id for sense in entry.senses if sense.id in rows | columns]
    gold = entry_senses + sorted(rows - set(entry_senses))
    predicted = entry_senses + sorted(
        columns - set(entry_senses), key=lambda name: (name == NO_ANSWER, name)
    )
    return Confusion(
        gold, predicted, [[pair_counts[row, column] for column in predicted] for row in gold]
    )
