import json
import re

import pytest

from kinsense.core import InputError
from kinsense.eval import Selection, evaluate, run_experiments, score, write_report
from kinsense.indexer import build_index
from kinsense.labeler import fit_model

MISHAP_SENSE, CHANCE_SENSE = "accident%1:11:01::", "accident%1:11:00::"
FIRST_SENSE, FIRST_SENSE_COMPOUNDS = "first-sense", "first-sense-compounds"


def test_first_sense_on_the_senseval2_training_nouns(shared):
    data = shared / "data/senseval2-lexical-sample/eng-lex-sample.training.xml.gz"
    result = evaluate(data, FIRST_SENSE, selection=Selection(pos="n")).score(FIRST_SENSE)
    assert (result.instances, round(100 * result.recall, 1)) == (3512, 42.1)


@pytest.mark.parametrize(
    ("data", "f1"), [("senseval1", 58.3), ("all-words/semeval2007.data.xml", 55.2)]
)
def test_first_sense_on_other_published_sets(shared, data, f1):
    assert round(100 * evaluate(shared / "data" / data, FIRST_SENSE).score(FIRST_SENSE).f1, 1) == f1


def test_baselines_and_averages(sample_path):
    result = evaluate(sample_path, FIRST_SENSE)
    assert list(result.answers) == [FIRST_SENSE, FIRST_SENSE_COMPOUNDS, "random"]
    assert (result.score(FIRST_SENSE).correct, result.score(FIRST_SENSE_COMPOUNDS).correct) == (
        2,
        4,
    )
    assert result.macro_recall(FIRST_SENSE) == pytest.approx(2 / 9)
    assert result.score_by("pos", FIRST_SENSE_COMPOUNDS)["v"].recall == 1
    assert result.confusion("accident", FIRST_SENSE) == ([MISHAP_SENSE, CHANCE_SENSE],) * 2 + (
        [[2, 0], [1, 0]],
    )
    assert result.to_frame().query("method == @FIRST_SENSE").credit.tolist() == [1, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        (Selection(pos="verb"), "close lend"),
        (Selection(polysemous=True), "bank close lend money"),
        (Selection(first_sense_wrong=True), "bank close lend"),
        (Selection(polysemy=1), "art_gallery"),
        (Selection(words=["Art gallery", "bank#v", "lend.v"]), "art_gallery lend"),
        (Selection(except_words=["bank", "close", "lend.n"]), "art_gallery lend money"),
    ],
)
def test_selection_filters_instances(all_words_path, selection, words):
    result = evaluate(all_words_path, FIRST_SENSE, selection=selection)
    assert sorted(case.entry.word for case in result.scored) == words.split()


def test_senseval1_uses_the_bundled_sense_map(senseval1_directory):
    result = evaluate(senseval1_directory, FIRST_SENSE)
    assert [case.gold for case in result.scored] == [(MISHAP_SENSE,), (CHANCE_SENSE,), ("pee",)]
    assert FIRST_SENSE_COMPOUNDS not in result.answers
    assert re.search("model-labelled.*rabbit.n.*1 instances.*no gold", " ".join(result.notes))


def test_sense_map_restricts_the_candidates(senseval1_directory, write_file):
    sense_map = write_file("map.tsv", f"word\ttag\tsenses\naccident\tchance\t{CHANCE_SENSE}\n")
    result = evaluate(senseval1_directory, ["random", "lesk"], sense_map=sense_map)
    assert {answer.sense for answer in result.answers["random"]} == {CHANCE_SENSE}
    assert (
        CHANCE_SENSE in {answer.sense for answer in result.answers["lesk"]} <= {CHANCE_SENSE, None}
    )


def test_nltk_sample_is_resolved_by_name():
    result = evaluate("interest", FIRST_SENSE, sense_map="interest").score(FIRST_SENSE)
    assert (result.instances, result.correct) == (2368, 361)


def test_tags_of_another_inventory_are_rejected(sample_path, write_file):
    foreign_path = write_file(
        "x.xml", re.sub('senseid="[^"]*"', 'senseid="s1"', sample_path.read_text("latin-1"))
    )
    with pytest.raises(InputError, match="--sense-map"):
        evaluate(foreign_path, FIRST_SENSE)


