import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from kinsense.classifier import train
from kinsense.core import InputError

RIVER_BANK_SENSE = "bank%1:17:01::"
TAG_AFTER_FORK = """
import multiprocessing, sys
sys.modules["torch"] = None
import jnius_config, kinsense, spacy
multiprocessing.set_start_method("fork")
kinsense.build_index(sys.argv[1], sys.argv[2])
assert jnius_config.vm_running
nlp = spacy.blank("en")
nlp.add_pipe("kinsense", config={"index": sys.argv[2], "fast": True})
for n_process in (2, 1):
    docs = nlp.pipe(["It is a plant.", "It is."], n_process=n_process)
    print([(token._.sense, token._.sense_score) for doc in docs for token in doc])
"""


def test_tags_every_word_with_wordnets_senses():
    nlp = spacy.blank("en")
    nlp.add_pipe("kinsense", config={"method": "first-sense"})
    doc, empty_doc = nlp.pipe(["The  art gallery is\nnear the banks.", ""])
    senses = {token.text: token._.sense for token in doc}
    assert (senses["The"], senses["banks"]) == (None, RIVER_BANK_SENSE)
    assert senses["art"] == senses["gallery"] == "art_gallery%1:06:00::"
    assert doc.spans["kinsense"][0].text == "art gallery"
    assert len(empty_doc.spans["kinsense"]) == 0


def test_a_saved_pipeline_includes_its_model(tmp_path):
    train(method="first-sense", entries=["bank"]).save(tmp_path / "bank.model")
    nlp = spacy.blank("en")
    nlp.add_pipe("kinsense", config={"model": str(tmp_path / "bank.model")})
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "bank.model").unlink()
    doc = spacy.load(tmp_path / "pipeline")("They bank near the bank.")
    assert [token._.sense for token in doc] == [None, None, None, None, RIVER_BANK_SENSE, None]
    assert doc[4]._.gloss.startswith("sloping land")


def test_pipeline_bytes_include_the_model(tmp_path):
    train(method="first-sense", entries=["bank"]).save(tmp_path / "bank.model")
    nlp = spacy.blank("en")
    nlp.add_pipe("kinsense", config={"model": str(tmp_path / "bank.model")})
    data = nlp.to_bytes()
    (tmp_path / "bank.model").unlink()
    restored = spacy.blank("en").from_config(nlp.config).from_bytes(data)
    restored.to_disk(tmp_path / "pipeline")
    for pipeline in (pickle.loads(pickle.dumps(restored)), spacy.load(tmp_path / "pipeline")):
        assert pipeline("Near the bank.")[2]._.sense == RIVER_BANK_SENSE


@pytest.mark.skipif(not hasattr(os, "fork"), reason="requires fork")
def test_n_process_works_after_the_jvm_has_started(tmp_path):
    corpus = Path(__file__).parents[2] / "docs/examples/news.jsonl"
    command = [sys.executable, "-P", "-c", TAG_AFTER_FORK, corpus, tmp_path / "index"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")
    forked_senses, expected_senses = result.stdout.splitlines()
    assert forked_senses == expected_senses
    assert "plant%1" in expected_senses


def test_model_with_tagger_options_is_rejected():
    with pytest.raises(InputError, match="Omit method"):
        spacy.blank("en").add_pipe("kinsense", config={"model": "m", "method": "lesk"})


def test_importing_spacy_loads_only_the_component_module():
    script = (
        "import sys; sys.modules['torch'] = None; import spacy; spacy.blank('en');"
        "print(*sorted(name for name in sys.modules if name.startswith('kinsense.')))"
    )
    module_names = subprocess.check_output([sys.executable, "-P", "-c", script], text=True)
    assert module_names.split() == ["kinsense.app", "kinsense.app.spacy_component"]
