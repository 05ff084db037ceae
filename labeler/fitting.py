"""Trains a model directly from words, without an intermediate dataset."""

from functools import partial
from typing import Any

from kinsense.classifier import Model, train
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import CONTEXTUAL
from kinsense.core.parallel import Workers
from kinsense.core.progress import track_progress
from kinsense.formats import Dataset
from kinsense.indexer import CorpusIndex
from kinsense.indexer.index import open_index
from kinsense.lexicon import Entry, Inventory, WordNet
from kinsense.lexicon.inventory import as_inventory

from .config import DEFAULT_PER_SENSE, LabelSettings
from .datasets import Labeler, Words
from .pipeline import WordJob, label_word
from .scheduling import choose_worker_count


def fit_model(
    entries: Words,
    index: CorpusIndex | StrPath | None = None,
    method: str = CONTEXTUAL,
    *,
    senses: Inventory | StrPath | None = None,
    per_sense: int | None = DEFAULT_PER_SENSE,
    seed: int = 0,
    fast: bool = False,
    workers: Workers | None = None,
) -> Model:
    """Generate each word's training data, and train a model on it.

    Args:
        entries: A word such as `bank` or `bank.v`, an `Entry`, or an iterable of those.
        index: A `CorpusIndex` or its directory. Required for `p1`, `p2` and `p3` only.
        method: One of `METHODS`.
        per_sense: The maximum number of rows of the largest sense. None takes every match.
        seed: Seeds the order of sentences and all sampling.
        fast: Whether `contextual` uses the small encoder.
        senses: A senses file or an `Inventory`. Default: WordNet's senses.
        workers: Where words are labelled. Default: as many processes as the work justifies.

    Returns:
        One model for all the words.

    Raises:
        InputError: An option is invalid, a word is unknown, or `method` requires `index`.
    """
    settings = LabelSettings(method, per_sense, seed=seed, fast=fast)
    method, inventory = settings.method, as_inventory(senses)
    entries = [entries] if isinstance(entries, str | Entry) else entries
    words = [inventory.entry(entry) if isinstance(entry, str) else entry for entry in entries]
    wordnet_version = inventory.wordnet.version
    if not words:
        return Model({}, method, wordnet_version, wordnet_database=inventory.wordnet)
    if settings.family == "baseline":
        return train(method=method, senses=inventory, entries=words, seed=seed)
    corpus_index = None if index is None else open_index(index)
    workers = choose_worker_count(workers, method, len(words))
    if method == CONTEXTUAL:
        fitted_estimators = workers.map(
            partial(_fit_contextual, corpus_index, inventory.wordnet, settings), words
        )
        estimators = dict(
            zip(words, track_progress(fitted_estimators, "Training", len(words)), strict=True)
        )
        metadata = {"fast": fast, "seed": seed}
        return Model(
            estimators,
            method,
            wordnet_version,
            corpus_index.fingerprint if corpus_index else None,
            metadata,
            wordnet_database=inventory.wordnet,
        )
    if corpus_index is None:
        raise InputError(
            f"Method {method} requires an index. Run `kinsense index`, and pass --index."
        )
    labeler = Labeler(corpus_index, senses=inventory, method=method, per_sense=per_sense, seed=seed)
    jobs = labeler.create_jobs(words)
    models = workers.map(partial(_fit_thesis, labeler.header), jobs)
    return Model.merge(track_progress(models, "Training", len(jobs)))


def _fit_contextual(
    index: CorpusIndex | None, wordnet: WordNet, settings: LabelSettings, entry: Entry
) -> Any:
    from kinsense.classifier import ContextualClassifier
    from kinsense.contextual import WordModel

    from .scoring.sampling import adapt_model

    classifier = ContextualClassifier(entry, settings.fast, wordnet=wordnet).fit()
    if index is not None:
        assert isinstance(classifier.model_, WordModel)
        adapt_model(classifier.model_, index, wordnet, seed=settings.seed)
    return classifier


def _fit_thesis(header: dict[str, Any], job: WordJob) -> Model:
    dataset, inventory = Dataset(label_word(job).rows, header), Inventory(wordnet=job.wordnet)
    method, seed = job.settings.method, job.settings.seed
    return train(dataset, method=method, senses=inventory, entries=[job.entry], seed=seed)
