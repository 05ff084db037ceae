import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core.resources import get_tagger_directory
from kinsense.text import PADDING, tag_sentences, tag_windows, wordnet_pos


@pytest.fixture(scope="module")
def sentences(wordnet):
    return [gloss for gloss in wordnet.glosses[::400] if "  " not in gloss]


def test_tags_match_spacy(sentences):
    import spacy

    nlp = spacy.load(get_tagger_directory(), enable=["tok2vec", "tagger"])
    texts = [*sentences, " ".join(sentences)]  # the last spans several batches
    expected = [[(t.idx, t.idx + len(t), t.tag_) for t in doc] for doc in nlp.pipe(texts)]
    assert list(tag_sentences(texts)) == expected


def test_window_tags_match_sentence_tags(sentences):
    occurrences, expected = [], []
    for text, tokens in zip(sentences[:60], tag_sentences(sentences[:60]), strict=True):
        padded = [PADDING] * 3 + [tag for _, _, tag in tokens] + [PADDING] * 3
        occurrences += [(text, start, end) for start, end, _ in tokens]
        expected += [tuple(padded[i : i + 7]) for i in range(len(tokens))]
    assert tag_windows(occurrences) == expected


def test_phrase_has_one_tag_and_newlines_are_whitespace():
    [verb, noun] = tag_windows(
        [("She gave up\n at last.", 4, 11), ("The art galleries shut.", 4, 17)]
    )
    assert verb[2:5] == ("PRP", "VBD", "IN")
    assert noun[:4] == (PADDING, PADDING, "DT", "NNS")
    assert [wordnet_pos(tag) for tag in ("NNPS", "VBZ", "JJR", "RB", "DT")] == [*"nvar", None]


@given(st.text(max_size=40), st.integers(0, 40), st.integers(0, 5))
def test_arbitrary_text_is_tagged(text, start, length):
    [tokens] = tag_sentences([text])
    assert "".join(text[a:b] for a, b, _ in tokens) == "".join(text.split())
    start = min(start, len(text))
    assert len(tag_windows([(text, start, min(len(text), start + length))])[0]) == 7


def test_spacy_import_skips_torch_and_cache_hit_skips_spacy(tmp_path):
    code = (
        "import sys; from kinsense.text import tag_windows; tag_windows([('A dog ran.', 2, 5)]);"
        "print('spacy' in sys.modules, 'torch' in sys.modules)"
    )
    env = {**os.environ, "KINSENSE_CACHE": str(tmp_path), "KINSENSE_OWN_PROCESS": "1"}
    outputs = [subprocess.check_output([sys.executable, "-c", code], env=env) for _ in range(2)]
    assert [output.split() for output in outputs] == [[b"True", b"False"], [b"False", b"False"]]
