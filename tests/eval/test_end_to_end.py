import json

import pytest

from kinsense.core.errors import InputError
from kinsense.eval import evaluate

DATA = """<corpus><text id="d">
<sentence id="s1"><wf>The</wf><instance id="t1" lemma="dog" pos="NOUN">dogs</instance>
<instance id="t2" lemma="sleep" pos="VERB">slept</instance><wf>.</wf></sentence>
<sentence id="s2"><wf>``</wf><wf>An</wf><instance id="t3" lemma="art" pos="NOUN">art</instance>
<wf>gallery</wf><wf>,</wf><wf>a</wf><instance id="t4" lemma="piano" pos="NOUN">pianno</instance>
<wf>.</wf><wf>''</wf></sentence></text></corpus>"""
KEY = "t1 dog%1:05:00::\nt2 sleep%2:29:00::\nt3 art%1:06:00::\nt4 piano%1:06:00::\n"


@pytest.fixture
def data_path(tmp_path):
    (tmp_path / "set.gold.key.txt").write_text(KEY)
    (tmp_path / "set.data.xml").write_text(DATA)
    return tmp_path / "set.data.xml"


def test_raw_text_is_scored_by_span(data_path):
    assert evaluate(data_path, "first-sense").score("first-sense").correct == 4
    evaluation = evaluate(data_path, "first-sense", end_to_end=True)
    senses = [answer.sense for answer in evaluation.answers["first-sense"]]
    assert senses == ["dog%1:05:00::", "sleep%2:29:00::", "art_gallery%1:06:00::", None]


def test_command_reports_the_mode(invoke, data_path):
    result = invoke("evaluate", data_path, "--method", "first-sense", "--end-to-end", "--json")
    report = json.loads(result)
    assert report["methods"]["first-sense"]["f1"] == pytest.approx(4 / 7)
    assert report["notes"][0].startswith("End to end")


def test_method_must_tag_raw_text(data_path):
    with pytest.raises(InputError, match="p1 cannot tag raw text"):
        evaluate(data_path, "p1", end_to_end=True)
