import contextlib
import gzip
import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinsense.core import InputError
from kinsense.formats.corpora.detokenization import join_context, join_tokens
from kinsense.formats.corpora.keys import align_key, read_key, write_key
from kinsense.formats.corpora.raganato import read_raganato
from kinsense.formats.corpora.semcor import read_semcor
from kinsense.formats.corpora.sense_keys import respell_sense_keys, update_sense_keys
from kinsense.formats.corpora.sense_maps import read_sense_map
from kinsense.formats.corpora.senseval import read_lexical_sample

MISHAP, CHANCE = "accident%1:11:01::", "accident%1:11:00::"
allow_function_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def mark_target(occurrence):
    text, start, end = occurrence
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def make_instance_xml(context, item="art.n"):
    return (
        f'<corpus><lexelt item="{item}"><instance id="a 1"><context>{context}</context>'
        "</instance></lexelt></corpus>"
    )


def test_senseval2_contexts_are_detokenized(sample_path):
    instances = {instance.id: instance for instance in read_lexical_sample(sample_path)}
    assert mark_target(instances["accident.1"].occurrence) == (
        "The café was shut.\nTwo cars — a Ford & a Fiat — had an [accident] on the road."
    )
    assert mark_target(instances["accident.2"].occurrence) == 'A "happy [accident]" that <b>we met.'
    assert instances["accident.3"].answers == (CHANCE, MISHAP)
    call = instances["call.1"]
    assert (call.word, call.pos, mark_target(call.occurrence)) == (
        "call",
        "v",
        "They [called] for a vote.",
    )


def test_nltk_tokens_are_joined(write_file):
    words = [
        "``",
        "it",
        "is",
        "n't",
        "<head>",
        "high",
        "</head>",
        ",",
        "at",
        "$",
        "5",
        "(",
        "or",
        "3",
        "%",
        ")",
        "''",
    ]
    context = " ".join(w if "head>" in w else f"<wf pos='\"'>{w}</wf>" for w in words)
    [instance] = read_lexical_sample(write_file("x.pos", make_instance_xml(context, "high-a")))
    assert mark_target(instance.occurrence) == '"it isn\'t [high], at $5 (or 3%)"'
    assert (instance.id, instance.word, instance.pos) == ("a_1", "high", "a")


def test_compression_and_encoding_do_not_change_instances(sample_path, write_file, tmp_path):
    text = sample_path.read_text("latin-1")
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(sample_path.read_bytes()))
    commented = text.replace("<lexelt", '<!-- <instance id="x"> --><lexelt')
    files = [tmp_path / "a.xml.gz", write_file("b.xml", commented.replace("\n", "\r\n"), "utf-16")]
    assert [read_lexical_sample(file) for file in files] == [read_lexical_sample(sample_path)] * 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</corpus>", "", "line 3: <corpus> is not closed"),
        ("happen.</context></instance>", "happen.</context>", "line 12: <instance> is not closed"),
        ("<head>accidents</head>", "accidents", "line 12: the instance marks no word"),
        ('<instance id="accident.3">', '<instance id="accident.1">', "used twice"),
        ("</corpus>", '<instance id="x"></instance></corpus>', "1 <instance> lie outside"),
        (' item="art.n"', "", "<lexelt> has no item"),
        ('.dtd">', '.dtd" [<!ENTITY x SYSTEM "secret.txt">]>', "declares entities"),
    ],
)
def test_malformed_sample_raises_input_error(sample_path, write_file, old, new, message):
    with pytest.raises(InputError, match=message):
        read_lexical_sample(
            write_file("bad.xml", sample_path.read_text("latin-1").replace(old, new))
        )


def test_senseval1_gold_directory_is_discovered(senseval1_directory):
    instances = read_lexical_sample(senseval1_directory)
    assert (
        mark_target(instances[0].occurrence) == 'A café — "nice" & cheap.\nThe [accident] cost £5.'
    )
    assert [i.answers for i in instances] == [("crash", "P"), ("chance",), ("pee",), (), ("anim",)]
    assert read_lexical_sample(senseval1_directory / "TEST/rabbit-n.eval") == instances[-1:]
    with pytest.raises(InputError, match="answers no instance"):
        read_lexical_sample(
            senseval1_directory / "TEST/accident-n.eval", senseval1_directory / "GOLD/rabbit-n"
        )


def test_raganato(all_words_path):
    [document] = read_raganato(all_words_path)
    (text, tokens), second = document.sentences
    assert text == 'The bank didn\'t lend "money".'
    targets = [(text[t.start : t.end], t.pos, len(t.answers)) for t in tokens if t.id]
    assert targets == [("bank", "n", 1), ("lend", "v", 1), ("money", "n", 2)]
    assert second.tokens[0][:4] == (0, 13, "art_gallery", "n")


def test_semcor_excludes_brownv_and_removed_senses(semcor_directory):
    [document] = read_semcor(semcor_directory)
    [(text, tokens)] = document.sentences
    assert text == "Mr. Lee had said the previous year."
    assert {token.id: token.answers for token in tokens if token.id} == {
        "br-x01.s1.t1": ("person%1:03:00::",),
        "br-x01.s1.t3": ("say%2:32:00::", "say%2:32:01::"),
        "br-x01.s1.t5": ("previous%5:00:00:preceding:00",),
        "br-x01.s1.t6": ("year%1:28:02::",),
    }


