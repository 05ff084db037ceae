"""The all-words tagger, for one document, many documents, a stream or a collection of files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, Generic, NoReturn, TypeVar, cast

from kinsense.allwords.collection.results import TaggedDocument, TaggingReport
from kinsense.allwords.config import Settings, StopListSources
from kinsense.allwords.engine import Engine, get_chunk_size
from kinsense.allwords.scheduling import IN_PROCESS, PROGRESS_DESCRIPTION, Segment, Task, TaskRunner
from kinsense.allwords.tokens import Sentence, TaggedSentence
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import CONTEXTUAL
from kinsense.core.parallel import Workers
from kinsense.core.progress import report_task
from kinsense.lexicon.inventory import Inventory
from kinsense.text.chunking import Block, split_into_blocks

if TYPE_CHECKING:
    from kinsense.allwords.collection.reading import Sources
    from kinsense.allwords.output import Output
    from kinsense.indexer import CorpusIndex

T = TypeVar("T")
R = TypeVar("R")
Document = str | Sequence[Sentence]

_DEFAULT_WORKERS = Workers()


class _ReadOnlyOption(Generic[T]):
    """Exposes a field of `Tagger.settings`. On the class, it gives the field's default."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tagger: "Tagger | None", owner: type | None = None) -> T:
        return cast(T, getattr(Settings() if tagger is None else tagger.settings, self._name))

    def __set__(self, tagger: "Tagger", value: NoReturn) -> None:
        raise AttributeError(
            f"Tagger.{self._name} is read-only. Create a new one: Tagger({self._name}={value!r})."
        )