def test_key_of_another_data_set_is_rejected(all_words_path, write_file):
    with pytest.raises(InputError, match="other words"):
        evaluate(all_words_path, FIRST_SENSE, key=write_file("key", f"d0.s0.t0 {MISHAP_SENSE}\n"))


def test_attested_senses_restrict_candidates_and_add_a_note(all_words_path):
    result = evaluate(all_words_path, "random", attested_senses=True)
    assert (result.score("random").correct, result.score(FIRST_SENSE).correct) == (5, 2)
    assert "leaks" in result.notes[0]


def test_merged_senses_merge_the_gold(sample_path, write_file):
    senses = write_file(
        "s.toml", f'[accident.any]\nwordnet = ["{MISHAP_SENSE}", "{CHANCE_SENSE}"]\n'
    )
    result = evaluate(
        sample_path, FIRST_SENSE, senses=senses, selection=Selection(words=["accident"])
    )
    assert result.score(FIRST_SENSE).recall == 1


def test_thesis_methods_train_on_an_index(sample_path, write_file, tmp_path):
    lines = [f"Driver {n} from Leeds had a mishap on the road last night." for n in range(9)]
    lines += [f"It was a happy fortuity that we met in room {n} of the inn." for n in range(9)]
    corpus = write_file(
        "corpus.jsonl", "".join(json.dumps({"text": line}) + "\n" for line in lines)
    )
    build_index([corpus], tmp_path / "index")
    selection = Selection(words=["accident"])
    result = evaluate(sample_path, ["p1", "p2"], index=tmp_path / "index", selection=selection)
    assert result.score("p1").recall == result.score("p2").recall == 1
    assert result.confident_half("p2") == 1
    assert 0 <= result.calibration_error("p2") < 0.5


def test_trained_model_is_scored_on_its_entries_only(
    invoke, sample_path, all_words_path, write_file, tmp_path
):
    fit_model(["accident"], method=FIRST_SENSE).save(model := tmp_path / "model")
    result = json.loads(invoke("evaluate", sample_path, "--model", model, "--json"))
    assert (result["scored"], result["methods"][FIRST_SENSE]["correct"]) == (3, 2)
    assert "art.n, call.v" in result["notes"][0]
    with pytest.raises(InputError, match=r"It has accident\.n"):
        invoke("evaluate", all_words_path, "--model", model)
    senses = write_file(
        "s.toml", f'[accident.any]\nwordnet = ["{MISHAP_SENSE}", "{CHANCE_SENSE}"]\n'
    )
    with pytest.raises(InputError, match="different senses"):
        invoke("evaluate", sample_path, "--model", model, "--senses", senses)


def test_a_measure_tags_documents_and_lexical_samples(all_words_path, sample_path):
    result = evaluate(all_words_path, "lesk")
    assert result.answers["lesk"][0].sense == "bank%1:14:00::"
    assert result.calibration_error("lesk") is None
    answers = evaluate(sample_path, "WordNet::Similarity::lesk").answers["lesk"]
    assert answers[0].sense == MISHAP_SENSE


def test_score_weights_credit_and_counts_missing_answers(all_words_path, write_file):
    lines = "d0.s0.t0 bank%1:14:00::/3 bank%1:17:01::/1\nd0.s0.t2 money#n#1\nd9.s9.t9 a#n#1\n"
    result = score(write_file("answers", lines), all_words_path.with_name("tiny.gold.key.txt"))
    actual = result.score("answers")
    assert (actual.instances, actual.attempted, actual.correct) == (5, 2, 1.75)
    assert "ignored: 1" in result.notes[0]


def test_score_accepts_answers_in_the_gold_tag_set(senseval1_directory, write_file):
    answers = write_file(
        "answers", "accident 700001 crash\naccident 700002 crash\nrabbit 700001 anim\n"
    )
    assert score(answers, senseval1_directory / "GOLD").score("answers").recall == 0.5


