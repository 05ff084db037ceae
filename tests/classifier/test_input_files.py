"""`train` and `predict` on files as other programs save them."""

import json
from pathlib import Path

import pandas
import pytest

from kinsense.classifier import predict_file, train
from kinsense.core import InputError, StoreError
from kinsense.formats import dataset_header, read_dataset

REGRESSIONS = Path(__file__).parents[1] / "data/regressions/files"
ROWS = [
    {"word": "bank", "sense": "bank#n#1", "text": "We left NESTLÉ’S bank."},
    {"word": "bank", "sense": "bank#n#2", "text": "The banks lent money."},
]
WRITERS = {
    "excel.csv": lambda frame, path: frame.to_csv(path, encoding="cp1252", lineterminator="\r\n"),
    "excel.txt": lambda frame, path: frame.to_csv(path, encoding="utf-16", sep="\t", index=False),
    "pandas.json": lambda frame, path: frame.to_json(path),
    "wrapped.json": lambda _, path: path.write_text(json.dumps({"data": ROWS}, indent=2)),
    "rows.arrow": lambda frame, path: frame.to_feather(path),
}


def get_spans(model, path, **options):
    results = predict_file(model, path, **options)
    return [(row_id, p.start, p.end) for row_id, _, p in results if p]


@pytest.mark.parametrize("name", WRITERS)
def test_rows_are_read_in_every_format(model, tmp_path, name):
    WRITERS[name](pandas.DataFrame(ROWS), tmp_path / name)
    assert [row.text for row in read_dataset(tmp_path / name)] == [row["text"] for row in ROWS]
    assert [span[1:] for span in get_spans(model, tmp_path / name)] == [(17, 21), (4, 9)]


def test_saved_hugging_face_dataset_trains(tmp_path):
    import datasets

    dataset = datasets.Dataset.from_list(ROWS)
    datasets.DatasetDict(train=dataset, test=dataset).save_to_disk(tmp_path)
    assert sum(train(tmp_path / "train", method="first-sense").rows["bank.n"].values()) == 2
    with pytest.raises(InputError, match="has 2 splits"):
        train(tmp_path, method="first-sense")


def test_lexical_sample_is_detected_by_content():
    assert train(REGRESSIONS / "lexical-sample.txt", method="first-sense").rows == {
        "bank.n": {"bank%1:14:00::": 1, "bank%1:17:01::": 1}
    }


def test_token_offsets_are_rejected():
    path = REGRESSIONS / "token-offsets.csv"
    message = "line 2: the span from 1 to 2 is 'h', not a form of 'plant'.*count characters"
    with pytest.raises(InputError, match=message):
        train(path, method="first-sense")
    with pytest.raises(InputError, match=message):
        get_spans(train(entries="plant", method="first-sense"), path)


@pytest.mark.parametrize(
    ("word", "sense", "text", "start", "end", "is_valid"),
    [
        ("bank", "bank#n#1", "The bank", 4, 7, False),
        ("bank", "bank#n#1", "I a bank", 2, 3, False),
        ("bank", "bank#n#1", "Café bank now", 6, 10, False),
        ("bank", "bank#n#1", "The riverbanks", 9, 14, True),
        ("go", "go#v#1", "We went to go", 3, 7, True),
        ("colour", "colour#n#1", "A color, or colour", 2, 7, True),
        ("apple", "company", "AAPL is Apple", 0, 4, True),
    ],
)
def test_span_must_select_the_word(write_file, word, sense, text, start, end, is_valid):
    row = {"word": word, "sense": sense, "text": text, "start": start, "end": end}
    path = write_file("rows.jsonl", json.dumps(row))
    if is_valid:
        assert read_dataset(path).rows[0].occurrence == (text, start, end)
    else:
        with pytest.raises(InputError, match="not a form of"):
            read_dataset(path)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_spans_index_the_text_as_stored(model, write_file, line_end):
    text = (
        "Title\n\nLast summer we fished from the muddy\nbank of the river.\nThe <b>bank</b> lent.\n"
    )
    expected = list(predict_file(model, write_file("lf.txt", text)))
    text = text.replace("\n", line_end)
    actual = list(predict_file(model, write_file("other.txt", text)))
    assert [(line, text[p.start : p.end], p.sentence) for _, line, p in actual] == [
        (line, "bank", result.prediction.sentence)
        for line, result in zip([4, 5], expected, strict=True)
    ]
    start = text.index("bank")
    table = f'text,start,end\r\n"{text}",{start},{start + 4}\r\n'
    assert get_spans(model, write_file("rows.csv", table)) == [(1, start, start + 4)]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("unquoted-open-quote.tsv", {}, [("1", 23, 27), ("3", 4, 8), ("4", 10, 14)]),
        ("sentences.conllu", {}, [("0", 28, 32), ("1", 14, 18), ("2", 4, 8)]),
        ("wikiextractor_wiki_00", {}, [("0", 33, 37), ("1", 19, 23), ("2", 9, 13)]),
        ("nested-text.jsonl", {"text_field": "data.text"}, [(0, 28, 32), (1, 14, 18), (2, 4, 8)]),
    ],
)
def test_predict_reads_corpus_formats(model, name, options, expected):
    assert get_spans(model, REGRESSIONS / name, **options) == expected


def test_parts_made_with_different_wordnet_contents_are_rejected(write_file):
    headers = (dataset_header(wordnet="3.0") | {"wordnet_fingerprint": name} for name in "ab")
    lines = (json.dumps(ROWS[0] | {"kinsense": json.dumps(header)}) for header in headers)
    with pytest.raises(StoreError, match=r"line 2: .* WordNet b, and earlier ones with a"):
        read_dataset(write_file("joined.jsonl", "\n".join(lines)))
