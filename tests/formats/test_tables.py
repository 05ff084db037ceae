import csv

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from kinsense.core import InputError
from kinsense.formats.parsers.tables import read_table


@pytest.fixture(scope="module")
def parse_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, columns=("id", "text")):
        path.write_bytes(text.encode())
        return list(read_table(path, columns))

    return read


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"a, b"\n2,c\n',
        '\ufeff"ID", "Text"\r\n1, "a, b"\r\n\r\n2, c',
        "sep=;\nReport of May;;\n;;\nid;text;\n1;a, b;\n;;\nid;text;\n2;c;\n",
        "id\ttext\r1\ta, b\r2\tc\r",
    ],
)
def test_spreadsheet_variants_parse_identically(parse_text, text):
    assert [row for _, row in parse_text(text)] == [
        {"id": "1", "text": "a, b"},
        {"id": "2", "text": "c"},
    ]


def test_rows_have_their_first_line_number(parse_text):
    assert parse_text('title\nid,text\n1,"a\nb"\n2\n') == [
        (3, {"id": "1", "text": "a\nb"}),
        (5, {"id": "2", "text": ""}),
    ]


def test_quotes_in_unquoted_tsv_are_literal(parse_text):
    assert parse_text('id\ttext\n1\t"Go," he said.\n')[0][1]["text"] == '"Go," he said.'


def test_single_column_may_contain_separators(parse_text):
    rows = parse_text(
        'text\nOne, two; three\n"Four, five"\n"Go," he said.\n', [("contents", "text")]
    )
    assert [row["text"] for _, row in rows] == ["One, two; three", "Four, five", '"Go," he said.']


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,body\n1,a\n", "no header row names 'id', 'text'; found 'id', 'body'"),
        ("id,text,Text\n", "two columns are named 'text'"),
        ("id,text\n1,a,b\n", "line 2: 3 cells"),
        ('id,text\n1,a\n2,"open\n3,b\n', "line 3: a quoted cell is not closed"),
    ],
)
def test_malformed_table_raises_input_error(parse_text, text, problem):
    with pytest.raises(InputError, match=problem):
        parse_text(text)


@given(st.lists(st.text('ab ,;\t"\n|'), max_size=5), st.sampled_from(",;\t"))
def test_csv_module_round_trip(parse_text, tmp_path_factory, texts, separator):
    # In TSV, such a cell is indistinguishable from rows with literal quotation marks.
    assume(separator != "\t" or not any("\n" in text and "\t" in text for text in texts))
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row["text"] for _, row in read_table(path, ["id", "text"])] == texts


def test_line_endings_and_spaces_in_cells_are_kept(parse_text):
    rows = parse_text('id,text\r\n1,"a\r\nb"\r\n"2", c\r\n')
    assert [row["text"] for _, row in rows] == ["a\r\nb", " c"]
