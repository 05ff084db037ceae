"""The entry points of labelling: datasets in memory, or written to files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from kinsense.core.errors import InputError
from kinsense.core.io.artifacts import CARD
from kinsense.core.io.headers import get_wordnet_fields
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import InputPaths, check_distinct_outputs, check_output
from kinsense.core.methods import CONTEXTUAL
from kinsense.core.parallel import Workers
from kinsense.core.progress import track_progress
from kinsense.formats import (
    Dataset,
    DatasetCard,
    Row,
    card_path,
    check_dataset_output,
    dataset_header,
)
from kinsense.formats.dataset_writer import stage_rows
from kinsense.formats.splitting import Splitter, check_test_share
from kinsense.indexer import CorpusIndex
from kinsense.indexer.index import open_index
from kinsense.lexicon import Entry, Inventory
from kinsense.lexicon.inventory import as_inventory

from .checkpoints import open_checkpoints
from .config import DEFAULT_PER_SENSE, LabelSettings
from .diagnosis import explain_missing_rows
from .pipeline import WordJob, label_word
from .results import LabelledWord, WordSummary
from .review.corrections import Corrections
from .review.word_corrections import WordCorrections
from .scheduling import choose_worker_count

Words = str | Entry | Iterable[str | Entry]
_SplitWord = tuple[LabelledWord, tuple[list[Row], list[Row]]]  # With its training and test rows.

_MAX_EXPLAINED_WORDS = 20


@dataclass(frozen=True)
class LabelReport:
    """The result of writing a dataset.

    Attributes:
        out: The dataset file.
        test_out: The file of held-out rows, or None.
        card: The dataset card.
        rows: The number of rows in `out`.
        test_rows: The number of rows in `test_out`.
        resumed_words: The number of words restored from an interrupted run.
        words: The counts of each word, over both files.
    """

    out: Path
    test_out: Path | None
    card: Path
    rows: int
    test_rows: int
    resumed_words: int
    words: list[WordSummary]


class Labeler:
    """Labels words from one index, with one inventory and one configuration.

    Args:
        index: A `CorpusIndex`, or its directory.
        method: One of `METHODS`.
        per_sense: The maximum number of rows of the largest sense. None takes every match.
        kinds: The kinds of row to generate, `relative` or `own`. Default: all that `method` has.
        balance: The sense distribution, one of `BALANCES`. Default: that of `method`.
        min_confidence: Rows with a lower confidence are dropped. For `contextual` only.
        seed: Seeds the order of sentences and all sampling.
        fast: Whether `contextual` uses the small encoder.
        pos: The part of speech of the words that do not specify one.
        senses: A senses file or an `Inventory`. Default: WordNet's senses.
        corrections: A corrections file to apply, as a path or `Corrections`.
        workers: Where words are labelled. Default: as many processes as the work justifies.
        where: Conditions on document metadata, such as `year=2017`. See `CorpusIndex.where`.
        fields: The document metadata fields to copy into each row's `metadata`.

    Attributes:
        settings: The validated `LabelSettings`.
        index: The open `CorpusIndex`, restricted by `where`.
        inventory: The sense inventory.

    Raises:
        InputError: An option, the senses file or the corrections file is invalid.
        StoreError: The index is missing or damaged.
    """

    def __init__(
        self,
        index: CorpusIndex | StrPath,
        *,
        method: str = CONTEXTUAL,
        per_sense: int | None = DEFAULT_PER_SENSE,
        kinds: str | Iterable[str] = (),
        balance: str | None = None,
        min_confidence: float = 0,
        seed: int = 0,
        fast: bool = False,
        pos: str | None = None,
        senses: Inventory | StrPath | None = None,
        corrections: Corrections | StrPath | None = None,
        workers: Workers | None = None,
        where: str | Iterable[str] = (),
        fields: str | Iterable[str] = (),
    ) -> None:
        kinds = (kinds,) if isinstance(kinds, str) else tuple(kinds or ())
        self.settings = LabelSettings(method, per_sense, kinds, balance, min_confidence, seed, fast)
        self.index = open_index(index).where(where)
        fields = self.index.resolve_fields([fields] if isinstance(fields, str) else fields)
        self._fields = list(dict.fromkeys(fields))
        self.inventory = as_inventory(senses)
        if corrections is not None and not isinstance(corrections, Corrections):
            corrections = Corrections(corrections, self.inventory.wordnet, must_exist=True)
        self._corrections = corrections
        if corrections:
            self.inventory = corrections.extend_inventory(self.inventory)
        self._input_paths = [
            self.index.path,
            *self.index.sources,
            None if isinstance(senses, Inventory) else senses,
            corrections.path if corrections and corrections.path.name else None,
        ]
        self._pos = pos
        self._workers = workers

    @property
    def header(self) -> dict[str, Any]:
        """The dataset header, which records the WordNet, the corpus and the settings."""
        settings = asdict(self.settings)
        if self._corrections:
            settings["corrections"] = self._corrections.path.name
        if self.index.conditions:
            settings["where"] = list(self.index.conditions)
        if self._fields:
            settings["fields"] = list(self._fields)
        wordnet_fields = get_wordnet_fields(self.inventory.wordnet)
        return dataset_header(corpus=self.index.fingerprint, settings=settings, **wordnet_fields)

    def __call__(self, word: str | Entry) -> LabelledWord:
        """Label one word in this process."""
        return self._add_metadata(label_word(self.create_jobs(word)[0]))

    def pipe(self, words: Words) -> Iterator[LabelledWord]:
        """Label words on the workers, and yield each distinct word's result in input order."""
        return map(self._add_metadata, self._run_jobs(self.create_jobs(words)))

    def create_jobs(self, words: Words) -> list[WordJob]:
        """Return one job per distinct word. An unknown word raises before any job runs."""
        entries: dict[str, Entry] = {}
        for word in [words] if isinstance(words, str | Entry) else words:
            entry = word if isinstance(word, Entry) else self.inventory.entry(word, self._pos)
            entries.setdefault(entry.name, entry)
        wordnet, jobs = self.inventory.wordnet, []
        corrections = self._corrections or Corrections(wordnet=wordnet)
        for entry in entries.values():
            word_corrections = self._restrict_verdicts(corrections.get_word_corrections(entry))
            corrected_entry = word_corrections.apply(entry)
            jobs.append(
                WordJob(corrected_entry, self.index, wordnet, self.settings, word_corrections)
            )
        return jobs

    def write(
        self,
        words: Words,
        out: StrPath,
        test_out: StrPath | None = None,
        test_share: float = 0.2,
        *,
        overwrite: bool = False,
        inputs: InputPaths = (),
    ) -> LabelReport:
        """Label words into checkpoints, then write the dataset and its card from those.

        Rows are held in memory one word at a time. An interrupted run resumes when repeated.

        Args:
            words: A word such as `bank` or `bank.v`, an `Entry`, or an iterable of those.
            out: The dataset file. Its suffix selects the format.
            test_out: If given, the file for the test set, as `Dataset.split` makes it.
            test_share: The approximate fraction of documents that is held out, in (0, 1).
            overwrite: Allow replacing an edited output, or a file that kinsense did not write.
            inputs: Files that must not be replaced, besides the corpus and the labeler's own.

        Returns:
            The output paths and the counts of each word.

        Raises:
            InputError: A word is unknown, `test_out` or `test_share` is invalid, or there are no
                rows for `out` or for `test_out`. No file is changed.
            OutputError: A file cannot be written, or must not be replaced.
        """
        if test_out is not None:
            check_test_share(test_share)
        self._check_outputs(out, test_out, [*inputs, *self._input_paths], overwrite)
        jobs = self.create_jobs(words)
        with open_checkpoints(out, self.index) as checkpoints:
            pending_jobs = [job for job in jobs if job not in checkpoints]
            for job, word in zip(pending_jobs, self._run_jobs(pending_jobs), strict=True):
                checkpoints.save_result(job, word)

            splitter = None
            if test_out is not None:
                rows = (row for job in jobs for row in checkpoints.load_result(job).rows)
                splitter = Splitter(rows, test_share, self.settings.seed, self.settings.balance)

            def load_splits() -> Iterator[_SplitWord]:
                for word in map(self._add_metadata, map(checkpoints.load_result, jobs)):
                    yield word, (splitter.split_rows(word.rows) if splitter else (word.rows, []))

            card, summaries, test_row_count = self._summarize_words(load_splits())
            row_count = sum(summary.rows for summary in summaries) - test_row_count
            if not row_count or (splitter and not test_row_count):
                raise InputError(_describe_empty_output(summaries, out, test_out, test_share))

            # No file is replaced until all are complete, so that the splits always match.
            with ExitStack() as stack:
                entries, wordnet = [job.entry for job in jobs], self.inventory.wordnet
                for split_index, path in enumerate(filter(None, (out, test_out))):
                    rows = (row for _, splits in load_splits() for row in splits[split_index])
                    stack.enter_context(
                        stage_rows(path, rows, self.header, entries, wordnet, overwrite)
                    )
                card.save(out, overwrite=overwrite)
        return LabelReport(
            out=Path(out),
            test_out=None if test_out is None else Path(test_out),
            card=card_path(out),
            rows=row_count,
            test_rows=test_row_count,
            resumed_words=len(jobs) - len(pending_jobs),
            words=summaries,
        )

    @staticmethod
    def _check_outputs(
        out: StrPath, test_out: StrPath | None, inputs: Sequence[StrPath | None], overwrite: bool
    ) -> None:
        check_distinct_outputs([out, test_out])
        for path in filter(None, (out, test_out)):
            check_dataset_output(path, inputs=inputs, overwrite=overwrite)
        check_output(card_path(out), CARD, inputs=inputs, overwrite=overwrite)

    def _restrict_verdicts(self, corrections: WordCorrections) -> WordCorrections:
        """Omit the verdicts on documents that `where` excludes, since each adds its row."""
        if not self.index.conditions:
            return corrections
        verdicts = {
            row_id: verdict
            for row_id, verdict in corrections.verdicts.items()
            if self.index.has_document(verdict.row.doc or "")
        }
        return replace(corrections, verdicts=verdicts)

    def _run_jobs(self, jobs: Sequence[WordJob]) -> Iterator[LabelledWord]:
        workers = choose_worker_count(self._workers, self.settings.method, len(jobs))
        return track_progress(workers.map(label_word, jobs), "Labelling words", len(jobs))

    def _add_metadata(self, word: LabelledWord) -> LabelledWord:
        """Copy the requested fields of each row's document into the row."""
        if not self._fields:
            return word
        metadata_by_document: dict[str | None, dict[str, str]] = {}
        for document in {row.doc for row in word.rows}:
            # A reviewed row outlives its document.
            if document and self.index.has_document(document):
                metadata = self.index.get_metadata(document)
                metadata_by_document[document] = {
                    name: metadata[name] for name in self._fields if name in metadata
                }
        rows = [
            replace(row, metadata=metadata_by_document.get(row.doc) or None) for row in word.rows
        ]
        return replace(word, rows=rows)

    def _summarize_words(
        self, words: Iterable[_SplitWord]
    ) -> tuple[DatasetCard, list[WordSummary], int]:
        """Return the card and the summaries, which count both splits, and the test row count."""
        card, summaries, test_row_count = DatasetCard(self.header, self.index.sources), [], 0
        for word, (training_rows, test_rows) in words:
            rows = training_rows + test_rows
            summary = replace(word, rows=rows).summarize()
            if not rows:
                reason = explain_missing_rows(word, self.index, self.settings)
                summary = replace(summary, no_rows_reason=reason)
            card.add(
                word.entry,
                rows,
                word.drops,
                unlisted_share=summary.unlisted_share,
                empty_reasons=summary.empty_reasons,
            )
            summaries.append(summary)
            test_row_count += len(test_rows)
        return card, summaries, test_row_count


