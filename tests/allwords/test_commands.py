import json

import pytest

from kinsense.allwords import Similarity
from kinsense.core import InputError


@pytest.mark.parametrize("expected", ["lesk", "path-cleared", "jcn-cleared"])
def test_tag_output_matches_perl(invoke, shared, expected):
    reference_directory = shared / "reference"
    measure = f"WordNet::Similarity::{expected.partition('-')[0]}"
    options = "--format", "wntagged", "--window", 7, "--pairScore", 0, "--contextScore=0"
    stdout = invoke(
        "tag", "--context", reference_directory / "allwords-input.txt", "--type", measure, *options
    )
    assert stdout == (reference_directory / f"allwords-{expected}.txt").read_text()


def test_table_shows_senses_reasons_and_trace(invoke):
    table = invoke("tag", "--method", "wup", "--explain", stdin="The dog, the cat")
    header, the, dog, *rest = table.splitlines()
    assert header.split()[:3] == ["span", "word", "lemma"]
    assert the.split() == ["0-3", "The", "(not", "in", "WordNet)"]
    assert dog.split()[:4] == ["4-7", "dog", "dog", "n"]
    assert "dog#n#1 cat#n#1 0.8667" in map(str.strip, rest)


def test_out_writes_json_lines_and_outfile_writes_columns(invoke, tmp_path):
    output_path, columns = tmp_path / "senses.jsonl", tmp_path / "words.txt"
    options = "--method", "first-sense", "--out", output_path, "--outfile", columns
    assert invoke("tag", *options, stdin="\nOld geese") == ""
    geese = json.loads(output_path.read_text().splitlines()[1])
    assert (geese["start"], geese["end"], geese["synset"]) == (5, 10, "goose.n.01")
    assert columns.read_text().splitlines()[1].split() == ["geese", "goose", "n", "1"]


def test_glosses_option_appends_gloss_lines(invoke):
    stdout = invoke("tag", "--scheme", "sense1", "--glosses", stdin="the oxygen")
    assert stdout.startswith("the#ND oxygen#n#1\nthe#ND : not in WordNet\noxygen#n#1 : a nonmetal")


def test_input_file_is_not_overwritten(kinsense, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    kinsense("tag", notes, "--method", "path", "--out", notes, status=1)
    assert notes.read_text() == "mine"


def test_single_pair_does_not_import_numba(kinsense):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    process = kinsense("similarity", "dog.n.01", "cat#n#1", "--method", "path", env=env)
    assert process.stdout == "dog#n#1\tcat#n#1\t0.2\n"
    assert "numba" not in process.stderr


def test_pairs_option_appends_scores(invoke):
    pairs = "sense1,sense2\r\ndog#n#1 cat#n#1\r\n\r\ndog#n#1;run#v#1\r\ndog.n.01\tdog#n#1\tnote\r\n"
    stdout = invoke("similarity", "--pairs", "-", "--method", "path", stdin=pairs)
    assert stdout.splitlines() == [
        "sense1,sense2",
        "dog#n#1 cat#n#1\t0.2",
        "",
        "dog#n#1;run#v#1\t",
        "dog.n.01\tdog#n#1\tnote\t1",
    ]


def test_score_file_skips_titles_and_extra_columns(tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text('My list\n"Word 1";"Word 2"\ndog#n cat#n\t0.5\n')
    scores = [pair and pair.score for _, pair in Similarity("path").score_file(pairs)]
    assert scores == [None, None, 0.2]


def test_invalid_pair_error_has_line_number(tmp_path):
    (pairs := tmp_path / "pairs.txt").write_text("dog#n#1 cat#n#1\ndog#n#1\n")
    with pytest.raises(InputError, match=r"pairs\.txt, line 2: expected two senses"):
        list(Similarity("path").score_file(pairs))
