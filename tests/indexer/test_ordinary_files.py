"""Corpora as other programs save them: their text, ids and metadata."""

import io
import json
import sys
from pathlib import Path

import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError
from kinsense.indexer.documents import Document, StoredRecord
from kinsense.indexer.readers.cleaning import mask_markup
from kinsense.indexer.readers.dates import normalize_date
from kinsense.indexer.readers.dispatch import read_documents, read_sources
from kinsense.indexer.readers.html_text import strip_html
from kinsense.indexer.sources import Source, find_files

REGRESSIONS = Path(__file__).parents[1] / "data/regressions/files"
BANK_SENTENCES = [
    "She paid her wages into the bank on Friday.",
    "We sat on the bank and watched the river.",
    "The bank refused to lend him any more money.",
]
PLANT_SENTENCES = [
    "The plant makes engines for small boats.",
    "Water the plant twice a week in summer.",
]
ROWS = [{"id": "a", "text": "One café.", "lang": "fr"}, {"id": "b", "text": "Two.", "lang": "en"}]
EXPECTED_DOCUMENTS = [Document(row["id"], row["text"], {"lang": row["lang"]}) for row in ROWS]
SUBRIP = (
    "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>We sat on</i>\r\nthe\r\n\r\n"
    "2\r\n00:00:02,000 --> 00:00:03,000\r\n{\\an8}bank in\r\n1999\r\n\r\n"
    "3\r\n00:00:03,000 --> 00:00:04,000\r\nall day.\r\n- Why?\r\n"
)


def read_path(path, **settings):
    files = find_files([Source(path, **settings)], Path("no index"))
    return [record for file in files for record in read_documents(file)]


@pytest.mark.parametrize(
    ("name", "settings", "texts"),
    [
        ("sentences.conllu", {}, BANK_SENTENCES),
        ("wikiextractor_wiki_00", {}, BANK_SENTENCES),
        ("nested-text.jsonl", {"text_field": "data.text"}, BANK_SENTENCES),
        ("headerless.tsv", {}, PLANT_SENTENCES),
        ("multiline-objects.json", {}, PLANT_SENTENCES),
    ],
)
def test_regression_file_has_its_ids_and_texts(name, settings, texts):
    documents = read_path(REGRESSIONS / name, **settings)
    assert [document[:2] for document in documents] == [(str(n), t) for n, t in enumerate(texts)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_each_file_of_a_directory_has_its_own_encoding(encoding):
    assert [d.text for d in read_path(REGRESSIONS / "mixed-encodings", encoding=encoding)] == [
        "Zoë’s café stands on the bank of the river.\n",
        "The bank wouldn’t lend him any more money.\n",
    ]


def test_open_quote_in_tsv_does_not_join_rows():
    path = REGRESSIONS / "unquoted-open-quote.tsv"
    expected = [tuple(line.split("\t")) for line in path.read_text().splitlines()[1:]]
    assert [document[:2] for document in read_path(path)] == expected


@given(st.lists(st.from_regex(r'"?a( "?b"?)?\.?"?', fullmatch=True), max_size=6))
def test_unquoted_tsv_round_trip(read_file, texts):
    texts = [*texts, 'He said "no".']
    table = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [document.text for document in read_file("x.tsv", table)] == texts


def test_headerless_table_needs_one_text_column(read_file):
    labeled = read_file("x.csv", '1,"Yes, it is good."\n1,It is not bad.\n')
    assert labeled[0] == Document("x.csv:1", "Yes, it is good.", {"1": "1"})
    two_texts = "2\tA short title\tThe body is here.\n"
    with pytest.raises(InputError, match=r"columns 2, 3 contain text.*--text-field 3"):
        read_file("x.tsv", two_texts)
    assert read_file("x.tsv", two_texts, text_field="2")[0].text == "A short title"
    for header in ("id\tbody", "id\tWhat do you think of it?"):
        with pytest.raises(InputError, match="no header row names"):
            read_file("x.tsv", f"{header}\n1\tIt is very good.\n2\tIt is not bad.\n")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "records", "index", "split"])
def test_pandas_json(read_file, orient, indent):
    text = pandas.DataFrame(ROWS).to_json(orient=orient, indent=indent)
    assert read_file("x.json", text) == EXPECTED_DOCUMENTS


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"version": "1", "data": ROWS}),
        json.dumps({"status": "ok", "tags": ["x"], "articles": ROWS}, indent=1),
        json.dumps({name: [row[name] for row in ROWS] for name in ROWS[0]}),
        "".join(json.dumps(row, indent=0) for row in ROWS),
        "\n".join(json.dumps({"data": [row]}) for row in ROWS),
    ],
    ids=["data", "named-array", "column-arrays", "concatenated", "pages"],
)
def test_json_collections(read_file, text):
    assert read_file("x.json", text) == EXPECTED_DOCUMENTS


