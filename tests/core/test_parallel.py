import os
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from kinsense.core import InputError, ResourceError, Workers, memory
from kinsense.core.parallel import limit_worker_count

GIB = 2**30


@pytest.fixture
def cluster():
    """A Dask scheduler on a loopback port, with no workers."""
    import dask
    from distributed import LocalCluster

    addresses = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(n_workers=0, processes=False, protocol="tcp://", **addresses) as cluster,
    ):
        yield cluster


def test_map_preserves_order():
    assert list(Workers(2).map(abs, range(0, -20, -1))) == list(range(20))


def test_worker_exit_raises_resource_error():
    with pytest.raises(ResourceError, match="worker process died"):
        list(Workers(2).map(os._exit, [1, 1]))


def test_worker_count_is_limited_by_cores_memory_and_cgroups(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_THREADS", "8")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=20 * GIB))
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "_CGROUP_MEMBERSHIP_FILE", tmp_path / "membership")
    assert [limit_worker_count(size * GIB) for size in (1, 4, 64)] == [8, 5, 1]
    assert [limit_worker_count(GIB, count) for count in (0, 3)] == [1, 3]
    (tmp_path / "membership").write_text("0::/job/step\n")
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text(f"{4 * GIB}\n")
    (tmp_path / "job/memory.stat").write_text(f"anon {GIB}\nfile {2 * GIB}\n")
    assert limit_worker_count(GIB) == 3


def test_scheduler_without_workers_is_reported_and_times_out(cluster, monkeypatch, caplog):
    monkeypatch.setenv("KINSENSE_WORKER_TIMEOUT", "0.1")
    with pytest.raises(ResourceError, match=r"no workers for 0\.1 seconds.*dask worker"):
        list(Workers(scheduler=cluster.scheduler_address).map(abs, [1]))
    assert "has no workers. Waiting up to 0.1 seconds" in caplog.text


def test_late_worker_is_used_and_task_errors_propagate(cluster):
    threading.Timer(0.3, cluster.scale, [1]).start()
    results = Workers(scheduler=cluster.scheduler_address).map(int, ["1", "x"])
    assert next(results) == 1
    with pytest.raises(ValueError, match="invalid literal"):
        next(results)


@pytest.mark.parametrize(
    ("component", "message"), [("workers", "no workers"), ("scheduler", "stopped")]
)
def test_losing_the_cluster_during_a_job_is_reported(cluster, monkeypatch, component, message):
    monkeypatch.setenv("KINSENSE_WORKER_TIMEOUT", "0.1" if component == "workers" else "60")
    cluster.scale(1)
    cluster.wait_for_workers(1)
    results = Workers(scheduler=cluster.scheduler_address).map(time.sleep, [0.1] * 1000)
    next(results)
    if component == "workers":
        cluster.scale(0)
    else:
        cluster.sync(cluster.scheduler.close)
    with pytest.raises(ResourceError, match=message):
        list(results)


def test_invalid_worker_timeout_is_rejected(cluster, monkeypatch):
    monkeypatch.setenv("KINSENSE_WORKER_TIMEOUT", "nan")
    with pytest.raises(InputError, match="KINSENSE_WORKER_TIMEOUT must be a number"):
        list(Workers(scheduler=cluster.scheduler_address).map(abs, [1]))
