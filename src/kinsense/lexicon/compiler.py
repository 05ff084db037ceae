"""Compilation of a WordNet database into memory-mappable arrays."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import orjson

from kinsense.core.errors import InputError
from kinsense.core.io.checksums import compute_file_digest
from kinsense.core.io.headers import compute_fingerprint

FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PARTS_OF_SPEECH = "".join(FILE_SUFFIXES)
POS_BY_SENSE_KEY_TYPE = dict(
    zip("12345", "nvara", strict=True)
)  # a sense key's type; 5 is a satellite
REQUIRED_FILES = (
    "index.sense",
    *(f"{kind}.{suffix}" for kind in ("data", "index") for suffix in FILE_SUFFIXES.values()),
)
_OPTIONAL_FILES = ("cntlist.rev", *(f"{suffix}.exc" for suffix in FILE_SUFFIXES.values()))

# The pointer symbols of wninput(5), mapped to relation names.
RELATIONS = {
    "@": "hypernym",
    "@i": "instance_hypernym",
    "~": "hyponym",
    "~i": "instance_hyponym",
    "#m": "member_holonym",
    "#s": "substance_holonym",
    "#p": "part_holonym",
    "%m": "member_meronym",
    "%s": "substance_meronym",
    "%p": "part_meronym",
    "!": "antonym",
    "=": "attribute",
    "+": "derivation",
    "*": "entailment",
    ">": "cause",
    "^": "also",
    "$": "verb_group",
    "&": "similar",
    "<": "participle",
    "\\": "pertainym",
    ";c": "topic",
    "-c": "topic_member",
    ";r": "region",
    "-r": "region_member",
    ";u": "usage",
    "-u": "usage_member",
}
_RELATION_CODES = {symbol: code for code, symbol in enumerate(RELATIONS)}
_ADJECTIVE_MARKER = re.compile(r"\((?:a|p|ip)\)$")

_SynsetAddress = tuple[str, int]  # a synset's part of speech and byte offset


def compute_database_fingerprint(source_directory: Path) -> str:
    """Hash the files that `compile_database` reads. Artifacts record the result: keep it stable."""
    paths = (source_directory / name for name in (*REQUIRED_FILES, *_OPTIONAL_FILES))
    try:
        digests = {path.name: compute_file_digest(path) for path in paths if path.is_file()}
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Check its permissions.") from error
    return compute_fingerprint(digests)


def compile_database(source_directory: Path, output_directory: Path) -> None:
    """Write the arrays and text tables that `WordNet` reads."""
    try:
        _write_tables(source_directory, output_directory)
    except (IndexError, KeyError, ValueError) as error:
        raise InputError(
            f"{source_directory}: the WordNet files are damaged or inconsistent ({error!r}). "
            "Unpack a fresh copy."
        ) from error


def _write_tables(source_directory: Path, output_directory: Path) -> None:
    synset_indices = _compile_synsets(source_directory, output_directory)
    _compile_senses(source_directory, output_directory, synset_indices)
    exceptions = {
        pos: {
            fields[0]: fields[1:]
            for fields in _read_merged_rows(source_directory / f"{suffix}.exc")
        }
        for pos, suffix in FILE_SUFFIXES.items()
    }
    metadata = {"version": _detect_version(source_directory), "exceptions": exceptions}
    (output_directory / "facts.json").write_bytes(orjson.dumps(metadata))


def _compile_synsets(source_directory: Path, output_directory: Path) -> dict[_SynsetAddress, int]:
    synset_indices: dict[_SynsetAddress, int] = {}
    words, glosses, lexfiles, pointer_fields, frames = [], [], [], [], []
    for pos, suffix in FILE_SUFFIXES.items():
        for line in _read_data_lines(source_directory / f"data.{suffix}"):
            head, _, gloss = line.partition("|")
            fields = head.split()
            synset_indices[pos, int(fields[0])] = len(synset_indices)
            lexfiles.append(int(fields[1]))
            words_end = 4 + 2 * int(fields[3], 16)
            words.append(
                " ".join(_ADJECTIVE_MARKER.sub("", word) for word in fields[4:words_end:2])
            )
            glosses.append(gloss.strip())
            pointers_end = words_end + 1 + 4 * int(fields[words_end])
            pointer_fields.append(fields[words_end + 1 : pointers_end])
            frames.append(" ".join(dict.fromkeys(fields[pointers_end + 2 :: 3])))

    pointers, starts = [], [0]
    for fields in pointer_fields:
        for symbol, offset, pos, word_numbers in zip(*[iter(fields)] * 4, strict=True):
            if symbol in _RELATION_CODES:
                target_synset = synset_indices[pos.replace("s", "a"), int(offset)]
                pointers.append(
                    (_RELATION_CODES[symbol], target_synset, *divmod(int(word_numbers, 16), 256))
                )
        starts.append(len(pointers))

    _save_array(
        output_directory, "synset_pos", [PARTS_OF_SPEECH.index(pos) for pos, _ in synset_indices]
    )
    _save_array(output_directory, "synset_offset", [offset for _, offset in synset_indices])
    _save_array(output_directory, "synset_lexfile", lexfiles)
    _save_array(output_directory, "pointers", pointers)
    _save_array(output_directory, "pointer_starts", starts)
    _save_text(output_directory, "synset_words", words)
    _save_text(output_directory, "frames", frames)
    _save_text(output_directory, "glosses", glosses)
    return synset_indices


def _compile_senses(
    source_directory: Path, output_directory: Path, synset_indices: dict[_SynsetAddress, int]
) -> None:
    keys_and_counts: dict[tuple[str, int], tuple[str, int]] = {}
    for key, offset, _, count in map(str.split, _read_data_lines(source_directory / "index.sense")):
        lemma, _, rest = key.rpartition("%")
        address = (POS_BY_SENSE_KEY_TYPE[rest[0]], int(offset))
        if address in synset_indices:
            keys_and_counts.setdefault((lemma, synset_indices[address]), (key, int(count)))
    if not any(count for _, count in keys_and_counts.values()):
        # Open English WordNet omits the counts from index.sense.
        counts = {
            fields[0]: int(fields[2])
            for fields in _read_merged_rows(source_directory / "cntlist.rev")
        }
        keys_and_counts = {
            sense: (key, counts.get(key, 0)) for sense, (key, _) in keys_and_counts.items()
        }

    entries, starts, senses = [], [0], []
    for pos, suffix in FILE_SUFFIXES.items():
        for fields in map(str.split, _read_data_lines(source_directory / f"index.{suffix}")):
            synsets = dict.fromkeys(
                synset_indices[pos, int(offset)] for offset in fields[-int(fields[2]) :]
            )
            entry_senses = [
                (*keys_and_counts[fields[0], s], s)
                for s in synsets
                if (fields[0], s) in keys_and_counts
            ]
            if entry_senses:
                senses += entry_senses
                entries.append(f"{fields[0]}#{pos}")
                starts.append(len(senses))

    _save_text(output_directory, "entries", entries)
    _save_array(output_directory, "entry_starts", starts)
    _save_text(output_directory, "sense_keys", [key for key, _, _ in senses])
    _save_array(output_directory, "sense_count", [count for _, count, _ in senses])
    _save_array(output_directory, "sense_synset", [synset for _, _, synset in senses])


def _read_data_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a database file, skipping the indented license header."""
    with path.open(encoding="utf-8", errors="replace") as stream:
        yield from (line for line in stream if not line[0].isspace())


def _read_merged_rows(path: Path) -> list[list[str]]:
    """Read an optional file, merging the rows that share a first field."""
    rows: dict[str, list[str]] = {}
    for first, *rest in map(str.split, _read_data_lines(path) if path.exists() else ()):
        rows.setdefault(first, [first]).extend(rest)
    return list(rows.values())


def _detect_version(source_directory: Path) -> str:
    with (source_directory / "data.noun").open(encoding="utf-8", errors="replace") as stream:
        match = re.search(r"(Open English )?Wordnet (\S+) Copyright", stream.read(4000), re.I)
    if not match:
        return f"unnamed-{compute_file_digest(source_directory / 'index.sense')[:8]}"
    return f"OEWN-{match[2]}" if match[1] else match[2]


def _save_array(output_directory: Path, name: str, values: Sequence[object]) -> None:
    np.save(output_directory / f"{name}.npy", np.array(values, dtype=np.int32))


def _save_text(output_directory: Path, name: str, lines: Sequence[str]) -> None:
    (output_directory / f"{name}.txt").write_bytes("\n".join(lines).encode())
