import pytest

from kinsense.core.errors import UnknownWordError
from kinsense.lexicon import Inventory, forms, inflect
from kinsense.lexicon.lemmatization import find_lemmas


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("lenses", "lens.n"),
        ("sites.v", "site.v"),
        ("stared", "stare.v"),
        ("blogged", "blog.v"),
        ("readied", "ready.v"),
        ("ads", "ad.n"),
        ("cupsful", "cupful.n"),
        ("courts-martial", "court-martial.n"),
        ("lest", None),
        ("its", None),
        ("manes.v", None),
    ],
)
def test_word_argument_finds_its_lemma(word, expected):
    entry = Inventory().find_entry(word)
    assert (entry and entry.name) == expected


def test_generated_forms_are_lemmatized(wordnet):
    for name in list(wordnet.entries)[::53]:
        lemma, pos = name.split("#")
        if pos in "nv" and lemma.replace("_", "").replace("-", "").isalpha() and len(lemma) > 2:
            for form in forms(lemma, pos):
                # "People" is a lemma of its own, and "re-did" is a variant spelling.
                if not form.endswith("people") and form.count("-") == lemma.count("-"):
                    assert lemma in find_lemmas(wordnet, form, pos), form


@pytest.mark.parametrize(
    ("noun", "plural"),
    [
        ("passer-by", "passers-by"),
        ("lay-by", "lay-bys"),
        ("cover-up", "cover-ups"),
        ("higher-up", "higher-ups"),
        ("president-elect", "presidents-elect"),
        ("attorney general", "attorneys general"),
        ("major general", "major generals"),
        ("amicus curiae", "amici curiae"),
    ],
)
def test_plural_inflects_the_head(noun, plural):
    assert inflect(noun, "n", "NNS") == plural


@pytest.mark.parametrize("verb", ["blog", "vlog", "reblog"])
def test_short_syllable_doubles_its_consonant(verb):
    assert list(forms(verb, "v")) == [verb, f"{verb}ged", f"{verb}ging", f"{verb}s"]


@pytest.mark.parametrize(("typo", "expected"), [("crain", "crane"), ("recieve", "receive")])
def test_misspelling_suggests_its_homophone_first(typo, expected):
    with pytest.raises(UnknownWordError) as error:
        Inventory().entry(typo)
    assert error.value.suggestions[0] == expected
