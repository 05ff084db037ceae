import io
import json
import shlex
import zipfile

import pytest

from kinsense.allwords import Tagger
from kinsense.formats import DATASET_SUFFIXES, read_dataset
from kinsense.indexer import build_index

MISHAP_SENSE, CHANCE_SENSE = "accident%1:11:01::", "accident%1:11:00::"


def parse_response(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def get_word(server, name="accident", **query):
    return parse_response(
        server.api.get("/api/word", params={"word": name, "method": "p1", **query})
    )


def get_relatives(server, sense=0, **query):
    return {
        relative["word"]: relative
        for relative in get_word(server, **query)["senses"][sense]["relatives"]
    }


def set_relative_choice(server, sense, relative, choice):
    change = {"word": "accident", "sense": sense, "relative": relative, "choice": choice}
    parse_response(server.api.post("/api/word/relative", json=change))


class DatasetClient:
    def __init__(self, server, **settings):
        self.api = server.api
        request = {"word": "accidents", "method": "p1", **settings}
        self.path = (
            f"/api/datasets/{parse_response(self.api.post('/api/datasets', json=request))['id']}"
        )

    def get_view(self):
        return parse_response(self.api.get(self.path))

    def get_rows(self, **query):
        return parse_response(self.api.get(f"{self.path}/rows", params={"limit": 1000, **query}))[
            "rows"
        ]

    def review_row(self, reviewed_row, action, sense=None):
        review = {"row": reviewed_row["row"]["id"], "action": action, "sense": sense}
        return parse_response(self.api.post(f"{self.path}/review", json=review))

    def export_dataset(self, suffix):
        return self.api.post(f"{self.path}/export", params={"suffix": suffix})


def test_a_word_has_senses_priors_and_relatives_with_hits(server):
    body = get_word(server, "Accidents")
    assert (body["name"], [sense["id"] for sense in body["senses"]]) == (
        "accident.n",
        [MISHAP_SENSE, CHANCE_SENSE],
    )
    assert sum(sense["prior"] for sense in body["senses"]) == pytest.approx(1)
    assert get_relatives(server, hits=True)["mishap"]["hits"] == 60
    assert get_relatives(server)["accident"]["dropped"] == "the word itself"
    assert get_word(server, "bank")["readings"] == ["bank.n", "bank.v"]


def test_an_unknown_word_gets_suggestions(server):
    response = server.api.get("/api/word", params={"word": "acident"})
    assert response.status_code == 404
    assert "accident" in response.json()["suggestions"]
    assert "crane" in server.api.get("/api/word?word=crain").json()["suggestions"]


def test_relatives_are_excluded_added_and_restored(server):
    original_dataset = DatasetClient(server)
    set_relative_choice(server, MISHAP_SENSE, "mishap", "off")
    set_relative_choice(server, CHANCE_SENSE, "fluke", "on")
    assert get_relatives(server)["mishap"]["choice"] == "off"
    assert original_dataset.get_view()["stale"]
    assert {
        reviewed_row["row"]["relative"] for reviewed_row in DatasetClient(server).get_rows()
    } == {"occurrence", "fluke"}
    set_relative_choice(server, MISHAP_SENSE, "mishap", None)
    set_relative_choice(server, CHANCE_SENSE, "fluke", None)
    assert not original_dataset.get_view()["stale"]


def test_senses_are_merged_and_split(server):
    dataset = DatasetClient(server)
    parse_response(
        server.api.post(
            "/api/word/merge", json={"word": "accident", "senses": [CHANCE_SENSE, MISHAP_SENSE]}
        )
    )
    assert [sense["members"] for sense in get_word(server)["senses"]] == [
        [MISHAP_SENSE, CHANCE_SENSE]
    ]
    assert {reviewed_row["label"] for reviewed_row in dataset.get_rows()} == {MISHAP_SENSE}
    parse_response(
        server.api.post("/api/word/split", json={"word": "accident", "sense": MISHAP_SENSE})
    )
    assert len(get_word(server)["senses"]) == 2


def test_verdicts_persist_after_regeneration_and_can_be_undone(server):
    dataset = DatasetClient(server)
    first, second, third = dataset.get_rows(sense=MISHAP_SENSE)[:3]
    assert dataset.review_row(first, "accept")["verdict"] == "accepted"
    assert dataset.review_row(second, "reject")["verdict"] == "rejected"
    assert dataset.review_row(third, "relabel", CHANCE_SENSE)["label"] == CHANCE_SENSE
    regenerated = DatasetClient(server, seed=7)
    verdicts = {reviewed_row["verdict"] for reviewed_row in regenerated.get_rows(show="reviewed")}
    assert verdicts == {"accepted", "rejected", "relabelled"}
    assert regenerated.review_row(second, "undo")["verdict"] is None
    assert dataset.get_view()["reviewed"] == 2


def test_precision_counts_only_the_reviewed_prefix_of_the_random_sample(server):
    dataset = DatasetClient(server)
    sample = dataset.get_rows(order="random")
    for reviewed_row in sample[20:25]:
        dataset.review_row(reviewed_row, "reject")
    assert dataset.get_view()["precision"]["estimate"] is None
    for index, reviewed_row in enumerate(sample[:10]):
        dataset.review_row(reviewed_row, "accept" if index < 8 else "reject")
    expected = {"reviewed": 10, "right": 8, "estimate": 0.8, "low": 0.490, "high": 0.943}
    assert dataset.get_view()["precision"] == pytest.approx(expected, abs=0.001)


def test_accept_keeps_the_users_label_and_undo_restores_the_previous_verdict(server):
    dataset = DatasetClient(server)
    row = dataset.get_rows(sense=MISHAP_SENSE)[0]
    dataset.review_row(row, "relabel", CHANCE_SENSE)
    assert dataset.review_row(row, "accept")["label"] == CHANCE_SENSE
    dataset.review_row(row, "reject")
    assert dataset.review_row(row, "undo")["verdict"] == "relabelled"
    assert dataset.review_row(row, "clear") == row


def test_an_export_of_another_revision_or_of_a_stale_dataset_is_refused(server):
    dataset = DatasetClient(server)
    revision = dataset.get_view()["revision"]
    dataset.review_row(dataset.get_rows()[0], "reject")
    response = server.api.post(f"{dataset.path}/export", params={"revision": revision})
    assert (response.status_code, "another tab" in response.text) == (409, True)
    set_relative_choice(server, MISHAP_SENSE, "mishap", "off")
    response = dataset.export_dataset(".jsonl")
    assert (response.status_code, "Generate it again" in response.text) == (409, True)


def test_added_relatives_without_rows_are_explained(server):
    set_relative_choice(server, CHANCE_SENSE, "fluke, heron, accident, explain", "on")
    reasons = DatasetClient(server).get_view()["unused_relatives"]
    assert reasons.pop("explain").startswith("its sentences were dropped: ")
    assert reasons == {
        "heron": "the corpus does not contain it",
        "accident": "it is dropped: the word itself",
    }
    assert [get_word(server, word, hits=True)["hits"] for word in ("accident", "crane")] == [8, 0]


def test_the_command_writes_the_same_corrected_file_as_the_download(server, kinsense):
    set_relative_choice(server, CHANCE_SENSE, "fluke", "on")
    dataset = DatasetClient(server, per_sense=20, seed=3, balance="uniform")
    rejected, relabeled = dataset.get_rows(sense=MISHAP_SENSE)[:2]
    dataset.review_row(rejected, "reject")
    dataset.review_row(relabeled, "relabel", CHANCE_SENSE)
    kinsense(*shlex.split(dataset.get_view()["command"])[1:], cwd=server.directory)
    output_path = server.directory / "accident-n.jsonl"
    assert dataset.export_dataset(".jsonl").content == output_path.read_bytes()
    labels = {row.id: row.sense for row in read_dataset(output_path)}
    assert rejected["row"]["id"] not in labels
    assert labels[relabeled["row"]["id"]] == CHANCE_SENSE


@pytest.mark.parametrize("suffix", DATASET_SUFFIXES)
def test_every_format_downloads(server, suffix):
    response = DatasetClient(server).export_dataset(suffix)
    name = response.headers["content-disposition"].split('"')[1]
    if suffix == ".data.xml":
        names = zipfile.ZipFile(io.BytesIO(response.content)).namelist()
        assert names == ["accident-n.data.xml", "accident-n.gold.key.txt"]
    else:
        assert name == f"accident-n{suffix}"
        assert len(response.content) > 1000


def test_contextual_is_the_default_and_sorts_by_ascending_confidence(server):
    dataset = DatasetClient(server, method="contextual", per_sense=10)
    confidences = [reviewed_row["row"]["confidence"] for reviewed_row in dataset.get_rows()]
    assert confidences == sorted(confidences) != confidences[::-1]
    default_view = parse_response(
        server.api.post("/api/datasets", json={"word": "accident", "per_sense": 10})
    )
    assert default_view == dataset.get_view()
    assert "--fast" in default_view["command"]
    sentence = parse_response(
        server.api.post("/api/tag", json={"text": "He fished from the river bank."})
    )
    assert any(token["sense"] for token in sentence["sentences"][0]["tokens"])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "lesk", "window": 5, "stoplist": "english", "backoff": True, "scheme": "fixed"},
        {"method": "path", "measure_for": {"v": "wup"}, "forcepos": True, "pair_score": 0.1},
    ],
)
def test_tagging_agrees_with_the_python_api(server, options):
    text = "🙂 The bank raised its rates.\r\n\r\nShe plays bass in a band."
    body = parse_response(
        server.api.post("/api/tag", json={"text": text, "trace": True, **options})
    )
    expected = [
        token for sentence in Tagger(trace=True, **options)(text) for token in sentence.tokens
    ]
    tokens = [token for sentence in body["sentences"] for token in sentence["tokens"]]
    assert [(token["start"], token["sense"], token["score"]) for token in tokens] == [
        (token.start, token.sense, token.score) for token in expected
    ]
    assert any(
        sense["support"] for token in tokens if token["trace"] for sense in token["trace"]["senses"]
    )


