"""Task loading: format detection, and translation of gold tags to sense ids."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kinsense.classifier.labels import find_sense_id
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, read_text
from kinsense.core.messages import format_truncated_list
from kinsense.core.resources import get_nltk_corpus
from kinsense.formats.corpora.keys import escape_key_field
from kinsense.formats.corpora.raganato import read_raganato
from kinsense.formats.corpora.semcor import read_semcor
from kinsense.formats.corpora.sense_keys import parse_sense_key
from kinsense.formats.corpora.sense_maps import SenseMap, read_sense_map
from kinsense.formats.corpora.senseval import is_senseval1, read_lexical_sample
from kinsense.formats.corpora.types import AnnotatedDocument, Instance
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import NONE_OF_THESE, Entry
from kinsense.lexicon.wordnet import WordNet, to_lemma
from kinsense.text.types import Occurrence

from .cases import ALL_WORDS, LEXICAL_SAMPLE, Case, Task

SENSE_MAPS = {path.stem: path for path in Path(__file__).with_name("data").glob("*.tsv")}
_NLTK_SAMPLES = ("interest", "line", "hard", "serve")
_FORMAT_TAG_PATTERN = re.compile(r"<(lexelt|sentence|contextfile)[\s>]", re.IGNORECASE)


def resolve_data_path(data: StrPath) -> Path:
    """Return `data` if it exists, else the path of the NLTK corpus that it names, if any."""
    if not Path(data).exists():
        if str(data) == "semcor":
            return get_nltk_corpus("semcor")
        if str(data) in _NLTK_SAMPLES:
            return get_nltk_corpus("senseval") / f"{data}.pos"
    return Path(data)


def detect_data_format(path: Path) -> str | None:
    """Return the XML tag that identifies the format of `path`, or None if it is unrecognized."""
    if is_senseval1(path):
        return "lexelt"
    if path.is_dir():
        return None if path.name.upper() == "GOLD" else "contextfile"
    if str(path) == "-" or path.is_fifo():  # Reading would consume the stream.
        return None
    tag = _FORMAT_TAG_PATTERN.search(read_text(path))
    return tag[1].lower() if tag else None


def load_task(
    data: StrPath,
    key: StrPath | None,
    inventory: Inventory,
    sense_map: StrPath | None = None,
    detect_map: bool = True,
) -> Task:
    path = resolve_data_path(data)
    data_format = detect_data_format(path)
    if data_format == "lexelt":
        instances = read_lexical_sample(path, key, wordnet=inventory.wordnet)
        return make_task(path.name, LEXICAL_SAMPLE, instances, inventory, sense_map, detect_map)
    if data_format is None:
        raise InputError(
            f"{data} is not a recognized test set. Pass Senseval lexical-sample XML, a Senseval-1 "
            "directory or .eval file, all-words XML in Raganato's format, or SemCor."
        )
    if data_format == "contextfile" and key:
        raise InputError(f"{data} is SemCor, which contains its gold labels. Omit the key.")
    documents = (
        read_raganato(path, key, wordnet=inventory.wordnet)
        if data_format == "sentence"
        else read_semcor(path, wordnet=inventory.wordnet)
    )
    instances = list(_iter_instances(documents))
    if data_format == "sentence":
        _check_lemmas(instances, path.name)
    task = make_task(path.name, ALL_WORDS, instances, inventory, sense_map, detect_map)
    return replace(task, documents=documents)


def _check_lemmas(instances: Sequence[Instance], name: str) -> None:
    """Reject another set's key, whose ids can match because all-words sets share an id scheme."""
    lemmas = [
        (instance.word, parse_sense_key(instance.answers[0]))
        for instance in instances
        if instance.answers
    ]
    lemma_matches = [to_lemma(word) == parsed[0] for word, parsed in lemmas if parsed]
    if 2 * sum(lemma_matches) < len(lemma_matches):
        raise InputError(f"The key labels other words than those of {name}. Pass the matching key.")


def _iter_instances(documents: Iterable[AnnotatedDocument]) -> Iterator[Instance]:
    for document in documents:
        for text, tokens in document.sentences:
            for start, end, lemma, pos, instance_id, answers in tokens:
                if instance_id and lemma:
                    yield Instance(instance_id, lemma, pos, Occurrence(text, start, end), answers)


def make_task(
    name: str,
    kind: str,
    instances: Sequence[Instance],
    inventory: Inventory,
    sense_map: StrPath | None,
    detect_map: bool,
) -> Task:
    """Build a task. With `detect_map` and no `sense_map`, apply a bundled map that matches."""
    task = Task(name, kind, [])
    words = dict.fromkeys((instance.word, instance.pos) for instance in instances)
    entries = {
        (word, pos): inventory.find_entry(word, pos) or Entry(word, pos or "n", ())
        for word, pos in words
    }
    is_literal = sense_map is not None
    for instance in instances:
        entry = entries[instance.word, instance.pos]
        gold = tuple(
            resolve_tag(entry, tag, inventory.wordnet, is_literal) for tag in instance.answers
        )
        occurrence = instance.occurrence if instance.occurrence.text else None
        first = entry.senses[0].id if entry.senses else None
        task.cases.append(Case(instance.item, instance.id, entry, first, gold, occurrence))
    if unknown := [entry.word for entry in entries.values() if not entry.senses]:
        task.notes.append(
            f"WordNet lacks these words, so they count wrong: {format_truncated_list(unknown)}."
        )
    if sense_map is None and detect_map:
        sense_map = _find_bundled_map(task, inventory)
    if sense_map is not None:
        path = sense_map if Path(sense_map).is_file() else SENSE_MAPS.get(str(sense_map), sense_map)
        sense_ids = {sense.id for entry in inventory.custom_entries for sense in entry.senses}
        _apply_sense_map(task, read_sense_map(path, inventory.wordnet, sense_ids))
    return task


