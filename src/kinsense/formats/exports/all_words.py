"""All-words corpora: Raganato's XML with its key, and CoNLL-U."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kinsense.formats.corpora.keys import escape_key_field
from kinsense.formats.exports.xml_syntax import DECLARATION, escape_text, format_start_tag
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.pos_tagger import wordnet_pos

_OPEN_CLASSES = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
# Petrov, Das and McDonald's universal tags, which Raganato's files use.
_CLOSED_CLASSES = {
    **dict.fromkeys(("DT", "EX", "PDT", "WDT"), "DET"),
    **dict.fromkeys(("PRP", "PRP$", "WP", "WP$"), "PRON"),
    **dict.fromkeys(("POS", "RP", "TO"), "PRT"),
    **dict.fromkeys(("FW", "LS", "SYM", "UH", "ADD", "AFX", "XX"), "X"),
    **{"CC": "CONJ", "CD": "NUM", "IN": "ADP", "MD": "VERB", "WRB": "ADV"},
}
# The Penn tags for which Universal Dependencies differs from those, apart from punctuation.
_UD_CLASSES = {
    **dict.fromkeys(("NNP", "NNPS"), "PROPN"),
    **dict.fromkeys(("POS", "TO"), "PART"),
    **dict.fromkeys(("SYM", "$", "#"), "SYM"),
    **{"CC": "CCONJ", "EX": "PRON", "MD": "AUX", "RP": "ADP", "UH": "INTJ"},
}
_WHITESPACE = re.compile(r"[\s\x00-\x1f]+")
# Parsers differ on names outside ASCII, and those that start with "xml" are reserved.
_INVALID_NAME_CHARACTER = re.compile(r"[^\w.-]|^(?=[\d.-]|xml|$)", re.ASCII | re.IGNORECASE)


class Word(NamedTuple):
    """A word, a multiword expression or a punctuation mark.

    Attributes:
        start: The start offset in the sentence's text.
        end: The exclusive end offset.
        lemma: The lemma, with underscores for spaces.
        pos: `n`, `v`, `a` or `r`, or None for a closed class.
        tag: The Penn tag, if known.
        sense: The sense key or custom id, if the word is an instance.
        attributes: Further annotations, by lower-case name.
    """

    start: int
    end: int
    lemma: str
    pos: str | None
    tag: str | None = None
    sense: str | None = None
    attributes: Mapping[str, str] = {}


class ExportedSentence(NamedTuple):
    """A sentence with all its words. `spans` locates each word in the source, if that is known."""

    text: str
    words: Sequence[Word]
    spans: Sequence[Sequence[int]] | None = None


class ExportedDocument(NamedTuple):
    """A document's metadata, and its sentences, which are consumed once."""

    attributes: Mapping[str, str]
    sentences: Iterable[ExportedSentence]


def add_context_words(
    text: str, tokens: Sequence[tuple[int, int, str]], instances: Sequence[Word], wordnet: WordNet
) -> list[Word]:
    """Return all the words of a sentence, in order.

    Args:
        text: The sentence.
        tokens: Its `(start, end, Penn tag)` triples. They are clipped to exclude `instances`.
        instances: The sense-tagged words, in order and disjoint.
        wordnet: Lemmatizes the other words.
    """
    words = []
    token_index, position = 0, 0
    for instance in (*instances, Word(len(text), len(text), "", None)):
        instance_tag = None
        while token_index < len(tokens) and tokens[token_index][0] < instance.end:
            start, end, tag = tokens[token_index]
            if (span := (max(start, position), min(end, instance.start)))[0] < span[1]:
                words.append(_make_context_word(text, *span, tag, wordnet))
            if end > instance.start and wordnet_pos(tag) == instance.pos:
                instance_tag = tag
            if end > instance.end:
                break
            token_index += 1
        words.append(instance._replace(tag=instance_tag))
        position = instance.end
    return words[:-1]


def _make_context_word(text: str, start: int, end: int, tag: str, wordnet: WordNet) -> Word:
    form, pos = text[start:end], wordnet_pos(tag)
    lemmas = wordnet.get_base_forms(form, pos) if pos else []
    # With an inflected tag, prefer the base form `see` to the lemma `saw`.
    is_inflected = len(tag) > 2 and tag not in ("NNP", "VBP")
    lemmas = (lemmas[1:] if is_inflected else []) or lemmas or [form.lower()]
    return Word(start, end, lemmas[0], pos, tag)


