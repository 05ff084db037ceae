"""Reader of SubRip (SRT) and WebVTT subtitles."""

import re
from collections.abc import Iterator
from itertools import groupby

from kinsense.formats.detection import SUBTITLE_TIMING

from ..documents import MAX_DOCUMENT_CHARACTERS, RawRecord, SourceLocation, StoredRecord

_TIMING_LINE = re.compile(SUBTITLE_TIMING)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
# Styles, voices, word timestamps, and SubStation Alpha overrides such as {\an8}.
CUE_TAG = re.compile(r"</?[A-Za-z\d][^<>\r\n]{0,200}>|\{\\[^{}\r\n]{0,200}\}")
_SENTENCE_END = re.compile(r"""[.!?]["'”’]?(?:\s|$)""")
_SPEAKER_MARK = re.compile(r"^(?:[-–—]|>>|&gt;&gt;)\s*")
_SOUND_DESCRIPTION = re.compile(r"\[[^][]*\]|\([^()]*\)")


def read_subtitles(blocks: Iterator[str], location: SourceLocation) -> Iterator[RawRecord]:
    """Read a file as one record, since sentences span cues."""
    pieces, size = [], 0
    for block in blocks:
        pieces.append(block)
        if (size := size + len(block)) > MAX_DOCUMENT_CHARACTERS:
            problem = f"longer than {MAX_DOCUMENT_CHARACTERS:,} characters. Split the file."
            yield location.skip_unreadable(None, problem)
            return
    text = "".join(pieces)
    if "-->" in text:
        yield StoredRecord(location.name, text, {}, "subtitles")
    else:
        yield location.skip_unreadable(None, "no subtitle cues. Read it with --format text.")


def find_cue_lines(text: str) -> list[tuple[int, int]]:
    """Return the span of each line of dialogue, excluding cue numbers, timings and comments."""
    spans: list[tuple[int, int]] = []
    is_in_cue = False
    for line in _LINE.finditer(text):
        if _TIMING_LINE.match(line[1]):
            # Without a blank line between cues, the cue number follows the previous dialogue.
            if is_in_cue and spans and text[slice(*spans[-1])].strip().isdigit():
                spans.pop()
            is_in_cue = True
        elif not line[1]:
            is_in_cue = False
        elif is_in_cue and line[1].strip():
            spans.append(line.span(1))
    return spans


def extract_dialogue(text: str) -> str:
    """Join the cues into paragraphs, one for each change of speaker."""
    lines = (CUE_TAG.sub("", text[start:end]).strip() for start, end in find_cue_lines(text))
    # Automatic captions repeat each line in the next cue.
    dialogue = [
        line for line, _ in groupby(filter(None, lines)) if not _SOUND_DESCRIPTION.fullmatch(line)
    ]
    # With no punctuation, line breaks are the only sentence boundaries.
    separator = " " if any(map(_SENTENCE_END.search, dialogue)) else "\n\n"
    return "".join(
        _SPEAKER_MARK.sub("\n\n", line) if _SPEAKER_MARK.match(line) else separator + line
        for line in dialogue
    ).lstrip()
