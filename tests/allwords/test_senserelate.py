import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.allwords import FORMATS, Reason, Sentence, Similarity, Tagger, Token
from kinsense.core import InputError

WORDS = ["bank#n", "river#n", "money#n", "flow#v", "deposit#v", "xyzzy#n", "fish#n", "red#a"]


def tag_tokens(text, method="lesk", **options):
    return [token for sentence in Tagger(method, **options)(text) for token in sentence.tokens]


def run_reference_senserelate(words, measure, wordnet, window, pair_score, fixed):
    """A direct implementation of the algorithm in the thesis."""
    senses = [
        list(map(wordnet.get_sense_name, wordnet.get_senses(*word.split("#")))) for word in words
    ]
    senses = [word_senses for word_senses in senses if word_senses]
    for index, target_senses in enumerate(senses):
        right = 1 if index == 0 and window == 2 else (window - 1) // 2
        context = senses[max(0, index - window // 2) : index] + senses[index + 1 :][:right]
        maxima = [
            [max(p.score or 0 for p in measure.pipe((s, o) for o in word)) for word in context]
            for s in target_senses
        ]
        totals = [sum(best for best in row if best > pair_score) for row in maxima]
        winner = target_senses[totals.index(max(totals))] if max(totals) > 0 else None
        if winner and fixed:
            senses[index] = [winner]
        yield winner, max(totals) or None


@pytest.fixture(scope="module")
def wup():
    return Similarity("wup")


@given(
    words=st.lists(st.sampled_from(WORDS), max_size=5),
    window=st.integers(2, 6),
    pair_score=st.sampled_from([0, 0.5]),
    scheme=st.sampled_from(["normal", "fixed"]),
)
def test_matches_reference_implementation(wordnet, wup, words, window, pair_score, scheme):
    options = {"window": window, "pair_score": pair_score, "scheme": scheme}
    results = tag_tokens(f"{' '.join(words)}\n" * 2, "wup", format="wntagged", **options)
    actual = [
        (t.sense and f"{t.lemma}#{t.pos}#{t.number}", t.score) for t in results if t.text != "xyzzy"
    ]
    expected = run_reference_senserelate(words, wup, wordnet, window, pair_score, scheme == "fixed")
    assert actual == 2 * list(expected)


def test_raw_format_drops_punctuation_and_joins_longest_compounds(tag):
    text = "Sir William Walton's... Sir William Walton: the RED tape!"
    assert tag(text, "first-sense").endswith("sir_william_walton#n#1 the#ND red_tape#n#1")
    assert tag("red tape", "first-sense", compoundify=False).endswith(" tape#n#1")


def test_raw_word_has_senses_of_all_base_forms():
    (token,) = tag_tokens("saw", trace=True)
    assert {"saw#n#1", "saw#v#1", "see#v#1"} <= {sense.name for sense in token.trace.senses}


def test_tagged_format_gives_perl_reason_codes(tag):
    text = "The/DT geese/NNS 's/VBZ 1/2/CD ,/, bare /NN x/ZZ"
    expected = "the#CL goose#n#1 be#v#1 1/2#a#ND ,#IT bare#NT #MW x#IT"
    assert tag(text, format="tagged", scheme="sense1") == expected


def test_wntagged_format_gives_perl_reason_codes(tag):
    text = "Geese#N glasses#n xyzzy#n bare #n dog#x"
    expected = "goose#n#1 glasses#n#1 xyzzy#n#ND bare#NT #n#MW dog#x#IT"
    assert tag(text, format="wntagged", scheme="sense1") == expected


def test_stop_list_accepts_words_and_patterns(tag, tmp_path):
    stoplist = tmp_path / "stop.txt"
    stoplist.write_text("/\\ba\\b/\r\n\r\nIN\r\n/\\d+/\r\n", encoding="utf-16")
    expected = "a#o cat#n#1 in#o 10#o hat#n#1"
    assert tag("A cat in 10 hats", "first-sense", stoplist=stoplist) == expected
    assert tag("is in", "first-sense", stoplist="english") == "is#o in#o"
    stoplist.write_text("a\n/(/")
    with pytest.raises(InputError, match="line 2"):
        Tagger("lesk", stoplist=stoplist)


def test_usemono_and_backoff_apply_below_threshold(tag):
    text, options = "oxygen#n run#v", {"format": "wntagged"}
    assert tag(text, "path", **options) == "oxygen#n#NR run#v#NR"
    assert tag(text, "path", usemono=True, **options) == "oxygen#n#1 run#v#NR"
    assert tag(text, "path", backoff=True, **options) == "oxygen#n#1 run#v#1"
    assert tag("dog#n dog#n", "path", context_score=1, **options) == "dog#n#NR dog#n#NR"
    assert all(token.fallback for token in tag_tokens(text, "path", backoff=True, **options))


def test_forcepos_coerces_by_spelling_or_derivation():
    def get_supporting_sense(text):
        first = tag_tokens(text, "path", format="wntagged", forcepos=True, trace=True)[0]
        return first.trace.senses[0].support[0].sense

    assert get_supporting_sense("sprint#n run#v").startswith("run#n#")
    assert get_supporting_sense("tutor#n educate#v").startswith("educat")
    assert "#n#" in get_supporting_sense("tutor#n educate#v")


def test_measure_for_overrides_measure_by_part_of_speech():
    def get_scores(method, **options):
        return [
            t.score for t in tag_tokens("dog#n cat#n big#a", method, format="wntagged", **options)
        ]

    assert get_scores("lesk", measure_for={"n": "jcn"}) == [
        *get_scores("jcn")[:2],
        get_scores("lesk")[2],
    ]


def test_trace_contributions_sum_to_scores():
    bank = tag_tokens("river#n xyzzy#n bank#n water#n", format="wntagged", trace=True)[2]
    assert bank.trace.context == ["river", "water"]
    assert bank.score == max(sense.score for sense in bank.trace.senses)
    assert all(sum(s.score for s in sense.support) == sense.score for sense in bank.trace.senses)


def test_random_depends_on_seed_and_covers_all_senses(tag):
    text = "bank#n " * 200
    first, repeated, other = (tag(text, "random", format="wntagged", seed=s) for s in (1, 1, 2))
    assert first == repeated != other
    assert len(set(first.split())) == 10


def test_pretokenized_input_aligns_with_results():
    input_tokens = [Token(0, 3, reason=Reason.CONTEXT), Token(4, 9, "goose", "n")]
    documents = [[Sentence("The geese", input_tokens, 100)], [], "", "dogs"]
    results = list(Tagger("first-sense").pipe(documents))
    assert list(map(len, results)) == [1, 0, 0, 1]
    the, geese = results[0][0].tokens
    assert (the.reason, geese.start, geese.sense) == (Reason.CONTEXT, 104, "goose%1:05:00::")


def test_custom_senses_are_scored_by_wordnet_keys(tmp_path):
    senses = tmp_path / "senses.toml"
    senses.write_text(
        '[bass.music]\ngloss = "low"\nwordnet = ["bass%1:07:01::", "bass%1:06:02::"]\n'
        '[bass.fish]\ngloss = "a fish"\nwordnet = ["bass%1:05:00::"]\n'
    )
    results = tag_tokens("basses trout\nbass guitars", "wup", senses=senses, compoundify=False)
    assert [results[0].sense, results[2].sense] == ["bass.fish", "bass.music"]
    senses.write_text('[bass.a]\ngloss = "low"\n[bass.b]\ngloss = "a fish"\n')
    with pytest.raises(InputError, match=r"bass\.a lists none"):
        Tagger("lesk", senses=senses)


def test_error_lists_every_invalid_option():
    with pytest.raises(InputError, match=r"method 'lusk'.*format 'xml'.*window"):
        Tagger("lusk", format="xml", window=1)


@given(st.text("ab #/\n\r.'_-nN😀é\x00\ud800", max_size=40), st.sampled_from(FORMATS))
def test_spans_match_text_in_every_format(text, format):
    results = tag_tokens(text, "path", format=format)
    assert all(text[token.start : token.end] == token.text for token in results)
    assert all((token.sense is None) != (token.reason is None) for token in results)