class Tagger:
    """Assigns each word of a text a sense, or the reason that it has none.

    Each option is also a read-only attribute. Tagging reports its progress in characters, through
    `kinsense.core.progress`.

    Args:
        method: One of `METHODS`. The name of a relatedness measure selects SenseRelate.
        format: The input format: `raw`, `tagged` (word/NN) or `wntagged` (word#n).
        stoplist: Words to skip: `english`, or a file of words and /patterns/, or a list of these.
        compoundify: Whether to join multiword expressions in raw text.
        context_score: The threshold that the winning score must exceed.
        min_confidence: The probability below which a word gets no sense, even with `usemono` or
            `backoff`. SenseRelate has no probabilities, and does not accept it.
        usemono: Whether a monosemous word gets its sense regardless of the threshold.
        backoff: Whether a word with no score above the threshold gets its first sense.
        trace: Whether to attach a `Trace` to each scored token.
        seed: The seed of the `random` method.
        senses: A senses file, or an `Inventory`, which also determines the WordNet.
        scheme: One of `SCHEMES`. Under `fixed`, a disambiguated word contributes only its
            chosen sense as context. `sense1` and `random` select those baselines.
        window: SenseRelate's window size in words, including the target.
        pair_score: The threshold that a relatedness must exceed to count.
        forcepos: Whether SenseRelate coerces context words to the target's part of speech.
        measure_for: Measures that override `method`, by the target's part of speech.
        config: A WordNet::Similarity configuration file.
        ic: An information content file, or the name of one of NLTK's, such as `brown`.
        gloss_stoplist: Words that the gloss measures skip: `english`, or a file.
        index: A corpus index to which `contextual` adapts.
        fast: Whether `contextual` uses the faster encoder.

    Raises:
        InputError: An option is invalid, or a file that it names cannot be parsed.
    """

    method = _ReadOnlyOption[str]()
    format = _ReadOnlyOption[str]()
    stoplist = _ReadOnlyOption[StopListSources | None]()
    compoundify = _ReadOnlyOption[bool]()
    context_score = _ReadOnlyOption[float]()
    min_confidence = _ReadOnlyOption[float]()
    usemono = _ReadOnlyOption[bool]()
    backoff = _ReadOnlyOption[bool]()
    trace = _ReadOnlyOption[bool]()
    seed = _ReadOnlyOption[int]()
    senses = _ReadOnlyOption[StrPath | Inventory | None]()
    scheme = _ReadOnlyOption[str]()
    window = _ReadOnlyOption[int]()
    pair_score = _ReadOnlyOption[float]()
    forcepos = _ReadOnlyOption[bool]()
    measure_for = _ReadOnlyOption[Mapping[str, str]]()
    config = _ReadOnlyOption[StrPath | None]()
    ic = _ReadOnlyOption[StrPath | None]()
    gloss_stoplist = _ReadOnlyOption[StrPath | None]()
    index = _ReadOnlyOption["StrPath | CorpusIndex | None"]()
    fast = _ReadOnlyOption[bool]()

    def __init__(
        self,
        method: str = CONTEXTUAL,
        *,
        format: str = "raw",
        stoplist: StopListSources | None = None,
        compoundify: bool = True,
        context_score: float = 0,
        min_confidence: float = 0,
        usemono: bool = False,
        backoff: bool = False,
        trace: bool = False,
        seed: int = 0,
        senses: StrPath | Inventory | None = None,
        scheme: str = "normal",
        window: int = 3,
        pair_score: float = 0,
        forcepos: bool = False,
        measure_for: Mapping[str, str] | None = None,
        config: StrPath | None = None,
        ic: StrPath | None = None,
        gloss_stoplist: StrPath | None = None,
        index: "StrPath | CorpusIndex | None" = None,
        fast: bool = False,
    ) -> None:
        self._settings = Settings(
            method,
            format=format,
            stoplist=stoplist,
            compoundify=compoundify,
            context_score=context_score,
            min_confidence=min_confidence,
            usemono=usemono,
            backoff=backoff,
            trace=trace,
            seed=seed,
            senses=senses,
            scheme=scheme,
            window=window,
            pair_score=pair_score,
            forcepos=forcepos,
            measure_for=measure_for or {},
            config=config,
            ic=ic,
            gloss_stoplist=gloss_stoplist,
            index=index,
            fast=fast,
        )
        self._runner = TaskRunner(Engine(self._settings))

    @property
    def settings(self) -> Settings:
        """The validated options."""
        return self._settings

    def __repr__(self) -> str:
        return type(self).__name__ + repr(self._settings).removeprefix(Settings.__name__)

    def __call__(self, document: Document) -> list[TaggedSentence]:
        """Tag one document.

        Args:
            document: Text in this tagger's `format`, or tokenized sentences.

        Returns:
            The tagged sentences, in order.
        """
        size = len(document) if isinstance(document, str) else get_chunk_size(document)
        [sentences] = self._tag_documents([document], IN_PROCESS, size)
        return sentences

    def pipe(
        self, documents: Iterable[Document], workers: Workers = IN_PROCESS
    ) -> Iterator[list[TaggedSentence]]:
        """Tag many documents. Short ones are batched, but no context crosses documents.

        Args:
            documents: Texts in this tagger's `format`, or sequences of tokenized sentences.
            workers: Where the work runs. The results do not depend on it.

        Returns:
            An iterator over the tagged sentences of each document, in input order.
        """
        return self._tag_documents(documents, workers, None)

    def stream(
        self, lines: Iterable[str], workers: Workers = IN_PROCESS
    ) -> Iterator[TaggedSentence]:
        """Tag one long document in constant memory.

        Args:
            lines: The document's lines, such as an open file.
            workers: Where the work runs. The results do not depend on it.

        Returns:
            An iterator over the tagged sentences, in order.
        """
        return chain.from_iterable(self.map_blocks(_get_sentences, lines, workers))

    def map_blocks(
        self,
        postprocess: Callable[[Block, list[TaggedSentence]], R],
        lines: Iterable[str],
        workers: Workers = IN_PROCESS,
        line_by_line: bool = False,
    ) -> Iterator[R]:
        """Tag as `stream` does, and apply a function to each block in the workers.

        Args:
            postprocess: Takes a block and its tagged sentences, as an `Output` does.
            lines: The document's lines.
            workers: Where the work runs.
            line_by_line: Whether to process each line, in this process, before reading the next.

        Yields:
            The results of `postprocess`, in order.
        """
        runner = self._runner
        terminated_lines = (line if line.endswith("\n") else f"{line}\n" for line in lines)
        blocks = split_into_blocks(terminated_lines, 0 if line_by_line else runner.task_size)
        tasks = ([Segment(0, block)] for block in blocks)
        with report_task(PROGRESS_DESCRIPTION) as advance:
            yield from runner.run_tasks(
                partial(_postprocess_block, postprocess),
                tasks,
                IN_PROCESS if line_by_line else workers,
                advance,
            )

    def tag_collection(
        self,
        sources: "Sources",
        *,
        keep: str | Iterable[str] = (),
        strict: bool = False,
        workers: Workers = IN_PROCESS,
    ) -> Iterator[TaggedDocument]:
        """Tag each record of the files that `build_index` accepts.

        Args:
            sources: Files, directories and archives, as paths or as `Source`s with options.
            keep: The fields of each record to pass through.
            strict: Whether an unreadable record is an error. Otherwise it is logged and skipped.
            workers: Where the work runs. The results do not depend on it.

        Returns:
            A lazy iterator over the documents, in input order. Duplicates are not removed.

        Raises:
            InputError: A source is unreadable, or no record has a field of `keep`.
        """
        from kinsense.allwords.collection.reading import CollectionReader, tag_documents

        return tag_documents(self, CollectionReader(sources, keep, strict), workers)

    def write_collection(
        self,
        sources: "Sources",
        path: StrPath | None,
        *,
        output: "str | Output | None" = None,
        keep: str | Iterable[str] = (),
        strict: bool = False,
        columns_path: StrPath | None = None,
        line_by_line: bool = False,
        overwrite: bool = False,
        workers: Workers = _DEFAULT_WORKERS,
    ) -> TaggingReport:
        """Tag a collection to a file, in constant memory. Repeating a stopped call resumes it.

        Args:
            sources: Files, directories and archives, as paths or as `Source`s with options.
                `-` is standard input.
            path: The output, which is replaced atomically. None is standard output.
            output: One of `OUTPUT_FORMATS`, or an `Output`. By default the suffix of `path`
                selects it: `.jsonl`, `.csv`, `.tsv`, `.parquet`, `.conllu`, or `.data.xml` with
                a `.gold.key.txt` beside it. Any other name gets the table.
            keep: The fields of each record to pass through.
            strict: Whether an unreadable record is an error. Otherwise it is logged and skipped.
            columns_path: A further output, in the `columns` style.
            line_by_line: Whether to write each line of plain text, or each record, to standard
                output before reading the next.
            overwrite: Whether to replace an edited output, or a file that kinsense did not write.
                An input is never replaced.
            workers: Where the work runs. The results do not depend on it.

        Returns:
            The counts of documents, tokens and skipped records.

        Raises:
            InputError: A source is unreadable, the format is unknown, or no record has a field of
                `keep`.
            OutputError: An output cannot or must not be replaced.
        """
        from kinsense.allwords.collection.pipeline import write_collection
        from kinsense.allwords.collection.reading import CollectionReader
        from kinsense.allwords.collection.writers import Destination, infer_output_format

        return write_collection(
            self._runner,
            CollectionReader(sources, keep, strict),
            Destination(output or infer_output_format(path) or "table", path),
            columns_path,
            workers,
            overwrite,
            line_by_line,
        )

    def _tag_documents(
        self, documents: Iterable[Document], workers: Workers, total_size: int | None
    ) -> Iterator[list[TaggedSentence]]:
        runner = self._runner
        tasks = runner.batch_segments(
            Segment(document_index, chunk)
            for document_index, document in enumerate(documents)
            for chunk in runner.split_document(document)
        )
        with report_task(PROGRESS_DESCRIPTION, total_size) as advance:
            results = runner.run_tasks(_attach_document_indices, tasks, workers, advance)
            for _, group in groupby(chain.from_iterable(results), key=lambda item: item[0]):
                yield [sentence for _, sentences in group for sentence in sentences]


def _attach_document_indices(
    task: Task, results: list[list[TaggedSentence]]
) -> list[tuple[int, list[TaggedSentence]]]:
    return [(s.document_index, sentences) for s, sentences in zip(task, results, strict=True)]


def _postprocess_block(
    postprocess: Callable[[Block, list[TaggedSentence]], R],
    task: Task,
    results: list[list[TaggedSentence]],
) -> R:
    return postprocess(cast(Block, task[0].chunk), results[0])


def _get_sentences(block: Block, sentences: list[TaggedSentence]) -> list[TaggedSentence]:
    return sentences
