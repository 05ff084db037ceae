import re
import subprocess
import sys

import pytest

from kinsense.core.methods import list_methods


def test_help_imports_no_heavy_libraries():
    script = (
        "import sys; from kinsense.app.cli.main import app; app(['--help'], standalone_mode=False);"
        "print(sorted({'jnius', 'torch', 'spacy', 'pandas', 'sklearn'} & set(sys.modules)))"
    )
    process = subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True)
    assert "Usage" in process.stdout
    assert process.stdout.endswith("[]\n")


@pytest.mark.parametrize("command", ["label", "train", "tag", "evaluate"])
def test_help_lists_the_registered_methods(invoke, command):
    help_words = set(re.findall(r"[\w-]+", invoke(command, "--help")))
    assert set(list_methods(command)) <= help_words


def test_setup_reports_resource_locations(kinsense):
    report = kinsense("setup").stdout
    assert all(name in report for name in ("Java", "WordNet 3.0", "all-mpnet-base-v2"))


def test_the_demo_runs_the_pipeline_and_beats_the_first_sense_baseline(invoke, tmp_path):
    stdout = invoke("demo", "--fast", "--index", tmp_path / "index")
    recall = dict(re.findall(r"^ *(contextual|first-sense) +([\d.]+) ", stdout, re.MULTILINE))
    assert "(target word)" in stdout and "interest%1:21:00::" in stdout
    assert float(recall["contextual"]) > float(recall["first-sense"]) + 20


def test_results_are_utf8_in_any_locale(kinsense, tmp_path):
    (path := tmp_path / "senses.toml").write_text('[bar.cafe]\ngloss = "a café ☕"', "utf-8")
    process = kinsense("relatives", "bar", "--senses", path, env={"PYTHONIOENCODING": "ascii"})
    assert "café ☕" in process.stdout
