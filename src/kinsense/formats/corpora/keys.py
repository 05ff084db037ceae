"""Key and answer files: `item id sense...` for a lexical sample, `id sense...` for all words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.artifacts import ANSWERS
from kinsense.core.io.reading import StrPath, get_display_name, read_text
from kinsense.core.io.writing import write_atomically
from kinsense.core.progress import logger
from kinsense.formats.corpora.markup import parse_markup
from kinsense.formats.corpora.sense_keys import parse_sense_key, update_sense_keys
from kinsense.lexicon.wordnet import WordNet, load_wordnet, to_lemma

# For each item and instance id, its senses and their weights. All-words keys have the item "".
AnswerKey = dict[tuple[str, str], dict[str, float]]
_AnswerLine = tuple[str, str, list[str]]  # Item, instance id and weighted senses.

_ITEM = re.compile(r"(.+)[.-]([nvar])", re.IGNORECASE)
_FIELD = re.compile(r'[^\s,;"]+')
_WEIGHTED = re.compile(r"(.+)/(\d{1,18}(?:\.\d*)?|\.\d+)")
_SENSEVAL1_LINE = re.compile(r"\s*(\d+)\s*:(.*)")


def split_item(item: str) -> tuple[str, str | None]:
    """Return the word and part of speech of an item such as `art.n`, `bet-n` or `art`."""
    match = _ITEM.fullmatch(item)
    return (match[1], match[2].lower()) if match else (item, None)


def get_file_item(path: Path) -> str:
    """Return the item of a Senseval-1 file, which is its name without suffixes."""
    return path.name.partition(".")[0]


def list_data_files(directory: Path) -> list[Path]:
    return sorted(
        file for file in directory.iterdir() if file.is_file() and not file.name.startswith(".")
    )


def align_key(key: AnswerKey, names: Iterable[tuple[str, str]]) -> list[dict[str, float]]:
    """Return the weighted senses for each `(item, id)` in `names`, empty if `key` has none.

    Keys and data often spell an item differently (`colorless`, `colourless.a`), so a unique id is
    sufficient. Numeric ids restart for each word, so they must also match the word.
    """
    items = defaultdict(list)
    for item, instance_id in key:
        items[instance_id].append(item)

    def find_senses(item: str, instance_id: str) -> dict[str, float]:
        if (item, instance_id) in key:
            return key[item, instance_id]
        candidates = items[instance_id]
        if len(candidates) > 1 or instance_id.isdigit():
            word = split_item(item)[0]
            candidates = [
                other
                for other in candidates
                if other in (word, "") or item in (split_item(other)[0], "")
            ]
        return key[candidates[0], instance_id] if len(candidates) == 1 else {}

    return [find_senses(item, instance_id) for item, instance_id in names]


def read_key(path: StrPath, *, wordnet: WordNet | None = None) -> AnswerKey:
    """Read a gold key or system answers, for a lexical sample or an all-words task.

    Args:
        path: A key file, a file of `<answer>` elements, or a directory of Senseval-1 gold files.
        wordnet: The WordNet to which sense keys are updated. By default `load_wordnet()`.

    Returns:
        The weight of each sense, by `(item, instance id)`. All-words keys have the item `""`.
        The senses of a repeated id are merged, as in Raganato's scorer.

    Raises:
        InputError: The file is malformed or empty.
    """
    directory = Path(path, "GOLD") if Path(path, "GOLD").is_dir() else Path(path)
    wordnet = wordnet or load_wordnet()
    key: AnswerKey = {}
    for file in list_data_files(directory) if directory.is_dir() else [directory]:
        text = read_text(file)
        parse_answers = _parse_answer_elements if text.lstrip().startswith("<") else _parse_lines
        for item, instance_id, fields in parse_answers(text, file):
            senses = key.setdefault((item, instance_id), {})
            senses.update(_parse_weighted_senses(wordnet, fields))
    if not any(key.values()):
        raise InputError(
            f"{get_display_name(path)} contains no answers. Each line should read "
            "`item id sense`, or `id sense` for an all-words task."
        )
    if _has_document_column(key, wordnet):
        return {("", instance_id): senses for (_, instance_id), senses in key.items()}
    return key


def find_sense_lemma(name: str, wordnet: WordNet) -> tuple[str, str] | None:
    """Return the lemma and part of speech of a sense key, `bank#n#1` or a synset name."""
    if "%" not in name and (sense := wordnet.find_sense(name)) is not None:
        name = wordnet.sense_keys[sense]
    return parse_sense_key(name)


def _has_document_column(key: AnswerKey, wordnet: WordNet) -> bool:
    """Return whether the items are document ids, as in Senseval's all-words keys."""
    lemmas_by_item = defaultdict(set)
    for (item, _), senses in key.items():
        if item and (parsed := find_sense_lemma(next(iter(senses), ""), wordnet)):
            lemmas_by_item[item].add(parsed[0])

    def is_document_id(item: str, lemmas: set[str]) -> bool:
        word = to_lemma(split_item(item)[0])
        return 2 * sum(word in lemma for lemma in lemmas) < len(lemmas) and (
            len(lemmas) > 1 or any(map(str.isdigit, item))
        )

    document_count = sum(starmap(is_document_id, lemmas_by_item.items()))
    has_unique_ids = len({instance_id for _, instance_id in key}) == len(key)
    return 2 * document_count > len(lemmas_by_item) and has_unique_ids


