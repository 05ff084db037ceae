"""Damaged indexes, other Lucene versions, and the lifetime of cached values."""

import os
import subprocess
import sys
import zlib
from unittest.mock import Mock

import pytest

from kinsense.core import InputError, StoreError
from kinsense.indexer import CorpusIndex, build_index, storage
from kinsense.indexer.lucene import integrity, writer


def zero_bytes(file):
    data = bytearray(file.read_bytes())
    start = len(data) // 3
    data[start : start * 2] = bytes(start)
    file.write_bytes(data)


@pytest.mark.parametrize("damage", [zero_bytes, lambda file: file.unlink()], ids=["zeroed", "lost"])
@pytest.mark.parametrize(
    "pattern", ["*.cfs", "*.si", "segments_*", "text/*.txt", "text/*.meta", "text/*.table"]
)
def test_damage_fails_queries_and_a_build_repairs_it(
    corpus, tmp_path, get_index_state, pattern, damage
):
    index_directory = build_index(corpus, tmp_path / "index").path
    expected = get_index_state(index_directory)  # This fills the cache.
    damage(next(index_directory.glob(pattern)))
    with pytest.raises(StoreError, match="damaged"):
        get_index_state(index_directory)
    report = build_index(corpus, index_directory)
    assert report.repaired and not report.up_to_date and "was damaged" in str(report)
    assert get_index_state(index_directory) == expected
    assert build_index(corpus, index_directory).up_to_date


def test_damage_is_detected_during_an_unfinished_build(corpus, tmp_path):
    index_directory = build_index(corpus, tmp_path / "index").path
    (index_directory / storage.WORK_DIRECTORY).mkdir()
    (index_directory / "_z.cfs").write_bytes(b"partial")
    assert CorpusIndex(index_directory).count("bank") > 0
    zero_bytes(index_directory / "_0.cfs")
    with pytest.raises(StoreError, match="damaged"):
        CorpusIndex(index_directory).count("river")
    build_index(corpus, index_directory)
    assert CorpusIndex(index_directory).count("river") > 0


def test_unchanged_files_are_verified_once(make_index, monkeypatch):
    index = make_index("A bank.")
    verify = Mock(wraps=integrity._has_valid_checksum)
    monkeypatch.setattr(integrity, "_has_valid_checksum", verify)
    assert CorpusIndex(index.path).count("bank") == 1
    assert all(call.args[0].name.startswith("segments_") for call in verify.call_args_list)


def test_build_deletes_the_cache_of_the_previous_generation(corpus, tmp_path):
    index = CorpusIndex(build_index(corpus, tmp_path / "index").path)
    index.count("bank")
    build_index(corpus, index.path)
    assert any(index.cache_scope.directory.glob("postings*"))
    build_index(corpus, index.path, rebuild=True)
    assert not index.cache_scope.directory.exists()


def test_newer_lucene_version_is_named(corpus, tmp_path):
    index_directory = build_index(corpus, tmp_path / "index").path
    version = writer.get_major_version()
    assert integrity.read_major_version(index_directory) == version
    [commit] = index_directory.glob("segments_*")
    data = bytearray(commit.read_bytes()[:-8])
    data[35] = data[38] = version + 1  # The versions that wrote the commit and created the index.
    commit.write_bytes(data + zlib.crc32(data).to_bytes(8))
    message = f"Lucene {version + 1} wrote it, and the installed pyserini has Lucene {version}"
    with pytest.raises(StoreError, match=message) as error:
        CorpusIndex(index_directory).count("bank")
    assert "damaged" not in str(error.value)
    with pytest.raises(InputError, match=message):
        list(writer.read_stored_documents(str(index_directory)))
    build_index(corpus, index_directory, rebuild=True)
    assert CorpusIndex(index_directory).count("bank") > 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_query_in_a_forked_process_raises_instead_of_hanging(make_index):
    # A new interpreter, since forking one with other tests' threads can deadlock on their locks.
    script = """
import os, sys
from kinsense.core import ResourceError
from kinsense.indexer import CorpusIndex
index = CorpusIndex(sys.argv[1])
index.count("bank")
if os.fork() == 0:
    try:
        index.count("river")
    except ResourceError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    command = [sys.executable, "-W", "ignore", "-c", script, make_index("A bank.").path]
    assert "forked after the JVM started" in subprocess.check_output(
        command, text=True, timeout=300
    )
