"""Tagging of collections: inputs, spans, isolation of documents, outputs and resuming."""

import csv
import gzip
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import conllu
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.allwords import Tagger, to_frame
from kinsense.core import InputError, OutputError, Workers
from kinsense.core.io.artifacts import TAGGED_OUTPUT, identify_artifact
from kinsense.core.progress import listen_to_progress
from kinsense.formats import read_raganato
from kinsense.indexer import Source

RECORDS = [
    {
        "id": "a 1",
        "text": "The dog barked.\r\nGeese cut the red tape, too.",
        "score": 7,
        "to": "=x",
    },
    {"id": "b", "text": "", "score": 1},
    {"id": "c", "text": "Old hammers & <nails> rust.", "score": 2.5, "to": 'two\n"lines"'},
    {"id": "d", "text": "Old hammers rust."},
]
TEXTS = {record["id"]: record["text"] for record in RECORDS}
FIRST_SENSE = "--method", "first-sense"
RESUMABLE_SCRIPT = """
import os, signal, sys
from kinsense.allwords import Tagger
from kinsense.core import Workers
from kinsense.core.progress import listen_to_progress

def kill_midway(task):
    if task.description == "Tagging" and task.completed_count > 0.7 * task.total:
        os.kill(os.getpid(), signal.SIGKILL)

with listen_to_progress(kill_midway):
    Tagger("random").write_collection(sys.argv[1], sys.argv[2], workers=Workers(1))
"""


@pytest.fixture(scope="module")
def tagger():
    return Tagger("first-sense")


@pytest.fixture
def corpus(tmp_path):
    return write_json_lines(tmp_path / "corpus.jsonl", RECORDS)


def write_json_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def write_long_corpus(path, word="river"):
    texts = (f"The bank of the {word} flooded {n} fields." + " ." * 500 for n in range(130))
    return write_json_lines(path, ({"id": n, "text": text} for n, text in enumerate(texts)))


def parse_json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_input(path):
    if path.suffix == ".csv":
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows([("id", "text"), *TEXTS.items()])
    elif path.suffix == ".parquet":
        pq.write_table(pa.table({"id": list(TEXTS), "text": list(TEXTS.values())}), path)
    elif path.suffix == ".sgml":
        markup = "<DOC><DOCNO>{}</DOCNO><TEXT>{}</TEXT></DOC>\n"
        path.write_bytes("".join(markup.format(*item) for item in TEXTS.items()).encode())
    else:
        write_json_lines(path, RECORDS)
    return path


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "sgml"])
def test_tokens_carry_the_id_and_index_the_stored_text(invoke, tmp_path, suffix):
    path = write_input(tmp_path / f"corpus.{suffix}")
    tokens = parse_json_lines(invoke("tag", path, *FIRST_SENSE, "--json"))
    assert list(dict.fromkeys(token["id"] for token in tokens)) == ["a 1", "c", "d"]
    assert all(TEXTS[t["id"]][t["start"] : t["end"]] == t["text"] for t in tokens)
    assert [t["text"] for t in tokens[:4]] == ["The", "dog", "barked", "Geese"]
    assert (tokens[1]["supersense"], tokens[0]["supersense"]) == ("noun.animal", None)


def test_directories_files_and_standard_input(invoke, tmp_path, corpus):
    (directory := tmp_path / "texts").mkdir()
    (directory / "one.txt").write_bytes(b"dog\r\n\r\n" + b".\r\n" * 30_000 + b"cat")
    tokens = parse_json_lines(invoke("tag", directory, corpus, *FIRST_SENSE, "--json"))
    assert [(Path(t["id"]).name, t["start"]) for t in tokens[:3]] == [
        ("one.txt", 0),
        ("one.txt", 90_007),
        ("a 1", 0),
    ]
    piped = invoke("tag", *FIRST_SENSE, "--json", stdin=corpus.read_text())
    assert parse_json_lines(piped) == tokens[2:]


def test_format_option_names_both_formats(invoke, tmp_path):
    (path := tmp_path / "rows.txt").write_text("key,body\nx,dog#n cat#n\ny,bank#v\n")
    options = "--format", "csv", "--format", "wntagged", "--text-field", "body", "--id-field", "key"
    assert invoke("tag", path, *FIRST_SENSE, *options) == "x\tdog#n#1 cat#n#1\ny\tbank#v#1\n"


