"""Chooses the number of worker processes for a list of words."""

from dataclasses import replace

from kinsense.core.methods import CONTEXTUAL
from kinsense.core.parallel import Workers, limit_worker_count

# A worker starts a JVM and loads its models, which is amortized only over this many words.
# With fewer, one process is faster, because the encoder already uses every core.
_MIN_WORDS_PER_WORKER = {"contextual": 5, "other": 4}
_BYTES_PER_WORKER = {"contextual": 2 * 2**30, "other": 2**30}


def choose_worker_count(workers: Workers | None, method: str, word_count: int) -> Workers:
    """Return `workers`, with an unset `jobs` limited by the cores, memory and `word_count`."""
    workers = workers or Workers()
    if workers.jobs or workers.scheduler:
        return workers
    if method == CONTEXTUAL:
        from kinsense.contextual.encoder.backends import get_device_name

        if get_device_name() not in ("cpu", "float32"):  # Each worker would load onto the GPU.
            return replace(workers, jobs=1)
    cost_class = "contextual" if method == CONTEXTUAL else "other"
    max_count = word_count // _MIN_WORDS_PER_WORKER[cost_class]
    return replace(workers, jobs=limit_worker_count(_BYTES_PER_WORKER[cost_class], max_count))
