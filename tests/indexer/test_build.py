import gzip
import json
import os
import subprocess
import sys

import pytest

from kinsense.core import InputError, OutputError, StoreError, Workers
from kinsense.indexer import CorpusIndex, Source, build_index
from kinsense.indexer.building import batches, parts
from kinsense.indexer.lucene.jvm import cast_java, load_java_class
from kinsense.indexer.lucene.writer import open_directory


def get_modification_times(index_directory):
    return {
        path: path.stat().st_mtime_ns for path in [index_directory, *index_directory.rglob("*")]
    }


def test_duplicates_are_counted_and_ids_made_unique(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": 1, "text": "A bank shut."}\n{"id": 1, "text": "A bank opened."}\n'
        '{"id": 2, "text": " ... "}\n'
    )
    (tmp_path / "b.txt").write_bytes("a BANK\nshut!".encode("utf-16le"))
    sources = [Source(tmp_path / "b.txt", encoding="utf-16le"), tmp_path / "a.jsonl"]
    report = build_index(sources, tmp_path / "index")
    assert (report.documents, report.left_out) == (2, {"no text": 1, "repeated story": 1})
    ids = {hit.text: hit.doc for hit in CorpusIndex(report.path).sentences("bank")}
    assert ids["A bank shut."] == "1" and ids["A bank opened."].startswith("1#")


def test_unchanged_corpus_modifies_no_files(corpus):
    index_directory = corpus / "index"  # inside the corpus, but it must not be read as a source
    build_index(corpus, index_directory)
    before = get_modification_times(index_directory)
    assert build_index(corpus, index_directory).up_to_date
    assert get_modification_times(index_directory) == before


def test_incremental_update_equals_fresh_build(
    corpus, tmp_path, small_segments, write_stories, get_index_state, monkeypatch
):
    index_directory = tmp_path / "index"
    build_index(corpus, index_directory)
    write_stories(corpus / "c2.jsonl", extra="A zebra.")
    grown = build_index(corpus, index_directory)
    assert (grown.files_read, grown.documents_added, grown.documents_removed) == (1, 12, 0)

    (corpus / "z.jsonl").write_bytes((corpus / "a.jsonl").read_bytes())
    assert build_index(corpus, index_directory).left_out == {"repeated story": 12}
    (corpus / "a.jsonl").unlink()  # so that its duplicate is indexed
    (corpus / "e.jsonl").unlink()
    status = (corpus / "b.jsonl").stat()
    (corpus / "b.jsonl").write_text((corpus / "b.jsonl").read_text().replace("river", "zebra"))
    os.utime(corpus / "b.jsonl", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert build_index(corpus, index_directory).documents == 72

    monkeypatch.setattr(parts, "PART_BYTES", 2**20)
    monkeypatch.setattr(batches, "_MIN_PARALLEL_BYTES", 0)
    files = sorted(corpus.iterdir(), reverse=True)
    assert get_index_state(
        build_index(files, tmp_path / "fresh", workers=Workers(2)).path
    ) == get_index_state(index_directory)
    assert b"e-0\n" not in b"".join(
        file.read_bytes() for file in index_directory.glob("text/*.txt")
    )


def test_add_keeps_the_earlier_sources(corpus, tmp_path):
    index_directory = tmp_path / "index"
    build_index(corpus / "a.jsonl", index_directory)
    assert build_index(corpus / "b.jsonl", index_directory, add=True).documents == 24
    assert build_index(corpus / "b.jsonl", index_directory, add=True).up_to_date
    assert build_index(corpus / "b.jsonl", index_directory, replace=True).documents_removed == 12


def test_open_index_is_readable_after_update(corpus, tmp_path):
    index = CorpusIndex(build_index(corpus / "a.jsonl", tmp_path / "index").path)
    index.count("river")
    build_index(corpus, index.path)
    assert {hit.doc[0] for hit in index.sentences("bank")} == {"a"}


def test_lucene_stores_document_ids(corpus, tmp_path, small_segments):
    index_directory = build_index(corpus, tmp_path / "index", workers=Workers(4)).path
    reader = load_java_class(".index.DirectoryReader").open(open_directory(index_directory))
    postings = load_java_class("io.anserini.index.IndexReaderUtils").getPostingsListForAnalyzedTerm(
        cast_java(".index.IndexReader", reader), "bank"
    )
    ids = {reader.storedFields().document(posting.getDocid()).get("id") for posting in postings}
    assert ids == {hit.doc for hit in CorpusIndex(index_directory).sentences("bank")}


def test_pyserini_index_is_a_source(corpus, tmp_path, get_index_state):
    indexer_class = load_java_class("io.anserini.index.SimpleIndexer")
    lines = [line for file in sorted(corpus.iterdir()) for line in file.read_text().splitlines()]
    for name, option in (("raw", "-storeRaw"), ("bare", "-storePositions")):
        settings = ["-input", "", "-collection", "JsonCollection", "-threads", "1", option]
        indexer = indexer_class([*settings, "-index", str(tmp_path / name)])
        for line in lines:
            indexer.addRawDocument(line)
        indexer.close()
    converted = build_index(tmp_path / "raw", tmp_path / "converted")
    assert get_index_state(converted.path) == get_index_state(
        build_index(corpus, tmp_path / "direct").path
    )
    assert build_index(tmp_path / "raw", converted.path).up_to_date
    with pytest.raises(InputError, match="--storeRaw"):
        build_index(tmp_path / "bare", tmp_path / "never")


def test_unreadable_records_are_reported_or_fatal(tmp_path):
    (tmp_path / "x.jsonl").write_text('{"text": "Fine."}\n{"text": "Cut sh')
    report = build_index(tmp_path / "x.jsonl", tmp_path / "index")
    assert report.left_out == {"unreadable": 1} and "x.jsonl, line 2" in report.problems[0]
    with pytest.raises(InputError, match="line 2"):
        build_index(tmp_path / "x.jsonl", tmp_path / "index", strict=True)


def test_invalid_sources_leave_index_unchanged(corpus, tmp_path, get_index_state):
    index_directory = build_index(corpus, tmp_path / "index").path
    before = get_index_state(index_directory)
    (tmp_path / "empty").mkdir()
    for source, problem in [
        (tmp_path / "absent", "No such file"),
        (tmp_path / "empty", "contains no files"),
        (index_directory, "index directory, not a corpus"),
        (Source(corpus, text_field="body"), "no field is named 'body'"),
    ]:
        with pytest.raises(InputError, match=problem):
            build_index(source, index_directory)
    assert get_index_state(index_directory) == before


def test_foreign_files_are_not_overwritten(corpus, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    for target in (tmp_path / "mine", tmp_path / "mine" / "notes.txt"):
        with pytest.raises(OutputError, match="not a kinsense index"):
            build_index(corpus, target)
    with pytest.raises(OutputError, match="Cannot write"):
        build_index(corpus, tmp_path / "mine" / "notes.txt" / "index")
    index_directory = build_index(corpus, tmp_path / "index").path
    retained = [
        index_directory / "notes.txt",
        index_directory / "_notes.txt",
        index_directory / "text" / "notes.txt",
    ]
    for file in retained:
        file.write_text("mine")
    with pytest.raises(OutputError, match=r"_notes\.txt"):
        build_index(corpus, index_directory, rebuild=True)
    assert retained.pop(1).rename(tmp_path / "moved").read_text() == "mine"
    build_index(corpus, index_directory, rebuild=True)
    assert [file.read_text() for file in retained] == ["mine", "mine"]


def test_read_only_index_can_be_checked_but_not_updated(corpus, tmp_path):
    index_directory = build_index(corpus / "a.jsonl", tmp_path / "index").path
    for path in [index_directory, *index_directory.rglob("*")]:
        path.chmod(0o555)
    if os.access(index_directory, os.W_OK):
        pytest.skip("this user may write anywhere")
    assert build_index(corpus / "a.jsonl", index_directory).up_to_date
    assert CorpusIndex(index_directory).count("bank") > 0
    with pytest.raises(OutputError, match="Cannot write"):
        build_index(corpus, index_directory)


def test_newer_format_version_raises_store_error(corpus, tmp_path):
    manifest = build_index(corpus, tmp_path / "index").path / "kinsense.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format_version": 99}))
    with pytest.raises(StoreError, match="format version 99"):
        CorpusIndex(manifest.parent)
    with pytest.raises(StoreError, match="format version 99"):
        build_index(corpus, manifest.parent)


