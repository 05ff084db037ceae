"""A user's corrections to relatives, senses and rows, stored independently of any dataset."""

import logging
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import orjson

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.progress import logger
from kinsense.formats.balancing import OVERSAMPLING_SEPARATOR
from kinsense.formats.rows import Row
from kinsense.lexicon import NONE_OF_THESE, POS_NAMES, Entry, Inventory, WordNet, load_wordnet

from .decisions import apply_decisions
from .journal import append_record, lock_journal, read_journal
from .listing import RowListing
from .renames import SenseRenames, rename_senses
from .word_corrections import Verdict, WordCorrections, get_labels

__all__ = ["Corrections", "Verdict", "WordCorrections"]

_RELATIVE_SEPARATOR = re.compile(r";|(?<!\d),|,(?!\d)")  # The comma of 10,000 is no separator.
_SENSE_NAME = re.compile(r"\w[\w-]*")
# Keeps a thread from replaying a record that another has appended but not yet applied in memory.
# It is not an attribute, so that a `Corrections` can be pickled.
_state_lock = threading.RLock()


class _WordRecords:
    """One word's records, and their effect under the sense ids that they were written with."""

    def __init__(self) -> None:
        self.renames = SenseRenames()
        self._changes: list[Mapping[str, Any]] = []
        self._state = WordCorrections()

    def add_change(self, change: Mapping[str, Any]) -> None:
        self._state.apply_change(change)
        self.renames.add_change(change)
        self._changes.append(change)

    @property
    def has_decisions(self) -> bool:
        return bool(self._state.decisions)

    def add_discovered_senses(self, entry: Entry) -> Entry:
        return apply_decisions(entry, self._state.decisions.values())

    def get_state(self, current_ids: Mapping[str, str]) -> WordCorrections:
        if not current_ids:
            return self._state.copy()
        state = WordCorrections()
        for change in self._changes:
            state.apply_change(rename_senses(change, current_ids))
        return state