def resolve_tag(entry: Entry, tag: str, wordnet: WordNet, is_literal: bool = False) -> str:
    """Translate a gold tag or an answer to a sense id. A tag that names no sense is unchanged.

    Args:
        entry: The instance's entry. If it is custom, a WordNet sense that none of its senses
            covers becomes `"none"`.
        tag: Any label that training accepts, such as `river` for `bank.river`, or `bank#n#1`.
        wordnet: The WordNet that defines sense numbers and synset names.
        is_literal: Whether to translate only ids and sense keys, as for the tags of a sense map.
    """
    if not entry.custom and "%" in tag:
        return tag
    for sense in entry.senses if entry.custom else ():
        if tag in (sense.id, *sense.keys) or tag == escape_key_field(sense.id):
            return sense.id
    if not is_literal:
        if sense_id := find_sense_id(entry, tag, wordnet):
            return sense_id
        if (sense_index := wordnet.find_sense(tag)) is not None:
            tag = wordnet.sense_keys[sense_index]
    is_uncovered = entry.custom and "%" in tag and any(sense.keys for sense in entry.senses)
    return NONE_OF_THESE if is_uncovered else tag


def has_foreign_tags(task: Task) -> bool:
    """Return whether the task has gold tags and none of them is a sense of its word."""
    tagged = [case for case in task.cases if case.gold]
    return bool(tagged) and not any(
        any("%" in tag for tag in case.gold)
        if not case.entry.custom
        else any(sense.id in case.gold for sense in case.entry.senses)
        for case in tagged
    )


def _find_bundled_map(task: Task, inventory: Inventory) -> Path | None:
    if has_foreign_tags(task) and inventory.wordnet.version == "3.0":
        tags = {(case.entry.word, tag.lower()) for case in task.cases for tag in case.gold}
        for name, path in SENSE_MAPS.items():
            sense_map = read_sense_map(path, inventory.wordnet)
            if any(tag in sense_map.get(word, ()) for word, tag in tags):
                task.notes.append(f"Gold tags go through kinsense's model-labelled map `{name}`.")
                return path
    return None


def _apply_sense_map(task: Task, sense_map: SenseMap) -> None:
    """Translate the gold tags, and restrict each entry and its first sense to the map's senses."""
    entries: dict[str, Entry] = {}
    for entry in {case.entry.name: case.entry for case in task.cases}.values():
        tags = sense_map.get(to_lemma(entry.word), {})
        restricted_entry = _restrict_senses(
            entry, {sense for senses in tags.values() for sense in senses}
        )
        if restricted_entry.senses:
            entries[entry.name] = restricted_entry
    if not entries:
        raise InputError(f"The sense map lists no word of {task.name}. Pass the matching map.")
    if missing_names := sorted({case.entry.name for case in task.cases} - entries.keys()):
        task.notes.append(
            f"Left out, as the sense map lacks them: {format_truncated_list(missing_names)}."
        )
    cases, unmapped_count = [], 0
    for case in task.cases:
        if mapped := entries.get(case.entry.name):
            tags = sense_map[to_lemma(mapped.word)]
            gold = tuple(sense for tag in case.gold for sense in tags.get(tag.lower(), ()))
            unmapped_count += bool(case.gold and not gold)
            cases.append(
                case._replace(entry=mapped, first=mapped.senses[0].id, gold=gold or case.gold)
            )
    if unmapped_count:
        task.notes.append(
            f"{unmapped_count:,} instances have a tag that the map lacks, and count wrong."
        )
    task.cases, task.mapped, task.restricted = cases, True, True


def _restrict_senses(entry: Entry, sense_ids: set[str]) -> Entry:
    return replace(entry, senses=tuple(sense for sense in entry.senses if sense.id in sense_ids))


def keep_attested_senses(task: Task) -> None:
    """Restrict each entry to its gold senses. The first-sense baseline is unaffected."""
    attested: dict[str, set[str]] = defaultdict(set)
    for case in task.cases:
        attested[case.entry.name].update(case.gold)
    entries = {case.entry.name: case.entry for case in task.cases}
    restricted_entries = {
        name: _restrict_senses(entry, attested[name]) for name, entry in entries.items()
    }
    task.cases = [
        case._replace(entry=restricted_entries[case.entry.name])
        if restricted_entries[case.entry.name].senses
        else case
        for case in task.cases
    ]
    task.restricted = True
    task.notes.append(
        "Only senses that occur in the gold were candidates. That leaks the answers: "
        "use these figures for replication alone."
    )