@pytest.mark.parametrize("pattern", ["text/*.txt", "text/*.table", "*.cfs", "segments_*", "*.json"])
def test_corruption_is_detected_and_rebuild_repairs_it(corpus, tmp_path, get_index_state, pattern):
    expected = get_index_state(build_index(corpus / "a.jsonl", tmp_path / "sound").path)
    index_directory = build_index(corpus / "a.jsonl", tmp_path / "index").path
    target = next(index_directory.glob(pattern))
    target.write_bytes(target.read_bytes()[::-1])
    with pytest.raises(StoreError, match="damaged"):
        CorpusIndex(index_directory).count("tree")
        get_index_state(index_directory)
    build_index(corpus / "a.jsonl", index_directory, rebuild=True)
    assert get_index_state(index_directory) == expected


def test_command_is_quiet_and_uses_named_corpora(kinsense, corpus, tmp_path):
    (tmp_path / "corpora.toml").write_text('[mine]\npaths = ["corpus"]\nindex = "built"\n')
    first = kinsense("index", "mine", cwd=tmp_path)
    assert first.stderr == "" and "72  documents" in first.stdout
    again = json.loads(kinsense("index", "mine", "--json", cwd=tmp_path).stdout)
    assert again["up_to_date"] and again["path"] == str(tmp_path / "built")


def test_oversized_record_is_rejected_within_memory_limit(tmp_path):
    script = """
import psutil, resource, sys
from kinsense.core import InputError, Workers
from kinsense.indexer import Source, build_index
cap = psutil.Process().memory_info().vms + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for format in ("jsonl", "sgml", "text", "csv", "json"):
    try:
        build_index(Source(sys.argv[1], format), sys.argv[2], workers=Workers(1))
    except InputError as error:
        print("longer than" in str(error))
"""
    (tmp_path / "endless.gz").write_bytes(gzip.compress(b"x" * 2**20) * 2000)
    command = [sys.executable, "-c", script, tmp_path / "endless.gz", tmp_path / "index"]
    assert subprocess.check_output(command, text=True).split() == ["True"] * 5
