"""Keys, answers and gold tags as other systems write them."""

from pathlib import Path

import pytest

from kinsense.eval import evaluate, score
from kinsense.formats import read_key, read_raganato

REGRESSIONS = Path(__file__).parents[1] / "data/regressions/files"
SAMPLE = REGRESSIONS / "lexical-sample.txt"
FINANCE_SENSE, RIVER_SENSE = "bank%1:14:00::", "bank%1:17:01::"
SENSES = '[bank.money]\nwordnet = ["bank#n#2"]\n[bank.river]\nwordnet = ["bank#n#1"]\n'


def write_sample(write_file, finance_tag, river_tag):
    text = SAMPLE.read_text().replace(FINANCE_SENSE, finance_tag).replace(RIVER_SENSE, river_tag)
    return write_file("sample.xml", text)


@pytest.mark.parametrize("answers", [REGRESSIONS / "answer-elements.key", SAMPLE])
def test_answer_elements_are_scored(answers):
    assert score(answers, SAMPLE).score("answers").f1 == 1


def test_first_column_may_be_a_document_id():
    result = score(REGRESSIONS / "three-column.key", REGRESSIONS / "three-column.key")
    assert [case.entry.name for case in result.cases] == ["bank.n", "lend.v", "quickly.r"]
    assert result.score("answers").f1 == 1
    assert result.score("first-sense").f1 == pytest.approx(1 / 3)


def test_item_with_compounds_or_another_spelling_is_kept(write_file):
    text = "art 1 art%1:06:00::\nart 2 fine_art%1:06:00::\ncolourless 3 colorless%3:00:02::\n"
    assert [item for item, _ in read_key(write_file("a.key", text))] == ["art", "art", "colourless"]


def test_repeated_ids_are_merged(write_file):
    repeated = write_file("a.key", f"t0 {FINANCE_SENSE}\nt0 {RIVER_SENSE}\nt0 {RIVER_SENSE}\n")
    single = write_file("b.key", f"t0 {RIVER_SENSE}\n")
    assert score(single, repeated).score("answers").f1 == 1
    assert score(repeated, single).score("answers").f1 == 0.5


@pytest.mark.parametrize("tags", [("money", "River"), ("bank#n#2", "bank.n.01")])
def test_gold_tags_are_resolved_as_in_training(write_file, tags):
    sample, senses = write_sample(write_file, *tags), write_file("senses.toml", SENSES)
    cases = evaluate(sample, "first-sense", senses=senses).cases
    assert [case.gold for case in cases] == [("bank.money",), ("bank.river",)]
    answers = write_file("a.key", f"bank-n b1 {FINANCE_SENSE}\nbank-n b2 river\n")
    assert score(answers, sample, senses=senses).score("answers").f1 == 1


def test_sense_numbers_are_gold_tags(write_file):
    cases = evaluate(write_sample(write_file, "bank#n#2", "bank.n.01"), "first-sense").cases
    assert [case.gold for case in cases] == [(FINANCE_SENSE,), (RIVER_SENSE,)]


def test_first_sense_stays_inside_the_sense_map(write_file):
    sense_map = write_file("map.csv", "word,tag,senses\nbank,x,bank#n#2\nbank,y,bank#n#3\n")
    result = evaluate(write_sample(write_file, "x", "y"), "first-sense", sense_map=sense_map)
    assert {answer.sense for answer in result.answers["first-sense"]} == {FINANCE_SENSE}
    assert result.score("first-sense").f1 == 0.5


@pytest.mark.parametrize(("noun", "verb"), [("n", "v"), ("NNS", "VBD")])
def test_all_words_pos_may_be_a_letter_or_a_penn_tag(all_words_path, noun, verb):
    expected = read_raganato(all_words_path)
    text = all_words_path.read_text().replace("NOUN", noun).replace("VERB", verb)
    all_words_path.write_text(text)
    assert read_raganato(all_words_path) == expected
