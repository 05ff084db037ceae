import pytest

from kinsense.formats.detection import detect_format
from kinsense.formats.parsers.types import InvalidRecord
from kinsense.formats.records import parse_records


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("A.JSONL.GZ", "", "jsonl"),
        ("a.json", '[{"text": "a"}]', "json"),
        ("a.json", '{"text": "a"}\n{', "jsonl"),
        ("a", '{"text": "a"}\n{', "jsonl"),
        ("a", '{\r\n  "text": "a"', "json"),
        ("-", '{"text": "a"}\n', "jsonl"),
        ("-", '["a", "b"]\n', "json"),
        ("a.txt", "ID\tText\r\n", "csv"),
        ("a.txt", "1\r\n00:00:01,000 --> 00:00:02,000", "subtitles"),
        ("a.txt", "# text = A\n1\tA" + "\t_" * 8 + "\n", "conllu"),
        ("a", "{not JSON}\n", "text"),
        ("a.tsv.zst", "<DOC>", "tsv"),
        ("a.xml", "<DOC>", "sgml"),
        ("a.xml", "<p>", "markup"),
        ("a.tar.gz", "", "tar"),
        ("a.csv/b", "", "text"),
    ],
)
def test_detect_format(name, head, expected):
    assert detect_format(name, head) == expected


@pytest.mark.parametrize(
    ("format", "text", "location"),
    [
        ("jsonl", '\n{"id": "1", "text": " a "}\n[]\n{"id": "2", "text": ""}', "line 3"),
        ("json", '[{"id": "1", "text": " a "}, 3, {"id": "2", "text": ""}]', "item 2"),
        ("csv", "id,text\n1, a \n3,b,c\n2,\n", "line 3"),
    ],
)
def test_values_are_unmodified_and_invalid_records_are_reported_in_order(format, text, location):
    first, invalid, last = parse_records(iter([text]), "input", format, ["text"])
    assert (first[1], last[1]) == ({"id": "1", "text": " a "}, {"id": "2", "text": ""})
    assert isinstance(invalid, InvalidRecord) and invalid.location == location
