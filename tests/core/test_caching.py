from concurrent.futures import ThreadPoolExecutor

import pytest

from kinsense.core.caching import BlobCache, get_cached_directory


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path))
    return tmp_path


def test_cached_directory_is_built_once_and_rebuilt_if_corrupt():
    build_calls = []

    def build_table(directory):
        build_calls.append(directory)
        (directory / "table").write_text("valid")

    with ThreadPoolExecutor(4) as threads:
        [directory] = set(
            threads.map(lambda _: get_cached_directory("table", build_table), range(4))
        )
    assert len(build_calls) == 1
    (directory / "table").write_text("corrupt")
    assert (get_cached_directory("table", build_table) / "table").read_text() == "valid"


def test_corrupt_value_is_a_cache_miss(cache_directory):
    BlobCache("blobs").put_many({"a": b"original", "b": b"other"})
    path = cache_directory / "blobs.blobs.sqlite"
    path.write_bytes(path.read_bytes().replace(b"original", b"modified"))
    assert BlobCache("blobs").get_many(["a", "b", "c"]) == [None, b"other", None]


def test_corrupt_database_is_recreated(cache_directory):
    (cache_directory / "blobs.blobs.sqlite").write_bytes(b"invalid" * 1000)
    BlobCache("blobs").put_many({"a": b"value"})
    assert BlobCache("blobs").get_many(["a"]) == [b"value"]


def fail_if_called(*_):
    pytest.fail("compute was called on a cache hit")


def test_get_or_compute_persists_values_including_empty_ones():
    for key, value in {"a": b"value", "empty": b""}.items():
        assert BlobCache("blobs").get_or_compute(key, lambda value=value: value) == value
        assert BlobCache("blobs").get_or_compute(key, fail_if_called) == value


def test_get_or_compute_recomputes_corrupt_value(cache_directory):
    BlobCache("blobs").get_or_compute("a", lambda: b"original")
    path = cache_directory / "blobs.blobs.sqlite"
    path.write_bytes(path.read_bytes().replace(b"original", b"modified"))
    assert BlobCache("blobs").get_or_compute("a", lambda: b"recomputed") == b"recomputed"


def test_get_or_compute_many_computes_each_missing_key_once():
    cache, keys, calls = BlobCache("blobs"), ["b", "a", "b", "c"], []
    cache.put_many({"a": b"stored"})

    def compute_values(indices):
        calls.append(indices)
        return (keys[index].encode() for index in indices)

    expected = [b"b", b"stored", b"b", b"c"]
    assert cache.get_or_compute_many(keys, compute_values) == expected
    assert calls == [[0, 3]]
    assert cache.get_or_compute_many(keys, fail_if_called) == expected
    assert cache.get_or_compute_many([], fail_if_called) == []


def test_get_or_compute_many_keeps_batches_written_before_a_failure():
    def compute_values(_):
        yield from (b"1", b"2", b"3")
        raise RuntimeError

    with pytest.raises(RuntimeError):
        BlobCache("blobs").get_or_compute_many(list("abcd"), compute_values, write_batch_size=2)
    assert BlobCache("blobs").get_many(list("abcd")) == [b"1", b"2", None, None]


@pytest.mark.parametrize("value_count", [1, 3])
def test_get_or_compute_many_rejects_wrong_value_count(value_count):
    with pytest.raises(ValueError, match="zip"):
        BlobCache("blobs").get_or_compute_many(["a", "b"], lambda _: [b"x"] * value_count)
    assert BlobCache("blobs").get_many(["a", "b"]) == [None, None]
