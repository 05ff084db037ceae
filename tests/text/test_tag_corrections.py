import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.classifier.mentions import MentionFinder, select_entries
from kinsense.core.errors import ResourceError
from kinsense.lexicon import Entry, Inventory
from kinsense.text.normalization import normalize_case
from kinsense.text.pos_tagger import SpanTags, tag_spans, tag_windows, tag_with_corrections
from kinsense.text.tag_corrections import correct_tags
from kinsense.text.tag_network import TagNetwork


@pytest.mark.parametrize(
    ("tagged_text", "word", "expected"),
    [
        ("He/PRP tweets/NNS daily/JJ ./.", "tweets", "VBZ"),
        ("Is/VBZ he/PRP president/NN ?/.", "president", "NN"),
        ("We/PRP humans/NNS err/VBP", "humans", "NNS"),
        ("They/PRP will/MD tweet/NN it/PRP", "tweet", "VB"),
        ("People/NNS stream/NN music/NN ./.", "stream", "VBP"),
        ("It/PRP reads/VBZ a/DT data/NNS stream/VBP ./.", "stream", "NN"),
        ("The/DT data/NNS stream/VBP is/VBZ slow/JJ", "stream", "NN"),
        ("Let/VB the/DT water/NN stream/VB ./.", "stream", "VB"),
        ("The/DT rich/JJ get/VBP richer/JJR", "get", "VBP"),
        ("at/IN the/DT bank/NNP", "bank", "NN"),
        ("Rose/VBD opened/VBD it/PRP", "Rose", "NNP"),
    ],
)
def test_correct_tags(tagged_text, word, expected):
    words, tags = zip(*(token.split("/") for token in tagged_text.split()), strict=True)
    assert correct_tags(words, tags)[words.index(word)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("THE US BANKS DON'T TRUST THE FBI IN PARIS", "The US banks don't trust the FBI in Paris"),
        ("Bring your PASSPORT to NATO, i said.", "Bring your passport to NATO, I said."),
        ("The DREAM Act and ICE agents", "The DREAM Act and ICE agents"),
    ],
)
def test_normalize_case(text, expected):
    assert normalize_case(text) == expected


def test_span_tags_are_corrected_but_their_window_is_spacys():
    occurrences = [("WE SAT BY THE RIVER BANK ALL DAY", 20, 24), ("The bank(a big one) shut", 4, 8)]
    occurrences.append(("The art galleries shut.", 4, 17))
    span_tags = tag_spans(occurrences)
    assert [tags.head for tags in span_tags] == ["NN", "NN", "NNS"]
    assert [tags.window for tags in span_tags] == tag_windows(occurrences)
    assert [SpanTags.parse(str(tags)) for tags in span_tags] == span_tags


@given(st.text(max_size=30) | st.lists(st.sampled_from(["dog", "CAT", *" .-([3|"])).map("".join))
def test_corrected_tokens_cover_the_text(text):
    [tokens] = tag_with_corrections([text])
    assert "".join(text[start:end] for start, end, _ in tokens) == "".join(text.split())


def test_old_spacy_model_is_refused(tmp_path):
    (tmp_path / "meta.json").write_text(json.dumps({"version": "3.4.1"}))
    with pytest.raises(ResourceError, match=r"version 3\.4\.1.*3\.5 or later"):
        TagNetwork(tmp_path)


@pytest.mark.parametrize(
    ("word", "is_custom", "text", "expected"),
    [
        ("tweet.n", False, "He tweets daily.", False),
        ("tweet.n", True, "He tweets daily.", False),
        ("tweet.n", True, "Her tweets are funny.", True),
        ("vlog.n", True, "She vlogs daily.", False),
        ("Node.js.n", True, "We run Node.js on it.", True),
        ("stream.v", False, "It sends a real-time data stream.", False),
        ("stream.v", True, "We swam in the stream.", False),
        ("stream.v", True, "They stream music.", True),
        ("bill.n", False, "Bill paid for lunch.", False),
        ("passport.n", False, "Bring your PASSPORT.", True),
        ("runner-up.n", False, "Yesterday the runners-up appeared.", True),
        ("lay-by.n", False, "Yesterday the lay-bys appeared.", True),
        ("notary public.n", False, "Yesterday the notaries public appeared.", True),
        ("secretary general.n", False, "Yesterday the secretaries general appeared.", True),
    ],
)
def test_mention_requires_the_entrys_pos(wordnet, word, is_custom, text, expected):
    lemma, _, pos = word.rpartition(".")
    entry = Entry(lemma, pos, (), custom=True) if is_custom else Inventory().entry(word)
    mentions = MentionFinder([entry]).find_mentions(text)
    assert select_entries(mentions, [False], wordnet) == [entry if expected else None]
