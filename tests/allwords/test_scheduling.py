"""The default number of workers, and progress reports."""

import pytest

from kinsense.allwords import Settings, Tagger
from kinsense.allwords.engine import Engine
from kinsense.allwords.scheduling import TaskRunner
from kinsense.core import Workers, parallel
from kinsense.core.progress import listen_to_progress

TEXT = "The dog chased the cat.\n" * 200


@pytest.mark.parametrize(
    ("method", "device", "available_gib", "task_count", "expected"),
    [
        ("contextual", "cpu", 512, 1000, 16),
        ("contextual", "cpu", 5, 1000, 3),
        ("contextual", "cpu", 512, 7, 1),
        ("contextual", "cuda:1", 512, 1000, 1),
        ("lesk", "cuda", 512, 1000, 16),
        ("lesk", "cpu", 512, 10, 2),
    ],
)
def test_default_worker_count(monkeypatch, method, device, available_gib, task_count, expected):
    monkeypatch.setenv("KINSENSE_THREADS", "16")
    monkeypatch.setenv("KINSENSE_DEVICE", device)
    monkeypatch.setattr(parallel, "get_available_memory", lambda: available_gib * 2**30)
    assert TaskRunner(Engine(Settings(method))).choose_workers(task_count) == Workers(expected)


def test_short_input_starts_no_workers(monkeypatch):
    monkeypatch.delattr(Workers, "map")
    assert len(list(Tagger("first-sense").pipe([TEXT] * 10, Workers()))) == 10


@pytest.mark.parametrize("method", ["first-sense", "path"])
def test_progress_advances_per_passage(method):
    fractions = set()

    def record_fraction(task):
        if task.description == "Tagging":
            fractions.add(task.completed_count / task.total)

    with listen_to_progress(record_fraction):
        Tagger(method)(TEXT)
    assert len(fractions) > 5 and (min(fractions), max(fractions)) == (0, 1)


def test_listener_cancels_inside_one_senserelate_passage():
    completed_counts = []

    def cancel_at_third_call(task):
        if task.description == "Tagging" and not task.finished:
            completed_counts.append(task.completed_count)
            if len(completed_counts) == 3:
                raise InterruptedError

    text = "dog cat " * 200
    with pytest.raises(InterruptedError), listen_to_progress(cancel_at_third_call):
        Tagger("path", window=50)(text)
    assert 0 == completed_counts[0] < completed_counts[1] < completed_counts[2] < len(text)
