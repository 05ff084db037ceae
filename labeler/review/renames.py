"""Maps the sense ids of a corrections file to those of a senses file that was edited since."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from kinsense.core.io.headers import compute_fingerprint
from kinsense.lexicon import Entry

from .word_corrections import get_labels


class SenseRenames:
    """The sense ids that one word's records name, and the evidence of their current ids."""

    def __init__(self) -> None:
        self._sense_ids: set[str] = set()
        self._fingerprints: dict[str, str] = {}
        self._explicit_renames: dict[str, str] = {}

    def add_change(self, change: Mapping[str, Any]) -> None:
        """Register a record that `WordCorrections.apply_change` has accepted."""
        self._sense_ids.update(change["senses"] if change["action"] == "merge" else ())
        self._sense_ids.update(
            sense_id
            for sense_id in (change.get("sense"), dict(change.get("row", {})).get("sense"))
            if isinstance(sense_id, str)
        )
        fingerprints = dict(change.get("definitions", {}))
        self._fingerprints.update({key: str(value) for key, value in fingerprints.items()})
        if change["action"] == "rename":
            self._explicit_renames[change["sense"]] = change["to"]

    def find_unrecorded_fingerprints(self, entry: Entry) -> dict[str, str]:
        """Return the fingerprints of `entry`'s definitions that the file does not have yet."""
        return {
            sense_id: fingerprint
            for sense_id, fingerprint in _compute_fingerprints(entry).items()
            if self._fingerprints.get(sense_id) != fingerprint
        }

    def find_current_ids(self, entry: Entry) -> dict[str, str]:
        """Return the current id of each recorded sense that `entry` has under another id.

        The evidence is a `rename` record, an unchanged definition, or a WordNet sense key that a
        custom sense lists.
        """
        labels = get_labels(entry)
        if not (missing_ids := self._sense_ids - labels):
            return {}
        by_fingerprint = {value: key for key, value in _compute_fingerprints(entry).items()}
        successors = {key: sense.id for sense in entry.senses for key in sense.keys}
        for sense_id, fingerprint in self._fingerprints.items():
            if fingerprint in by_fingerprint:
                successors[sense_id] = by_fingerprint[fingerprint]
        successors |= self._explicit_renames
        current_ids = {}
        for sense_id in sorted(missing_ids):
            current_id = sense_id
            for _ in successors:  # Bounded, because renames can form a cycle.
                current_id = successors.get(current_id, current_id)
                if current_id in labels:
                    current_ids[sense_id] = current_id
                    break
        return current_ids


def rename_senses(change: Mapping[str, Any], current_ids: Mapping[str, str]) -> dict[str, Any]:
    """Return a record with its sense ids replaced according to `current_ids`."""
    renamed = dict(change)
    if isinstance(sense_id := change.get("sense"), str):
        renamed["sense"] = current_ids.get(sense_id, sense_id)
    if change.get("action") == "merge":
        renamed["senses"] = [current_ids.get(member, member) for member in change["senses"]]
    if change.get("action") == "review":
        renamed["row"] = rename_senses(change["row"], current_ids)
    return renamed


def _compute_fingerprints(entry: Entry) -> dict[str, str]:
    """Hash each custom sense's definition. Senses with the same definition are omitted."""
    fingerprints = {
        sense.id: compute_fingerprint(definition)
        for sense in entry.senses
        if entry.custom
        and (definition := sense.gloss or sense.keys or sense.relatives or sense.examples)
    }
    counts = Counter(fingerprints.values())
    return {key: value for key, value in fingerprints.items() if counts[value] == 1}