def test_table_has_one_header_and_an_id_column(invoke, corpus):
    header, first, *rest = invoke("tag", corpus, *FIRST_SENSE, "--keep", "to").splitlines()
    assert header.split()[:4] == ["id", "to", "span", "word"]
    assert first.split()[:5] == ["a", "1", "=x", "0-3", "The"]
    assert not any("span" in line for line in rest)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text_spans_index_the_file(invoke, tmp_path, line_end):
    text = line_end.join(["The dog", "", "old geese", "cat"])
    (path := tmp_path / "text.txt").write_bytes(text.encode())
    tokens = parse_json_lines(invoke("tag", path, *FIRST_SENSE, "--json"))
    assert [text[t["start"] : t["end"]] for t in tokens] == text.split()
    assert "id" not in tokens[0]
    perl = invoke("tag", path, *FIRST_SENSE, "--output", "perl")
    assert perl == "the#ND dog#n#1\n\nold#a#1 goose#n#1\ncat#n#1\n"


@given(st.lists(st.sampled_from(["red", "tape", " ", ". ", "Dog", "\n", "\n", "é"]), max_size=14))
def test_line_ends_change_only_the_spans(tagger, pieces):
    text = "".join(pieces)
    crlf_text = text.replace("\n", "\r\n")
    expected, actual = tagger(text), tagger(crlf_text)
    assert [(s.line, [t.sense for t in s.tokens]) for s in actual] == [
        (s.line, [t.sense for t in s.tokens]) for s in expected
    ]
    for sentence in actual:
        assert crlf_text.startswith(sentence.text, sentence.offset)
        assert all(crlf_text[t.start : t.end] == t.text for t in sentence.tokens)


def test_markup_is_not_tagged_and_entities_do_not_split_words(tagger, tmp_path):
    text = "<p>A caf&#101;<br />by the red <b>tape</b>, ma&#39;am</p>"
    path = write_json_lines(tmp_path / "html.jsonl", [{"text": text}])
    [document] = tagger.tag_collection(path)
    assert all(text[t.start : t.end] == t.text for t in document.tokens)
    lemmas = {token.text: token.lemma for token in document.tokens}
    assert lemmas["caf&#101;"] == "cafe" and lemmas["ma&#39;am"] == "ma'am"
    assert not {"p", "br", "b"} & set(lemmas)
    tagger.write_collection(path, output_path := tmp_path / "out.conllu")
    words = [word for sentence in conllu.parse(output_path.read_text()) for word in sentence]
    assert (words[1]["form"], words[1]["misc"]["TokenRange"]) == ("cafe", "5:14")


@pytest.mark.parametrize("options", [{"method": "wup", "window": 9}, {"fast": True}], ids=str)
def test_context_never_crosses_documents(tmp_path, options):
    texts = ["The muddy bank of the river", "We saw the bank", "The bank lent\r\nus money.", "bank"]
    path = write_json_lines(tmp_path / "short.jsonl", [{"text": text} for text in texts])
    tagger = Tagger(**options)
    for document, text in zip(tagger.tag_collection(path), texts, strict=True):
        expected = [token for sentence in tagger(text) for token in sentence.tokens]
        assert [(t.start, t.sense) for t in document.tokens] == [
            (t.start, t.sense) for t in expected
        ]
        scores = [t.score for t in document.tokens]
        assert scores == pytest.approx([t.score for t in expected], abs=1e-4)


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.gz", "csv", "tsv", "parquet"])
def test_tabular_outputs_load_in_pandas(invoke, tagger, corpus, tmp_path, suffix):
    path = tmp_path / f"tagged.{suffix}"
    invoke("tag", corpus, *FIRST_SENSE, "--out", path, "--keep", "score,TO")
    if suffix.startswith("jsonl"):
        frame = pd.read_json(path, lines=True)
    elif suffix == "parquet":
        frame = pd.read_parquet(path)
    else:
        frame = pd.read_csv(path, sep="," if suffix == "csv" else "\t")
    expected = to_frame(tagger.tag_collection(corpus, keep=["score", "TO"]))
    assert [name for name in frame if name != "trace"] == list(expected)
    for name in ("id", "text", "start", "sense", "supersense", "reason", "score", "record_score"):
        assert frame[name].dropna().to_dict() == expected[name].dropna().to_dict()
    escape = "'" if suffix.endswith("sv") else ""
    assert set(frame["TO"].dropna()) == {f"{escape}=x", 'two\n"lines"'}
    assert identify_artifact(path) == TAGGED_OUTPUT


