import csv
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError, KinsenseError, StoreError
from kinsense.formats import Dataset, DatasetCard, Row, dataset_header, read_dataset, write_rows
from kinsense.lexicon import Entry, Sense

ENTRY = Entry(
    "Node.js",
    "n",
    (Sense("Node.js.runtime", "a <b>runtime</b> | x", relatives=("Deno",)), Sense("Node.js.x", "")),
    ("NodeJS",),
    custom=True,
)
WINDOW = ("-LRB-", "''", ",", "NN", "``", "$", "<pad>")
ROW = Row("r1", "relative", "Node.js", "n", "Node.js.runtime", "=Node.js; é", 1, 8, WINDOW)
FULL_ROW = replace(ROW, relative="Deno", relation="listed", doc="007", offset=0, confidence=0.1)
HEADER = dataset_header(wordnet="3.0", corpus="c0ffee", settings={"method": "p2"})


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.gz", "parquet", "csv", "TSV"])
@given(st.text(st.sampled_from("'=+-@\t\n \"\\,;aé🙂\u2028"), max_size=6))
def test_dataset_round_trip(tmp_path_factory, suffix, text):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    fuzzed_row = replace(FULL_ROW, text=f"{text}Node.js", original=text or None)
    fuzzed_row = replace(fuzzed_row, start=len(text), end=len(fuzzed_row.text))
    dataset = Dataset([ROW, FULL_ROW, fuzzed_row], HEADER, (ENTRY,))
    dataset.save(path)
    assert read_dataset(path) == dataset


def test_csv_formulas_are_escaped(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    write_rows(tmp_path / "d.csv", [replace(FULL_ROW, text=text, doc=text) for text in texts])
    with (tmp_path / "d.csv").open(encoding="utf-8-sig", newline="") as stream:
        cells = [cell for row in csv.reader(stream) for cell in row]
    assert len(cells) > 100
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_user_dataset_requires_only_three_fields(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("My labels\r\n\r\nWord;Sense;Text;Confidence\r\nrun;run#v#1;She ran.;0,5\r\n")
    [row] = read_dataset(path)
    assert (row.pos, row.start, row.end, row.kind, row.confidence) == ("v", 4, 7, "given", 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sense": None}, "has no `sense`"),
        ({"end": 99}, "not a span"),
        ({"start": 1.5}, "must be an integer"),
        ({"start": None, "end": None, "text": "Node.js or Node.js"}, "2 times"),
        ({"window": ["NN"]}, "7 tags"),
        ({"confidence": 80}, "from 0 to 1"),
        ({"pos": "x"}, "not a part of speech"),
        ({"kinsense": json.dumps({**HEADER, "format_version": 9})}, "format version 9"),
        ({"kinsense": json.dumps({**HEADER, "wordnet": "3.1"})}, r"WordNet 3\.1"),
        ({"kinsense": json.dumps({**HEADER, "entry": 3})}, "damaged"),
    ],
)
def test_invalid_row_error_gives_location(tmp_path, change, message):
    path = tmp_path / "d.jsonl"
    write_rows(path, [ROW], HEADER)
    path.write_text(path.read_text() + json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises((InputError, StoreError), match=f"d.jsonl, line 2.*{message}"):
        read_dataset(path)


@given(
    st.dictionaries(
        st.sampled_from(["word", "pos", "text", "start", "end", "window", "offset", "kinsense"]),
        st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=3),
    )
)
def test_fuzzed_record_parses_or_raises(tmp_path_factory, fields):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(json.dumps({"word": "cat", "sense": "s", "text": "A cat.", **fields}))
    try:
        [row] = read_dataset(path)
    except KinsenseError as error:
        assert "line 1" in str(error)
    else:
        assert row.text[row.start : row.end]


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.gz", "parquet", "csv"])
def test_truncated_dataset_raises_input_error(tmp_path, suffix):
    path = tmp_path / f"d.{suffix}"
    write_rows(path, [FULL_ROW], HEADER)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=path.name):
        read_dataset(path)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "arff", "data.xml"])
def test_failed_write_leaves_no_files(tmp_path, suffix):
    def rows():
        yield ROW
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_rows(tmp_path / f"d.{suffix}", rows())
    assert list(tmp_path.iterdir()) == []


def test_split_has_disjoint_documents():
    dataset = Dataset([replace(ROW, id=str(n), doc=f"d{n % 200}") for n in range(600)])
    train, test = dataset.split(0.25)
    assert len(train) + len(test) == 600
    assert 100 < len(test) < 200
    assert {row.doc for row in train}.isdisjoint(row.doc for row in test)
    assert dataset.split(0.25, seed=1)[1] != test


def test_card_counts_rows_and_escapes_markdown(tmp_path):
    card = DatasetCard(HEADER, ["news"])
    card.add(ENTRY, [FULL_ROW, FULL_ROW], {"too short": 3})
    text = card.save(tmp_path / "d.jsonl").read_text()
    assert r"| Node.js.runtime | a \<b\>runtime\</b\> \| x | 2 | 2 | 0 | 0.10 | Deno 2 |" in text
    for line in ("| Corpus | news |", "| method | p2 |", "| too short | 3 |", "Node.js.x |  | 0 "):
        assert line in text
