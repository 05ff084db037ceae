import bz2
import contextlib
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from kinsense.core import InputError
from kinsense.indexer import read_corpora, resolve_corpora
from kinsense.indexer.documents import Document, SkippedRecord, SkipReason

AQUAINT = """<DOC>
<DOCNO> XYZ19990101.0001 </DOCNO>
<DOCTYPE> NEWS STORY </DOCTYPE>
<HEADER> A1 &Cx1f; wire </HEADER>
<BODY>
<SLUG> BC-FERRY </SLUG>
<HEADLINE> FERRY RUNS AGROUND </HEADLINE>
<TEXT>
<P>
   HARBOR _ ``It wasn't my fault,'' the
pilot of Smith &AMP; Sons said.&QL;
</P>
<ANNOTATION> (STORY CAN END HERE) </ANNOTATION>
<P>
   Nobody was hurt.
</P>
</TEXT>
</BODY>
<TRAILER> XYZ-01-01-99 </TRAILER>
</DOC>
<DOC>
<DOCNO> XYZ19990101.0002 </DOCNO>
<DOCTYPE> MISCELLANEOUS TEXT </DOCTYPE>
<BODY><TEXT> EDITORS: hold the ferry story. </TEXT></BODY>
</DOC>
"""
GIGAWORD = """<DOC id="G.1" type="story" >
<HEADLINE>Rain</HEADLINE><DATELINE>Here</DATELINE>
<TEXT><P>
It rained &lt;a lot&gt;.
</P></TEXT>
</DOC>
<DOC id="G.2" type="advis" ><TEXT>Budget follows.</TEXT></DOC>
<DOC id="G.3" type="other" ><TEXT>3 4 5</TEXT></DOC>
"""
JSONL = '{"id": "a", "contents": "One café."}\n{"id": "b", "contents": "Two."}\n'
EXPECTED_DOCUMENTS = [Document("a", "One café.", {}), Document("b", "Two.", {})]


