import itertools
import os
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.allwords import Output, Tagger
from kinsense.core import Workers
from kinsense.text.chunking import split_into_blocks

LINE = "The bank of the river flooded the {} old fields, and the mill stopped."


def make_lines(count):
    return [LINE.format(number) for number in range(count)]


@given(st.lists(st.text("ab. ", max_size=12)), st.integers(0, 30))
def test_blocks_preserve_text_offsets_and_line_numbers(lines, size):
    text = "".join(f"{line}\n" for line in lines)
    blocks = list(split_into_blocks(text.splitlines(keepends=True), size))
    assert "".join(block.text for block in blocks) == text
    for block in blocks:
        assert text.startswith(block.text, block.offset)
        assert block.line == 1 + text.count("\n", 0, block.offset)


def test_stream_consumes_input_lazily():
    infinite_lines = (LINE.format(number) for number in itertools.count())
    assert next(Tagger("first-sense").stream(infinite_lines)).tokens[1].sense == "bank%1:17:01::"


def test_line_spanning_blocks_gives_one_output_line():
    tagger = Tagger("first-sense", format="wntagged")
    texts = list(tagger.map_blocks(Output("perl"), ["dog#n " * 12_000, "", "cat#n"]))
    assert len(texts) > 1
    assert "".join(texts) == " ".join(["dog#n#1"] * 12_000) + "\n\ncat#n#1\n"


def test_results_are_independent_of_worker_count():
    tagger, documents = Tagger("random", seed=3), make_lines(500)
    assert list(tagger.pipe(documents, Workers(jobs=2))) == list(tagger.pipe(documents))


def test_cluster_results_survive_killed_worker():
    distributed = pytest.importorskip("distributed")
    tagger, text, output = Tagger("path", window=4), make_lines(4500), Output("perl")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster:
        results = tagger.map_blocks(output, text, Workers(scheduler=cluster.scheduler_address))
        first = next(results)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert [first, *results] == list(tagger.map_blocks(output, text))
