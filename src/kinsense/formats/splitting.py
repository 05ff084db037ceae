"""The train/test split: by document, before oversampling, with training rows for every sense."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kinsense.core.errors import InputError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.formats.balancing import remove_oversampling, resample_rows
from kinsense.formats.rows import Row

_SenseKey = tuple[str, str, str]  # The word, its part of speech and the sense.
_EXACT_BALANCES = ("uniform", "wordnet")  # A split of documents would disturb these proportions.


def is_held_out(row: Row, test_share: float, seed: int = 0) -> bool:
    """Assign a row to the test set or the training set, by a hash of its document id.

    The assignment is the same in every dataset. A row with no document is hashed by its sentence.
    `Dataset.split` departs from it only to give a sense its first training rows.

    Args:
        row: The row to assign.
        test_share: Expected fraction of documents in the test set, in (0, 1).
        seed: Seed of the hash.

    Returns:
        True for the test set.

    Raises:
        InputError: `test_share` is out of range.
    """
    check_test_share(test_share)
    return int(compute_fingerprint(seed, _get_document(row)), 16) < test_share * 2**64


def check_test_share(test_share: float) -> None:
    """Raise InputError unless `test_share` is in (0, 1)."""
    if not 0 < test_share < 1:
        raise InputError(f"test_share must be between 0 and 1, exclusive; got {test_share}.")


class Splitter:
    """Splits a dataset whole or word by word, with the same result.

    Args:
        all_rows: Every row of the dataset, iterated once. Words share documents, so a document
            that one sense needs for training is a training document for all words.
        test_share: Expected fraction of documents in the test set, in (0, 1).
        seed: Seed of the assignment and of the oversampling.
        balance: The `balance` setting that produced the rows, if any.
    """

    def __init__(
        self, all_rows: Iterable[Row], test_share: float, seed: int, balance: str | None
    ) -> None:
        check_test_share(test_share)
        self._test_share = test_share
        self._seed = seed
        self._balance = balance
        self._required_documents = self._find_required_documents(all_rows)

    def split_rows(self, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
        """Return the training and test rows of one or more whole words."""
        distinct_rows = remove_oversampling(rows)
        training_rows: list[Row] = []
        test_rows: list[Row] = []
        for row in distinct_rows:
            is_required = _get_document(row) in self._required_documents
            is_test_row = not is_required and is_held_out(row, self._test_share, self._seed)
            (test_rows if is_test_row else training_rows).append(row)
        sizes = Counter(map(_get_sense_key, rows))
        if self._balance not in _EXACT_BALANCES:
            duplicate_counts = sizes - Counter(map(_get_sense_key, distinct_rows))
            oversampled_words = {key[:2] for key in duplicate_counts}
            sizes = Counter({key: n for key, n in sizes.items() if key[:2] in oversampled_words})
        return self._oversample(training_rows, sizes), test_rows

    def _find_required_documents(self, rows: Iterable[Row]) -> set[str]:
        """Return held-out documents that together cover the senses with no training rows."""
        covered_senses: set[_SenseKey] = set()
        documents_by_sense: dict[_SenseKey, set[str]] = {}
        for row in rows:
            if (key := _get_sense_key(row)) in covered_senses:
                continue
            if is_held_out(row, self._test_share, self._seed):
                documents_by_sense.setdefault(key, set()).add(_get_document(row))
            else:
                covered_senses.add(key)
                documents_by_sense.pop(key, None)
        required_documents: set[str] = set()
        for _, documents in sorted(documents_by_sense.items()):
            if required_documents.isdisjoint(documents):
                required_documents.add(min(documents))
        return required_documents

    def _oversample(self, rows: list[Row], sizes: Counter[_SenseKey]) -> list[Row]:
        """Restore the proportions of `sizes` in each word, relative to its largest sense."""
        groups: dict[_SenseKey, list[Row]] = {}
        last_indices: dict[_SenseKey, int] = {}
        for index, row in enumerate(rows):
            if (key := _get_sense_key(row)) in sizes:
                groups.setdefault(key, []).append(row)
                last_indices[key] = index
        largest: dict[tuple[str, str], tuple[int, int]] = {}
        for key, group in groups.items():
            largest[key[:2]] = max(largest.get(key[:2], (0, 0)), (sizes[key], len(group)))
        duplicates_by_index = {}
        for key, group in groups.items():
            largest_size, training_size = largest[key[:2]]
            size = max(len(group), round(sizes[key] * training_size / largest_size))
            resampled_rows = resample_rows(group, size, self._seed)
            duplicates_by_index[last_indices[key]] = resampled_rows[len(group) :]
        return [r for i, row in enumerate(rows) for r in (row, *duplicates_by_index.get(i, ()))]


def _get_document(row: Row) -> str:
    return row.doc or row.original or row.text


def _get_sense_key(row: Row) -> _SenseKey:
    return row.word, row.pos, row.sense
