import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.indexer import CorpusIndex, Hit, Source, build_index
from kinsense.labeler import Relative
from kinsense.labeler.relatives.base import LISTED
from kinsense.labeler.retrieval.extraction import InstanceExtractor
from kinsense.labeler.retrieval.quality import MAX_WORDS, SentenceFilter
from kinsense.labeler.retrieval.search import SentenceSearch, build_sense_query, expand_query
from kinsense.labeler.retrieval.sentences import SentenceRetriever
from kinsense.labeler.retrieval.windows import split_long_hit
from kinsense.labeler.scoring import sampling
from kinsense.lexicon import Inventory, load_wordnet


def make_extractor(entry, corpus, strict=False):
    return InstanceExtractor(entry, SentenceRetriever(corpus), load_wordnet(), strict=strict)


def extract_texts(extractor, relative, sense_index=0):
    sense = extractor.entry.senses[sense_index]
    return {
        row.text for row in extractor.substitute_relative(sense, Relative(relative, LISTED)) if row
    }


def test_the_adaptation_sample_has_only_the_word_itself(corpus, wordnet):
    rows = sampling.sample_occurrences(Inventory().entry("accident"), corpus, wordnet, 5)
    assert [row.kind for row in rows] == ["own"] * 2


def test_substitution_and_counted_drops(corpus):
    extractor = make_extractor(Inventory().entry("accident"), corpus)
    actual = extract_texts(extractor, "mishap")
    assert "It was an accident that nobody could foresee." in actual
    assert "Accidents are common on the icy northern roads." in actual
    assert len(actual) == 25
    assert extractor.drops.counts == {
        "part of a longer word": 1,
        "a name or part of one": 1,
        "repeated sentence": 1,
    }
    assert len(extract_texts(extractor, "occurrence", 1)) == 80  # One duplicates a row of *mishap*.


def test_strict_mode_keeps_only_prose(corpus):
    extractor = make_extractor(Inventory().entry("accident"), corpus, strict=True)
    assert len(extract_texts(extractor, "mishap")) == 23
    assert extractor.drops.counts["boilerplate"] == extractor.drops.counts["fragment"] == 1


@pytest.mark.parametrize(
    ("word", "relative", "text"),
    [
        ("give up", "abandon", "The board gave up the plan after a long debate."),
        ("huge", "immense", "They have built a huge bridge across the river."),
        ("quickly", "rapidly", "The firm grew quickly during the war years."),
    ],
)
def test_other_parts_of_speech(corpus, word, relative, text):
    assert extract_texts(
        make_extractor(Inventory().entry(word), corpus, strict=True), relative
    ) == {text}


@pytest.mark.parametrize("name", ["Microsoft", "microsoft"])
def test_names_as_relatives_in_cased_and_lower_cased_text(corpus, senses_file, name):
    extractor = make_extractor(Inventory(senses_file).entry("apple"), corpus, strict=True)
    assert extract_texts(extractor, name) == {
        "She sued Apple over a broken contract last spring.",
        "analysts expect apple to report higher profits this year.",
    }


def test_proper_name_matches_only_a_custom_word(corpus, senses_file):
    [row] = make_extractor(Inventory(senses_file).entry("apple"), corpus).extract_own_rows()
    assert (row.kind, row.text[row.start : row.end], row.relative) == ("own", "Apple", None)
    assert not list(make_extractor(Inventory().entry("apple"), corpus).extract_own_rows())


def test_retrieval_resumes_after_the_cached_pages(corpus):
    retriever = SentenceRetriever(corpus, seed=41)
    next(retriever.retrieve_sentences(["occurrence"], split_long=False))
    actual = [(hit.doc, hit.offset) for hit in retriever.retrieve_sentences(["occurrence"], False)]
    assert actual == [(hit.doc, hit.offset) for hit in corpus.sentences(["occurrence"], seed=41)]


@pytest.mark.parametrize(
    ("text", "expected_defect"),
    [
        ("“We sold 3 boats,” Mr. Lee said (twice).", None),
        ("iPhones sold well in the third quarter.", None),
        ("Senate Passes Sweeping Farm Bill After Long Debate", "heading"),
        ("They grow oats, rye, figs, plums, pears, nuts, and corn.", "list or table"),
        ("Smith went home", "fragment"),
        ("She paid her wages into the bank on Friday", None),
        ("@sam We sat on the bank and watched the river https://t.co/abc", None),
        ("Click here to read the full story.", "boilerplate"),
    ],
)
def test_sentence_defects_in_edited_prose(text, expected_defect):
    prose_filter = SentenceFilter(["The council met on Tuesday to discuss the plan."])
    assert prose_filter.get_rejection_reason(text) == expected_defect


@pytest.mark.parametrize("text", ["WE SAT ON THE BANK AND WATCHED THE RIVER", "at the bank lol"])
def test_a_trait_of_the_whole_corpus_is_no_defect(text):
    assert SentenceFilter(["The council met on Tuesday."]).get_rejection_reason(text)
    assert SentenceFilter([text]).get_rejection_reason(text) is None


@given(st.lists(st.sampled_from(["bank", "(bank)", "so", "we", "went"]), min_size=1, max_size=300))
def test_windows_keep_every_match_and_its_offset(words):
    text = " ".join([*words, "bank"])
    starts = [index for index in range(len(text)) if text.startswith("bank", index)]
    windows = list(split_long_hit(Hit("doc", 7, text, tuple((s, s + 4) for s in starts))))
    assert [w.offset - 7 + start for w in windows for start, _ in w.spans] == starts
    for window in windows:
        assert text[window.offset - 7 :].startswith(window.text)
        assert len(window.text.split()) <= MAX_WORDS


def test_search_follows_the_gloss_and_then_the_accepted_sentences(tmp_path, wordnet):
    common = [f"The crane lifted girder {n} at the building site." for n in range(60)]
    rare = ["A crane is a wading bird of the papyrus.", "We saw a crane among the papyrus."]
    (tmp_path / "corpus.txt").write_text("\n".join(common + rare))
    source = Source(tmp_path / "corpus.txt", format="lines")
    index = CorpusIndex(build_index(source, tmp_path / "index").path)
    bird = next(s for s in Inventory().entry("crane").senses if s.id == "crane%1:05:00::")
    search, query = SentenceSearch(index, ["crane"], 0), build_sense_query(bird, wordnet)
    assert [hit.text for hit in search.find_hits(query, 1)] == rare[:1]
    assert [hit.text for hit in search.find_hits(expand_query(query, rare[:1], common), 1)] == rare[
        1:
    ]
