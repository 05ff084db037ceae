"""All-words data in the XML of Raganato, Camacho-Collados and Navigli (2017)."""

from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name
from kinsense.formats.corpora.detokenization import join_tokens
from kinsense.formats.corpora.keys import AnswerKey, escape_key_field, read_key
from kinsense.formats.corpora.markup import Element, read_markup
from kinsense.formats.corpora.types import AnnotatedDocument, AnnotatedSentence, AnnotatedToken
from kinsense.lexicon.wordnet import WordNet

# Universal tags, WordNet's and SemEval's letters, and Penn tags.
_POS_TAGS = {
    "n": "NOUN PROPN N NN NNS NNP NNPS",
    "v": "VERB V VB VBD VBG VBN VBP VBZ",
    "a": "ADJ ADJECTIVE A S J JJ JJR JJS",
    "r": "ADV ADVERB R RB RBR RBS",
}
_PARTS_OF_SPEECH = {tag: pos for pos, tags in _POS_TAGS.items() for tag in tags.split()}


def read_raganato(
    path: StrPath, key: StrPath | None = None, *, wordnet: WordNet | None = None
) -> list[AnnotatedDocument]:
    """Read an all-words corpus in Raganato's XML.

    Args:
        path: A `NAME.data.xml` file.
        key: The gold key. By default `NAME.gold.key.txt` in the same directory, if it exists.
        wordnet: The WordNet to which sense keys are updated. By default `load_wordnet()`.

    Returns:
        The documents, with detokenized sentences.

    Raises:
        InputError: The file is malformed, has no instances, or does not match the key.
    """
    name, suffix, _ = Path(path).name.partition(".data.xml")
    default_key = Path(path).parent / f"{name}.gold.key.txt"
    key = key or (default_key if suffix and default_key.is_file() else None)
    answers = (
        {
            ("", instance_id): senses
            for (_, instance_id), senses in read_key(key, wordnet=wordnet).items()
        }
        if key
        else {}
    )
    file = read_markup(path)
    seen_ids: set[str] = set()
    documents = [
        AnnotatedDocument(
            text.attributes.get("id", ""),
            tuple(
                _parse_sentence(sentence, answers, seen_ids) for sentence in text.find("sentence")
            ),
        )
        for corpus in file.find("corpus")
        for text in corpus.find("text")
    ]
    if not seen_ids:
        raise InputError(
            f"{get_display_name(path)} contains no instances. Expected all-words XML with "
            "<corpus>, <text>, <sentence> and <instance> elements."
        )
    file.check_element_count("instance", len(seen_ids), "<text> and <sentence>")
    if key and not any(("", instance_id) in answers for instance_id in seen_ids):
        raise InputError(f"{key} answers no instance of {path}. Pass the matching key.")
    return documents


def _parse_sentence(sentence: Element, answers: AnswerKey, seen_ids: set[str]) -> AnnotatedSentence:
    words = list(sentence.find("wf", "instance"))
    text, spans = join_tokens([word.text for word in words])
    tokens = []
    for word, (start, end) in zip(words, spans, strict=True):
        pos = _PARTS_OF_SPEECH.get(word.attributes.get("pos", "").strip().upper())
        if word.name == "wf":
            tokens.append(AnnotatedToken(start, end, word.attributes.get("lemma"), pos))
            continue
        instance_id = escape_key_field(word.require_attribute("id"))
        if instance_id in seen_ids:
            raise word.make_error(f"the id {instance_id} is used twice. Ids must be unique.")
        if pos is None or start == end:
            raise word.make_error(
                f"{instance_id} needs a word, and a pos of NOUN, VERB, ADJ, ADV, n, v, a or r."
            )
        seen_ids.add(instance_id)
        senses = tuple(answers.get(("", instance_id), ()))
        tokens.append(
            AnnotatedToken(start, end, word.require_attribute("lemma"), pos, instance_id, senses)
        )
    return AnnotatedSentence(text, tuple(tokens))