def make_tar(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def make_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def make_parquet(**columns):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()


def test_aquaint_body_text_is_extracted_and_normalized(read_file):
    story, note = read_file("19990101_XYZ", AQUAINT)
    assert story.id == "XYZ19990101.0001"
    assert " ".join(story.text.split()) == (
        'HARBOR — "It wasn\'t my fault," the pilot of Smith & Sons said. Nobody was hurt.'
    )
    assert note == SkippedRecord(SkipReason.NOTE)


def test_gigaword_keeps_only_stories(read_file):
    assert read_file("g.gz", gzip.compress(GIGAWORD.encode())) == [
        Document(
            "G.1",
            "It rained <a lot>.",
            {"type": "story", "headline": "Rain", "dateline": "Here", "title": "Rain"},
        ),
        SkippedRecord(SkipReason.NOTE),
        SkippedRecord(SkipReason.NOT_A_STORY),
    ]


def test_sgml_reports_unclosed_documents_and_stray_text(read_file):
    broken = "<DOC><TEXT>lost\n<DOC><TEXT>kept</TEXT></DOC>\n\nstray\n"
    unclosed, retained, stray = read_file("x.sgml", broken)
    assert "x.sgml, line 1: <DOC> has no </DOC>" in unclosed.message
    assert retained == Document("x.sgml:2", "kept", {})
    assert "line 4: text outside" in stray.message


def test_sgml_does_not_resolve_external_entities(read_file, tmp_path):
    (tmp_path / "private").write_text("private words")
    declared = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    records = read_file("x.xml", f"{declared}<DOC><TEXT>a&e;b</TEXT></DOC>")
    assert [record.text for record in records if isinstance(record, Document)] == ["a b"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("x.jsonl", JSONL),
        ("no-suffix", JSONL),
        ("X.JSONL", "\ufeff" + JSONL.replace("\n", "\r\n\r\n").replace("contents", "Text")),
        ("x.jsonl", JSONL.encode("utf-16")),
        ("x.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)),
        ("x.jsonl.bz2", bz2.compress(JSONL.encode())),
        ("x.jsonl.xz", lzma.compress(JSONL.encode())),
        ("x.json", json.dumps([json.loads(line) for line in JSONL.splitlines()], indent=1)),
        ("x.csv", "id,text\na,One café.\nb,Two.\n"),
        ("x.csv", '\ufeffMy corpus;\r\n\r\nID;Text\r\na;"One café."\r\n;\r\nb;Two.\r\n'),
        ("x.tsv", "id\tcontents\na\tOne café.\nb\tTwo.\n"),
        ("x.parquet", make_parquet(id=["a", "b"], text=["One café.", "Two."], vector=[[1], [2]])),
        ("x.zip", make_zip({"d/x.jsonl": JSONL, "__MACOSX/d/._x.jsonl": "\0"})),
        ("x.zip", make_zip({"x.parquet": make_parquet(id=["a", "b"], text=["One café.", "Two."])})),
        ("x.tar", make_tar({"x.parquet": make_parquet(id=["a", "b"], text=["One café.", "Two."])})),
        ("x.tar.gz", make_tar({"./x.jsonl.gz": gzip.compress(JSONL.encode())}, "w:gz")),
    ],
    ids=lambda value: value if "." in str(value)[:3] else "",
)
def test_every_container_gives_the_same_documents(read_file, name, data):
    assert read_file(name, data) == EXPECTED_DOCUMENTS


def test_zstd(read_file, tmp_path):
    with xopen(tmp_path / "x.zst", "wb", threads=0) as stream:
        stream.write(make_tar({"x.jsonl": JSONL.encode()}))
    assert read_file("x.tar.zst", (tmp_path / "x.zst").read_bytes()) == EXPECTED_DOCUMENTS


def test_fields_and_encoding_can_be_named(read_file):
    data = "key,Body\na,One café.\nb,Two.\n".encode("cp1252")
    assert (
        read_file("x.dat", data, format="csv", encoding="cp1252", text_field="body", id_field="key")
        == EXPECTED_DOCUMENTS
    )
    assert read_file("x.csv", data, text_field="body", id_field="key") == EXPECTED_DOCUMENTS


def test_unreadable_records_report_line_numbers(read_file):
    lines = ['{"text": "ok"}', "{oops", "[1]", '{"body": "x"}', '{"text": 3}', "[" * 5000]
    good, *bad = read_file("x.jsonl", "\n".join(lines))
    assert good == Document("x.jsonl:1", "ok", {})
    assert [record.message.split(": ")[0][-6:] for record in bad] == [
        f"line {number}" for number in range(2, 7)
    ]
    assert "'body'" in bad[2].message and "--text-field" in bad[2].message


def test_row_with_too_many_cells_is_reported(read_file):
    extra, retained = read_file("x.csv", "id,text\na,one, two\nb,fine\n")
    assert retained == Document("b", "fine", {})
    assert "line 2: 3 cells" in extra.message


def test_plain_text_is_split_only_when_long(read_file):
    assert read_file("1", "Acme &lt;AC> rose.\n\nR&D fell.") == [
        Document("1", "Acme <AC> rose.\n\nR&D fell.", {})
    ]
    stories = read_file("all.txt", "".join(f"Title {n}\nThe body.\n\n" for n in range(4000)))
    assert len(stories) == 4000
    assert stories[1] == Document("all.txt:4", "Title 1\nThe body.", {})
    assert read_file("l.txt", "one\n\ntwo", format="lines")[1] == Document("l.txt:3", "two", {})


def test_long_text_without_blank_lines_is_split_losslessly(read_file):
    text = "\n".join(f"This is sentence {number}." for number in range(9000))
    documents = read_file("x.txt", text)
    assert len(documents) > 10
    assert "\n".join(document.text for document in documents) == text


@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        ("x.png", b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        ("x.html", "<p>Hello</p>", "markup"),
        ("x.zip", make_zip({"inner.zip": make_zip({"a.txt": "a"})}), "archive inside an archive"),
    ],
    ids=["binary", "html", "nested"],
)
def test_unsupported_files_are_reported(read_file, name, data, problem):
    [record] = read_file(name, data)
    assert name in record.message and problem in record.message


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("x.jsonl.gz", gzip.compress(JSONL.encode())[:-6]),
        ("x.jsonl.xz", lzma.compress(JSONL.encode())[:-9]),
        ("x.jsonl.bz2", bz2.compress(JSONL.encode())[:-9]),
        ("x.zip", make_zip({"x.jsonl": JSONL})[:-30]),
        ("x.tar", make_tar({"a": b"one", "b": b"two"})[:1024]),
        ("x.tar", make_tar({"a": b"one" * 500})[:1024]),
        ("x.tgz", make_tar({"a": b"one"}, "w:gz")[:-4]),
        ("x.parquet", make_parquet(text=["a"])[:-9]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_truncated_file_is_an_error(read_file, name, data):
    with pytest.raises(InputError, match=f"{name}.*fresh copy"):
        read_file(name, data)


SAMPLES = {
    "x.sgml": (AQUAINT + GIGAWORD).encode(),
    "x.jsonl": JSONL.encode(),
    "x.csv": b'id,text\na,"One, ""two""\nthree"\nb,Four\n',
    "x.txt": b"One &amp; two.\n\nThree &#233;.",
    "x.zip": make_zip({"a.jsonl": JSONL, "b.txt": "text"}),
    "x.tar": make_tar({"a.jsonl": JSONL.encode()})[:2048],
    "x.parquet": make_parquet(id=["a"], text=["One."]),
    "x.json": b'{\n"data": [\n{"text": "<p>a</p>", "date": 2020},\n"b"]}\n{"text": {"0": "c"}}',
    "x.tsv": b'1\t"One two three\n2\tFour five six"\n3\t"Seven ""eight"" nine"\n',
    "x.srt": b"1\n00:00:01,000 --> 00:00:02,000\n<i>One</i>\n\n2\n00:03.000 --> 00:04.000\nTwo.",
    "x.conllu": b"# newdoc\n1-2\tIt's" + b"\t_" * 8 + b"\n1\tIt" + b"\t_" * 8 + b"\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), st.binary(max_size=4))))
def test_fuzzed_file_parses_or_raises_input_error(read_file, name, edits):
    data = bytearray(SAMPLES[name])
    for offset, removed, inserted in edits[:4]:
        offset %= len(data) + 1
        data[offset : offset + removed] = inserted
    with contextlib.suppress(InputError):
        for record in read_file(name, bytes(data)):
            assert isinstance(record, SkippedRecord) or isinstance(record.text, str)


@given(st.lists(st.text("abc \n.&<>", min_size=1), min_size=1, max_size=5))
def test_sgml_escaping_round_trip(read_file, texts):
    escaped = [t.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for t in texts]
    records = read_file("x", "".join(f"<DOC>\n<TEXT>{text}</TEXT>\n</DOC>\n" for text in escaped))
    assert [record.text.split() for record in records] == [text.split() for text in texts]


def test_configuration_with_windows_encoding_and_paths(tmp_path):
    text = "[news]\r\nPaths = 'data\\news'\r\nindex = 'built'\r\ntext-field = 'body'\r\n"
    (tmp_path / "corpora.toml").write_bytes(text.encode("utf-16"))
    corpus = resolve_corpora(["news"], tmp_path / "corpora.toml")
    assert corpus.index == tmp_path / "built"
    assert [(s.path, s.text_field) for s in corpus.sources] == [(tmp_path / "data/news", "body")]
    with pytest.raises(InputError, match="Try news"):
        resolve_corpora(["nws"], tmp_path / "corpora.toml")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[a]\npaths = [", "not valid TOML"),
        ("paths = ['x']", "outside any corpus"),
        ("[a]\nindex = 'x'", "list the files"),
        ("[a]\npaths = 'x'\nfromat = 'sgml'", "unknown setting 'fromat'"),
        ("[a]\npaths = 'x'\nformat = 'doc'", r"\[a\]: Unknown format"),
        ("[a]\npaths = " + "[" * 5000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_invalid_configuration_raises_input_error(tmp_path, text, problem):
    (tmp_path / "corpora.toml").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_corpora(tmp_path / "corpora.toml")
