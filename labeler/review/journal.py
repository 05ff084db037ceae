"""An append-only JSON Lines file, in which a crash can corrupt only the last line."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import orjson

from kinsense.core.config import get_cache_directory
from kinsense.core.errors import InputError
from kinsense.core.io.headers import (
    check_wordnet,
    compute_fingerprint,
    get_wordnet_fields,
    make_header,
    parse_header,
)
from kinsense.core.io.locking import acquire_lock
from kinsense.core.io.reading import read_text
from kinsense.core.io.writing import translate_write_errors
from kinsense.core.progress import logger
from kinsense.lexicon import WordNet

from .decisions import DECISION_ACTIONS

_KIND = "corrections file"
FORMAT_VERSION = 2  # A file has version 1 until it gets a record in `DECISION_ACTIONS`.
_VERSION_1_FIELD = re.compile(rb'[^}]*?"format_version"\s*:\s*(1)\b')


def read_journal(path: Path, wordnet: WordNet) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and content of each record after the header."""
    lines = read_text(path).split("\n")
    records = ((line_number, line) for line_number, line in enumerate(lines, 1) if line.strip())
    if first_record := next(records, None):
        header = parse_header(first_record[1].encode(), path, _KIND, FORMAT_VERSION)
        check_wordnet(header, path, wordnet)
    for line_number, line in records:
        record = _parse_record(line.encode())
        if record is not None:
            yield line_number, record
        elif line_number == len(lines):
            logger.warning("%s, line %d: skipped an incomplete record.", path, line_number)
        else:
            raise InputError(
                f"{path}, line {line_number}: not a JSON object. Fix or delete the line."
            )


def append_record(path: Path, record: Mapping[str, object], wordnet: WordNet) -> None:
    """Append and fsync a record. The caller must hold `lock_journal(path)`."""
    with translate_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab+") as stream:
            stream.seek(0)
            content = stream.read()
            if b"\0" in content:
                raise InputError(
                    f"{path} is encoded in UTF-16, so records cannot be appended. Save it as UTF-8."
                )
            version = FORMAT_VERSION if record["action"] in DECISION_ACTIONS else 1
            if version > 1 and (field := _VERSION_1_FIELD.match(content)):
                with path.open("rb+") as header_stream:  # `stream` can only append.
                    header_stream.seek(field.start(1))
                    header_stream.write(b"%d" % version)
            complete_lines, newline, last_line = content.rpartition(b"\n")
            lines = [orjson.dumps(record, default=float), b""]
            if not content.strip():
                header = make_header(_KIND, version, **get_wordnet_fields(wordnet))
                lines.insert(0, orjson.dumps(header))
            elif (
                last_line
                and newline
                and b"\r" not in last_line
                and _parse_record(last_line) is None
            ):
                stream.truncate(len(complete_lines) + 1)
            elif last_line:
                lines.insert(0, b"")
            stream.write(b"\n".join(lines))
            stream.flush()
            os.fsync(stream.fileno())


def lock_journal(path: Path) -> AbstractContextManager[None]:
    return acquire_lock(get_cache_directory() / "locks" / compute_fingerprint(str(path.resolve())))


def _parse_record(line: bytes) -> dict[str, Any] | None:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return record if isinstance(record, dict) else None
