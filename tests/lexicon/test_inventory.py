import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError, UnknownWordError
from kinsense.lexicon import Inventory

SENSES = """
[mercury.planet]
gloss = "the planet nearest the sun"
relatives = ["Venus", "Mars"]
weight = 3

[mercury.metal]
wordnet = ["mercury%1:27:00::", "mercury.n.04"]
aliases = ["quicksilver"]

["Node.js".runtime]
examples = "The café runs Node.js."

[ping.message]
pos = "Verb"
gloss = "send a short message"
"""


def make_inventory(directory, text, encoding="utf-8"):
    path = directory / "senses.toml"
    path.write_bytes(text.encode(encoding))
    return Inventory(path)


@pytest.mark.parametrize(
    ("word", "pos", "expected"),
    [
        ("Accidents", None, "accident.n"),
        ("geese", None, "goose.n"),
        ("bank.V", None, "bank.v"),
        ("banks", "verb", "bank.v"),
        ("begin", None, "begin.v"),
        ("Art Galleries", None, "art_gallery.n"),
        ("gave up", None, "give_up.v"),
        ("quickly", None, "quickly.r"),
    ],
)
def test_entry_resolves_inflected_forms(word, pos, expected):
    assert Inventory().entry(word, pos).name == expected


def test_unknown_word_error_has_suggestions():
    for word, pos, expected in (("acident", None, "accident"), ("quickly", "n", "quickly.r")):
        with pytest.raises(UnknownWordError, match=expected) as error_info:
            Inventory().entry(word, pos)
        assert error_info.value.suggestions[0] == expected
    with pytest.raises(InputError, match="part of speech"):
        Inventory().entry("bank", "x")


def test_senses_file_overrides_wordnet(tmp_path):
    inventory = make_inventory(tmp_path, SENSES)
    planet, metal = inventory.entry("QUICKSILVER").senses
    assert (planet.id, planet.count, planet.relatives) == ("mercury.planet", 3, ("Venus", "Mars"))
    assert len(metal.keys) == 2 and "metallic" in metal.gloss and metal.relatives is None
    assert inventory.entry("node.js").senses[0].id == "Node.js.runtime"
    assert inventory.entry("pinged").custom and not inventory.entry("ping", "n").custom


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_senses_file_accepts_windows_encodings(tmp_path, encoding):
    entries = make_inventory(tmp_path, SENSES.replace("\n", "\r\n"), encoding).custom_entries
    assert entries == make_inventory(tmp_path, SENSES).custom_entries


def test_senses_file_error_lists_all_invalid_values(tmp_path):
    text = """
        [a.one]
        glos = "x"
        weight = -1
        [a.two]
        relatives = "b, c"
        wordnet = ["nothing%1:00:00::"]
        pos = "x"
        [a.none]
        gloss = 3
        [Node.js.runtime]
        gloss = "x"
        [b]
        gloss = "x"
    """
    with pytest.raises(InputError) as error_info:
        make_inventory(tmp_path, text)
    for message in (
        *("Did you mean gloss", "weight must", "relatives must", "no sense 'nothing", "'x' is not"),
        *("Choose another name", "gloss must", '["Node.js".runtime]', "[b]: gloss belongs"),
    ):
        assert message in str(error_info.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no senses"),
        ("[a.b]\ngloss = “x”", "line 2"),
        ("a = " + "[" * 5000, "nested"),
        ("a." * 100_000 + "a = 1", "nested"),
    ],
    ids=["empty", "curly quotes", "deep array", "deep key"],
)
def test_invalid_senses_file_is_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        make_inventory(tmp_path, text)


KEYS = st.sampled_from(["gloss", "relatives", "examples", "weight", "pos", "aliases", "wordnet"])
VALUES = st.sampled_from(['"v"', '""', "nan", "true", "[]", '["-", "dog.n.01"]', "[1]", "{a=1}"])


@given(st.sampled_from(["a.b", '"-".b', '"a-".""', "[a.b]", "a"]), st.dictionaries(KEYS, VALUES))
def test_arbitrary_table_parses_or_raises_input_error(tmp_path_factory, title, settings):
    text = f"[{title}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())
    with contextlib.suppress(InputError):
        [entry] = make_inventory(tmp_path_factory.getbasetemp(), text).custom_entries
        assert sum(entry.get_frequencies()) > 0
