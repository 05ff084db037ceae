"""Lexical samples: Senseval-1's files, and the XML of Senseval-2 and later, NLTK's included."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name, read_text
from kinsense.formats.corpora.detokenization import join_context
from kinsense.formats.corpora.keys import (
    align_key,
    escape_key_field,
    get_file_item,
    list_data_files,
    read_key,
    split_item,
)
from kinsense.formats.corpora.markup import Element, read_markup, strip_markup
from kinsense.formats.corpora.sense_keys import respell_sense_keys, update_sense_keys
from kinsense.formats.corpora.types import Instance
from kinsense.lexicon.wordnet import WordNet, load_wordnet
from kinsense.text.types import Occurrence

# The British National Corpus's own elements, which Senseval-2 kept in square brackets.
_BRACKETED_TAG = re.compile(
    r"\[/?(?:p|hi|head|pb|ptr|div\d?|caption|item|u|gap|l|label|corr|unclear|quote|pause|list|loc"
    r"|shift|poem|sic|vocal|note|spkr|sp|bibl|trunc|salute|fj|event|align|stage|reg)\]"
)
_HECTOR_ENTITIES = {
    **{"dash": "—", "ellip": "…", "and": "&", "degree": "°", "times": "×", "cent": "¢"},
    **{"ins": " in", "ft": " ft", "acute": "\u0301", "umlaut": "\u0308", "circ": "\u0302"},
}
_HECTOR_ENTITY = re.compile(rf"&({'|'.join(_HECTOR_ENTITIES)})\b\.?")
_HECTOR_ID = re.compile(r"^[ \t]*(\d{6})[ \t]*$", re.MULTILINE)
_HECTOR_TARGET = re.compile(r"<tag\b([^<>]*)>([^<>]+)</(?:tag)?>")


def read_lexical_sample(
    path: StrPath, key: StrPath | None = None, *, wordnet: WordNet | None = None
) -> list[Instance]:
    """Read a Senseval lexical sample.

    Args:
        path: A lexical-sample XML file, a Senseval-1 file, or a directory of Senseval-1 files.
        key: The gold key. By default answers come from the file or Senseval-1's GOLD directory.
        wordnet: The WordNet to which sense keys are updated. By default `load_wordnet()`.

    Returns:
        The instances in file order, with detokenized contexts.

    Raises:
        InputError: The file is malformed, has no instances, or does not match the key.
    """
    wordnet = wordnet or load_wordnet()
    if is_senseval1(Path(path)):
        files = _list_senseval1_files(Path(path))
        instances = [instance for file in files for instance in _read_senseval1(file)]
        if (
            key is None
            and files
            and (gold_directory := files[0].resolve().parents[1] / "GOLD").is_dir()
        ):
            key = gold_directory
    else:
        instances = list(_read_xml(read_markup(path), wordnet))
    if not instances:
        raise InputError(
            f"{get_display_name(path)} contains no instances. Expected lexical-sample XML with "
            "<lexelt> and <instance> elements, or Senseval-1's .eval files."
        )
    if key is None:
        return instances
    answers = align_key(
        read_key(key, wordnet=wordnet),
        [(instance.item, instance.id) for instance in instances],
    )
    instances = [
        replace(instance, answers=respell_sense_keys(wordnet, senses, instance.word))
        for instance, senses in zip(instances, answers, strict=True)
    ]
    if not any(instance.answers for instance in instances):
        raise InputError(f"{key} answers no instance of {path}. Pass the matching key.")
    return instances


def _read_xml(file: Element, wordnet: WordNet) -> Iterator[Instance]:
    seen_ids = set()
    for corpus in list(file.find("corpus")) or [file]:
        for lexelt in corpus.find("lexelt"):
            item = lexelt.require_attribute("item")
            word, pos = split_item(item)
            pos = pos or split_item(f"{word}.{lexelt.attributes.get('pos')}")[1]
            for instance in lexelt.find("instance"):
                instance_id = escape_key_field(instance.require_attribute("id"))
                if (item, instance_id) in seen_ids:
                    raise instance.make_error(
                        f"the id {instance_id} is used twice. Ids must be unique."
                    )
                seen_ids.add((item, instance_id))
                senses = [answer.require_attribute("senseid") for answer in instance.find("answer")]
                answers = respell_sense_keys(wordnet, update_sense_keys(wordnet, senses), word)
                yield Instance(
                    instance_id,
                    word,
                    pos,
                    _parse_occurrence(instance),
                    answers,
                    escape_key_field(item),
                )
    if seen_ids:
        file.check_element_count("instance", len(seen_ids), "<corpus> and <lexelt>")


def _parse_occurrence(instance: Element) -> Occurrence:
    context = next(instance.find("context"), None)
    # Senseval-3 marks every occurrence in some contexts. The first is the target.
    head = context and next(context.find("head"), None)
    if context is None or head is None or not head.text.strip():
        raise instance.make_error("the instance marks no word. Put it in <head> inside <context>.")
    left = context.source[context.start : head.outer[0]]
    right = context.source[head.outer[1] : context.end]
    left, right = (strip_markup(_BRACKETED_TAG.sub(" ", side)) for side in (left, right))
    return join_context(left + " " * head.text[0].isspace(), head.text, right)


def is_senseval1(path: Path) -> bool:
    return bool(_list_senseval1_files(path))


def _list_senseval1_files(path: Path) -> list[Path]:
    directory = path / "TEST" if (path / "TEST").is_dir() else path
    files = list_data_files(directory) if directory.is_dir() else [path]
    return [file for file in files if ".eval" in map(str.lower, file.suffixes)]


def _read_senseval1(path: Path) -> Iterator[Instance]:
    item = get_file_item(path)
    word, pos = split_item(item)
    text = read_text(path)
    preamble, *parts = _HECTOR_ID.split(text)
    if "<tag" in preamble:
        raise InputError(f"{path}: the first instance has no number. Put six digits above it.")
    if duplicates := [
        instance_id for instance_id, count in Counter(parts[::2]).items() if count > 1
    ]:
        raise InputError(f"{path}: the id {duplicates[0]} is used twice. Ids must be unique.")
    for instance_id, body in zip(parts[::2], parts[1::2], strict=True):
        target = _HECTOR_TARGET.search(body)
        if target is None or not target[2].strip():
            raise InputError(
                f"{path}: instance {instance_id} marks no word. Write it as <tag>word</>."
            )
        pieces = body[: target.start()], target[2], body[target.end() :]
        answers = tuple(re.findall(r'"([^"]+)"', target[1]))  # training files: <tag "532675">
        yield Instance(
            instance_id, word, pos, join_context(*map(_decode_hector_text, pieces)), answers, item
        )


def _decode_hector_text(markup: str) -> str:
    text = strip_markup(markup.replace("</>", ""))
    text = _HECTOR_ENTITY.sub(lambda entity: _HECTOR_ENTITIES[entity[1]], text)
    # HECTOR opens a quotation with a backtick, and writes the pound sign as a hash.
    return re.sub(r"#(?=\d)", "£", re.sub("`+", "“", text))
