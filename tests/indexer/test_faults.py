"""Fault injection in real processes: kills, full disks, concurrent runs and lost workers."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from kinsense.core import Workers
from kinsense.indexer import build_index

# Runs the command with small batch, part and segment sizes, after the test's setup code.
COMMAND = """
import os, resource, signal, sys, time
from kinsense.indexer import storage
from kinsense.indexer.lucene import writer
from kinsense.indexer.building import batches, parts, segments
batches.BATCH_BYTES, parts.PART_BYTES, segments.SEGMENT_BYTES = 4000, 1000, 3000

def call_after(owner, name, action):
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: (original(*args, **kwargs), action())[0])

def kill_self():
    os.kill(os.getpid(), signal.SIGKILL)

{setup}
from kinsense.app.cli.main import main
main()
"""


def start_indexing(corpus, index_directory, setup=""):
    script = COMMAND.format(setup=setup)
    command = [
        sys.executable,
        "-c",
        script,
        "index",
        corpus,
        "--index",
        index_directory,
        "--jobs",
        "2",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes)


@pytest.fixture
def pending_update(corpus, tmp_path, small_segments, write_stories, get_index_state):
    """An index whose corpus has since changed, and its contents before and after an update."""
    index_directory = build_index(corpus, tmp_path / "index").path
    before = get_index_state(index_directory)
    (corpus / "b.jsonl").unlink()
    for name in "xyz":
        write_stories(corpus / f"{name}.jsonl", extra="A zebra.")
    return index_directory, before, get_index_state(build_index(corpus, tmp_path / "unbroken").path)


@pytest.mark.parametrize(
    ("step", "published"),
    [
        ("storage, 'write_data_file'", False),
        ("writer, 'write_segment'", False),
        ("writer, 'commit_segments'", False),
        ("storage.Manifest, 'save'", True),
    ],
)
def test_killed_update_leaves_usable_index_and_resumes(
    corpus, tmp_path, pending_update, get_index_state, monkeypatch, step, published
):
    index_directory, before, after = pending_update
    process = start_indexing(corpus, index_directory, f"call_after({step}, kill_self)")
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "empty-cache"))
    assert get_index_state(index_directory)[::2] == (after if published else before)[::2]
    assert build_index(corpus, index_directory).files_read <= (0 if published else 3)
    assert get_index_state(index_directory) == after
    assert {f.name for f in index_directory.glob("text/*")} == {
        f.name for f in tmp_path.glob("unbroken/text/*")
    }


@pytest.mark.parametrize("limit", [200, 1500], ids=["while reading", "in Lucene"])
def test_full_disk_reports_write_error(corpus, pending_update, get_index_state, limit):
    index_directory, before, after = pending_update
    setup = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    _, errors = start_indexing(corpus, index_directory, setup).communicate()
    assert errors.startswith("Error: Cannot write") and errors.count("\n") == 1
    assert get_index_state(index_directory) == before
    assert get_index_state(build_index(corpus, index_directory).path) == after


def test_concurrent_updates_succeed(corpus, pending_update, get_index_state):
    index_directory, _, after = pending_update
    processes = [start_indexing(corpus, index_directory), start_indexing(corpus, index_directory)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert get_index_state(index_directory) == after


def test_sigint_terminates_workers(corpus, pending_update, get_index_state):
    index_directory, before, _ = pending_update
    setup = """
import psutil
def pause_once_workers_run():
    if psutil.Process().children():
        print(flush=True)
        time.sleep(60)
batches._MIN_PARALLEL_BYTES = 0
call_after(segments.Deduplicator, "_add_unique_documents", pause_once_workers_run)
"""
    process = start_indexing(corpus, index_directory, setup)
    process.stdout.readline()
    workers = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in errors
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert get_index_state(index_directory) == before


def test_cluster_that_loses_a_worker_builds_the_same_index(
    corpus, tmp_path, small_segments, write_stories, get_index_state
):
    distributed = pytest.importorskip("distributed")
    for number in range(10):
        write_stories(corpus / f"more{number}.jsonl")
    expected = get_index_state(build_index(corpus, tmp_path / "local").path)
    index_directory = tmp_path / "cluster"
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        target = psutil.Process(next(iter(cluster.workers.values())).pid)

        def kill_after_first_part():
            while not any(index_directory.glob("text/*.txt")):
                time.sleep(0.005)
            target.kill()

        threading.Thread(target=kill_after_first_part, daemon=True).start()
        build_index(corpus, index_directory, workers=Workers(scheduler=cluster.scheduler_address))
        assert not target.is_running()
    assert get_index_state(index_directory) == expected
