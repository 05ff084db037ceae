import json
import shlex

import pytest
from fastapi.testclient import TestClient

from kinsense.app.web.application import create_app
from kinsense.classifier import load_model, train
from kinsense.core import InputError
from kinsense.formats import read_dataset
from kinsense.labeler import Corrections
from kinsense.lexicon import Inventory

MISHAP_SENSE = "accident%1:11:01::"
EXAMPLES = ["The puppy had an accident on the rug.", "The toddler had an accident in bed."]


@pytest.fixture
def corrections_path(tmp_path):
    return tmp_path / "corrections.jsonl"


@pytest.fixture
def api(profile_index, corrections_path):
    app = create_app(index=profile_index, corrections=corrections_path, fast=True)
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield client


def post_json(api, path, **body):
    response = api.post(f"/api/{path}", json=body)
    assert response.is_success, response.text
    return response.json() if response.content else None


def read_format_version(path):
    return json.loads(path.read_text().splitlines()[0])["format_version"]


def test_named_candidate_of_an_unknown_word_reaches_label_and_train(
    api, invoke, corrections_path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    view = post_json(api, "profile", word="smartphones", fast=False)
    definition = next(iter(view["definitions"].values()))
    post_json(api, "profile/define", word="smartphone", name="device", **definition)
    view = post_json(api, "profile", word="smartphone")
    assert [sense["sense"] for sense in view["profile"]["senses"]] == ["smartphone.device"]
    assert json.loads(invoke(*shlex.split(view["command"])[1:], "--json")) == view["profile"]

    dataset = post_json(api, "datasets", word="smartphones", fast=False)
    (tmp_path / "page.jsonl").write_bytes(api.post(f"/api/datasets/{dataset['id']}/export").content)
    invoke(*shlex.split(dataset["command"])[1:], "--jobs", 1)
    rows = list(read_dataset("smartphone-n.jsonl"))
    assert rows == list(read_dataset("page.jsonl"))
    assert "smartphone.device" in {row.sense for row in rows}
    invoke("train", "page.jsonl", "--corrections", corrections_path, "--fast", "--out", "model")
    assert [sense.id for sense in load_model("model").entries[0].senses] == ["smartphone.device"]


def test_merged_candidate_makes_the_dataset_stale_until_undone(api):
    word = {"word": "accident", "pos": "n"}
    dataset_path = f"/api/datasets/{post_json(api, 'datasets', word='accident', method='p1')['id']}"
    post_json(api, "profile/dismiss", **word, examples=EXAMPLES)
    assert not api.get(dataset_path).json()["stale"]
    post_json(api, "profile/extend", **word, sense=MISHAP_SENSE, examples=EXAMPLES)
    assert api.get(dataset_path).json()["stale"]
    word_view = api.get("/api/word", params={"word": "accident", "method": "p1"}).json()
    assert (word_view["custom"], word_view["senses"][0]["examples"][-2:]) == (True, EXAMPLES)
    [decision] = api.get("/api/profile/decisions", params=word).json()["decisions"]
    post_json(api, "profile/retract", **word, id=decision["id"])
    assert not api.get(dataset_path).json()["stale"]


@pytest.mark.parametrize(
    ("endpoint", "fields", "message"),
    [
        ("define", {"name": "None", "examples": EXAMPLES}, "must not be 'none'"),
        ("define", {"name": "a.b", "examples": EXAMPLES}, "got 'a.b'"),
        ("define", {"name": "mess", "examples": [" "]}, "at least one sentence"),
        ("extend", {"sense": "accident.mess", "examples": EXAMPLES}, "has no sense"),
        ("retract", {"id": "0"}, "no decision"),
    ],
)
def test_invalid_decision_is_not_saved(api, corrections_path, endpoint, fields, message):
    response = api.post(f"/api/profile/{endpoint}", json={"word": "accident", "pos": "n", **fields})
    assert (response.status_code, message in response.json()["detail"]) == (400, True)
    assert not corrections_path.exists()


def test_only_a_decision_raises_the_format_version(corrections_path):
    entry, corrections = Inventory().entry("accident"), Corrections(corrections_path)
    corrections.add_relative(entry, MISHAP_SENSE, "crash")
    assert read_format_version(corrections_path) == 1
    corrections.define_sense(entry, "mess", "a wetting", ["puddle"], EXAMPLES)
    corrections.exclude_relative(entry, MISHAP_SENSE, "wreck")
    assert read_format_version(corrections_path) == 2
    first, _, added = Corrections(corrections_path).apply(entry).senses
    assert (first.added, first.excluded) == (("crash",), ("wreck",))
    assert (added.id, added.gloss, added.relatives) == ("accident.mess", "a wetting", ("puddle",))
    with pytest.raises(InputError, match="already has the sense"):
        corrections.define_sense(entry, "Mess", "", [], ["Another accident."])


def test_added_sense_can_be_merged_and_applying_twice_changes_nothing(corrections_path):
    entry, corrections = Inventory().entry("accident"), Corrections(corrections_path)
    corrections.define_sense(entry, "mess", "a wetting", [], EXAMPLES)
    corrections.merge(corrections.apply(entry), [MISHAP_SENSE, "accident.mess"])
    merged = corrections.apply(entry)
    assert len(merged.senses) == 2
    assert merged.senses[0].examples[-2:] == tuple(EXAMPLES)
    assert corrections.apply(merged) == merged


def test_train_adds_a_sense_to_those_of_a_senses_file(corrections_path, tmp_path):
    (senses_path := tmp_path / "senses.toml").write_text('[accident.crash]\ngloss = "a collision"')
    corrections = Corrections(corrections_path)
    corrections.define_sense(Inventory(senses_path).entry("accident"), "mess", "", [], EXAMPLES)
    [entry] = train(senses=senses_path, corrections=corrections, method="first-sense").entries
    assert [sense.id for sense in entry.senses] == ["accident.crash", "accident.mess"]


def test_sense_added_to_a_compound_keeps_its_spelling(corrections_path):
    entry, corrections = Inventory().entry("hot spot"), Corrections(corrections_path)
    corrections.define_sense(entry, "wifi", "", [], ["The cafe has a wireless hot spot."])
    extended = corrections.extend_inventory(Inventory()).entry("hot spots")
    assert (extended.name, extended.spellings) == (entry.name, ("hot spot",))
    assert extended.senses[-1].id == "hot_spot.wifi"