def test_parquet_keeps_the_types_of_fields(tagger, tmp_path):
    time = datetime(2020, 1, 2, 3, tzinfo=UTC)
    fields = {"big": [None, 2**60 + 1], "time": [time, None], "tags": [[], ["a"]], "ok": [True] * 2}
    pq.write_table(pa.table({"text": ["dog", "cat"], **fields}), source := tmp_path / "in.parquet")
    tagger.write_collection(source, path := tmp_path / "out.parquet", keep=fields)
    assert pq.read_table(path, columns=list(fields)).to_pydict() == fields
    assert to_frame(tagger.tag_collection(source, keep="big"))["big"][1] == 2**60 + 1


def test_parquet_stores_mixed_and_nested_fields_as_text(tagger, tmp_path):
    records = [{"text": "dog", "x": 1, "user": {"name": "n"}}, {"text": "cat", "x": "one"}]
    source = write_json_lines(tmp_path / "in.jsonl", records)
    tagger.write_collection(source, path := tmp_path / "out.parquet", keep=["x", "user"])
    columns = pq.read_table(path).to_pydict()
    assert (columns["x"], columns["user"]) == (["1", "one"], ['{"name":"n"}', None])


def test_conllu_output_parses(invoke, corpus, tmp_path):
    invoke("tag", corpus, *FIRST_SENSE, "--out", path := tmp_path / "out.conllu", "--keep", "to")
    sentences = conllu.parse(path.read_text())
    assert [s.metadata.get("newdoc id") for s in sentences] == ["a 1", None, "c", "d"]
    assert sentences[2].metadata["meta::to"] == 'two "lines"'
    assert [word["form"] for word in sentences[1]][3:] == ["red tape", ",", "too", "."]
    for sentence in sentences:
        words = (w["form"] + ("" if "SpaceAfter" in w["misc"] else " ") for w in sentence)
        assert "".join(words).strip() == sentence.metadata["text"]
    geese = sentences[1][0]
    assert (geese["lemma"], geese["upos"]) in (("goose", "NOUN"), ("goose", "PROPN"))
    assert (geese["misc"]["Sense"], geese["misc"]["TokenRange"]) == ("goose%1:05:00::", "17:22")
    assert identify_artifact(path) == TAGGED_OUTPUT


def test_raganato_output_is_a_test_set(invoke, tagger, corpus, tmp_path):
    path, key = tmp_path / "silver.data.xml", tmp_path / "silver.gold.key.txt"
    invoke("tag", corpus, *FIRST_SENSE, "--out", path, "--keep", "to")
    texts = ElementTree.parse(path).findall("text")
    assert [text.get("record") for text in texts] == ["a 1", "c", "d"]
    assert texts[0].get("to") == "=x"
    expected = [(t.sense,) for d in tagger.tag_collection(corpus) for t in d.tokens if t.sense]
    tokens = [t for d in read_raganato(path) for sentence in d.sentences for t in sentence.tokens]
    assert [token.answers for token in tokens if token.id] == expected
    assert " 100" in invoke("evaluate", path, *FIRST_SENSE)
    assert " 100" in invoke("score", key, path)
    assert identify_artifact(path) == identify_artifact(key) == TAGGED_OUTPUT


def test_frames_of_sentences_and_of_piped_documents(tagger):
    frame = to_frame(tagger("The dog. Old bicycles."))
    assert list(frame["supersense"].dropna())[-1] == "noun.artifact"
    assert "id" not in frame and frame["number"].dtype == "Int64"
    assert list(to_frame(tagger.pipe(["dog", "", "cat"]))["id"]) == [0, 2]
    assert to_frame([]).empty and "sense" in to_frame([])