@given(st.lists(st.text('a{}[]",\\\n'), min_size=1, max_size=4), st.sampled_from([None, 0, 2]))
def test_json_strings_round_trip(read_file, texts, indent):
    expected = [Document(f"x.json:{n}", text, {}) for n, text in enumerate(texts, 1)]
    objects = "\n".join(json.dumps({"text": text}, indent=indent) for text in texts)
    assert read_file("x.json", objects) == expected
    assert read_file("x.json", json.dumps(texts, indent=indent)) == expected


def test_token_array_in_json_lines_is_not_a_collection(read_file):
    records = read_file("x.jsonl", '{"text": ["a", "b"]}\n["a", "b"]\n')
    assert [record.reason for record in records] == ["unreadable"] * 2


@pytest.mark.parametrize("new_writer", [pyarrow.ipc.new_stream, pyarrow.ipc.new_file])
@pytest.mark.parametrize("name", ["x.arrow", "no-suffix"])
def test_arrow(read_file, name, new_writer):
    buffer, table = io.BytesIO(), pyarrow.Table.from_pylist(ROWS)
    with new_writer(buffer, table.schema) as writer:
        writer.write_table(table)
    assert read_file(name, buffer.getvalue()) == EXPECTED_DOCUMENTS
    with pytest.raises(InputError, match="fresh copy"):
        read_file(name, buffer.getvalue()[:-30])


def test_saved_hugging_face_dataset(tmp_path):
    import datasets

    datasets.DatasetDict(train=datasets.Dataset.from_list(ROWS)).save_to_disk(tmp_path)
    datasets.load_from_disk(tmp_path).map(lambda row: {"text": "cached"})
    assert read_path(tmp_path) == EXPECTED_DOCUMENTS


def test_subtitles_are_joined_across_cues(read_file):
    assert read_file("x.srt", SUBRIP)[0].text == "We sat on the bank in 1999 all day.\n\nWhy?"
    captions = (
        "WEBVTT\nKind: captions\n\nNOTE not speech\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ann>we sat<00:01.500><c> down</c>\n\n00:02.000 --> 00:03.000\nwe sat down\n[Music]\n"
        "salt &amp; pepper\n"
    )
    assert read_file("captions.txt", captions)[0].text == "we sat down\n\nsalt & pepper"


def test_conllu_documents_and_surface_tokens(read_file):
    def format_token(token_id, form, misc="_"):
        return "\t".join([token_id, form, *"_" * 7, misc]) + "\n"

    text = "".join(
        [
            "# newdoc id = d1\n# meta::genre = blog\n",
            *(format_token("1-2", "It's"), format_token("1", "It"), format_token("2", "'s")),
            *(format_token("2.1", "x"), format_token("3", "ok", "SpaceAfter=No")),
            format_token("4", "."),
            "\n# text = Yes = yes.\n" + format_token("1", "Yes"),
            "\n1 spaces\n",
        ]
    )
    invalid, document = read_file("x.conllu", text)
    assert document == Document("d1", "It's ok.\n\nYes = yes.", {"meta::genre": "blog"})
    assert "line 13" in invalid.message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good.<br /><br />Bad <b>film</b>.", "Good.\n\nBad film."),
        ("<P class=x>A <a href='/?a>b' download>link</a></P><p>B &amp; C", "A link\n\nB & C"),
        ("a<script>if (a<b) go()</script><!-- note -->b", "a  b"),
        ("&lt;br&gt; is a tag", "<br> is a tag"),
        *((text, text) for text in ("a < b > c", "a<b and c>d", "List<int> <a@b.org> <3 &notit;")),
    ],
)
def test_html_tags_are_stripped(text, expected):
    assert strip_html(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, "2017-03-25")
            for text in (
                *("2017-03-25T23:59:00-08:00", "2017/3/25", "20170325", "March 25th, 2017"),
                *("25 Mar. 2017", "25-MAR-2017 15:01", "Sat, 25 Mar 2017 10:00:00 GMT"),
                *("Sat Mar 25 10:00:00 +0000 2017", "25/03/2017", "3/25/2017", "1490400000000"),
            )
        ),
        *((text, "2017-03") for text in ("2017-03", "March 2017", "03/2017")),
        *((text, "2017") for text in ("2017", "2017.0", "01/02/2017", "1.2.2017 10:00")),
        ("02/02/2017", "2017-02-02"),
        *((text, None) for text in ("01/02/17", "2017-02-30", "13/13/2017", "42819", "Mayor 2017")),
    ],
)
def test_dates_are_normalized_without_guessing(text, expected):
    assert normalize_date(text) == expected


