import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nltk.data
import pytest

from kinsense.core import ResourceError, resources
from kinsense.core.resources import conda, encoders
from kinsense.lexicon import load_wordnet


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "share")])
    monkeypatch.setattr(conda, "download_package", lambda *_: pytest.fail("unexpected download"))
    (tmp_path / "share/corpora").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture
def model_directory(tmp_path, empty_home):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_bytes(b"original")
    return tmp_path


def test_extract_directories_extracts_only_requested_prefixes(tmp_path):
    for name in ("kept/deep/a.txt", "kept_not/b.txt"):
        (tmp_path / "lib" / name).parent.mkdir(parents=True)
        (tmp_path / "lib" / name).write_text(name)
    archive = shutil.make_archive(tmp_path / "package", "bztar", tmp_path, "lib")
    conda.extract_directories(Path(archive), {"lib/kept/": tmp_path / "out"})
    assert [file.read_text() for file in (tmp_path / "out").rglob("*.txt")] == ["kept/deep/a.txt"]


def test_local_installations_take_precedence(empty_home, tmp_path, monkeypatch):
    (tmp_path / "corpora" / "wordnet").mkdir(parents=True)
    (tmp_path / "release").write_text('JAVA_VERSION="25.0.1"\n')
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert resources.get_nltk_corpus("wordnet") == tmp_path / "corpora" / "wordnet"
    assert resources.get_java_home() == tmp_path


def test_zipped_wordnet_has_the_fingerprint_of_the_unzipped_one(wordnet, request, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(wordnet.compiled_directory.parent))
    zip_path = request.getfixturevalue("empty_home").with_name("share") / "corpora/wordnet.zip"
    with zipfile.ZipFile(zip_path, "w") as archive:
        for path in (wordnet.source, *wordnet.source.iterdir()):
            archive.write(path, "wordnet" / path.relative_to(wordnet.source))
    unzipped = load_wordnet()
    assert unzipped.source != wordnet.source
    assert unzipped.fingerprint == wordnet.fingerprint == "7c785adfdd79b202"
    script = "import sys, kinsense.lexicon as m; m.load_wordnet(); print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize("is_zipped", [False, True])
def test_nltk_search_path_is_used(empty_home, tmp_path, is_zipped):
    corpora = tmp_path / "share/corpora"
    (corpora / "reuters/test").mkdir(parents=True)
    (corpora / "reuters/test/1").write_text("news")
    if is_zipped:
        shutil.make_archive(corpora / "reuters", "zip", corpora, "reuters")
        shutil.rmtree(corpora / "reuters")
    assert (resources.get_nltk_corpus("reuters") / "test/1").read_text() == "news"


def test_corrupt_zip_is_reported(empty_home, tmp_path):
    (tmp_path / "share/corpora/abc.zip").write_bytes(b"PK truncated")
    with pytest.raises(ResourceError, match=r"abc\.zip.*corrupt"):
        resources.get_nltk_corpus("abc")


@pytest.mark.parametrize("version", ["2.3.1", "3.4.1", "3.5.0", "3.10.0"])
def test_installed_spacy_model_must_be_recent(tmp_path, monkeypatch, version):
    directory = tmp_path / "en_core_web_sm" / f"en_core_web_sm-{version}"
    directory.mkdir(parents=True)
    (directory / "config.cfg").touch()
    (directory.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    if version in ("3.5.0", "3.10.0"):
        assert resources.get_tagger_directory() == directory
    else:
        with pytest.raises(ResourceError, match=rf"is version {version[:3]}.*spacy download"):
            resources.get_tagger_directory()


def test_weights_with_the_same_size_and_mtime_are_rejected(model_directory):
    expected_digest = hashlib.sha256(b"original").hexdigest()
    assert resources.get_model_directory(str(model_directory), sha256=expected_digest)
    weights = model_directory / "model.safetensors"
    status = weights.stat()
    weights.write_bytes(b"modified")
    os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(ResourceError, match=f"unexpected weights.*expected {expected_digest}"):
        resources.get_model_directory(str(model_directory), sha256=expected_digest)


def test_unchanged_weights_are_hashed_once(model_directory, monkeypatch):
    monkeypatch.setattr(encoders, "_TIMESTAMP_RESOLUTION_SECONDS", -1)
    digest = resources.get_weights_digest(model_directory)
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert resources.get_weights_digest(model_directory) == digest
    (model_directory / "model.safetensors").write_bytes(b"new")
    assert resources.get_weights_digest(model_directory) == hashlib.sha256(b"new").hexdigest()
