import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.lexicon import Entry, find_word, forms, inflect, inflection, substitute
from kinsense.lexicon.inflection import NounNumber, get_noun_number
from kinsense.lexicon.substitution import choose_indefinite_article


@pytest.mark.parametrize(
    ("word", "pos", "tag", "expected"),
    [
        ("child", "n", "NNS", "children"),
        ("lecture", "n", "NNS", "lectures"),
        ("sheep", "n", "NNS", "sheep"),
        ("aardwolf", "n", "NNS", "aardwolves"),
        ("talisman", "n", "NNS", "talismans"),
        ("art_gallery", "n", "NNS", "art galleries"),
        ("mother-in-law", "n", "NNS", "mothers-in-law"),
        ("iPhone", "n", "NNS", "iPhones"),
        ("give up", "v", "VBN", "given up"),
        ("run", "v", "VBN", "run"),
        ("stay", "v", "VBN", "stayed"),
        ("walk", "v", "VBP", "walk"),
        ("blorbify", "v", "VBZ", "blorbifies"),
        ("lie", "v", "VBD", None),
        ("be", "v", "VBP", None),
        ("free", "a", "JJR", "freer"),
        ("good", "a", "JJS", "best"),
        ("careful", "a", "JJR", None),
        ("fast", "r", "RBR", "faster"),
    ],
)
def test_inflect(word, pos, tag, expected):
    assert inflect(word, pos, tag) == expected


def test_bundled_irregular_forms_match_wordnet_3_0(wordnet):
    assert wordnet.version == "3.0"
    expected = {}
    for pos, category in {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}.items():
        for form, lemmas in wordnet.exceptions[pos].items():
            for lemma in lemmas:
                # Of the phrases, only nouns whose plural keeps their separators are looked up.
                separators = [re.findall("[_-]", spelling) for spelling in (form, lemma)]
                is_used = not separators[1] or (pos == "n" and separators[0] == separators[1])
                is_in_table = f"{lemma},{category}" in inflection._load_inflection_table()
                if is_used and not is_in_table and form != lemma:
                    expected.setdefault((lemma, pos), []).append(form)
    assert inflection._load_irregular_forms() == expected


def test_inflection_does_not_load_wordnet(tmp_path):
    code = "from kinsense.lexicon import inflect; print(inflect('aardwolf', 'n', 'NNS'))"
    env = {**os.environ, "KINSENSE_WORDNET": str(tmp_path / "missing")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"aardwolves"


def test_get_noun_number():
    nouns = ("furniture", "physics", "scissors", "sheep", "chair", "advice")
    both, mass, plural = NounNumber
    assert list(map(get_noun_number, nouns)) == [mass, mass, plural, both, both, both]
    assert get_noun_number("advice", plural_in_use=False) is mass
    assert get_noun_number("lecture", plural_in_use=True) is both


def test_choose_indefinite_article():
    for phrase in [
        *("an hour", "an heir", "an umbrella", "an uninvited guest", "an FBI agent", "an x-ray"),
        *("a house", "a union", "a user", "a European", "a one-off", "a UN envoy", "a NASA probe"),
    ]:
        article, word = phrase.split(" ", 1)
        assert choose_indefinite_article(word) == article, phrase


def substitute_marked(marked_text, word, pos, tag, **options):
    before, original, after = marked_text.split("*")
    result = substitute(
        before + original + after, len(before), len(before + original), word, pos, tag, **options
    )
    if isinstance(result, str):
        return None
    text, start, end = result
    return f"{text[:start]}*{text[start:end]}*{text[end:]}"


@pytest.mark.parametrize(
    ("marked_text", "word", "pos", "tag", "expected"),
    [
        ("It was a *mishap*.", "accident", "n", "NN", "It was an *accident*."),
        ('An "*error*" arose.', "mistake", "n", "NN", 'A "*mistake*" arose.'),
        ("*Mishaps* happen.", "accident", "n", "NNS", "*Accidents* happen."),
        ("A *MISHAP* AT SEA", "accident", "n", "NN", "AN *ACCIDENT* AT SEA"),
        ("Vitamin A *lack* kills.", "absence", "n", "NN", "Vitamin A *absence* kills."),
        ("The *boys*' game.", "child", "n", "NNS", "The *children*'s game."),
        ("The *children*'s game.", "kid", "n", "NNS", "The *kids*' game."),
        ("She *quit* early.", "give up", "v", "VBD", "She *gave up* early."),
        ("A *larger* one.", "ugly", "a", "JJR", "An *uglier* one."),
        ("He bought a new *chair*.", "furniture", "n", "NN", None),
        ("He bought *chairs*.", "furniture", "n", "NNS", None),
        ("The *tool* is sharp.", "scissors", "n", "NN", None),
        ("She *abandoned* it.", "give up", "v", "VBD", None),
        ("He is *wiser* now.", "careful", "a", "JJR", None),
        ("It is more *immense*.", "big", "a", "JJ", None),
    ],
)
def test_substitute(marked_text, word, pos, tag, expected):
    assert substitute_marked(marked_text, word, pos, tag) == expected


def test_substitute_adjusts_case_of_proper_names():
    assert (
        substitute_marked("He sued *IBM* twice.", "apple", "n", "NN", name=True)
        == "He sued *Apple* twice."
    )
    assert (
        substitute_marked("he uses *perl* now.", "Node.js", "n", "NN", name=True)
        == "he uses *node.js* now."
    )


def test_find_word():
    entry = Entry("art_gallery", "n", (), aliases=("C++",))
    text = "ART  Galleries, smart galleries, an art-gallery and C++."
    assert [text[start:end] for start, end in find_word(text, entry)] == [
        "ART  Galleries",
        "art-gallery",
        "C++",
    ]


@given(st.from_regex(r"[A-Za-zé]{1,9}([ -][a-z]{1,5})?", fullmatch=True), st.sampled_from("nvar"))
def test_find_word_matches_every_form(word, pos):
    for form in forms(word, pos):
        assert (2, 2 + len(form)) in find_word(f"1 {form}.", Entry(word, pos, (), custom=True))


@given(st.text(max_size=20), st.text(max_size=20), st.sampled_from(["NN", "NNS"]))
def test_substituted_span_contains_inflected_word(before, after, tag):
    result = substitute(
        f"{before}mishap{after}", len(before), len(before) + 6, "accident", "n", tag
    )
    assert result.text[result.start : result.end] == inflect("accident", "n", tag)