def test_metadata_has_short_scalars_with_title_and_date(read_file):
    records = [
        {"Headline": "A &amp;\n B", "publishedAt": "25 March 2017", "n": 3, "tags": ["x"]},
        {"date": "01/02/2017", "meta": {"url": "u"}, "summary": "x" * 501, "author": None},
        {"date": "soon", "user": {"created_at": "2009-01-01"}},
    ]
    lines = "\n".join(json.dumps({"id": 1, "text": "a", **record}) for record in records)
    assert [document.metadata for document in read_file("x.jsonl", lines)] == [
        {"headline": "A &amp; B", "publishedat": "25 March 2017", "n": "3"}
        | {"title": "A & B", "date": "2017-03-25"},
        {"date": "2017", "raw_date": "01/02/2017", "meta.url": "u"},
        {"raw_date": "soon", "user.created_at": "2009-01-01"},
    ]


def test_parquet_timestamp_is_a_date(read_file):
    frame = pandas.DataFrame({"text": ["a"], "date": pandas.to_datetime(["2017-03-25 10:00"])})
    assert read_file("x.parquet", frame.to_parquet())[0].metadata == {"date": "2017-03-25"}


def test_sgml_metadata(read_file):
    aquaint, gigaword = read_file(
        "x",
        "<DOC>\n<DOCNO> APW19980601.0003 </DOCNO><DOCTYPE> NEWS STORY </DOCTYPE>\n"
        "<DATE_TIME> 06/01/1998 00:02 </DATE_TIME><BODY><HEADLINE>\nA &AMP;\nB </HEADLINE>\n"
        "<TEXT>a</TEXT></BODY></DOC>\n"
        '<DOC id="AFP_ENG_19940512.0001" type="story" >'
        "<DATELINE>PARIS</DATELINE><TEXT>b</TEXT></DOC>",
    )
    assert aquaint.metadata == {
        **{"doctype": "NEWS STORY", "date_time": "06/01/1998 00:02", "headline": "A & B"},
        **{"title": "A & B", "date": "1998-06-01"},
    }
    assert gigaword.metadata == {"type": "story", "dateline": "PARIS", "date": "1994-05-12"}
    assert read_path(REGRESSIONS / "wikiextractor_wiki_00")[1].metadata == {
        "title": "T1",
        "url": "https://en.wikipedia.org/wiki?curid=1",
    }


STORED_TEXT = "The <b>bank</b> &amp;\r\nthe  river. "


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.txt", STORED_TEXT),
        ("x.jsonl", json.dumps({"text": STORED_TEXT}) + "\r\n"),
        ("x.csv", f'id,text\r\n1,"{STORED_TEXT}"\r\n'),
        ("x.sgml", f"<DOC>\r\n<TEXT>{STORED_TEXT}</TEXT>\r\n</DOC>"),
    ],
    ids=["text", "jsonl", "csv", "sgml"],
)
def test_stored_text_is_unmodified(write_file, monkeypatch, name, content):
    path = write_file(name, content)
    with path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        records = list(read_sources([Source(path), Source(path.parent), Source("-")]))
    assert [record.text for record in records] == [STORED_TEXT] * 3
    assert mask_markup(records[0]) == "The    bank     &    \r\nthe  river. "


def test_offsets_of_stories_index_the_file(write_file):
    text = "One\r\nstory.\r\n\r\n\r\nTwo.\rThree.\n"
    records = list(read_sources([Source(write_file("x.txt", text), "stories")]))
    assert [(r.id, text[r.offset :][: len(r.text)]) for r in records] == [
        ("x.txt:1", "One\r\nstory."),
        ("x.txt:5", "Two.\rThree."),
    ]


def test_masking_hides_timings_and_annotations():
    masked = mask_markup(StoredRecord("", SUBRIP, {}, "subtitles"))
    assert " ".join(masked.split()) == "We sat on the bank in 1999 all day. - Why?"
    body = "<P>One&QL;</P><ANNOTATION>x</ANNOTATION></TEXT><HL>y</HL><TEXT>two"
    assert mask_markup(StoredRecord("", body, {}, "sgml")).split() == ["One", "two"]


@given(
    st.lists(st.sampled_from(["a", "\r\n", "\n", "<p>", "<", "&amp;", "&#10;", "0:01.0 -->"])),
    st.sampled_from(["html", "sgml", "wiki", "subtitles"]),
)
def test_masking_preserves_length(pieces, markup):
    text = "".join(pieces)
    assert len(mask_markup(StoredRecord("", text, {}, markup))) == len(text)


@pytest.mark.parametrize("paths", [("a/x.txt", "b/x.txt"), ("a", "b")])
def test_files_with_one_name_have_distinct_ids(write_file, monkeypatch, tmp_path, paths):
    write_file("a/x.txt", "One.")
    write_file("b/x.txt", "Two.")
    monkeypatch.chdir(tmp_path)
    assert [record.id for record in read_sources(map(Source, paths))] == ["a/x.txt", "b/x.txt"]