def test_custom_stop_words_and_the_perl_format(server):
    request = {"text": "dog#n cat#n", "format": "wntagged", "method": "first-sense"}
    body = parse_response(server.api.post("/api/tag", json={**request, "stop_words": ["Cat"]}))
    assert body["perl"] == ["dog#n#1 cat#n#o"]


def test_custom_stop_words_add_to_the_english_list(server):
    request = {"text": "can#n dog#n cat#n", "format": "wntagged", "method": "first-sense"}
    stop_lists = {"stoplist": "english", "stop_words": ["cat"]}
    body = parse_response(server.api.post("/api/tag", json=request | stop_lists))
    assert body["perl"] == ["can#n#o dog#n#1 cat#n#o"]


def test_only_datasets_require_an_index(unindexed_server):
    assert parse_response(unindexed_server.api.get("/api/status"))["documents"] is None
    senses = get_word(unindexed_server, "apple", hits=True)["senses"]
    assert [sense["id"] for sense in senses] == ["apple.company", "apple.fruit"]
    response = unindexed_server.api.post("/api/datasets", json={"word": "apple"})
    assert response.status_code == 409
    assert "kinsense index" in response.json()["detail"]


def test_modified_files_are_reloaded(start_server, tmp_path):
    senses, corpus = tmp_path / "senses.toml", tmp_path / "news.jsonl"
    senses.write_text('[zorb.ball]\nrelatives = ["sphere"]')
    with start_server(tmp_path, "--senses", senses) as server:
        assert len(get_word(server, "zorb")["senses"]) == 1
        senses.write_text('[zorb.ball]\nrelatives = ["sphere"]\n[zorb.sport]\ngloss = "a sport"')
        for document_count in (1, 2):
            texts = (f"The sphere rolled {number} miles." for number in range(document_count))
            corpus.write_text("\n".join(json.dumps({"text": text}) for text in texts))
            build_index(corpus, tmp_path / "index")
            current_senses = get_word(server, "zorb", hits=True)["senses"]
            assert (len(current_senses), current_senses[0]["relatives"][0]["hits"]) == (
                2,
                document_count,
            )


def test_the_openapi_description_has_every_route(server):
    paths = parse_response(server.api.get("/openapi.json"))["paths"]
    assert {"/api/word", "/api/tag", "/api/datasets/{dataset_id}/review"} < set(paths)
    assert all(details["description"] for path in paths.values() for details in path.values())
