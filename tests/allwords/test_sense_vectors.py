"""`kinsense vectors` and `build_sense_vectors`, on a four-synset WordNet database."""

from unittest.mock import patch

import pytest

from kinsense.allwords import Similarity, Tagger
from kinsense.contextual import build_sense_vectors, load_encoder
from kinsense.contextual.encoder.backends import CpuBackend
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.lexicon import Inventory, load_wordnet

DATABASE_FILES = {
    "data.noun": """\
00000001 03 n 01 entity 0 002 ~ 00000002 n 0000 ~ 00000003 n 0000 | anything that exists
00000002 05 n 01 bass 0 001 @ 00000001 n 0000 | a freshwater fish; "he caught a bass in the lake"
00000003 06 n 01 bass 0 001 @ 00000001 n 0000 | a low musical instrument; "she plays bass in a band"
00000004 05 n 01 trout 0 001 @ 00000002 n 0000 | a speckled river fish
""",
    "index.noun": """\
bass n 2 1 @ 2 0 00000002 00000003
entity n 1 1 ~ 1 0 00000001
trout n 1 1 @ 1 0 00000004
""",
    "index.sense": """\
bass%1:05:00:: 00000002 1 1
bass%1:06:00:: 00000003 2 1
entity%1:03:00:: 00000001 1 1
trout%1:05:00:: 00000004 1 1
""",
    **{f"{kind}.{pos}": "" for kind in ("data", "index") for pos in ("verb", "adj", "adv")},
}


@pytest.fixture
def small_wordnet(tmp_path, monkeypatch):
    """Write and load the database, with an empty cache directory."""
    load_encoder(fast=True)  # before the cache moves, so that its graph is not rebuilt
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "cache"))
    (database_directory := tmp_path / "dict").mkdir()
    for name, text in DATABASE_FILES.items():
        (database_directory / name).write_text(text)
    return load_wordnet(database_directory)


def is_cached(wordnet, lemma):
    """Return whether the embeddings of the noun's senses load without running the encoder."""
    with patch.object(CpuBackend, "__call__", side_effect=NotImplementedError):
        try:
            load_sense_embeddings(wordnet, wordnet.get_senses(lemma, "n"), fast=True)
        except NotImplementedError:
            return False
    return True


def test_build_sense_vectors_caches_every_sense(small_wordnet):
    assert not is_cached(small_wordnet, "bass")
    build_sense_vectors(small_wordnet, fast=True)
    assert is_cached(small_wordnet, "bass")
    assert is_cached(small_wordnet, "trout")


def test_vectors_command_uses_wordnet_option(small_wordnet, invoke, monkeypatch):
    monkeypatch.setenv("KINSENSE_WORDNET", "")  # restored afterwards, if the command sets it
    assert not is_cached(small_wordnet, "bass")
    invoke("--wordnet", small_wordnet.source, "vectors", "--fast")
    assert is_cached(small_wordnet, "bass")


@pytest.mark.parametrize(
    ("context", "expected"),
    [("We caught a {} in the river", "bass%1:05:00::"), ("He plays {} on stage", "bass%1:06:00::")],
)
def test_tagger_uses_built_vectors(small_wordnet, context, expected):
    build_sense_vectors(small_wordnet, fast=True)
    tagger = Tagger(format="wntagged", senses=Inventory(wordnet=small_wordnet), fast=True)
    (sentence,) = tagger(context.format("bass#n"))
    assert [token.sense for token in sentence.tokens if token.sense] == [expected]


def test_similarity_uses_wordnet_argument(small_wordnet):
    assert Similarity("path", wordnet=small_wordnet)("trout#n#1", "bass#n#2") == 1 / 4
