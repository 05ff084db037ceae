"""SemCor, as Princeton's SGML or as NLTK's XML."""

from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.formats.corpora.detokenization import join_tokens
from kinsense.formats.corpora.keys import escape_key_field, get_file_item, list_data_files
from kinsense.formats.corpora.markup import Element, read_markup
from kinsense.formats.corpora.sense_keys import parse_sense_key, update_sense_keys
from kinsense.formats.corpora.types import AnnotatedDocument, AnnotatedSentence, AnnotatedToken
from kinsense.lexicon.wordnet import WordNet, load_wordnet


def list_semcor_files(path: StrPath) -> list[Path]:
    """List the files at `path`. The root directory excludes brownv, which tags only verbs."""
    path = Path(path)
    if not path.is_dir():
        return [path]
    parts = [path / name for name in ("brown1", "brown2") if (path / name).is_dir()] or [path]
    directories = [part / "tagfiles" if (part / "tagfiles").is_dir() else part for part in parts]
    return [file for directory in directories for file in list_data_files(directory)]


def read_semcor(path: StrPath, *, wordnet: WordNet | None = None) -> list[AnnotatedDocument]:
    """Read SemCor. Instance ids have the form `br-a01.s1.t2`.

    Args:
        path: The root directory (brown1 and brown2), one of its parts, or one file.
        wordnet: The WordNet to which sense keys are updated. By default `load_wordnet()`.

    Returns:
        The documents, with detokenized sentences.

    Raises:
        InputError: `path` contains no SemCor files, or a file is malformed.
    """
    wordnet = wordnet or load_wordnet()
    documents = [
        document for file in list_semcor_files(path) for document in _read_documents(file, wordnet)
    ]
    if not documents:
        raise InputError(f"{path} contains no SemCor files. Pass the parent directory of brown1.")
    return documents


def _read_documents(path: Path, wordnet: WordNet) -> list[AnnotatedDocument]:
    documents = []
    for context in read_markup(path).find("context"):
        name = escape_key_field(context.attributes.get("filename") or get_file_item(path))
        numbered = enumerate(context.find("s"), 1)
        sentences = tuple(
            _parse_sentence(sentence, f"{name}.s{number}", wordnet) for number, sentence in numbered
        )
        documents.append(AnnotatedDocument(name, sentences))
    if not any(document.sentences for document in documents):
        raise InputError(
            f"{path} is not a SemCor file: it has no <context> with <s> elements. "
            "Give one data file, or a directory of SemCor or Senseval-1 files alone."
        )
    return documents


def _parse_sentence(sentence: Element, name: str, wordnet: WordNet) -> AnnotatedSentence:
    words = list(sentence.find("wf", "punc"))
    text, spans = join_tokens([word.text.replace("_", " ") for word in words])
    tokens = []
    for number, (word, (start, end)) in enumerate(zip(words, spans, strict=True), 1):
        # Sense number 0 marks a sense that WordNet has since removed.
        if "lexsn" not in word.attributes or word.attributes.get("wnsn") == "0":
            tokens.append(AnnotatedToken(start, end))
            continue
        lemma, senses = (
            word.require_attribute("lemma").lower(),
            word.require_attribute("lexsn").split(";"),
        )
        answers = update_sense_keys(wordnet, [f"{lemma}%{sense}" for sense in senses])
        if (parsed := parse_sense_key(f"{lemma}%{senses[0]}")) is None:
            raise word.make_error("lexsn is not the end of a sense key. Write it as 1:06:00::.")
        tokens.append(AnnotatedToken(start, end, *parsed, f"{name}.t{number}", answers))
    return AnnotatedSentence(text, tuple(tokens))
