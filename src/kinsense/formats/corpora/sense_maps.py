"""Sense maps: tables that translate the tags of another inventory into sense keys."""

import re
from collections.abc import Collection

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name
from kinsense.formats.corpora.keys import split_item
from kinsense.formats.corpora.sense_keys import update_sense_keys
from kinsense.formats.parsers.tables import read_table
from kinsense.lexicon.wordnet import WordNet, to_lemma

# For each word and lower-cased tag, the senses that are scored as correct.
SenseMap = dict[str, dict[str, tuple[str, ...]]]


def read_sense_map(path: StrPath, wordnet: WordNet, custom_ids: Collection[str] = ()) -> SenseMap:
    """Read the columns `word`, `tag` and `senses`. A tag on several rows has all their senses."""
    name = get_display_name(path)
    sense_map: SenseMap = {}
    for line, row in read_table(path, ["word", "tag", ("senses", "sense")]):
        word, tag = to_lemma(split_item(row["word"].strip())[0]), row["tag"].strip().lower()
        sense_names = re.findall(r"[^\s,;]+", row.get("senses") or row.get("sense", ""))
        if not (word and tag and sense_names):
            raise InputError(f"{name}, line {line}: fill in the word, the tag and its senses.")
        senses = []
        for sense in update_sense_keys(wordnet, sense_names):
            if sense in custom_ids:
                senses.append(sense)
            elif (sense_index := wordnet.find_sense(sense)) is not None:
                senses.append(wordnet.sense_keys[sense_index])
            else:
                raise InputError(
                    f"{name}, line {line}: WordNet {wordnet.version} has no sense {sense}. "
                    f"`kinsense relatives {word}` lists the word's sense keys."
                )
        tags = sense_map.setdefault(word, {})
        tags[tag] = tuple(dict.fromkeys((*tags.get(tag, ()), *senses)))
    if not sense_map:
        raise InputError(f"{name} maps no tags. Add a row for each word and tag.")
    return sense_map
