import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinsense.allwords import Reason, Tagger

pytestmark = pytest.mark.usefixtures("passages")


def preprocess_text(text, **options):
    """Map each token's text to its reason, or else to its candidate lemmas."""
    return {
        token.text: token.reason or {sense.name.rpartition("#")[0] for sense in token.trace.senses}
        for sentence in Tagger(trace=True, **options)(text)
        for token in sentence.tokens
    }


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("I saw her glasses.", "saw", {"see#v"}),
        ("I saw her glasses.", "glasses", {"glass#n", "glasses#n"}),
        ("He was hoping for rain.", "hoping", {"hope#v"}),
        ("We met at a café.", "café", {"cafe#n"}),
        ("She is a teacher.", "is", {"be#v"}),
        ("She is a teacher.", "a", Reason.FUNCTION_WORD),
        ("She is running fast.", "is", Reason.AUXILIARY),
        ("Does she like it?", "Does", Reason.AUXILIARY),
        ("They can swim.", "can", Reason.AUXILIARY),
        ("They sold 300 cars.", "300", Reason.NUMBER),
        ("See https://example.org/a now 😀", "https://example.org/a", Reason.ADDRESS),
        ("See https://example.org/a now 😀", "😀", Reason.SYMBOL),
        ("It says 银行 here.", "银行", Reason.NOT_IN_WORDNET),
        ("Tim Cook runs Apple.", "Cook", Reason.NAME),
        ("Tim Cook runs Apple.", "Apple", Reason.NAME),
        ("We met Senator Smith.", "Senator", {"senator#n"}),
        ("We met Senator Smith.", "Smith", Reason.NAME),
        ("MAN BITES DOG IN CITY", "DOG", {"dog#n"}),
        ("They opened two art galleries.", "art galleries", {"art_gallery#n"}),
        ("She gave up.", "gave up", {"give_up#v"}),
        ("She picked the books up.", "picked", {"pick_up#v"}),
        ("She lives in Paris.", "lives in", {"live#v", "live_in#v"}),
        ("We stayed at home.", "at home", {"at_home#r"}),
        ("He stood at home plate.", "home plate", {"home_plate#n"}),
        ("He has a little dog.", "little", {"little#a"}),
        ("It is a well-known fact.", "well-known", {"well-known#a"}),
        ("We ran in order to win.", "in order to", Reason.FUNCTION_WORD),
        ("A lot of people came.", "lot", {"lot#n"}),
        ("He used to swim.", "used", Reason.AUXILIARY),
        ("They will co-operate.", "co-operate", {"cooperate#v"}),
        ("We like the foun\xadtain.", "foun\xadtain", {"fountain#n"}),
        ("Add b to the sum.", "b", Reason.SYMBOL),
        ("I ran into a friend.", "ran into", {"run#v", "run_into#v"}),
        ("We saw a 19-year-old man.", "man", {"man#n"}),
        ("We read Einstein.", "Einstein", {"einstein#n"}),
        ("We met Mr. Christie.", "Christie", Reason.NAME),
        ("We met Chris Christie. Later Christie left.", "Christie", Reason.NAME),
        ("The US fought ISIS.", "US", {"us#n"}),
        ("The US fought ISIS.", "ISIS", Reason.NAME),
        ("They are drinking water.", "drinking", {"drink#v"}),
    ],
)
def test_token_gets_expected_lemmas_or_reason(text, word, expected):
    assert preprocess_text(text)[word] == expected


def test_proper_noun_has_only_capitalized_senses(passages):
    Tagger()("They flew to Turkey.")
    (entry,) = passages[0].targets[-1].candidates.entries
    assert [sense.id for sense in entry.senses] == ["turkey%1:15:00::"]


def test_wrapped_lines_form_one_sentence():
    text = "Last week the whole class went to the art\r\ngallery in town. It was shut.\r\n"
    first, second = Tagger()(text)
    gallery = next(token for token in first.tokens if token.lemma == "art_gallery")
    assert text[gallery.start : gallery.end] == "art\r\ngallery"
    assert (first.line, second.line) == (1, 2)


def test_tags_are_removed_before_scoring(passages):
    tokens = preprocess_text("He/PRP saw/VBD art_galleries/NNS in/IN town/ZZ", format="tagged")
    assert list(tokens.values()) == [
        Reason.FUNCTION_WORD,
        {"see#v"},
        {"art_gallery#n"},
        Reason.FUNCTION_WORD,
        Reason.INVALID_TAG,
    ]
    Tagger(format="wntagged")("see#v art_gallery#n")
    texts = [" ".join(passage.sentences[0].text.split()) for passage in passages]
    assert texts == ["He saw art galleries in town", "see art gallery"]


def test_custom_senses_replace_wordnet_and_allow_none_of_these(tmp_path):
    senses = tmp_path / "senses.toml"
    senses.write_text('[bank.a]\ngloss = "x"\n["Node.js".runtime]\ngloss = "y"\n')
    tokens = preprocess_text("The Banks run Node.js, and we bank there.", senses=senses)
    assert tokens["Banks"] == tokens["Node.js"] == Reason.NONE_OF_THESE
    assert tokens["bank"] == {"bank#v"}


def test_context_score_is_probability_threshold():
    assert preprocess_text("Dogs bark.", context_score=0.7)["Dogs"] == Reason.UNSURE


def test_passage_length_is_bounded(passages):
    Tagger()("The dog barked at the cat. " * 100)
    assert [len(passage.sentences) for passage in passages] == [40, 40, 20]


FRAGMENTS = [
    "the",
    "Dog",
    "gave",
    "up",
    "is",
    "art gallery",
    " ",
    " ",
    "\n",
    "-",
    ".",
    "'s",
    "İ",
    "5",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=15).map("".join))
def test_spans_are_ordered_and_match_text(text):
    tokens = [token for sentence in Tagger()(text) for token in sentence.tokens]
    assert all(text[token.start : token.end] == token.text for token in tokens)
    offsets = [offset for token in tokens for offset in (token.start, token.end)]
    assert offsets == sorted(offsets)
