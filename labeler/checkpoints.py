"""Stores each labelled word until its dataset is written, so that a stopped run can resume."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import orjson

from kinsense.core.caching import BlobCache
from kinsense.core.io.checkpoints import lock_checkpoints
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.reading import StrPath
from kinsense.formats.dataset_writer import get_row_values
from kinsense.formats.rows import Row
from kinsense.indexer import CorpusIndex
from kinsense.text.pos_tagger import get_tagger_fingerprint

from .pipeline import WordJob, label_word
from .results import LabelledWord

_FORMAT_VERSION = 2


class CheckpointStore:
    """The results of jobs, keyed by all of their inputs."""

    def __init__(self, cache: BlobCache) -> None:
        self._cache = cache
        self._software_versions = (_FORMAT_VERSION, version("kinsense"), get_tagger_fingerprint())

    def __contains__(self, job: WordJob) -> bool:
        return self._cache.get_many([self._compute_key(job)])[0] is not None

    def save_result(self, job: WordJob, word: LabelledWord) -> None:
        self._cache.put_many({self._compute_key(job): _serialize_word(word)})

    def load_result(self, job: WordJob) -> LabelledWord:
        """Return the stored result. The job runs again if the cache was cleared meanwhile."""
        key = self._compute_key(job)
        blob = self._cache.get_or_compute(key, lambda: _serialize_word(label_word(job)))
        fields = orjson.loads(blob)
        return LabelledWord(job.entry, list(map(_parse_row, fields.pop("rows"))), **fields)

    def _compute_key(self, job: WordJob) -> str:
        sources = (self._software_versions, job.index.generation, job.wordnet.fingerprint)
        weights = None
        if job.settings.family == "contextual":
            from kinsense.contextual.presets import word_preset

            weights = word_preset(job.settings.fast, job.entry.pos).fingerprint
        return compute_fingerprint(
            sources, weights, job.entry, job.settings, job.corrections.verdicts
        )


def _serialize_word(word: LabelledWord) -> bytes:
    fields = {name: value for name, value in vars(word).items() if name != "entry"}
    fields["rows"] = [(*get_row_values(row), row.metadata) for row in word.rows]
    return orjson.dumps(fields, default=float)


def _parse_row(values: list[object]) -> Row:
    return Row(*(tuple(value) if isinstance(value, list) else value for value in values))  # type: ignore[arg-type]


@contextmanager
def open_checkpoints(output_path: StrPath, index: CorpusIndex) -> Iterator[CheckpointStore]:
    """Yield the store for `output_path`, and delete it if the block succeeds.

    A concurrent command with the same `output_path` blocks until then.
    """
    with lock_checkpoints(output_path, index.cache_scope) as cache:
        yield CheckpointStore(cache)
