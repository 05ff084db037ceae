"""Updates that name other sources than the last build, and sources that hold kinsense's outputs."""

import json
import shutil
from pathlib import Path

import pytest

from kinsense.core import InputError
from kinsense.indexer import CorpusIndex, build_index

RELEASE_DIRECTORY = Path(__file__).parents[1] / "data/release-0.1.0"
EXAMPLE_CORPUS = Path(__file__).parents[2] / "docs/examples/news.jsonl"


def count_documents_by_source(index_directory):
    index = CorpusIndex(index_directory)
    names = {hit.metadata["source"] for hit in index.sentences(["today", "the"])}
    return {name: index.where(f"source={name}").documents for name in names}


@pytest.mark.parametrize("rebuild", [False, True])
def test_dropping_a_source_is_refused(corpus, tmp_path, rebuild):
    index_directory = build_index(corpus / "a.jsonl", tmp_path / "index").path
    files = sorted(index_directory.rglob("*"))
    with pytest.raises(InputError, match=r"contains \S+a\.jsonl, .*--add.*--replace"):
        build_index(corpus / "b.jsonl", index_directory, rebuild=rebuild)
    assert sorted(index_directory.rglob("*")) == files
    with pytest.raises(InputError, match="Pass one"):
        build_index(corpus / "b.jsonl", index_directory, add=True, replace=True)
    assert build_index(corpus, index_directory).documents == 72  # The directory contains a.jsonl.
    with pytest.raises(InputError, match="--replace"):
        build_index(corpus / "a.jsonl", index_directory)


def test_hidden_source_is_not_covered_by_its_directory(corpus, tmp_path, write_stories):
    build_index(write_stories(corpus / ".private/x.jsonl"), tmp_path / "index")
    with pytest.raises(InputError, match=r"x\.jsonl"):
        build_index(corpus, tmp_path / "index")


def test_command_adds_and_replaces(invoke, corpus, tmp_path):
    def run_index(name, *options):
        result = invoke("index", corpus / name, "--index", tmp_path / "index", "--json", *options)
        return json.loads(result)["documents"]

    assert run_index("a.jsonl") == 12
    assert run_index("b.jsonl", "--add") == 24
    assert run_index("c.jsonl", "--replace") == 12


@pytest.mark.parametrize("is_segmented", [False, True])
def test_add_keeps_sources_that_moved(corpus, tmp_path, request, write_stories, is_segmented):
    if is_segmented:
        request.getfixturevalue("small_segments")
    a, b, c, d = (corpus / f"{name}.jsonl" for name in "abcd")
    index_directory = build_index([a, b, d], tmp_path / "index").path
    a.unlink()
    d.rename(tmp_path / "elsewhere")
    write_stories(b, count=5)
    with pytest.raises(InputError, match=r"a\.jsonl \(no longer there\)"):
        build_index([b, c], index_directory)
    report = build_index(c, index_directory, add=True)
    assert report.missing_sources == [str(a), str(d)] and "no longer on disk" in str(report)
    assert (report.files_read, report.left_out) == (2, {})
    assert build_index(c, index_directory, add=True).up_to_date
    build_index(c, index_directory, add=True, rebuild=True)
    assert count_documents_by_source(index_directory) == {"a": 12, "b": 5, "c": 12, "d": 12}


@pytest.mark.parametrize("add", [False, True])
def test_moved_source_is_recognized_by_name_and_documents(corpus, tmp_path, write_stories, add):
    index_directory = build_index(corpus, tmp_path / "index").path
    (tmp_path / "new").mkdir()
    moved = corpus.rename(tmp_path / "new/corpus")
    write_stories(moved / "g.jsonl")
    report = build_index(moved, index_directory, add=add)
    assert (report.documents_added, report.left_out, report.missing_sources) == (12, {}, [])
    assert CorpusIndex(index_directory).sources == [str(moved)]
    with pytest.raises(InputError, match="--replace"):
        build_index(write_stories(corpus / "other.jsonl").parent, index_directory)


@pytest.mark.parametrize("has_second_source", [False, True])
def test_add_keeps_a_moved_source_of_format_1(format_1_index, corpus, tmp_path, has_second_source):
    expected = {"news": 40, "a": 12}
    if has_second_source:
        # Some of the stored documents belong to a source that is still on disk.
        lines = EXAMPLE_CORPUS.read_text().splitlines()
        (tmp_path / "present.jsonl").write_text("\n".join(lines[10:15]))
        manifest = json.loads((format_1_index / "kinsense.json").read_text())
        manifest["sources"].append({"path": str(tmp_path / "present.jsonl")})
        (format_1_index / "kinsense.json").write_text(json.dumps(manifest))
        expected |= {"news": 35, "present": 5}
    report = build_index(corpus / "a.jsonl", format_1_index, add=True)
    assert (report.documents_removed, report.left_out) == (0, {"repeated story": 1})
    assert count_documents_by_source(format_1_index) == expected
    assert build_index(corpus / "a.jsonl", format_1_index, add=True).up_to_date


def test_own_outputs_are_skipped_and_reported(corpus):
    index_directory = build_index(corpus, corpus / "index").path
    expected = {"plant.jsonl": "dataset", "apple.csv": "dataset", "plant.parquet": "dataset"}
    expected |= {"p3.model": "model", "corrections.jsonl": "corrections"}
    for name in expected:
        shutil.copyfile(RELEASE_DIRECTORY / name, corpus / name)
    shutil.copytree(RELEASE_DIRECTORY / "index", corpus / "other")
    report = build_index(corpus, index_directory)
    kinds = {Path(path).name: kind for path, kind in report.artifacts.items()}
    assert kinds == {**expected, "other": "index"}
    assert report.up_to_date and report.files == 6 and "plant.jsonl (dataset)" in str(report)
    with pytest.raises(InputError, match=r"output of kinsense \(plant\.jsonl \(dataset\)\)"):
        build_index(corpus / "plant.jsonl", corpus / "never")
    assert not (corpus / "never").exists()


@pytest.mark.parametrize("archive_format", ["zip", "gztar"])
def test_own_outputs_in_an_archive_are_skipped(corpus, tmp_path, archive_format):
    for name in ("plant.jsonl", "apple.csv"):
        shutil.copyfile(RELEASE_DIRECTORY / name, corpus / name)
    archive = shutil.make_archive(str(tmp_path / "project"), archive_format, corpus)
    report = build_index(archive, tmp_path / "index")
    assert (report.documents, report.left_out) == (72, {"output of kinsense in an archive": 2})