def test_unreadable_records_are_reported_once(tagger, corpus, tmp_path, caplog):
    corpus.write_text(corpus.read_text() + "{broken\n")
    report = tagger.write_collection(corpus, tmp_path / "out.csv")
    assert report.skipped_counts == {"unreadable": 1}
    assert caplog.text.count("corpus.jsonl, line 5") == 1
    with pytest.raises(InputError, match="line 5"):
        tagger.write_collection(corpus, tmp_path / "strict.csv", strict=True)
    assert not (tmp_path / "strict.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "out.csv", "keep": "titel"}, "No record has a field 'titel'.*score, to"),
        ({"path": "out.xlsx"}, "cannot be written as .xlsx"),
        ({"path": "out.csv.gz"}, "uncompressed"),
        ({"path": None, "output": "parquet"}, "--out"),
        ({"path": "out", "output": "yaml"}, "Unknown output 'yaml'"),
        ({"path": "out.txt", "columns_path": "out.txt"}, "Two outputs"),
    ],
)
def test_invalid_output_options(tagger, corpus, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        tagger.write_collection(corpus, **options)
    assert list(tmp_path.iterdir()) == [corpus]


def test_no_readable_record_is_an_error(tagger, corpus):
    with pytest.raises(InputError, match="body"):
        list(tagger.tag_collection(Source(corpus, text_field="body")))


def test_inputs_are_never_replaced(corpus, tmp_path):
    (stop_words := tmp_path / "stop.txt").write_text("dog")
    (senses := tmp_path / "senses.toml").write_text('[bank.lender]\nwordnet = ["bank%1:14:00::"]')
    tagger = Tagger("first-sense", stoplist=["english", stop_words], senses=senses)
    for path in (corpus, stop_words, senses):
        with pytest.raises(OutputError, match="also an input"):
            tagger.write_collection(corpus, path, overwrite=True)


def test_output_inside_the_input_directory_is_not_read(tagger, corpus, tmp_path):
    tagger.write_collection(tmp_path, path := tmp_path / "tagged.jsonl.gz")
    expected = gzip.decompress(path.read_bytes())
    tagger.write_collection(tmp_path, path)
    assert gzip.decompress(path.read_bytes()) == expected


@pytest.mark.skipif(os.name == "nt", reason="requires SIGKILL")
def test_killed_run_resumes(tmp_path):
    source, path = write_long_corpus(tmp_path / "long.jsonl"), tmp_path / "resumed.csv"
    process = subprocess.run([sys.executable, "-c", RESUMABLE_SCRIPT, source, path])
    assert process.returncode == -signal.SIGKILL and not path.exists()
    resumed = Tagger("random").write_collection(source, path)
    assert 0.3 < resumed.resumed_token_count / resumed.token_count < 0.7
    assert Tagger("random").write_collection(source, tmp_path / "x.csv").resumed_token_count == 0
    assert path.read_bytes() == (tmp_path / "x.csv").read_bytes()


@pytest.mark.parametrize("change", ["nothing", "input", "stop list", "option"])
def test_checkpoints_are_used_only_for_the_same_job(tmp_path, change):
    def interrupt(task):
        if task.description == "Writing":
            raise KeyboardInterrupt

    source, path = write_long_corpus(tmp_path / "long.jsonl"), tmp_path / "out.jsonl"
    (stop_words := tmp_path / "stop.txt").write_text("field")
    with pytest.raises(KeyboardInterrupt), listen_to_progress(interrupt):
        Tagger("random", stoplist=stop_words).write_collection(source, path)
    write_long_corpus(source, "creek" if change == "input" else "river")
    stop_words.write_text("bank" if change == "stop list" else "field")
    tagger = Tagger("random", stoplist=stop_words, seed=int(change == "option"))
    report = tagger.write_collection(source, path)
    assert report.resumed_token_count == (report.token_count if change == "nothing" else 0)


def test_cluster_writes_the_same_file(tagger, tmp_path):
    distributed = pytest.importorskip("distributed")
    source = write_long_corpus(tmp_path / "long.jsonl")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        workers = Workers(scheduler=cluster.scheduler_address)
        tagger.write_collection(source, tmp_path / "cluster.parquet", keep="id", workers=workers)
    tagger.write_collection(source, tmp_path / "local.parquet", keep="id")
    actual, expected = (Path(tmp_path, f"{name}.parquet") for name in ("cluster", "local"))
    assert actual.read_bytes() == expected.read_bytes()