class Corrections:
    """A corrections file, created on the first change. Threads and processes may share it.

    Each change is on disk when its method returns.

    Args:
        path: The file. With None, the object is empty and read-only.
        wordnet: The database that the sense keys refer to. Default: `load_wordnet()`.
        must_exist: Whether a missing file is an error.

    Raises:
        InputError: The file has an invalid line, or is missing although `must_exist` is set.
        StoreError: The file has another format, or was made with another WordNet.
    """

    def __init__(
        self, path: StrPath | None = None, wordnet: WordNet | None = None, must_exist: bool = False
    ) -> None:
        self.path = Path(path or "")
        self._wordnet = wordnet
        self._words: dict[str, _WordRecords] = {}
        self._file_signature: tuple[int, int] | None = None
        self._logged_messages: set[str] = set()
        if must_exist and not self.path.is_file():
            raise InputError(f"{path}: no such corrections file. Check the path.")
        self._reload_if_changed()

    def get_word_names(self) -> list[str]:
        """Return the name, such as `bank.n`, of each word in the file."""
        with _state_lock:
            self._reload_if_changed()
            return list(self._words)

    def get_word_corrections(self, entry: Entry) -> WordCorrections:
        """Return a snapshot of the corrections to `entry`, under its current sense ids.

        Renamed senses, and corrections to senses that `entry` lacks, are logged once.
        """
        with _state_lock:
            records = self._get_records(entry.name)
            entry = records.add_discovered_senses(entry)
            current_ids = records.renames.find_current_ids(entry)
            corrections = records.get_state(current_ids)
        for sense_id, current_id in current_ids.items() if entry.custom else ():
            message = f"the corrections to {sense_id} apply to {current_id}."
            self._log_once(logging.INFO, message)
        for sense_id, count in corrections.count_orphans(entry).items():
            record = {"word": entry.name, "action": "rename", "sense": sense_id, "to": "NEW ID"}
            self._log_once(
                logging.WARNING,
                f"{entry.name} has no sense {sense_id}, so its corrections ({count:,}) are not "
                "applied, and the rows reviewed as that sense are omitted. Pass the senses file "
                "that defines it. If it was renamed, choose its successor in `kinsense serve`, "
                f"or append the line {orjson.dumps(record).decode()}",
            )
        return corrections

    def extend_inventory(self, inventory: Inventory) -> Inventory:
        """Return `inventory` with the senses and words of `define_sense` and `extend_sense`."""
        entries = []
        with _state_lock:
            self._reload_if_changed()
            for name, records in self._words.items():
                word, _, pos = name.rpartition(".")
                if records.has_decisions and pos in POS_NAMES:
                    entry = find_or_create_entry(inventory, word, pos)
                    if entry.name == name:
                        entries.append(records.add_discovered_senses(entry))
        return inventory.with_entries(entry for entry in entries if entry.senses)

    def apply(self, entry: Entry) -> Entry:
        """Return `entry` with its added senses, merges and relative overrides applied."""
        return self.get_word_corrections(entry).apply(entry)

    def correct_rows(self, entry: Entry, rows: Sequence[Row] = (), seed: int = 0) -> list[Row]:
        """Apply the corrections to one word's rows, as `label --corrections` does.

        Args:
            entry: The word and its senses.
            rows: Its generated rows.
            seed: Seeds the oversampling of senses that `rows` oversamples.

        Returns:
            The rows that were not rejected or switched off, and the word's other reviewed rows.
            Reviewed rows have the user's label and confidence 1.
        """
        return RowListing(rows, entry, self.get_word_corrections(entry), seed=seed).dataset_rows

    def add_relative(self, entry: Entry, sense: str, word: str) -> None:
        """Add `word` as a relative of the sense with id `sense`. Commas separate several words."""
        parts = [part for part in _RELATIVE_SEPARATOR.split(word) if part.strip()]
        self._save_overrides("add", entry, sense, parts or [word])

    def exclude_relative(self, entry: Entry, sense: str, word: str) -> None:
        """Exclude `word` from the relatives of the sense with id `sense`."""
        self._save_overrides("exclude", entry, sense, [word])

    def reset_relative(self, entry: Entry, sense: str, word: str) -> None:
        """Undo `add_relative` or `exclude_relative`."""
        self._save_overrides("reset", entry, sense, [word])

    def merge(self, entry: Entry, senses: Iterable[str]) -> None:
        """Merge two or more senses of `entry`, given by id."""
        members = [_validate_sense_id(entry, sense) for sense in dict.fromkeys(senses)]
        if len(members) < 2:
            raise InputError(f"A merge requires at least two distinct senses; got {members}.")
        self._save_change(entry, action="merge", senses=members)

    def split(self, entry: Entry, sense: str) -> None:
        """Undo the merges that include `sense`."""
        self._save_change(entry, action="split", sense=_validate_sense_id(entry, sense))

    def rename(self, entry: Entry, sense: str, to: str) -> None:
        """Apply the corrections to `sense`, which `entry` no longer has, to its sense `to`."""
        if sense in get_labels(entry):
            raise InputError(f"{entry.name} still has the sense {sense!r}. Merge it instead.")
        self._save_change(entry, action="rename", sense=sense, to=_validate_sense_id(entry, to))

    def define_sense(
        self, entry: Entry, name: str, gloss: str, relatives: Iterable[str], examples: Iterable[str]
    ) -> None:
        """Add a profile's candidate to `entry` as the sense `word.name`."""
        name = "_".join(name.split())
        if not _SENSE_NAME.fullmatch(name) or name.lower() == NONE_OF_THESE:
            raise InputError(
                f"A sense's name must consist of letters, digits, _ and -, and must not be "
                f"{NONE_OF_THESE!r}; got {name!r}."
            )
        sense = f"{entry.word}.{name}"
        if sense.lower() in map(str.lower, get_labels(self._add_discovered_senses(entry))):
            raise InputError(
                f"{entry.name} already has the sense {sense}. Choose another name, or merge the "
                "candidate into that sense."
            )
        words = [word for word in relatives if any(map(str.isalnum, word))]
        gloss = " ".join(gloss.split())
        self._save_decision(entry, "define", examples, sense=sense, gloss=gloss, relatives=words)

    def extend_sense(self, entry: Entry, sense: str, examples: Iterable[str]) -> None:
        """Merge a profile's candidate into the sense with id `sense`, by adding its examples."""
        _validate_sense_id(self._add_discovered_senses(entry), sense)
        self._save_decision(entry, "extend", examples, sense=sense)

    def dismiss_candidate(self, entry: Entry, examples: Iterable[str]) -> None:
        """Record that the candidate with `examples` is not a sense. No dataset changes."""
        self._save_decision(entry, "dismiss", examples)

    def retract_decision(self, entry: Entry, decision_id: str) -> None:
        """Undo the decision with this key in `WordCorrections.decisions`."""
        if decision_id not in self.get_word_corrections(entry).decisions:
            raise InputError(f"{entry.name} has no decision with id {decision_id!r} to undo.")
        self._save_change(entry, action="retract", id=decision_id)

    def accept(self, row: Row) -> None:
        """Confirm the label of `row`."""
        self._save_verdict(row, row.sense)

    def reject(self, row: Row) -> None:
        """Exclude `row` from future datasets and training. No other row replaces it."""
        self._save_verdict(row, None)

    def relabel(self, entry: Entry, row: Row, sense: str) -> None:
        """Assign `row` a sense of `entry`, or `NONE_OF_THESE`."""
        label = sense if sense == NONE_OF_THESE else _validate_sense_id(entry, sense)
        self._save_verdict(row, label, entry)

    def unreview(self, row: Row) -> None:
        """Remove the verdict on `row`."""
        self._save_change(_get_word_name(row), action="unreview", id=_get_original_id(row))

    def undo(self, row: Row) -> None:
        """Reverse the latest `accept`, `reject`, `relabel` or `unreview` of `row`, if any."""
        name, row_id = _get_word_name(row), _get_original_id(row)
        with _state_lock:
            state = self._get_records(name).get_state({})
            if (index := state.find_undo_index(row_id)) is None:
                return
            # The record states the restored verdict, so a reader that ignores `undo` gets it too.
            if verdict := state.undo_stack[index][1]:
                values = _serialize_row(verdict.row)
                self._save_change(name, action="review", sense=verdict.sense, row=values, undo=True)
            else:
                self._save_change(name, action="unreview", id=row_id, undo=True)

    def _add_discovered_senses(self, entry: Entry) -> Entry:
        with _state_lock:
            return self._get_records(entry.name).add_discovered_senses(entry)

    def _save_decision(
        self, entry: Entry, action: str, examples: Iterable[str], **fields: object
    ) -> None:
        sentences = list(dict.fromkeys(text for text in examples if text.strip()))
        if not sentences:
            raise InputError("examples must have at least one sentence of the candidate.")
        self._save_change(entry, action=action, **fields, examples=sentences)

    def _save_overrides(self, action: str, entry: Entry, sense: str, words: list[str]) -> None:
        _validate_sense_id(entry, sense)
        for word in words:
            if not any(map(str.isalnum, word)):
                raise InputError(f"The relative {word.strip()!r} is not a word or a phrase.")
        for word in words:
            relative = " ".join(word.replace("_", " ").split())
            self._save_change(entry, action=action, sense=sense, relative=relative)

    def _save_verdict(self, row: Row, sense: str | None, entry: Entry | None = None) -> None:
        values = _serialize_row(row)
        self._save_change(entry or _get_word_name(row), action="review", sense=sense, row=values)

    def _save_change(self, word: Entry | str, **change: object) -> None:
        name = word if isinstance(word, str) else word.name
        with _state_lock, lock_journal(self.path):
            records = self._get_records(name)  # Raises if the file is not a corrections file.
            if isinstance(word, Entry) and (
                fingerprints := records.renames.find_unrecorded_fingerprints(word)
            ):
                change["definitions"] = fingerprints
            append_record(self.path, {"word": name, **change}, self._get_wordnet())
            self._words.setdefault(name, records).add_change(change)
            self._file_signature = self._read_file_signature()

    def _log_once(self, level: int, message: str) -> None:
        if message not in self._logged_messages:
            self._logged_messages.add(message)
            logger.log(level, "%s: %s", self.path, message)

    def _get_wordnet(self) -> WordNet:
        return self._wordnet or load_wordnet()

    def _get_records(self, name: str) -> _WordRecords:
        self._reload_if_changed()
        return self._words.get(name) or _WordRecords()

    def _read_file_signature(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.is_file() else None
        return status and (status.st_size, status.st_mtime_ns)

    def _reload_if_changed(self) -> None:
        signature = self._read_file_signature()
        if signature == self._file_signature:
            return
        words: dict[str, _WordRecords] = defaultdict(_WordRecords)
        for line_number, change in (
            read_journal(self.path, self._get_wordnet()) if signature else ()
        ):
            try:
                words[str(change["word"])].add_change(change)
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"{self.path}, line {line_number}: invalid correction ({error}). "
                    "Fix or delete the line."
                ) from None
        self._words, self._file_signature = dict(words), signature


def find_or_create_entry(inventory: Inventory, word: str, pos: str) -> Entry:
    """Return the inventory's entry, or one without senses if it lacks the word."""
    return inventory.find_entry(word, pos) or Entry(word, pos, (), custom=True)


def _get_original_id(row: Row) -> str:
    """Return the id that a row shares with its oversampled duplicates."""
    return row.id.partition(OVERSAMPLING_SEPARATOR)[0]


def _serialize_row(row: Row) -> dict[str, Any]:
    values = asdict(replace(row, id=_get_original_id(row), metadata=None))
    del values["metadata"]  # Release 0.1.0 rejects the field, so it is written only if set.
    return values | ({"metadata": dict(row.metadata)} if row.metadata else {})


def _get_word_name(row: Row) -> str:
    return f"{row.word}.{row.pos}"


def _validate_sense_id(entry: Entry, sense: str) -> str:
    sense_ids = [sense.id for sense in entry.senses]
    if sense not in sense_ids:
        raise InputError(
            f"{entry.name} has no sense {sense!r}. Choose from {', '.join(sense_ids)}."
        )
    return sense
