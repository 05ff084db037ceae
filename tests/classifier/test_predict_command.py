import json
import subprocess
import sys

import pytest

from kinsense.classifier import predict_file, train
from kinsense.core import InputError

RIVER_SENSE, FINANCE_SENSE = "bank%1:17:01::", "bank%1:14:00::"


def test_raw_text_preserves_line_wrapped_sentences(model, tmp_path):
    text = "Title\n\n" + "Last summer we fished from the muddy\nbank of the river.\n" * 900
    (tmp_path / "t.txt").write_text(text)
    results = list(predict_file(model, tmp_path / "t.txt"))
    assert [result.line for result in results] == list(range(4, 1804, 2))
    assert {(text[p.start : p.end], p.sense, p.sentence) for _, _, p in results} == {
        ("bank", RIVER_SENSE, "Last summer we fished from the muddy bank of the river.")
    }


def test_json_rows_preserve_ids_and_spans(kinsense, model_file):
    text = "A bank lent money. We fished from the muddy bank of the river."
    rows = [
        {"id": 0, "text": text, "start": 44, "end": 48},
        {"id": "b", "contents": text},
        {"text": ""},
    ]
    process = kinsense("predict", model_file, "--json", stdin="\n".join(map(json.dumps, rows)))
    actual = [
        (r["id"], r["start"], r["sense"]) for r in map(json.loads, process.stdout.splitlines())
    ]
    assert actual == [
        (0, 44, RIVER_SENSE),
        ("b", 2, FINANCE_SENSE),
        ("b", 44, RIVER_SENSE),
        (3, None, None),
    ]


def test_csv_is_detected_on_stdin(kinsense, model_file):
    table = '\ufeffID;Text\r\n007;"A bank lent money; lots."\r\n'
    cells = kinsense("predict", model_file, stdin=table).stdout.split("\t")
    assert cells[:3] == ["007:2-6", "bank", FINANCE_SENSE]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"body": "A bank."}', "line 1: the row has no `text`"),
        ('{"text": "A bank.", "start": 2}', "line 1: start 2 and end None"),
        ('{"text": "A ba', "line 1: not JSON"),
    ],
)
def test_invalid_row_error_reports_the_line(model, tmp_path, row, message):
    (tmp_path / "rows.jsonl").write_text(row)
    with pytest.raises(InputError, match=message):
        list(predict_file(model, tmp_path / "rows.jsonl"))


def test_line_by_line_prints_before_eof(bank_dataset, tmp_path):
    train(bank_dataset, method="p3").save(tmp_path / "m")
    script = (
        "import atexit, sys; from kinsense.app.cli.main import main;"
        "atexit.register(lambda: print({'sklearn', 'pandas'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-P", "-c", script, "predict", tmp_path / "m", "--line-by-line"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        print("A bank lent money and raised rates.", file=process.stdin, flush=True)
        assert FINANCE_SENSE in process.stdout.readline()
        assert process.communicate()[0] == "set()\n", "a p3 model must not import sklearn or pandas"