def test_report_is_self_contained_and_escapes_text(sample_path, tmp_path):
    write_report(evaluate(sample_path, ["lesk", FIRST_SENSE]), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<mark>accident</mark>&#34; that &lt;b&gt;we met" in page
    for part in ("Recall by word", "bootstrap interval", "Confusion matrices", "<polyline"):
        assert part in page
    assert "<th>A. <code>" in page and not re.search(r"<th>\d+\. ", page)
    lesk_errors = page.partition("Example errors: lesk")[2].partition("</section>")[0]
    assert "· score " in lesk_errors and "confiden" not in lesk_errors
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_answer_file_needs_no_gold_and_round_trips(invoke, sample_path, write_file, tmp_path):
    unlabeled_path = write_file(
        "bare.xml", re.sub("<answer[^>]*>", "", sample_path.read_text("latin-1"))
    )
    with pytest.raises(InputError, match="--key"):
        invoke("evaluate", unlabeled_path, "--method", FIRST_SENSE)
    answers = tmp_path / "answers.txt"
    invoke("evaluate", unlabeled_path, "--method", FIRST_SENSE_COMPOUNDS, "--answers", answers)
    assert answers.read_text().splitlines()[0] == f"accident.n accident.1 {MISHAP_SENSE}"
    scored = json.loads(invoke("score", answers, sample_path, "--json"))["methods"]
    assert scored["answers"]["by_word"] == scored[FIRST_SENSE_COMPOUNDS]["by_word"]


def test_evaluate_command_prints_tables(kinsense, semcor_directory, write_file, tmp_path):
    options = ["--except-words", write_file("words", "say\n"), "--confusion", "year"]
    report = tmp_path / "report.html"
    stdout = kinsense(
        "evaluate", semcor_directory, "--method", FIRST_SENSE, "--report", report, *options
    ).stdout
    assert re.search(r"first-sense +66\.7 +66\.7 +66\.7", stdout)
    assert re.search(r"year%1:28:02:: +1 +0", stdout)
    assert "F1 by number of senses" in stdout and "F1 by number of senses" in report.read_text()


def test_experiments_command_matches_evaluate_and_writes_plots(invoke, all_words_path, tmp_path):
    options = ["--measure", "lesk", "--window", 3, "--window", 7, "--out", tmp_path / "plots"]
    experiments = json.loads(invoke("experiments", all_words_path, *options, "--json"))
    f1 = experiments[0]["results"][0]
    expected = evaluate(
        all_words_path,
        "lesk",
        selection=Selection(polysemous=True),
        tagger_options={"window": 7, "gloss_stoplist": "english"},
    )
    assert f1["rows"][1][:3] == [7, expected.score("lesk").f1, 0.25]
    assert [plot.read_bytes()[1:4] for plot in (tmp_path / "plots").iterdir()] == [b"PNG"] * 6


def test_experiments_require_all_words_data(sample_path):
    with pytest.raises(InputError, match="lexical sample"):
        run_experiments(sample_path)


def test_a_single_string_is_one_word_or_method(all_words_path):
    result = evaluate(
        all_words_path, FIRST_SENSE, selection=Selection(words="bank", except_words="lend")
    )
    assert [case.entry.name for case in result.scored] == ["bank.n"]
    assert list(result.to_dict("bank")["methods"][FIRST_SENSE]["confusion"]) == ["bank"]
    [window_experiment, *_] = run_experiments(all_words_path, measures="path", windows=[3])
    assert window_experiment.results[0].columns[:2] == ["window", "path"]


def test_method_names_are_case_insensitive(sample_path):
    result = evaluate(sample_path, ["PATH", "path", FIRST_SENSE_COMPOUNDS.upper()])
    assert result.methods == ["path", FIRST_SENSE_COMPOUNDS]
    assert result.score("Path") == result.score("path")
    assert result.t_test(FIRST_SENSE_COMPOUNDS.title(), FIRST_SENSE.upper()) == result.t_test(
        FIRST_SENSE_COMPOUNDS
    )
    assert result.calibration_error("Path") is None
    with pytest.raises(InputError, match="'Lesk' was not run"):
        result.score("Lesk")
    with pytest.raises(InputError, match=f"Unknown method 'svm'.*{FIRST_SENSE_COMPOUNDS}"):
        evaluate(sample_path, "svm")
