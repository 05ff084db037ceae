from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.text.sentences import sentence_spans, unwrap_paragraphs

WRAPPED_TEXT = """GRAIN EXPORTS RISE
  Exports of grain from the
  U.S. Midwest rose again last month, a trade group in
  Chicago said, as buyers in Asia returned to the market.
      "We had a good month," said its chairman, Mr. J.
  Smith of Acme Inc. in a statement
      Prices were steady.
"""


def split_sentences(text):
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wrapped_newswire(line_end):
    assert split_sentences(WRAPPED_TEXT.replace("\n", line_end)) == [
        "GRAIN EXPORTS RISE",
        "Exports of grain from the U.S. Midwest rose again last month, a trade group in Chicago "
        "said, as buyers in Asia returned to the market.",
        '"We had a good month," said its chairman, Mr. J. Smith of Acme Inc. in a statement',
        "Prices were steady.",
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "Gov. Lee paid $3.5 million on Jan. 5 at 4 p.m. Tuesday. |No. 7 lost.",
        "It is made in the U.S. |The rest is not.",
        "ASP.NET and Node.js run Shop.Com, e.g. Today.",
        "“It is over. |We go.” |“Why?” he asked. |(Nobody knew.) |So be it!",
        "``We won,'' he said. |``Go home.'' |They went.",
        "The paragraph ended.|Another began.|“So did a third.”",
        "the bank is shut. |we sat by it. |it rained.",
        "He came . |She left , he said .",
        "History\n|Origins.\n|The town " + "grew and " * 15 + "grew.\n|See also",
        "Title\n\n|lower-case start",
        "the first line has no stop\n|the second has none either",
        "Shopping:\n|* red apples and green pears\n|* plums",
        "1. Mix the flour. |Bake it.",
        "He lives in the U.K. |Prices are high. |We met at 9 a.m. |John was late.",
        "At 5 p.m. I went home.",
        "He joined Acme Corp. |Sales doubled. |Go with plan B. |Cats agree.",
        "The U.S. Army and Acme Inc. Chief Executive Ann Lee met J. A. Smith.",
        "It was proved.[1][2] |Critics disagreed.¹ |Others agreed.3,4 |See v2.12 Beta.",
        "It is old.[citation needed] |See Fig.3 Left.",
    ],
)
def test_sentence_boundaries(marked):
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_long_line_is_split_at_sentence_boundaries():
    assert set(split_sentences("The river flooded the meadows. " * 1000)) == {
        "The river flooded the meadows."
    }
    assert max(end - start for start, end in sentence_spans("word " * 5000)) <= 4000


@given(st.text() | st.text('aB .?\n\r\t"”)(,\ud800', max_size=200))
def test_sentence_spans_cover_text_in_order(text):
    spans = sentence_spans(text)
    assert len(unwrap_paragraphs(text)) == len(text)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
