import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.formats import Dataset, Row, read_dataset, write_rows
from kinsense.formats.truncation import LAYOUT_FIELD, LayoutRecorder, TruncationCheck


def make_rows(count, word="bank"):
    return [Row(f"{word}{n}", "own", word, "n", f"s{n % 2}", word, 0, 4) for n in range(count)]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv"])
@pytest.mark.parametrize("kept_count", [1, 50, 60, 99])
def test_cut_at_a_line_end_is_reported(tmp_path, caplog, suffix, kept_count):
    write_rows(path := tmp_path / f"d.{suffix}", iter(make_rows(50) + make_rows(50, "bass")))
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: kept_count + (suffix != "jsonl")]))
    assert len(read_dataset(path)) == kept_count
    assert f"only the first {kept_count} of the 100 rows" in caplog.text


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: lines,
        lambda lines: lines[::2],
        lambda lines: lines[1:50],
        lambda lines: lines[:70] + lines[71:],
        lambda lines: lines[::-1],
        lambda lines: random.Random(0).sample(lines, len(lines)),
        lambda lines: lines + lines,
        lambda lines: [line.replace(b'"s1"', b'"s0"') for line in lines],
    ],
    ids=["whole", "filtered", "sliced", "deleted", "reversed", "shuffled", "joined", "relabelled"],
)
def test_deliberate_edits_are_not_reported(tmp_path, caplog, edit):
    write_rows(path := tmp_path / "d.jsonl", make_rows(100))
    lines = edit(path.read_bytes().splitlines(keepends=True))
    path.write_bytes(b"".join(lines))
    assert len(read_dataset(path)) == len(lines)
    assert not caplog.text


def test_cut_part_of_a_concatenation_is_reported(tmp_path, caplog):
    parts = []
    for word, kept_count in (("bank", 9), ("bass", 4), ("seal", 9)):
        write_rows(path := tmp_path / f"{word}.jsonl", make_rows(9, word))
        parts += path.read_bytes().splitlines(keepends=True)[:kept_count]
    (tmp_path / "all.jsonl").write_bytes(b"".join(parts))
    read_dataset(tmp_path / "all.jsonl")
    assert len(caplog.records) == 1 and "after row 13" in caplog.text


def test_saved_subset_has_its_own_layout(tmp_path, caplog):
    write_rows(tmp_path / "all.jsonl", make_rows(9))
    dataset = read_dataset(tmp_path / "all.jsonl")
    Dataset(dataset.rows[:3], dataset.header).save(tmp_path / "head.jsonl")
    assert len(read_dataset(tmp_path / "head.jsonl")) == 3
    assert not caplog.text


@given(st.integers(1, 700), st.integers(1, 700))
def test_a_prefix_is_reported_unless_it_is_whole(row_count, kept_count):
    recorder, check = LayoutRecorder(), TruncationCheck()
    for index in range(row_count):
        recorder.add_row(str(index))
    header = {LAYOUT_FIELD: recorder.to_dict()}
    assert len(str(header)) < 400
    for index in range(min(row_count, kept_count)):
        check.add_row(str(index), None if index else header)
    warnings = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kinsense.formats.truncation.logger.warning", lambda *a: warnings.append(a))
        check.warn_if_truncated("d")
    assert len(warnings) == (kept_count < row_count)