def _describe_empty_output(
    summaries: Sequence[WordSummary], out: StrPath, test_out: StrPath | None, test_share: float
) -> str:
    if row_count := sum(summary.rows for summary in summaries):
        return (
            f"No rows for {test_out}, so nothing was written: with test_share {test_share:g}, all "
            f"{row_count:,} rows are in training documents. Raise test_share, index more "
            "documents, or omit test_out."
        )
    lines = [f"{summary.word}.{summary.pos}: {summary.no_rows_reason}" for summary in summaries]
    if len(lines) > _MAX_EXPLAINED_WORDS:
        lines[_MAX_EXPLAINED_WORDS:] = [f"And {len(lines) - _MAX_EXPLAINED_WORDS:,} more words."]
    return "\n".join([f"No rows, so {out} was not written.", *(lines or ["`words` is empty."])])


def build_dataset(
    words: Words,
    index: CorpusIndex | StrPath,
    *,
    method: str = CONTEXTUAL,
    per_sense: int | None = DEFAULT_PER_SENSE,
    kinds: str | Iterable[str] = (),
    balance: str | None = None,
    min_confidence: float = 0,
    seed: int = 0,
    fast: bool = False,
    pos: str | None = None,
    senses: Inventory | StrPath | None = None,
    corrections: Corrections | StrPath | None = None,
    workers: Workers | None = None,
    where: str | Iterable[str] = (),
    fields: str | Iterable[str] = (),
) -> Dataset:
    """Build a sense-tagged dataset in memory.

    Args:
        words: A word such as `bank` or `bank.v`, an `Entry`, or an iterable of those.
        index: A `CorpusIndex`, or its directory.
        method: One of `METHODS`.
        per_sense: The maximum number of rows of the largest sense. None takes every match.
        kinds: The kinds of row to generate, `relative` or `own`. Default: all that `method` has.
        balance: The sense distribution, one of `BALANCES`. Default: that of `method`.
        min_confidence: Rows with a lower confidence are dropped. For `contextual` only.
        seed: Seeds the order of sentences and all sampling.
        fast: Whether `contextual` uses the small encoder.
        pos: The part of speech of the words that do not specify one.
        senses: A senses file or an `Inventory`. Default: WordNet's senses.
        corrections: A corrections file to apply, as a path or `Corrections`.
        workers: Where words are labelled. Default: as many processes as the work justifies.
        where: Conditions on document metadata, such as `year=2017`. See `CorpusIndex.where`.
        fields: The document metadata fields to copy into each row's `metadata`.

    Returns:
        The rows of all words, with their header and entries.

    Raises:
        InputError: An option is invalid, or a word is unknown.
        StoreError: The index is missing or damaged.
    """
    labeler = Labeler(
        index,
        method=method,
        per_sense=per_sense,
        kinds=kinds,
        balance=balance,
        min_confidence=min_confidence,
        seed=seed,
        fast=fast,
        pos=pos,
        senses=senses,
        corrections=corrections,
        workers=workers,
        where=where,
        fields=fields,
    )
    results = list(labeler.pipe(words))
    rows = [row for word in results for row in word.rows]
    return Dataset(rows, labeler.header, tuple(word.entry for word in results))


