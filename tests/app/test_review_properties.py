"""After any sequence of corrections, the export is the page, and has only the user's labels."""

import json
from collections import Counter
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from starlette.testclient import TestClient

from kinsense.app.web import create_app
from kinsense.labeler import build_dataset

RELATIVES = ["mishap", "occurrence", "fluke"]  # One for each sense.
NONE = len(RELATIVES)  # The index of "none of these".
REJECTED = frozenset()

sense_indices = st.integers(0, len(RELATIVES) - 1)
row_indices = st.integers(0, 7)
dataset_settings = st.fixed_dictionaries(
    {
        "per_sense": st.sampled_from([2, 6]),
        "seed": st.integers(0, 1),
        "balance": st.sampled_from(["corpus", "uniform"]),
    }
)


class ReviewMachine(RuleBasedStateMachine):
    """Drives the web API. The model of a verdict is the set of sense indices that it allows."""

    def __init__(self, index, directory):
        super().__init__()
        self.paths = {"senses": directory / "s.toml", "corrections": directory / "c.jsonl"}
        self.index = index
        self.sense_ids = [*(f"accident.s{index}" for index in range(NONE)), "none"]
        self.groups = [frozenset([index]) for index in range(NONE + 1)]
        self.switched_off = set()
        self.history = []  # (row id, verdict), oldest first.
        self.client = None

    def send_request(self, method, path, **options):
        response = self.client.request(method, f"/api/{path}", **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def correct_word(self, endpoint, **change):
        self.send_request("POST", f"word/{endpoint}", json={"word": "accident", **change})

    def get_sense_id(self, sense_index):
        return self.sense_ids[min(self.groups[sense_index])]

    def write_senses_file(self):
        self.paths["senses"].write_text(
            "".join(
                f'[{sense_id}]\ngloss = "a {relative}"\nrelatives = ["{relative}"]\n'
                for sense_id, relative in zip(self.sense_ids, RELATIVES, strict=False)
            )
        )

    def teardown(self):
        if self.client:
            self.client.__exit__(None, None, None)

    @initialize(options=dataset_settings)
    def start_server(self, options):
        self.options = options
        self.write_senses_file()
        self.restart_server()

    @rule()
    def restart_server(self):
        self.teardown()
        app = create_app(index=self.index, **self.paths)
        self.client = TestClient(app, base_url="http://127.0.0.1").__enter__()
        self.regenerate_dataset(None)

    @rule(options=st.none() | dataset_settings)
    def regenerate_dataset(self, options):
        self.options = options or self.options
        request = {"word": "accident", "method": "p1", **self.options}
        view = self.send_request("POST", "datasets", json=request)
        self.path = f"datasets/{view['id']}"
        assert not view["stale"]

    @precondition(lambda self: self.rows)
    @rule(
        reviews=st.lists(
            st.tuples(
                row_indices, st.sampled_from(["accept", "reject", "clear", *range(NONE + 1)])
            ),
            min_size=1,
            max_size=4,
        )
    )
    def review_rows(self, reviews):
        for row_index, action in reviews:
            row_index %= len(self.rows)
            row_id, label = self.rows[row_index]["row"]["id"], self.rows[row_index]["label"]
            review, previous = {"row": row_id, "action": action}, dict(self.history).get(row_id)
            if isinstance(action, int):
                review |= {"action": "relabel", "sense": (label := self.get_sense_id(action))}
            group = self.groups[self.sense_ids.index(label)]
            verdict = previous if previous and previous <= group else group
            self.history.append((row_id, {"reject": REJECTED, "clear": None}.get(action, verdict)))
            self.rows[row_index] = self.send_request("POST", f"{self.path}/review", json=review)
            if action == "clear":
                break  # The row may no longer be listed.

    @precondition(
        lambda self: {listed["row"]["id"] for listed in self.rows} & {*dict(self.history)}
    )
    @rule()
    def undo_last_review(self):
        listed_ids = {listed["row"]["id"] for listed in self.rows}
        index = max(index for index, item in enumerate(self.history) if item[0] in listed_ids)
        listed = self.send_request("POST", f"{self.path}/review", json={"action": "undo"})
        assert listed["row"]["id"] == self.history.pop(index)[0]

    @rule(first=sense_indices, second=sense_indices)
    def merge_or_split_senses(self, first, second):
        group = self.groups[first] | self.groups[second]
        if self.groups[first] == self.groups[second]:
            self.correct_word("split", sense=self.get_sense_id(first))
            for index in group:
                self.groups[index] = frozenset([index])
        else:
            self.correct_word("merge", senses=list(map(self.get_sense_id, (first, second))))
            for index in group:
                self.groups[index] = group

    @rule(sense_index=sense_indices)
    def switch_relative(self, sense_index):
        relative = RELATIVES[sense_index]
        choice = None if relative in self.switched_off else "off"
        sense_id = self.get_sense_id(sense_index)
        self.correct_word("relative", sense=sense_id, relative=relative, choice=choice)
        self.switched_off ^= {relative}

    @precondition(lambda self: any(verdict for _, verdict in self.history))
    @rule(sense_index=sense_indices)
    def rename_sense(self, sense_index):
        self.sense_ids[sense_index] += "x"
        self.write_senses_file()
        self.regenerate_dataset(None)

    @invariant()
    def check_export(self):
        view = self.send_request("GET", self.path)
        self.rows = self.send_request("GET", f"{self.path}/rows", params={"limit": 99})["rows"]
        response = self.client.post(f"/api/{self.path}/export")
        if view["stale"]:
            assert response.status_code == 409
            return
        exported = list(map(json.loads, response.text.splitlines()))
        assert {(row["id"].partition("+")[0], row["sense"]) for row in exported} == {
            (listed["row"]["id"], listed["label"])
            for listed in self.rows
            if listed["verdict"] not in ("rejected", "unresolved")
        }
        assert view["summary"]["rows"] == len(exported)
        sense_counts = Counter({s["sense"]: s["rows"] for s in view["summary"]["senses"]})
        assert sense_counts == Counter(row["sense"] for row in exported)
        self.check_labels(exported)
        if self.paths["corrections"].exists():
            labelled = build_dataset(
                "accident", self.index, method="p1", **self.paths, **self.options
            )
            assert [(row.id, row.sense, row.confidence) for row in labelled] == [
                (row["id"], row["sense"], row["confidence"]) for row in exported
            ]

    def check_labels(self, exported):
        verdicts = dict(self.history)
        for row in exported:
            group = self.groups[self.sense_ids.index(row["sense"])]
            verdict = verdicts.pop(row["id"], dict(self.history).get(row["id"].partition("+")[0]))
            assert row["relative"] not in self.switched_off
            assert verdict is None or verdict & group
            assert (row["confidence"] == 1) == bool(verdict and verdict <= group)
            assert row["confidence"] == 1 or RELATIVES.index(row["relative"]) in group
        if not self.switched_off:  # No review that still determines a label is lost.
            assert not any(v and v <= group for v in verdicts.values() for group in self.groups)


def test_the_export_equals_the_page_after_any_sequence_of_actions(web_index, tmp_path):
    directories = (tmp_path / str(number) for number in count())

    def create_machine():
        (directory := next(directories)).mkdir()
        return ReviewMachine(web_index, directory)

    run_state_machine_as_test(
        create_machine, settings=settings(max_examples=5, stateful_step_count=16)
    )
