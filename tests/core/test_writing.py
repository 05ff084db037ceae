import errno
import os
import shutil

import pytest

from kinsense.core import InputError, OutputError
from kinsense.core.io.artifacts import ANSWERS, CARD, REPORT, TAGGED_OUTPUT
from kinsense.core.io.checksums import compute_file_digest, get_sidecar_path
from kinsense.core.io.writing import check_distinct_outputs, check_output, write_atomically

# A report embeds its checksum, and answers have a sidecar file.
with_both_checksums = pytest.mark.parametrize("kind", [REPORT, ANSWERS])


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("KINSENSE_CACHE", str(directory))
    return directory


def write_output(path, text, kind=REPORT, **options):
    with write_atomically(path, kind, **options) as temporary_path:
        temporary_path.write_text(text)


@with_both_checksums
@pytest.mark.parametrize("content", ["first", "x" * 1_200_000], ids=["small", "large"])
def test_own_output_is_replaced_in_a_copied_directory(tmp_path, cache_directory, kind, content):
    write_output(tmp_path / "a/out", content, kind)
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    write_output(tmp_path / "b/out", "second", kind)
    assert (tmp_path / "b/out").read_text().startswith("second")
    assert not list(cache_directory.iterdir())
    expected_names = {"out"} if kind == REPORT else {"out", ".out.kinsense"}
    assert {path.name for path in (tmp_path / "b").iterdir()} == expected_names


@with_both_checksums
def test_edited_output_needs_overwrite(tmp_path, kind):
    write_output(path := tmp_path / "out", "first", kind)
    path.write_text(edited := path.read_text().replace("first", "First"))
    with pytest.raises(OutputError, match=r"has been modified since.*--overwrite"):
        write_output(path, "second", kind)
    assert path.read_text() == edited
    write_output(path, "second", kind, overwrite=True)
    write_output(path, "third", kind)
    assert path.read_text().startswith("third")


def test_foreign_file_needs_overwrite_and_keeps_its_mode(tmp_path):
    (path := tmp_path / "out").write_text("the user's work")
    path.chmod(0o600)
    with pytest.raises(OutputError, match=r"kinsense did not write it.*--overwrite"):
        write_output(path, "second")
    assert path.read_text() == "the user's work"
    write_output(path, "second", overwrite=True)
    assert path.stat().st_mode & 0o777 == 0o600


@with_both_checksums
def test_another_kind_is_never_replaced(tmp_path, kind):
    write_output(tmp_path / "out", "first", kind)
    with pytest.raises(OutputError, match=f"is a kinsense {kind} file"):
        check_output(tmp_path / "out", CARD, overwrite=True)


@pytest.mark.parametrize("create_link", [None, os.link, os.symlink])
def test_input_is_never_replaced(tmp_path, create_link):
    write_output(path := tmp_path / "in", "first", TAGGED_OUTPUT)
    if create_link:
        create_link(path, tmp_path / "link")
    output_path = tmp_path / "link" if create_link else path
    with pytest.raises(OutputError, match="also an input"):
        check_output(output_path, TAGGED_OUTPUT, inputs=[None, "english", path], overwrite=True)


def test_redirected_standard_input_is_never_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "in.txt").write_text("text")
    with path.open() as stream, pytest.raises(OutputError, match="also an input"):
        monkeypatch.setattr("sys.stdin", stream)
        check_output(path, TAGGED_OUTPUT, inputs=["-"], overwrite=True)


def test_input_directory_may_hold_the_output_but_keeps_its_texts(tmp_path):
    for text in ("first", "second"):
        write_output(tmp_path / "out", text, TAGGED_OUTPUT, inputs=[tmp_path])
    (tmp_path / "story.txt").write_text("A story.")
    with pytest.raises(OutputError, match="in the input directory"):
        check_output(tmp_path / "story.txt", TAGGED_OUTPUT, inputs=[tmp_path], overwrite=True)


def test_only_regular_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, message in ((tmp_path, "is a directory"), (tmp_path / "pipe", "not a regular")):
        with pytest.raises(OutputError, match=message):
            check_output(path, REPORT, overwrite=True)


def test_marker_of_the_first_release_is_honored_after_a_move(tmp_path, cache_directory):
    (path := tmp_path / "out").write_text("written by 0.1.0")
    (cache_directory / "written").mkdir()
    (cache_directory / f"written/0123456789abcdef-{compute_file_digest(path)}").touch()
    write_output(path, "second", ANSWERS)
    assert path.read_text() == "second"


def test_output_is_recognized_after_a_kill_between_the_renames(tmp_path):
    write_output(path := tmp_path / "out", "first", ANSWERS)
    write_output(path, "second", ANSWERS)
    path.write_text("first")  # The sidecar was replaced, and the output was not.
    write_output(path, "third", ANSWERS)
    assert len(get_sidecar_path(path).read_text().splitlines()) == 2


def test_outputs_must_be_distinct(tmp_path):
    check_distinct_outputs([tmp_path / "a", None, None, tmp_path / "b"])
    with pytest.raises(InputError, match="Two outputs"):
        check_distinct_outputs([tmp_path / "a", tmp_path / "b/../a"])


def test_failed_write_keeps_previous_output_and_removes_temporary_file(tmp_path):
    write_output(tmp_path / "out", "first")
    with (
        pytest.raises(OutputError, match="No space"),
        write_atomically(tmp_path / "out", REPORT) as temporary_path,
    ):
        temporary_path.write_text("partial")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text().split()[0] for file in tmp_path.iterdir()] == ["first"]


def test_stale_temporary_file_is_removed(tmp_path):
    (tmp_path / ".out.99999999-ab.kinsense-draft").write_text("partial")
    write_output(tmp_path / "out", "complete")
    assert [file.name for file in tmp_path.iterdir()] == ["out"]