def write_raganato(
    path: Path, key_path: Path, documents: Iterable[ExportedDocument], header: str
) -> None:
    """Stream documents to Raganato's XML, and their senses to its key."""
    with (
        path.open("w", encoding="utf-8", newline="\n") as stream,
        key_path.open("w", encoding="utf-8", newline="\n") as key,
    ):
        corpus = format_start_tag("corpus", lang="en", source="kinsense", kinsense=header)
        stream.write(f"{DECLARATION}{corpus}\n")
        for document_index, document in enumerate(documents):
            attributes = {"id": f"d{document_index:03d}"}
            for name, value in document.attributes.items():
                name = _INVALID_NAME_CHARACTER.sub("_", name)
                while name in attributes:
                    name += "_"
                attributes[name] = value
            stream.write(f"{format_start_tag('text', **attributes)}\n")
            for sentence_index, sentence in enumerate(document.sentences):
                sentence_id = f"{attributes['id']}.s{sentence_index:03d}"
                markup, key_lines = _format_xml_sentence(sentence_id, sentence)
                stream.write(markup)
                key.write(key_lines)
            stream.write("</text>\n")
        stream.write("</corpus>\n")


def _format_xml_sentence(sentence_id: str, sentence: ExportedSentence) -> tuple[str, str]:
    """Return the `<sentence>` element, and its lines of the key."""
    lines = [format_start_tag("sentence", id=sentence_id, text=sentence.text)]
    key_lines: list[str] = []
    for index, word in enumerate(sentence.words):
        name, attributes = "wf", {"lemma": word.lemma, "pos": _get_universal_tag(word)}
        if word.sense is not None:
            name, instance_id = "instance", f"{sentence_id}.t{len(key_lines):03d}"
            attributes = {"id": instance_id, **attributes}
            if sentence.spans:
                attributes["start"], attributes["end"] = map(str, sentence.spans[index])
            key_lines.append(f"{instance_id} {escape_key_field(word.sense)}\n")
        form = escape_text(_collapse_whitespace(sentence.text[word.start : word.end]))
        lines.append(f"{format_start_tag(name, **attributes, **word.attributes)}{form}</{name}>")
    return "\n".join([*lines, "</sentence>\n"]), "".join(key_lines)


def _get_universal_tag(word: Word) -> str:
    return _OPEN_CLASSES[word.pos] if word.pos else _CLOSED_CLASSES.get(word.tag or "", ".")


def format_conllu(documents: Iterable[ExportedDocument], header: str) -> Iterator[str]:
    """Yield each sentence as CoNLL-U, with its senses in the MISC column and no dependencies.

    A document's `id` attribute is its `# newdoc id`, and the others are `# meta::` comments.
    """
    comments = {"kinsense": header}
    for document_index, document in enumerate(documents):
        for sentence_index, sentence in enumerate(document.sentences):
            if sentence_index == 0:
                for name, value in document.attributes.items():
                    comments["newdoc id" if name == "id" else f"meta::{name}"] = value
            comments["sent_id"] = f"d{document_index:03d}.s{sentence_index:03d}"
            comments["text"] = sentence.text
            lines = [
                _collapse_whitespace(f"# {name} = {value}") for name, value in comments.items()
            ]
            lines += [_format_conllu_word(sentence, index) for index in range(len(sentence.words))]
            yield "\n".join([*lines, "\n"])
            comments = {}


def _format_conllu_word(sentence: ExportedSentence, index: int) -> str:
    word = sentence.words[index]
    misc = {"Sense": word.sense} if word.sense else {}
    misc.update((name.capitalize(), value) for name, value in word.attributes.items())
    if index + 1 < len(sentence.words) and sentence.words[index + 1].start == word.end:
        misc["SpaceAfter"] = "No"
    if sentence.spans:
        misc["TokenRange"] = ":".join(map(str, sentence.spans[index]))
    upos = _UD_CLASSES.get(word.tag or "") or _get_universal_tag(word).replace(".", "PUNCT")
    form, lemma, annotations = (
        _collapse_whitespace(value) or "_"
        for value in (
            sentence.text[word.start : word.end],
            word.lemma,
            "|".join(f"{name}={value}".replace("|", r"\p") for name, value in misc.items()),
        )
    )
    return f"{index + 1}\t{form}\t{lemma}\t{upos}\t{word.tag or '_'}\t_\t_\t_\t_\t{annotations}"


def _collapse_whitespace(text: str) -> str:
    return _WHITESPACE.sub(" ", text).strip()
