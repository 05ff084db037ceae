"""Stores each finished task until the output is written, so that a stopped run can resume."""

import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import chain, tee

import orjson

from kinsense.allwords.collection.encoding import EncodedTask
from kinsense.allwords.collection.fields import dump_json
from kinsense.allwords.engine import Advance
from kinsense.allwords.scheduling import Task, get_task_size
from kinsense.core.caching import BlobCache
from kinsense.core.errors import OutputError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.progress import logger, track_progress


class TaskCheckpoints:
    """The results of a run's tasks, by index. Each is valid only for the same input and options.

    Attributes:
        resumed_token_count: The tokens of the tasks that an earlier run finished.
    """

    def __init__(self, cache: BlobCache, options_fingerprint: str) -> None:
        self._cache = cache
        self._options_fingerprint = options_fingerprint
        self._task_count = 0
        self.resumed_token_count = 0

    def complete_tasks(
        self,
        tasks: Iterator[Task],
        run_tasks: Callable[[Iterator[Task]], Iterator[EncodedTask]],
        advance: Advance,
    ) -> None:
        """Skip the leading tasks that are stored, and store the results of running the rest."""
        for first_task in tasks:
            [blob] = self._cache.get_many([str(self._task_count)])
            fingerprint, token_count, *_ = (
                orjson.loads(blob.partition(b"\n")[0]) if blob else ("", 0)
            )
            if fingerprint != self._compute_fingerprint(first_task):
                break
            self._task_count += 1
            self.resumed_token_count += token_count
            advance(get_task_size(first_task))
        else:
            return
        if self._task_count:
            logger.info("Resuming after %s tokens.", f"{self.resumed_token_count:,}")
        remaining_tasks, lookahead = tee(chain([first_task], tasks))
        for result, task in zip(run_tasks(lookahead), remaining_tasks, strict=True):
            self._save_result(self._compute_fingerprint(task), result)

    def _compute_fingerprint(self, task: Task) -> str:
        return compute_fingerprint(self._options_fingerprint, dump_json(task).decode())

    def _save_result(self, fingerprint: str, result: EncodedTask) -> None:
        sizes = list(map(len, result.payloads))
        header = orjson.dumps([fingerprint, result.token_count, result.tagged_count, sizes])
        body = zlib.compress(b"".join(result.payloads), level=1)
        self._cache.put_many({str(self._task_count): b"%b\n%b" % (header, body)})
        self._task_count += 1

    def load_results(self) -> Iterator[EncodedTask]:
        """Yield the result of each task that `complete_tasks` received, in order."""
        for index in track_progress(range(self._task_count), "Writing"):
            [blob] = self._cache.get_many([str(index)])
            if blob is None:
                raise OutputError("The cache was cleared during the run. Run the command again.")
            header, _, body = blob.partition(b"\n")
            _, token_count, tagged_count, sizes = orjson.loads(header)
            stream = BytesIO(zlib.decompress(body))
            yield EncodedTask(token_count, tagged_count, list(map(stream.read, sizes)))
