import random
import shutil

import pytest

from kinsense.core import InputError
from kinsense.lexicon import load_wordnet, wordnet_entry
from kinsense.lexicon.multiword import find_enclosing_compound


def test_wordnet_matches_nltk(wordnet, monkeypatch):
    import nltk
    from nltk.corpus import wordnet as reference

    monkeypatch.setattr(nltk.data, "path", [str(wordnet.source.parents[1])])
    for sense in random.Random(0).sample(range(len(wordnet.sense_keys)), 300):
        synset = wordnet.get_synset(sense)
        expected = reference.synset_from_pos_and_offset(
            wordnet.get_pos(synset), int(wordnet.synset_offset[synset])
        )
        assert wordnet.get_words(synset) == expected.lemma_names()
        assert wordnet.sense_keys[sense] in [lemma.key() for lemma in expected.lemmas()]
        hypernym_names = {
            wordnet.get_synset_name(hypernym)
            for hypernym in wordnet.get_related_synsets(synset, "hypernym")
        }
        assert hypernym_names == {hypernym.name() for hypernym in expected.hypernyms()}
        assert wordnet.find_sense(wordnet.sense_keys[sense]) == sense
        assert wordnet.find_sense(wordnet.get_sense_name(sense)) == sense


@pytest.mark.parametrize(
    ("word", "pos", "lemmas"),
    [
        ("Geese", "n", ["goose"]),
        ("saw", "v", ["saw", "see"]),
        ("art galleries", "n", ["art_gallery"]),
        ("gave up", "v", ["give_up"]),
        ("boss", "n", ["boss"]),
        ("zzzs", "n", []),
    ],
)
def test_base_forms(wordnet, word, pos, lemmas):
    assert wordnet.get_base_forms(word, pos) == lemmas


def test_zero_counts_are_smoothed_by_rank(wordnet):
    assert wordnet_entry(wordnet, "accident", "n").get_frequencies() == [7, 5]
    assert wordnet_entry(wordnet, "yew", "n").get_frequencies() == [1, 0.5]


@pytest.mark.parametrize(
    ("text", "word", "lemma", "pos", "compound"),
    [
        ("Two art galleries closed.", "art", "art", "n", "art_gallery"),
        ("It is art. Galleries show it.", "art", "art", "n", None),
        ("She gave up smoking.", "gave", "give", "v", "give_up"),
        ("She gave it up.", "gave", "give", "v", "give_up"),
        ("The natural-gas price rose.", "natural", "natural", "a", "natural_gas"),
    ],
)
def test_find_enclosing_compound(wordnet, text, word, lemma, pos, compound):
    start = text.index(word)
    result = find_enclosing_compound(wordnet, text, start, start + len(word), lemma, pos)
    assert (result and result.lemma) == compound


def test_load_wordnet_reads_custom_database_and_rejects_corrupt_one(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "cache"))
    directory = tmp_path / "tiny" / "dict"
    directory.mkdir(parents=True)
    with pytest.raises(InputError, match=r"no index\.sense"):
        load_wordnet(directory)
    for name in ("noun", "verb", "adj", "adv"):
        (directory / f"data.{name}").touch()
        (directory / f"index.{name}").touch()
    (directory / "data.noun").write_bytes(
        b'  1 WordNet 9.9 Copyright\r\n00000030 05 n 01 Snark 0 000 | a beast; "hunt a snark"\r\n'
    )
    (directory / "index.noun").write_bytes(b"snark n 1 0 1 0 00000030\r\n")
    (directory / "index.sense").write_bytes(b"snark%1:05:00:: 00000030 1 3\r\n")
    custom_wordnet = load_wordnet(directory.parent)
    [sense] = wordnet_entry(custom_wordnet, "snark", "n").senses
    assert (custom_wordnet.version, sense.gloss, sense.examples) == (
        "9.9",
        "a beast",
        ("hunt a snark",),
    )

    # Another edition has the same header, file sizes and mtimes.
    edition_directory = shutil.copytree(directory, tmp_path / "edition")
    data = (directory / "data.noun").read_bytes()
    (edition_directory / "data.noun").write_bytes(data.replace(b"a beast", b"a ghost"))
    shutil.copystat(directory / "data.noun", edition_directory / "data.noun")
    edition = load_wordnet(edition_directory)
    assert (edition.version, edition.get_definition(0)) == ("9.9", "a ghost")
    assert edition.fingerprint != custom_wordnet.fingerprint

    corrupt_directory = shutil.copytree(directory, tmp_path / "damaged")
    (corrupt_directory / "data.noun").write_text("00000030 05 n")
    with pytest.raises(InputError, match="damaged"):
        load_wordnet(corrupt_directory)


def test_supersenses_match_the_lexnames_file(wordnet):
    lines = (wordnet.source / "lexnames").read_text().splitlines()
    synsets = {number: synset for synset, number in enumerate(wordnet.synset_lexfile.tolist())}
    supersenses = [wordnet.get_supersense(synsets[number]) for number in sorted(synsets)]
    assert supersenses == [line.split()[1] for line in lines]
