"""Rule-based sentence segmentation for hard-wrapped and unwrapped text."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from operator import add

_MAX_WRAP_WIDTH = 100
_MIN_WRAP_WIDTH = 30
_MIN_SEGMENT_LENGTH = 2000

_TERMINATOR = re.compile(
    r"""(?P<marks>[.!?…](?<![.!?…]{2})[.!?…]*+)
    (?P<closers>(?:[”’»)\]]|["'](?!\w)|\ '')*+)
    (?P<footnote>(?:\ ?\[(?:[\d,\ –-]{1,15}|[a-z]|note\ \d+|[a-z\ ]+(?:needed|\?))\])++
      | [¹²³⁰⁴-⁹†‡]++ | (?<=[a-z%)”"][.!?]|[.!?][”")])\d{1,3}(?:[,–-]\d{1,3})*+(?=\s+[A-Z"“]))?+
    (?=(?P<space>\s*+)[-–—"'`“‘«(\[$£€@\#\s]{0,6}+(?P<word>\w+))""",
    re.VERBOSE,
)
_WORD_BREAK = re.compile(r"[^\w.'’]|(?<!\w)['’]")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|[^\W\d]")
_UNAMBIGUOUS_BOUNDARY = re.compile(r"[a-z]{6}[.!?]( )[A-Z]")
_LIST_ITEM = re.compile(r"\s*(?:[*•]|\d\d?\))\s")


def _make_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TITLES = _make_word_set(
    """mr mrs ms messrs dr drs prof rev fr hon gov govs sen sens rep reps pres atty supt gen maj
    col lt capt cmdr adm sgt cpl pfc pvt spc brig det mt ft v vs cf viz e.g i.e"""
)
_ABBREVIATIONS = _make_word_set(
    """inc corp co cos ltd bros jr sr st ave blvd rd dept univ assn etc al approx est ca jan feb
    aug sept oct nov dec ala ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla
    tenn va vt wis wyo"""
)
_NUMBER_PREFIXES = _make_word_set("no nos vol vols pp fig figs art ch sec op mar apr jun jul sep")
_SENTENCE_STARTERS = _make_word_set(
    """The This That These Those There He She It We They You His Her Its Our Their But However
    In If When While Although After As Some Many Most What Meanwhile I A An My Your And Or So Yet
    Nobody Everybody Somebody Everyone Someone Anyone Nothing Everything Something None Each Every
    Both Neither Either All Several Few Such Another Other Others Who Why How Where Which Whether
    At On For From With Without By To Of During Before Since Until Because Though Unless Despite
    Among Between Under Over Through According Last Next Then Now Here Today Yesterday Tomorrow
    Later Earlier Soon Still Also Thus Therefore Instead Afterwards Once Often Sometimes Perhaps
    Maybe Even Only Not No Yes Please Let Is Are Was Were Do Does Did Can Could Should Would Has
    Have Had One Two Three Mr Mrs Ms"""
)
_SUBJECT_STARTERS = _make_word_set("The This These There He She It We They You")
# Abbreviations that end a phrase, so that a following capitalized word seldom continues it.
_FINAL_ABBREVIATIONS = _make_word_set("etc a.m p.m inc corp co ltd jr sr ph.d m.d b.c ave blvd rd")
_CONTINUATIONS = _make_word_set(
    """Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May
    June July August September October November December Eastern Central Pacific Mountain
    Chairman Chairwoman President Chief Director Day Boulevard Marines Forces Rangers Airways
    Airlines States Treasuries Treasurys Senators Representatives Marshals Attorneys Congress
    Customs Embassy Assembly News Olympics Championships"""
)
_LETTER_LABEL = re.compile(
    r"\b(?:vitamins?|plan|type|grade|group|class|hepatitis|appendix|annex|option|section|part|phase"
    r"|exhibit|figure|table|point|platform|gate|terminal|block|series|letter|size|level|row|column"
    r"|war|degrees|generation)\ (?:[A-Z](?:,|,?\ and|,?\ or)\ )*[A-Z]$|°\ ?[CF]$",
    re.IGNORECASE,
)
_INTRODUCTORY_PHRASE = re.compile(
    r"(?:^|[.!?]\s)\W*(?:At|By|Around|About|Before|After|From|Until|In|On)\s(?:\S+\s){0,3}\S+$"
)
_REGION_OBJECT = re.compile(r"\b(?:in|to|from|across|outside|of|with)\ the\ (?:[A-Z]\.)+[A-Z]$")
_PHRASE_CONTINUATION = re.compile(r"\s+(?:[A-Z]|time\b)")
_NON_FINAL_WORDS = _make_word_set("the a an of to in on at by for from with and or that said")
_DOMAIN_SUFFIXES = _make_word_set("Com Net Org Js")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Split a text into sentences.

    Args:
        text: Any text: hard-wrapped, one paragraph per line, or a single line.

    Returns:
        The `(start, end)` character offsets of each sentence, excluding surrounding whitespace.
    """
    spans: list[tuple[int, int]] = []
    offset = 0
    for paragraph in unwrap_paragraphs(text).split("\n"):
        spans += [(offset + start, offset + end) for start, end in split_paragraph(paragraph)]
        offset += len(paragraph) + 1
    return spans


def split_paragraph(paragraph: str) -> Iterator[tuple[int, int]]:
    """Yield the sentence spans of one line of the output of `unwrap_paragraphs`."""
    ends = (
        terminator.end()
        for terminator in _TERMINATOR.finditer(paragraph)
        if _is_sentence_boundary(paragraph, terminator)
    )
    for start, end in pairwise(chain([0], ends, [len(paragraph)])):
        sentence = paragraph[start:end].lstrip()
        if sentence:
            yield end - len(sentence), end - len(sentence) + len(sentence.rstrip())


def unwrap_paragraphs(text: str) -> str:
    """Reformat `text` to one paragraph per line, preserving all character offsets."""
    lines = text.split("\n")
    width = max(map(len, lines))
    wrap_width = width if _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH else None
    # Lowercase text counts as wrapped only if it has a wrap width and contains a period.
    may_wrap = not text.islower() or (wrap_width is not None and "." in text)
    soft_break_indices = [
        index
        for index, line in enumerate(lines[:-1] if may_wrap else ())
        if line and (next_line := lines[index + 1]) and _is_soft_break(line, next_line, wrap_width)
    ]
    if soft_break_indices:
        separators = ["\n"] * (len(lines) - 1) + [""]
        for index in soft_break_indices:
            separators[index] = " "
        text = "".join(map(add, lines, separators))
    if (len(text) if soft_break_indices else width) <= 2 * _MIN_SEGMENT_LENGTH:
        return text
    return "\n".join(
        [
            line if len(line) <= 2 * _MIN_SEGMENT_LENGTH else _split_long_line(line)
            for line in text.split("\n")
        ]
    )


def _is_soft_break(line: str, next_line: str, wrap_width: int | None) -> bool:
    """Return whether a line break is inside a paragraph. `wrap_width` is None if unwrapped."""
    if line[-1] == "." and wrap_width is None:
        return False
    content, next_content = line.strip(), next_line.lstrip()
    if not content or not next_content or _LIST_ITEM.match(next_line):
        return False
    if next_content[0].islower() and content[-1] not in ".!?":
        return len(content) >= _MIN_WRAP_WIDTH or wrap_width is not None or len(content.split()) > 1
    if len(next_line) - len(next_content) > len(line) - len(line.lstrip()):
        return False
    if content.isupper() and not next_content.isupper():
        return False
    if wrap_width is None:
        return content[-1] == "," or (line[-1] == " " and content[-1].islower())
    # If the next word would have fit, the break is hard unless the line ends mid-phrase.
    next_word = next_content.partition(" ")[0]
    is_unpunctuated_end = content[-1].isalnum() and next_word in _SUBJECT_STARTERS
    is_full = len(line) + len(next_word) >= 0.75 * wrap_width and not is_unpunctuated_end
    return is_full or content[-1] == "," or content.rpartition(" ")[2] in _NON_FINAL_WORDS


def _split_long_line(line: str) -> str:
    """Insert line breaks, at sentence boundaries if possible, to bound paragraph length."""
    segments = []
    start = 0
    while len(line) - start > 2 * _MIN_SEGMENT_LENGTH:
        window = start + _MIN_SEGMENT_LENGTH, start + 2 * _MIN_SEGMENT_LENGTH
        boundary = _UNAMBIGUOUS_BOUNDARY.search(line, *window)
        split_offset = boundary.start(1) if boundary else line.find(" ", window[0])
        if split_offset < 0:
            break
        segments.append(line[start:split_offset])
        start = split_offset + 1
    return "\n".join([*segments, line[start:]])


def _is_sentence_boundary(paragraph: str, terminator: re.Match[str]) -> bool:
    word = _WORD_BREAK.split(paragraph[max(0, terminator.start() - 12) : terminator.start()])[-1]
    next_word = terminator["word"]
    if not terminator["space"]:
        # Scraped text can lack the space between paragraphs. Exclude Amazon.Com and ASP.NET.
        is_missing_space = word[-2:].islower() and len(word) > 1 and next_word.istitle()
        return (
            is_missing_space and next_word not in _DOMAIN_SUFFIXES and word.lower() not in _TITLES
        )
    if footnote := terminator["footnote"]:
        is_numbered_item = footnote[0].isdigit() and (
            (len(word) < 2 and word.isalpha()) or word.lower() in _NUMBER_PREFIXES
        )
        return not is_numbered_item and not next_word[0].islower()
    if terminator["marks"] != "." or terminator["closers"]:
        return not next_word[0].islower() or (not terminator["closers"] and paragraph.islower())
    if word.lower() in _TITLES:
        return False
    if word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        return _abbreviation_ends_sentence(paragraph, terminator, word)
    if word.lower() in _NUMBER_PREFIXES and next_word[0].isdigit():
        return False
    if word.isdigit() and terminator.start() <= 2:  # a list item number
        return False
    return not next_word[0].islower() or len(word) > 3 or paragraph.islower()


def _abbreviation_ends_sentence(
    paragraph: str, terminator: re.Match[str], abbreviation: str
) -> bool:
    next_word, next_end = terminator["word"], terminator.end("word")
    is_initial = len(next_word) == 1 and paragraph.startswith(".", next_end)
    is_parenthesized = "(" in paragraph[terminator.end() : terminator.start("word")]
    if not next_word[0].isupper() or is_initial:
        return False
    before = paragraph[max(0, terminator.start() - 60) : terminator.start()]
    if _INTRODUCTORY_PHRASE.search(before) and abbreviation.lower() in ("a.m", "p.m", "b.c"):
        return False  # "At 5 p.m. I left."
    if next_word in _SENTENCE_STARTERS:
        # In "U.S. Under Secretary" and "U.S. No. 1", the word starts a title.
        is_title = next_word in ("Under", "No", "All", "One") and not re.match(
            r" [a-z]", paragraph[next_end : next_end + 2]
        )
        return not is_title
    if next_word in _CONTINUATIONS or next_word.isupper() or is_parenthesized:
        return False
    if abbreviation.lower() == "etc" or (len(abbreviation) == 1 and _LETTER_LABEL.search(before)):
        return True
    if _PHRASE_CONTINUATION.match(paragraph, next_end):
        return False
    if abbreviation.lower() in _FINAL_ABBREVIATIONS:
        return not paragraph.startswith(".", next_end)  # "Acme Co. Ltd.", "5 p.m. Jan. 5"
    # A name seldom continues with a plural or an adverb: "in the U.S. Prices rose".
    return bool(_REGION_OBJECT.search(before)) and next_word.endswith(("s", "ly", "People"))
