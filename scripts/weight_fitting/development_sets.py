"""Loads and encodes the development sets. No report-only set is named here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from kinsense.contextual.candidates import CandidateSenses, build_entry_candidates
from kinsense.contextual.features import EncodedOccurrences, encode_occurrences, encode_passages
from kinsense.core.batching import split_into_chunks
from kinsense.core.io.reading import read_lines
from kinsense.eval.cases import Case
from kinsense.eval.tasks import load_task
from kinsense.lexicon import Entry, Inventory
from kinsense.text.types import Occurrence

LEXICAL_SAMPLE = "senseval2-lexical-sample/eng-lex-sample.training.xml.gz"
ALL_WORDS = ("semeval2007", "senseval2")
_PASSAGE_SENTENCES = 40
_MAX_ROWS_PER_CUSTOM_SENSE = 25


class WordSet(NamedTuple):
    """The occurrences of one word in one set, with the ids of their gold senses."""

    name: str
    entry: Entry
    occurrences: list[Occurrence]
    gold: list[Sequence[str]]
    encoded: EncodedOccurrences
    candidates: CandidateSenses

    def get_gold_mask(self) -> np.ndarray:
        """Return whether each candidate is right, shape (row_count, candidate_count)."""
        ids = np.array([*(sense.id for sense in self.entry.senses), ""])
        return np.array([np.isin(ids[self.candidates.label_indices], gold) for gold in self.gold])


class DevelopmentSets:
    """The sets under `data_directory`, as one encoder embeds them."""

    def __init__(self, data_directory: Path, fast: bool) -> None:
        self.directory, self.fast, self.inventory = data_directory, fast, Inventory()

    def load_lexical_sample(self) -> list[WordSet]:
        cases = load_task(self.directory / LEXICAL_SAMPLE, None, self.inventory).cases
        return [s._replace(name=f"Senseval-2 {s.entry.pos}") for s in self._group_cases("", cases)]

    def load_unlisted(self) -> list[WordSet]:
        records = (r for r in self.read_records("unlisted") if "senses" in r)
        return self._group_cases("unlisted", self._make_cases(records, self.inventory))

    def load_custom(self) -> list[WordSet]:
        """Return the words of the senses files, with balanced senses."""
        inventory = Inventory(self.directory / "custom-senses/coarse.toml")
        paths = (self.directory / f"custom-senses/coarse.{suffix}" for suffix in ("xml", "key"))
        word_sets = self._group_cases("custom", load_task(*paths, inventory).cases)
        by_sense = defaultdict(list)
        for record in self.read_records("rare"):
            by_sense[record["senses"][0]].append(record)
        records = (r for group in by_sense.values() for r in group[:_MAX_ROWS_PER_CUSTOM_SENSE])
        return word_sets + self._group_cases(
            "custom", self._make_cases(records, self.load_rare_inventory())
        )

    def load_rare_inventory(self) -> Inventory:
        return Inventory(self.directory / "label-precision/rare.toml")

    def omit_each_sense(self, word_set: WordSet) -> Iterator[WordSet]:
        """Yield the set with one sense at a time missing from the senses file."""
        entry = word_set.entry
        for omitted in entry.senses:
            reduced = replace(entry, senses=tuple(s for s in entry.senses if s != omitted))
            yield word_set._replace(
                name="custom less a sense",
                entry=reduced,
                candidates=self._build_candidates(reduced),
            )

    def load_all_words(self) -> list[WordSet]:
        """Return a set for each word of each passage."""
        word_sets = []
        for name in ALL_WORDS:
            task = load_task(self.directory / f"all-words/{name}.data.xml", None, self.inventory)
            cases = {case.id: case for case in task.cases if case.entry.senses}
            for document in task.documents:
                for sentences in split_into_chunks(document.sentences, _PASSAGE_SENTENCES):
                    targets = [
                        (text, [t for t in tokens if t.id in cases]) for text, tokens in sentences
                    ]
                    passage = [(text, [(t.start, t.end) for t in ts]) for text, ts in targets if ts]
                    passage_cases = [cases[token.id] for _, tokens in targets for token in tokens]
                    encoded = encode_passages([passage], self.fast)
                    word_sets += self._group_cases(f"{name} all words", passage_cases, encoded)
        return word_sets

    def get_records_path(self, name: str) -> Path:
        return self.directory / f"label-precision/{name}.jsonl.gz"

    def read_records(self, name: str) -> list[dict]:
        return list(map(orjson.loads, read_lines(self.get_records_path(name))))

    def _make_cases(self, records: Iterable[dict], inventory: Inventory) -> list[Case]:
        return [
            Case(
                "",
                r["id"],
                inventory.entry(r["word"], r["pos"]),
                None,
                r["senses"],
                Occurrence(r["text"], r["start"], r["end"]),
            )
            for r in records
        ]

    def _group_cases(
        self, name: str, cases: Sequence[Case], encoded: EncodedOccurrences | None = None
    ) -> list[WordSet]:
        rows_by_word = defaultdict(list)
        for row, case in enumerate(cases):
            rows_by_word[case.entry.name].append(row)
        encoded = encoded or encode_occurrences([case.occurrence for case in cases], self.fast)
        return [
            WordSet(
                name,
                entry := cases[rows[0]].entry,
                [cases[row].occurrence for row in rows],
                [cases[row].gold for row in rows],
                encoded.select(rows),
                self._build_candidates(entry),
            )
            for rows in rows_by_word.values()
        ]

    def _build_candidates(self, entry: Entry) -> CandidateSenses:
        return build_entry_candidates(entry, self.inventory.wordnet, self.fast)
