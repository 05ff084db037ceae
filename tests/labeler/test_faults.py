"""SIGKILL, SIGINT, concurrent runs and worker loss, with real processes."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from kinsense.core import Workers
from kinsense.labeler import write_dataset

COMMAND = Path(sys.executable).with_name("kinsense")


@pytest.fixture(scope="module")
def words(wordnet):
    """Two words with relatives in the corpus, and enough others to interrupt the run."""
    nouns = [name[:-2] for name in wordnet.entries if name.endswith("#n") and name[:-2].isalpha()]
    return ["accident", *nouns[::700], "detention"]


@pytest.fixture(scope="module")
def expected_bytes(corpus, words, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken") / "data.jsonl"
    write_dataset(words, corpus, out, method="p2", pos="n", workers=Workers(1))
    return out.read_bytes()


class LabelCommand:
    """A `label` command with a separate cache directory."""

    def __init__(self, corpus, words, directory):
        (directory / "words.txt").write_text("\n".join(words))
        self.out, self.cache = directory / "data.jsonl", directory / "cache"
        self.env = {**os.environ, "KINSENSE_CACHE": str(self.cache)}
        self.arguments = [
            "--words",
            directory / "words.txt",
            "--index",
            corpus.path,
            "--out",
            self.out,
        ]
        self.processes = []

    def start(self, *extra):
        command = [COMMAND, "label", "--method=p2", "--pos=n", "--json", *self.arguments, *extra]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(
            subprocess.Popen(command, env=self.env, start_new_session=True, **pipes)
        )
        return self.processes[-1]

    def wait_for_checkpoint(self, process):
        while process.poll() is None:
            for database_path in self.cache.glob("**/unfinished-*.sqlite"):
                with closing(sqlite3.connect(database_path, timeout=60)) as db:
                    tables = db.execute("SELECT * FROM sqlite_master").fetchall()
                    if tables and db.execute("SELECT * FROM blobs").fetchall():
                        return
            time.sleep(0.002)
        pytest.fail(f"The command exited before its first checkpoint. {process.stderr.read()}")

    def wait_for_report(self, process):
        out, stderr = process.communicate(timeout=300)
        assert process.returncode == 0, stderr
        return json.loads(out)


@pytest.fixture
def job(corpus, words, tmp_path, wordnet):
    job = LabelCommand(corpus, words, tmp_path)
    job.cache.mkdir()
    (job.cache / wordnet.compiled_directory.name).symlink_to(wordnet.compiled_directory)
    yield job
    for process in job.processes:
        process.kill()
        process.communicate()


def test_killed_run_resumes_with_a_concurrent_run(job, expected_bytes):
    process = job.start("--jobs=1")
    job.wait_for_checkpoint(process)
    process.kill()
    process.wait()
    assert not job.out.exists()
    reports = [
        job.wait_for_report(process) for process in (job.start("--jobs=1"), job.start("--jobs=1"))
    ]
    assert max(report["resumed_words"] for report in reports) > 0
    assert job.out.read_bytes() == expected_bytes
    assert not list(job.out.parent.glob(".*")) and not list(
        job.cache.glob("**/unfinished-*.sqlite")
    )


def test_ctrl_c_leaves_no_worker_and_no_output(job):
    process = job.start("--jobs=2")
    job.wait_for_checkpoint(process)
    workers = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    _, stderr = process.communicate(timeout=60)  # returns once no worker holds the pipes
    assert len(workers) >= 2 and process.returncode == 130 and "Traceback" not in stderr
    assert not any(map(is_alive, workers))
    assert not job.out.exists() and not list(job.out.parent.glob(".*"))


def is_alive(process):
    psutil.wait_procs([process], timeout=0.3)
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_a_cluster_that_loses_a_worker_gives_the_same_dataset(job, expected_bytes):
    import dask
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    # By default the scheduler would try to reach the dead worker for 30 seconds.
    short_timeout = dask.config.set({"distributed.comm.timeouts.connect": "5s"})
    with short_timeout, LocalCluster(n_workers=0, processes=True, **settings) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, env=job.env, stderr=subprocess.DEVNULL) for _ in "ab"]
        job.processes += workers
        cluster.wait_for_workers(2, timeout=120)
        process = job.start("--scheduler", cluster.scheduler_address)
        job.wait_for_checkpoint(process)
        workers[0].kill()
        assert not job.out.exists()
        job.wait_for_report(process)
        workers[1].kill()
    assert job.out.read_bytes() == expected_bytes
