import numpy as np

from kinsense.allwords.similarity.compiled import Kernel


def sum_values(values):
    result = 0
    for value in values:
        result += value
    return result


def test_compiled_kernel_is_cached_and_rebuilt_when_corrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path))
    kernel = Kernel(sum_values, interpreter_budget=5)
    assert kernel(5, np.arange(5)) == 10
    assert not list(tmp_path.iterdir())
    assert kernel(5, np.arange(5)) == 10
    (index_file,) = tmp_path.rglob("*.nbi")
    index_file.write_bytes(b"corrupt")
    assert Kernel(sum_values, interpreter_budget=0)(5, np.arange(5)) == 10
    assert index_file.read_bytes() != b"corrupt"
