"""spaCy's DocBin: a Doc for each row, with the target as a labelled span.

`DocBin.add` reads nine attributes of every token, and scans the installed entry points in each of
its three `srsly.msgpack_dumps` calls. This module appends to the DocBin's lists directly, with one
packer. A test compares the result with that of `add`.
"""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from kinsense.core.io.artifacts import DATASET
from kinsense.core.io.checksums import make_checksum_placeholder
from kinsense.formats.dataset_header import HEADER_FIELD, METADATA_FIELD
from kinsense.formats.rows import Row

SPANS_KEY = "sc"  # The default key of spaCy's span categorizer.
_USER_DATA_FIELDS = ("id", "kind", "word", "pos", "doc", "confidence")
# As in `SpanGroup.to_bytes`: id, kb_id, label, the token range and the character range.
_SPAN = struct.Struct(">QQQllll")
_TOKENIZER_CACHE_SIZE = 200_000


def write_docbin(path: Path, rows: Iterable[Row], header: str) -> None:
    from spacy.attrs import ORTH, SPACY
    from spacy.tokens import DocBin
    from srsly.msgpack import Packer

    tokenizer, packer = _create_tokenizer(), Packer(use_bin_type=True)
    strings = tokenizer.vocab.strings
    docs = DocBin(attrs=["ORTH"], store_user_data=True)
    orths: set[int] = set()
    for row in rows:
        left, target, right = map(tokenizer, _split_at_target(row))
        tokens = np.concatenate([part.to_array([ORTH, SPACY]) for part in (left, target, right)])
        token_range = len(left), len(left) + len(target)
        character_range = row.start, row.start + target[:].end_char
        span = _SPAN.pack(0, 0, strings.add(row.sense), *token_range, *character_range)
        span_group = packer.pack({"name": SPANS_KEY, "attrs": {}, "spans": [span]})
        user_data = {name: getattr(row, name) for name in _USER_DATA_FIELDS}
        if row.metadata:
            user_data[METADATA_FIELD] = dict(row.metadata)
        if not len(docs):
            user_data[HEADER_FIELD] = header
        docs.tokens.append(tokens[:, :1])
        docs.spaces.append(tokens[:, 1:].astype(bool))
        docs.flags.append({"has_unknown_spaces": False})
        docs.cats.append({})
        docs.user_data.append(packer.pack(user_data))
        docs.span_groups.append(packer.pack({span_group: [SPANS_KEY]}))
        docs.strings.add(row.sense)
        orths.update(tokens[:, 0].tolist())
    docs.strings.update(strings[orth] for orth in orths)
    # zlib ignores bytes after the end of its stream.
    path.write_bytes(docs.to_bytes() + make_checksum_placeholder(DATASET).encode())


def _create_tokenizer() -> Any:
    """Return the tokenizer of `spacy.blank("en")`, with a larger cache and a bare vocabulary."""
    from spacy.lang.en import EnglishDefaults as defaults
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
    from spacy.vocab import Vocab

    return Tokenizer(
        Vocab(),
        defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex(defaults.prefixes).search,
        suffix_search=compile_suffix_regex(defaults.suffixes).search,
        infix_finditer=compile_infix_regex(defaults.infixes).finditer,
        url_match=defaults.url_match,
        max_cache_size=_TOKENIZER_CACHE_SIZE,
    )


def _split_at_target(row: Row) -> tuple[str, str, str]:
    """Split the text, since tokenizing the parts separately forces boundaries at the target."""
    has_trailing_space = row.text.startswith(" ", row.end) and not row.text[row.end - 1].isspace()
    end = row.end + has_trailing_space
    return row.text[: row.start], row.text[row.start : end], row.text[end:]
