import dataclasses
import inspect

import pytest

from kinsense.allwords import Settings, Tagger

OPTION_NAMES = [field.name for field in dataclasses.fields(Settings)]


@pytest.mark.parametrize("name", OPTION_NAMES)
def test_assigning_a_tagger_option_raises(name):
    tagger = Tagger("first-sense")
    expected = getattr(tagger.settings, name)
    with pytest.raises(AttributeError, match=rf"Tagger\.{name} is read-only"):
        setattr(tagger, name, "lesk")
    assert getattr(tagger, name) == expected


def test_tagger_exposes_normalized_options():
    tagger = Tagger("WordNet::Similarity::Lesk", format="RAW", window=5, measure_for={"N": "JCN"})
    assert (tagger.method, tagger.format, tagger.window) == ("lesk", "raw", 5)
    assert tagger.measure_for == {"n": "jcn"}
    assert Tagger(scheme="sense1").method == "first-sense"


def test_settings_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Settings().window = 5


def test_tagger_signature_and_docstring_list_every_option():
    assert list(inspect.signature(Tagger).parameters) == OPTION_NAMES
    assert all(f" {name}: " in Tagger.__doc__ for name in OPTION_NAMES)
    assert dataclasses.asdict(Tagger().settings) == dataclasses.asdict(Settings())
