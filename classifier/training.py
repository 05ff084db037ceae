"""Model training from generated rows, user-labeled rows, or sense definitions alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Protocol

from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.headers import check_wordnet
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import CONTEXTUAL, FIRST_SENSE, RANDOM, get_method, list_methods
from kinsense.core.progress import logger, track_progress
from kinsense.formats import GIVEN, Dataset, Row, read_dataset
from kinsense.formats.balancing import resample_by_wordnet_counts
from kinsense.lexicon.inventory import Inventory, as_inventory
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet

from .estimators.baselines import FirstSense, RandomSense
from .estimators.thesis import ThesisClassifier
from .labels import LabelResolver, is_senseval_path
from .model import Model
from .prediction import Estimator

LEARNERS = list_methods(family="learner")
FEATURES = ("windows", "words", "vectors")
METHODS = list_methods("train")
DEFAULT_FEATURES = "vectors"
_BALANCED_METHODS = tuple(name for name in METHODS if get_method(name).default_balance == "wordnet")

RowSource = Dataset | StrPath | Iterable[Row]


class Corrections(Protocol):
    """The methods of `kinsense.labeler.Corrections` that training calls."""

    def get_word_names(self) -> list[str]: ...

    def extend_inventory(self, inventory: Inventory) -> Inventory: ...

    def apply(self, entry: Entry) -> Entry: ...

    def correct_rows(self, entry: Entry, rows: Sequence[Row] = (), seed: int = 0) -> list[Row]: ...


def train(
    rows: RowSource = (),
    *,
    method: str = CONTEXTUAL,
    senses: Inventory | StrPath | None = None,
    entries: Entry | str | Iterable[Entry | str] = (),
    given: RowSource = (),
    key: StrPath | None = None,
    corrections: Corrections | None = None,
    features: str | None = None,
    fast: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
) -> Model:
    """Train one estimator per word.

    Args:
        rows: A dataset, rows, or the path of a dataset or Senseval file.
        method: One of `METHODS`, in any letter case.
        senses: A senses file, or an `Inventory`, whose WordNet the model then uses.
        entries: The word or words to train. Defaults to those of the rows, else those of `senses`.
        given: User-labeled rows, in any form that `rows` accepts. They override generated rows
            for the same occurrence.
        key: The answer key of the Senseval file.
        corrections: Review decisions to apply to the rows and senses of the trained words.
        features: One of `FEATURES`, for a method in `LEARNERS`. Defaults to `"vectors"`.
        fast: Whether to use the small encoder.
        seed: The seed for resampling and for randomized methods.
        encoding: The text encoding of dataset files.

    Returns:
        The trained model.

    Raises:
        InputError: An option or a label is invalid, or the method lacks the rows it requires.
        UnknownWordError: The inventory lacks a word.
        StoreError: A dataset was generated with another WordNet version.
    """
    method, features = _resolve_method_and_features(method, features)
    if key and not any(
        isinstance(source, str | PathLike) and is_senseval_path(source) for source in (rows, given)
    ):
        raise InputError(f"key={str(key)!r} requires a Senseval file. Pass one, or omit the key.")
    inventory = as_inventory(senses)
    if corrections:
        inventory = corrections.extend_inventory(inventory)
    entries = [entries] if isinstance(entries, Entry | str) else list(entries)
    explicit_entries = [entry for entry in entries if isinstance(entry, Entry)]

    def load_dataset(
        source: RowSource, header_entries: Sequence[Entry], key_path: StrPath | None
    ) -> Dataset:
        if not isinstance(source, str | PathLike):
            return source if isinstance(source, Dataset) else Dataset(list(source))
        if is_senseval_path(source):
            return LabelResolver(inventory, explicit_entries, header_entries).read_senseval_dataset(
                source, key_path
            )
        if not (dataset := read_dataset(source, encoding)):
            raise InputError(f"{source} has no rows. Pass a dataset written by `kinsense label`.")
        return dataset

    generated = load_dataset(rows, (), None if given else key)
    user_labeled = load_dataset(given, generated.entries, key)
    for dataset in (generated, user_labeled):
        check_wordnet(dataset.header, dataset.source, inventory.wordnet)
    resolver = LabelResolver(
        inventory, explicit_entries, (*user_labeled.entries, *generated.entries)
    )
    generated_rows, user_rows = (
        _group_rows_by_entry(dataset, resolver) for dataset in (generated, user_labeled)
    )
    target_entries = [
        resolver.get_entry(entry, None) if isinstance(entry, str) else entry for entry in entries
    ]
    custom_entries = [
        resolver.get_entry(entry.word, entry.pos) for entry in inventory.custom_entries
    ]
    target_entries = target_entries or [*generated_rows, *user_rows] or custom_entries
    if corrections:
        target_entries = target_entries or _find_reviewed_entries(corrections, resolver)
        generated_rows = {entry: generated_rows.get(entry, []) for entry in target_entries}
        generated_rows = _apply_corrections(generated_rows, corrections, seed)
        user_rows = _apply_corrections(user_rows, corrections, seed)
        target_entries = list(generated_rows)
    if not target_entries:
        raise InputError("There is nothing to train on. Pass a dataset, a senses file or a word.")
    has_rows = generated or user_labeled or any(generated_rows.values())
    if not (has_rows or explicit_entries) and get_method(method).needs_rows:
        raise InputError(f"Method {method!r} needs a dataset. Pass one, or use contextual.")

    dataset_settings = generated.header.get("settings", {})
    rebalance = (
        method in _BALANCED_METHODS and dataset_settings.get("method") not in _BALANCED_METHODS
    )
    estimators: dict[Entry, Estimator] = {}
    row_counts = {}
    for entry in track_progress(dict.fromkeys(target_entries), "Training"):
        # Confidence 1 marks a reviewed row, which resampling must not discard.
        entry_rows = [row for row in generated_rows.get(entry, []) if row.confidence != 1]
        reviewed_rows = [row for row in generated_rows.get(entry, []) if row.confidence == 1]
        if rebalance and any(row.kind != GIVEN for row in entry_rows):
            entry_rows = resample_by_wordnet_counts(entry_rows, entry, seed)
        entry_rows = _merge_rows(_merge_rows(entry_rows, reviewed_rows), user_rows.get(entry, []))
        estimators[entry] = _fit_estimator(
            entry, entry_rows, method, features, fast, seed, inventory.wordnet
        )
        row_counts[entry.name] = dict(Counter(row.sense for row in entry_rows))
    settings = {"features": features, "fast": fast, "seed": seed, "dataset": dataset_settings}
    corpus = generated.header.get("corpus")
    wordnet = inventory.wordnet
    sources = (rows, given, key, senses)
    input_paths = tuple(
        Path(path).absolute() for path in sources if isinstance(path, str | PathLike)
    )
    return Model(
        estimators,
        method,
        wordnet.version,
        corpus,
        settings,
        row_counts,
        wordnet_database=wordnet,
        input_paths=input_paths,
    )


def _resolve_method_and_features(method: str, features: str | None) -> tuple[str, str | None]:
    """Return the normalized names, or raise one error that reports every invalid value."""
    errors = []
    try:
        method = get_method(method, "train").name
    except InputError as error:
        errors.append(str(error))
    else:
        if features and method not in LEARNERS:
            errors.append(
                f"features={features!r} does not apply to method {method!r}. "
                f"Omit it, or choose a method from {', '.join(LEARNERS)}."
            )
    if features and features.lower() not in FEATURES:
        errors.append(f"Unknown features {features!r}. Choose from {', '.join(FEATURES)}.")
    if errors:
        raise InputError(" ".join(errors))
    return method, (features or DEFAULT_FEATURES).lower() if method in LEARNERS else None


def _group_rows_by_entry(dataset: Dataset, resolver: LabelResolver) -> dict[Entry, list[Row]]:
    # Keyed by name, because hashing an entry hashes all of its senses.
    groups: dict[str, tuple[Entry, list[Row]]] = {}
    for row in dataset:
        entry, resolved = resolver.resolve_row(row, dataset.source)
        groups.setdefault(entry.name, (entry, []))[1].append(resolved)
    return dict(groups.values())


def _apply_corrections(
    rows_by_entry: dict[Entry, list[Row]], corrections: Corrections, seed: int
) -> dict[Entry, list[Row]]:
    return {
        corrections.apply(entry): corrections.correct_rows(entry, rows, seed)
        for entry, rows in rows_by_entry.items()
    }


def _find_reviewed_entries(corrections: Corrections, resolver: LabelResolver) -> list[Entry]:
    """Return the entries that `corrections` alone has rows or added senses for."""
    entries = []
    for name in corrections.get_word_names():
        word, _, pos = name.rpartition(".")
        try:
            entries.append(resolver.get_entry(word, pos))
        except UnknownWordError:
            logger.warning("Skipped the reviews of %s. Pass the senses file that defines it.", name)
    return [entry for entry in entries if entry.custom or corrections.correct_rows(entry)]


def _merge_rows(generated: list[Row], user_labeled: list[Row]) -> list[Row]:
    """Concatenate the rows. A user's label replaces a generated one for the same occurrence."""
    user_occurrences = {row.occurrence for row in user_labeled}
    retained_rows = (
        [row for row in generated if row.occurrence not in user_occurrences]
        if user_labeled
        else generated
    )
    return retained_rows + [replace(row, kind=GIVEN) for row in user_labeled]


def _fit_estimator(
    entry: Entry,
    rows: Sequence[Row],
    method: str,
    features: str | None,
    fast: bool,
    seed: int,
    wordnet: WordNet,
) -> Estimator:
    senses = [row.sense for row in rows]
    if method == CONTEXTUAL:
        from .estimators.contextual import ContextualClassifier

        return ContextualClassifier(entry, fast=fast, wordnet=wordnet).fit(rows)
    if method == FIRST_SENSE:
        return FirstSense(entry)
    if method == RANDOM:
        return RandomSense(entry, seed)
    if not rows:
        logger.warning("%s has no rows, so its first sense will answer.", entry.name)
        return FirstSense(entry)
    if features is None or (method, features) == ("knn", "windows"):
        return ThesisClassifier(entry, method == "p3").fit(rows, group_duplicates=method != "p1")
    from .estimators.sense_classifier import SenseClassifier

    return SenseClassifier(entry, method, features, fast=fast, seed=seed).fit(rows, senses)
