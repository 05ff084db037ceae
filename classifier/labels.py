"""Resolution of the words and sense labels of training rows to entries and sense ids."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.reading import StrPath, peek_bytes
from kinsense.core.progress import logger
from kinsense.formats import GIVEN, Dataset, Row, read_lexical_sample
from kinsense.formats.detection import decode_head, detect_input_format
from kinsense.formats.records import RECORD_FORMATS, get_format_suffix
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet, to_lemma

from .prediction import get_senses_by_label

_SENSEVAL_HEAD_BYTES = 2**16


class LabelResolver:
    """Resolves any spelling of a word and a sense label.

    Entries take precedence in this order: `requested_entries`, the senses file, `header_entries`
    (from a dataset header), WordNet.
    """

    def __init__(
        self,
        inventory: Inventory,
        requested_entries: Iterable[Entry] = (),
        header_entries: Iterable[Entry] = (),
    ) -> None:
        self._inventory = inventory
        self._entries_by_lemma: dict[str, dict[str, Entry]] = {}
        for entry in (*header_entries, *inventory.custom_entries, *requested_entries):
            self._entries_by_lemma.setdefault(to_lemma(entry.word), {})[entry.pos] = entry
        self._label_cache: dict[tuple[str, str, str], tuple[Entry, str | None]] = {}

    def get_entry(self, word: str, pos: str | None) -> Entry:
        entries_by_pos = self._entries_by_lemma.get(to_lemma(word), {})
        if entry := entries_by_pos.get(pos or next(iter(entries_by_pos), "")):
            return entry
        entry = self._inventory.entry(word, pos)
        return self._entries_by_lemma.setdefault(to_lemma(entry.word), {}).setdefault(
            entry.pos, entry
        )

    def resolve_label(self, word: str, pos: str, label: str) -> tuple[Entry, str | None]:
        """Return the entry and the sense id for `label`. The id is None if no sense matches."""
        if (word, pos, label) not in self._label_cache:
            # A custom id encodes no POS, so `pos` may be the reader's default of "n".
            custom_entries = [
                entry
                for entry in self._entries_by_lemma.get(to_lemma(word), {}).values()
                if entry.custom
            ]
            custom_entries.sort(key=lambda entry: entry.pos != pos)
            # `banks` is a lemma, but the label may belong to its base form `bank`.
            base_entries = (
                self.get_entry(base_form, pos)
                for base_form in self._inventory.wordnet.get_base_forms(word, pos)
            )
            matching_entries = (
                entry
                for entry in chain(custom_entries, base_entries)
                if self._find_sense_id(entry, label)
            )
            entry = next(matching_entries, None) or self.get_entry(word, pos)
            self._label_cache[word, pos, label] = entry, self._find_sense_id(entry, label)
        return self._label_cache[word, pos, label]

    def _find_sense_id(self, entry: Entry, label: str) -> str | None:
        return find_sense_id(entry, label, self._inventory.wordnet)

    def resolve_row(self, row: Row, source: str) -> tuple[Entry, Row]:
        """Return the row's entry, and the row with its label replaced by the canonical sense id."""
        try:
            entry, sense = self.resolve_label(row.word, row.pos, row.sense)
        except UnknownWordError as error:
            raise UnknownWordError(f"{source}, row {row.id}: {error}", error.suggestions) from None
        if sense is None:
            raise InputError(
                f"{source}, row {row.id}: {row.sense!r} is not a sense of {entry.name}. Use one of "
                f"{', '.join(get_senses_by_label(entry))}, or pass the senses file that defines it."
            )
        return entry, row if sense == row.sense else replace(row, sense=sense)

    def read_senseval_dataset(self, path: StrPath, key: StrPath | None) -> Dataset:
        """Read the instances labeled with a sense of their target word, and log the skip counts."""
        rows = []
        skip_counts: Counter[str] = Counter()
        for instance in read_lexical_sample(path, key, wordnet=self._inventory.wordnet):
            try:
                entry = self.get_entry(instance.word, instance.pos)
            except UnknownWordError:
                skip_counts["of an unknown word"] += 1
                continue
            senses = (self._find_sense_id(entry, answer) for answer in instance.answers)
            if sense := next(filter(None, senses), None):
                rows.append(
                    Row(instance.id, GIVEN, entry.word, entry.pos, sense, *instance.occurrence)
                )
            elif instance.answers:
                skip_counts["tagged as a name, a phrase or an unknown sense"] += 1
            else:
                skip_counts["with no answer"] += 1
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skip_counts.most_common())
        if not rows:
            raise InputError(
                f"{path} has no usable training instance: {reasons}. "
                "Pass its key file as key (--key), or the senses file that defines its senses."
            )
        if skip_counts:
            logger.warning("%s: skipped instances: %s.", path, reasons)
        return Dataset(rows, source=str(path))


def find_sense_id(entry: Entry, label: str, wordnet: WordNet) -> str | None:
    """Return the id of the sense of `entry` that `label` names, or None.

    `label` is a sense id, a custom id without its word (`river` for `bank.river`), a sense key,
    `bank#n#1` or a synset name, in any letter case.
    """
    senses_by_label = get_senses_by_label(entry)
    if label in senses_by_label:
        return label
    names = {to_lemma(label), to_lemma(f"{entry.word}.{label}")}
    if (sense_index := wordnet.find_sense(label)) is not None:
        # A synset name may use another lemma of the synset.
        target_sense_index = wordnet.find_sense_in_synset(
            wordnet.get_synset(sense_index), entry.word
        )
        names.add(
            wordnet.sense_keys[
                sense_index if target_sense_index is None else target_sense_index
            ].lower()
        )
    for sense_id, sense in senses_by_label.items():
        if names.intersection(map(to_lemma, (sense_id, *(sense.keys if sense else ())))):
            return sense_id
    return None


def is_senseval_path(path: StrPath) -> bool:
    """Return whether `path` is a lexical sample rather than a dataset file."""
    if get_format_suffix(path) in (".xml", ".pos", ".eval"):
        return True
    format = detect_input_format(path)
    return format == "directory" or (
        format not in RECORD_FORMATS
        and "<lexelt" in decode_head(peek_bytes(path, _SENSEVAL_HEAD_BYTES)).lower()
    )