def write_dataset(
    words: Words,
    index: CorpusIndex | StrPath,
    out: StrPath,
    *,
    test_out: StrPath | None = None,
    test_share: float = 0.2,
    overwrite: bool = False,
    method: str = CONTEXTUAL,
    per_sense: int | None = DEFAULT_PER_SENSE,
    kinds: str | Iterable[str] = (),
    balance: str | None = None,
    min_confidence: float = 0,
    seed: int = 0,
    fast: bool = False,
    pos: str | None = None,
    senses: Inventory | StrPath | None = None,
    corrections: Corrections | StrPath | None = None,
    workers: Workers | None = None,
    where: str | Iterable[str] = (),
    fields: str | Iterable[str] = (),
) -> LabelReport:
    """Write a sense-tagged dataset and its card. An interrupted run resumes when repeated.

    Args:
        words: A word such as `bank` or `bank.v`, an `Entry`, or an iterable of those.
        index: A `CorpusIndex`, or its directory.
        out: The dataset file. Its suffix selects the format.
        test_out: If given, the file for the test set, as `Dataset.split` makes it.
        test_share: The approximate fraction of documents that is held out, in (0, 1).
        overwrite: Allow replacing an edited output, or a file that kinsense did not write.
        method: One of `METHODS`.
        per_sense: The maximum number of rows of the largest sense. None takes every match.
        kinds: The kinds of row to generate, `relative` or `own`. Default: all that `method` has.
        balance: The sense distribution, one of `BALANCES`. Default: that of `method`.
        min_confidence: Rows with a lower confidence are dropped. For `contextual` only.
        seed: Seeds the order of sentences and all sampling.
        fast: Whether `contextual` uses the small encoder.
        pos: The part of speech of the words that do not specify one.
        senses: A senses file or an `Inventory`. Default: WordNet's senses.
        corrections: A corrections file to apply, as a path or `Corrections`.
        workers: Where words are labelled. Default: as many processes as the work justifies.
        where: Conditions on document metadata, such as `year=2017`. See `CorpusIndex.where`.
        fields: The document metadata fields to copy into each row's `metadata`.

    Returns:
        The output paths and the counts of each word.

    Raises:
        InputError: An option is invalid, a word is unknown, or there are no rows.
        StoreError: The index is missing or damaged.
        OutputError: A file cannot be written, or must not be replaced.
    """
    labeler = Labeler(
        index,
        method=method,
        per_sense=per_sense,
        kinds=kinds,
        balance=balance,
        min_confidence=min_confidence,
        seed=seed,
        fast=fast,
        pos=pos,
        senses=senses,
        corrections=corrections,
        workers=workers,
        where=where,
        fields=fields,
    )
    return labeler.write(words, out, test_out, test_share, overwrite=overwrite)
