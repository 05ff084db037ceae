"""The cache's size limit, index scopes and `kinsense cache`."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time

import pytest

from kinsense.core import InputError
from kinsense.core.caching import (
    BlobCache,
    CacheScope,
    blobs,
    clear_cache,
    get_cache_info,
    get_cached_directory,
    remove_stale_scopes,
)
from kinsense.core.config import get_cache_size_limit

VALUE = bytes(100_000)
BUILD_DIRECTORY = """
import sys
from kinsense.core.caching import get_cached_directory
directory = get_cached_directory(sys.argv[1], lambda d: (d / "table").write_bytes(bytes(400_000)))
print(flush=True)
sys.stdin.read()
assert len((directory / "table").read_bytes()) == 400_000
"""


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KINSENSE_CACHE_SIZE", "1MB")
    return tmp_path / "cache"


@pytest.fixture
def manifest_path(tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "index/manifest").write_text("first")
    return tmp_path / "index/manifest"


def read_all_files(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def start_directory_user(name):
    command = [sys.executable, "-c", BUILD_DIRECTORY, name]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def fill_cache(value_count=15):
    for index in range(value_count):
        BlobCache("filler").put_many({str(index): VALUE})
        time.sleep(0.002)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("", 5 * 10**9), ("500MB", 5 * 10**8), ("1.5 g", 15 * 10**8), ("2GiB", 2**31), ("0", 0)],
)
def test_size_limit_accepts_units(monkeypatch, setting, expected):
    monkeypatch.setenv("KINSENSE_CACHE_SIZE", setting)
    assert get_cache_size_limit() == expected


@pytest.mark.parametrize("setting", ["large", "-1GB", "1,5GB", "inf"])
def test_invalid_size_limit_is_rejected(monkeypatch, setting):
    monkeypatch.setenv("KINSENSE_CACHE_SIZE", setting)
    with pytest.raises(InputError, match="KINSENSE_CACHE_SIZE must be a size"):
        get_cache_size_limit()


def test_least_recently_used_rows_are_evicted_across_databases(cache_directory, monkeypatch):
    monkeypatch.setattr(blobs, "_REFRESH_INTERVAL_MS", 0)
    cache = BlobCache("first")
    cache.put_many({"reused": VALUE, "unused": VALUE})
    for index in range(20):
        time.sleep(0.002)
        assert cache.get_many(["reused"]) == [VALUE]
        BlobCache("second").put_many({str(index): VALUE})
        assert len(read_all_files(cache_directory)) <= 10**6
    assert cache.get_many(["unused"]) == [None]
    assert BlobCache("second").get_many(["0", "17", "19"]) == [None, VALUE, VALUE]


def test_values_are_returned_with_a_size_limit_of_zero(monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE_SIZE", "0")
    assert BlobCache("values").get_or_compute("key", lambda: VALUE) == VALUE
    assert get_cache_info().size == 0
    directory = get_cached_directory("tables", lambda path: (path / "table").write_text("rows"))
    assert (directory / "table").read_text() == "rows"


def test_directory_is_evicted_only_after_its_user_exits(cache_directory):
    process = start_directory_user("tables")
    fill_cache()
    clear_cache()
    process.communicate()
    assert process.returncode == 0
    fill_cache()
    assert not list(cache_directory.glob("tables*"))


def test_pinned_values_survive_until_deleted(manifest_path):
    cache = BlobCache("checkpoints", CacheScope.from_manifest(manifest_path), pinned=True)
    cache.put_many({"key": VALUE})
    fill_cache()
    clear_cache()
    assert cache.get_many(["key"]) == [VALUE]
    cache.delete()
    assert get_cache_info().size == 0


def write_and_read_values(seed):
    cache = BlobCache("shared")
    for index in range(60):
        expected = bytes([index % 25]) * 50_000
        assert cache.get_or_compute(str(index % 25), lambda value=expected: value) == expected
        if (index + seed) % 17 == 0:
            clear_cache()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="requires fork")
def test_forked_processes_read_correct_values_during_eviction_and_clearing():
    write_and_read_values(0)
    context = multiprocessing.get_context("fork")
    processes = [context.Process(target=write_and_read_values, args=(seed,)) for seed in range(4)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in processes] == [0] * 4


@pytest.mark.parametrize("change", ["delete", "update", "rebuild"])
def test_scoped_values_do_not_outlive_their_generation(cache_directory, manifest_path, change):
    cache = BlobCache("sentences", scope=CacheScope.from_manifest(manifest_path))
    cache.put_many({"key": b"a private sentence"})
    remove_stale_scopes()
    assert cache.get_many(["key"]) == [b"a private sentence"]
    if change == "delete":
        shutil.rmtree(manifest_path.parent)
    elif change == "update":
        manifest_path.write_text("second")
    else:
        os.utime(manifest_path, (1, 1))
    new_cache = BlobCache("sentences", scope=CacheScope.from_manifest(manifest_path))
    assert new_cache.get_many(["key"]) == [None]
    remove_stale_scopes()
    assert cache.get_or_compute("key", lambda: b"private again") == b"private again"
    assert b"private" not in read_all_files(cache_directory)


def test_first_use_deletes_old_databases_of_release_0_1_0(cache_directory):
    cache_directory.mkdir()
    for name in ("uses.sqlite", "tags.sqlite", "notes.sqlite"):
        (cache_directory / name).write_text("content")
    for name in ("uses.sqlite", "notes.sqlite"):
        os.utime(cache_directory / name, (1, 1))
    BlobCache("values").get_many(["key"])
    assert {path.name for path in cache_directory.iterdir()} == {"tags.sqlite", "notes.sqlite"}


def test_cache_command_shows_and_clears_only_its_own_files(cache_directory, invoke):
    foreign_names = ["a.txt", "b.sqlite", "c.lock", "c/checksums", "indexes/d/e", "kernels/f.py"]
    for name in [*foreign_names, "links-0123456789abcdef/checksums"]:
        (cache_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (cache_directory / name).write_text("content")
    BlobCache("vectors-0123456789abcdef").put_many({"key": VALUE})
    info = json.loads(invoke("cache", "--json"))
    assert list(info["sizes_by_kind"]) == ["vectors", "links"]
    assert len(VALUE) < info["size"] < info["size_limit"] == 10**6
    assert f"in {cache_directory}. The limit is 1.0 MB" in invoke("cache")
    assert json.loads(invoke("cache", "--clear", "--json"))["freed_size"] == info["size"]
    remaining_files = {path for path in cache_directory.rglob("*") if path.is_file()}
    assert remaining_files == {cache_directory / name for name in foreign_names}
    assert invoke("cache", "--clear").startswith("Freed 0 bytes")