@pytest.mark.parametrize(
    "text",
    [
        "art art.1\t P {0}\nart art.2 {0}/0.5 !! unsure\n",
        '\ufeffMy key\r\nitem;id;sense\r\n"art.n";"art.1";"P";"{0}"\r\n;;\r\nart.n;art.2;{0};\r\n',
        "art.1 {0} P\nart.2 {0}\n",
    ],
)
def test_key_format_variants_are_parsed(write_file, text):
    key = read_key(write_file("key", text.format("art%1:06:00::")))
    aligned = align_key(key, [("art.n", "art.1"), ("art.n", "art.2"), ("art.n", "art.3")])
    assert list(map(set, aligned)) == [{"P", "art%1:06:00::"}, {"art%1:06:00::"}, set()]


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n", "no answers"), ("<a/>", "XML")],
)
def test_invalid_key_raises_input_error(write_file, text, message):
    with pytest.raises(InputError, match=message):
        read_key(write_file("key", text))


def test_older_keys_are_updated_only_when_unambiguous(wordnet):
    old = ["vital%5:00:00:alive(p):01", "wash_one-s_hands%2:32:00::", "fine%5:00:01:thin:07", "P"]
    new = ("vital%5:00:00:alive:01", "wash_one's_hands%2:32:00::", "fine%5:00:00:thin:01", "P")
    assert update_sense_keys(wordnet, old) == new
    assert update_sense_keys(wordnet, ["fine%5:00:00:superior:02"]) == ("fine%5:00:00:superior:02",)


def test_spelling_variants_are_mapped_but_synonyms_are_not(wordnet):
    assert respell_sense_keys(wordnet, ["colorless%3:00:02::"], "colourless") == (
        "colourless%3:00:02::",
    )
    synonyms = ("tv_channel%1:06:00::", "groove%1:25:00::")
    assert respell_sense_keys(wordnet, synonyms, "channel") == synonyms


def test_sense_map(write_file, wordnet):
    text = f'Word,Tag,Senses\nAccident,Crash,accident#n#1\naccident-n,any,"{MISHAP}, {CHANCE}"\n'
    assert read_sense_map(write_file("map.csv", text), wordnet) == {
        "accident": {"crash": (MISHAP,), "any": (MISHAP, CHANCE)}
    }
    with pytest.raises(InputError, match=r"line 2: .* has no sense accident#n#9"):
        read_sense_map(write_file("map.csv", text.replace("#1", "#9")), wordnet)


TOKENS = st.sampled_from(
    [*["a", "B", "1", ",", ".", "(", ")", "$", "%", "'", "n't", "'s", "é"], '"', "x y"]
)


@given(st.lists(TOKENS, max_size=12))
def test_join_tokens_preserves_every_token(tokens):
    text, spans = join_tokens(tokens)
    assert [text[start:end] for start, end in spans] == tokens
    assert text.replace(" ", "") == "".join(tokens).replace(" ", "")


CONTEXT_TEXT = st.text(st.sampled_from(list('ab1 \n.,("&<>;é')), max_size=20)


@allow_function_fixtures
@given(CONTEXT_TEXT, CONTEXT_TEXT)
def test_context_parsing_changes_only_whitespace(write_file, left, right):
    xml = make_instance_xml(f"{escape(left)}<head>art</head><![CDATA[{right}]]>")
    [instance] = read_lexical_sample(write_file("x.xml", xml))
    text, start, end = instance.occurrence
    assert instance.occurrence == join_context(left, "art", right)
    assert "".join(text.split()) == "".join(f"{left}art{right}".split())
    assert re.compile(r"\bart\b").match(text, start).end() == end


@allow_function_fixtures
@given(st.data())
def test_fuzzed_corpus_parses_or_raises_input_error(
    sample_path, all_words_path, semcor_directory, senseval1_directory, write_file, data
):
    reader, path = data.draw(
        st.sampled_from(
            [
                (read_lexical_sample, sample_path),
                (read_lexical_sample, senseval1_directory / "TEST/accident-n.eval"),
                (read_raganato, all_words_path),
                (read_semcor, semcor_directory / "brown1/tagfiles/br-x01"),
                (read_key, all_words_path.with_name("tiny.gold.key.txt")),
            ]
        )
    )
    text = path.read_text("latin-1")
    start = data.draw(st.integers(0, len(text)))
    text = text[:start] + data.draw(CONTEXT_TEXT) + text[start + data.draw(st.integers(0, 40)) :]
    with contextlib.suppress(InputError):
        assert reader(write_file(f"damaged/{path.name}", text))


def test_key_round_trip(tmp_path):
    answers = {("Node.js.n", "x.1"): "Node.js.runtime", ("art.n", "x.2"): "art%1:06:00::"}
    write_key(answers, tmp_path / "key")
    assert read_key(tmp_path / "key") == {name: {sense: 1} for name, sense in answers.items()}