def _parse_answer_elements(text: str, path: Path) -> Iterator[_AnswerLine]:
    """Parse `<answer>` elements, alone or inside the `<lexelt>` elements of a lexical sample."""
    root = parse_markup(text, get_display_name(path))
    if next(root.find("answer"), None) is None:
        raise InputError(
            f"{root.file} is XML with no <answer> elements. Give a key, with an instance on "
            "each line."
        )
    for parent in list(root.find("lexelt")) or [root]:
        item = escape_key_field(parent.attributes.get("item", ""))
        for instance in list(parent.find("instance")) or [parent]:
            for answer in instance.find("answer"):
                enclosing_id = instance.attributes.get("id") if instance is not parent else None
                instance_id = escape_key_field(enclosing_id or answer.require_attribute("instance"))
                yield item, instance_id, [answer.require_attribute("senseid")]


def _parse_lines(text: str, path: Path) -> Iterator[_AnswerLine]:
    lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.lstrip().startswith("#") and _FIELD.search(line := line.partition("!!")[0]):
            lines[number] = line
    _drop_heading(lines, path)
    if any(map(_SENSEVAL1_LINE.match, lines.values())):
        for number, line in lines.items():
            if not (match := _SENSEVAL1_LINE.match(line)):
                raise InputError(f"{path}, line {number}: expected `id:tag or tag`.")
            tags = [tag for tag in _FIELD.findall(match[2]) if tag != "or"]
            yield get_file_item(path), match[1], tags
        return
    rows = {number: _FIELD.findall(line) for number, line in lines.items()}
    has_items = _has_items(list(rows.values()))
    for number, fields in rows.items():
        if has_items and len(fields) < 2:
            raise InputError(f"{get_display_name(path)}, line {number}: expected `item id sense`.")
        item, instance_id, *senses = fields if has_items else ["", *fields]
        yield item, instance_id, senses


def _drop_heading(lines: dict[int, str], path: Path) -> None:
    """Remove title and header lines: those before the first line that contains a digit."""
    first = next((number for number, line in lines.items() if re.search(r"\d", line)), 0)
    for number in [number for number in lines if number < first]:
        logger.info("%s, line %d: read as a heading.", get_display_name(path), number)
        del lines[number]


def _has_items(rows: list[list[str]]) -> bool:
    second_fields = [_split_weight(fields[1])[0] for fields in rows if len(fields) > 1]
    if any(parse_sense_key(second) or "#" in second for second in second_fields):
        return False
    return 2 * sum(len(fields) > 2 for fields in rows) >= len(rows)


def _split_weight(field: str) -> tuple[str, float]:
    match = _WEIGHTED.fullmatch(field)
    return (match[1], float(match[2])) if match else (field, 1.0)


def _parse_weighted_senses(wordnet: WordNet, fields: list[str]) -> dict[str, float]:
    weighted = map(_split_weight, fields)
    return {update_sense_keys(wordnet, [sense])[0]: weight for sense, weight in weighted}


def write_key(
    answers: Mapping[tuple[str, str], str], path: StrPath, *, overwrite: bool = False
) -> None:
    """Write one sense for each item and instance id."""
    with (
        write_atomically(path, ANSWERS, overwrite=overwrite) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        for (item, instance_id), sense in answers.items():
            stream.write(
                " ".join(escape_key_field(name) for name in (item, instance_id, sense) if name)
                + "\n"
            )


def escape_key_field(name: str) -> str:
    """Replace the key format's separators in `name` with underscores."""
    return "_".join(_FIELD.findall(name))
