"""Groups the chunks of documents into tasks, and runs them in this process or on workers.

Task boundaries depend only on the input, so results do not depend on the workers.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from kinsense.allwords.engine import Advance, Chunk, Engine, get_chunk_size, split_into_passages
from kinsense.allwords.tokens import Sentence, TaggedSentence
from kinsense.core.batching import batch_by_weight
from kinsense.core.methods import CONTEXTUAL
from kinsense.core.parallel import Workers, get_core_count, limit_worker_count
from kinsense.text.chunking import split_text_into_blocks

R = TypeVar("R")

IN_PROCESS = Workers(jobs=1)
PROGRESS_DESCRIPTION = "Tagging"
_SEGMENT_OVERHEAD = 32  # In characters. It bounds the number of empty documents in a task.


class _MethodCost(NamedTuple):
    task_size: int  # in characters
    min_tasks_per_worker: int  # With fewer, starting a worker takes longer than it saves.
    bytes_per_worker: int


_CONTEXTUAL_COST = _MethodCost(12_000, 4, 3 * 2**29)
_DEFAULT_COST = _MethodCost(30_000, 5, 2**30)


class Segment(NamedTuple):
    """A chunk of one document, with what a formatter needs of the document's record.

    Attributes:
        document_index: The document's position in the input.
        chunk: The text or the tokenized sentences to tag.
        id: The record's id.
        fields: The record's fields that pass through to the output.
        stored_text: The chunk's text as stored, if markup is masked in `chunk`.
    """

    document_index: int
    chunk: Chunk
    id: str = ""
    fields: Mapping[str, object] = {}
    stored_text: str | None = None


Task = list[Segment]
Postprocessor = Callable[[Task, list[list[TaggedSentence]]], R]


def get_task_size(task: Task) -> int:
    """Return the number of characters in `task`, which is the unit of progress."""
    return sum(get_chunk_size(segment.chunk) for segment in task)


class TaskRunner:
    """Runs an engine on tasks of a size that suits its method."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._is_contextual = engine.settings.method == CONTEXTUAL
        self._cost = _CONTEXTUAL_COST if self._is_contextual else _DEFAULT_COST
        self.task_size = self._cost.task_size

    def split_document(self, document: str | Sequence[Sentence]) -> Iterable[Chunk]:
        """Split a document into one or more chunks, none much larger than a task."""
        if isinstance(document, str):
            return split_text_into_blocks(document, self.task_size)
        # The leading empty chunk gives an empty document a result too.
        return chain([()], split_into_passages(document))

    def batch_segments(self, segments: Iterable[Segment]) -> Iterator[Task]:
        """Group consecutive segments into tasks, so that short documents share one."""
        return batch_by_weight(
            segments, lambda item: get_chunk_size(item.chunk) + _SEGMENT_OVERHEAD, self.task_size
        )

    def run_tasks(
        self,
        postprocess: Postprocessor[R],
        tasks: Iterator[Task],
        workers: Workers,
        advance: Advance,
    ) -> Iterator[R]:
        """Tag each task, and yield the results of `postprocess` in order.

        Args:
            postprocess: Takes a task and the sentences of each segment. It runs in the worker.
            tasks: The tasks, consumed lazily.
            workers: Where the work runs. If it sets nothing, `choose_workers` decides.
            advance: Receives the number of characters tagged: for each passage in this process,
                and for each task on workers.
        """
        if not (workers.jobs or workers.scheduler):
            head = list(islice(tasks, get_core_count() * self._cost.min_tasks_per_worker))
            workers, tasks = self.choose_workers(len(head)), chain(head, tasks)
        run_task = partial(_run_task, self.engine, postprocess)
        if workers == IN_PROCESS:
            yield from (run_task(task, advance)[1] for task in tasks)
            return
        for size, result in workers.map(run_task, tasks):
            advance(size)
            yield result

    def choose_workers(self, task_count: int) -> Workers:
        """Return as many local workers as the tasks, the cores and the memory support."""
        max_count = task_count // self._cost.min_tasks_per_worker
        if max_count > 1 and self._is_contextual:
            from kinsense.contextual.encoder.backends import get_device_name

            # Each worker would load its own encoder onto the one GPU.
            if get_device_name().startswith(("cuda", "mps")):
                return IN_PROCESS
        return Workers(limit_worker_count(self._cost.bytes_per_worker, max_count))


def _run_task(
    engine: Engine, postprocess: Postprocessor[R], task: Task, advance: Advance = lambda _: None
) -> tuple[int, R]:
    results = engine.tag([segment.chunk for segment in task], advance)
    return get_task_size(task), postprocess(task, results)
