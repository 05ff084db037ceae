"""A synthetic corpus in AQUAINT's format, sampled from the sentences of the shared corpora.

`python -m benchmarks.newswire CORPORA OUTPUT_DIRECTORY DOCUMENT_COUNT`. A million documents take
3 GB. Unlike a real corpus's, the vocabulary is bounded by that of the source.
"""

import html
import random
import re
import sys
from pathlib import Path

from kinsense.indexer.documents import Document
from kinsense.indexer.readers.dispatch import read_documents
from kinsense.indexer.sources import Source, find_files
from kinsense.text.sentences import sentence_spans

_DOCUMENTS_PER_FILE = 300
_SOURCE_SENTENCE_COUNT = 1_500_000
_WRAPPED_LINE = re.compile(r"(.{1,68})(?: |$)")
_DOCUMENT_TEMPLATE = """<DOC>
<DOCNO> GEN{number:08d} </DOCNO>
<DOCTYPE> NEWS STORY </DOCTYPE>
<DATE_TIME> 1999-01-01 00:00 </DATE_TIME>
<HEADER>
A{number} &Cx1f; wire
</HEADER>
<BODY>
<SLUG> BC-STORY-{number} </SLUG>
<HEADLINE>
STORY {number}
</HEADLINE>
<TEXT>
{paragraphs}</TEXT>
</BODY>
<TRAILER>
GEN-01-01-99 0000EST &QL;
</TRAILER>
</DOC>
"""


def generate_corpus(corpora: Path, output_directory: Path, document_count: int) -> None:
    """Write the SGML files. A smaller corpus is a prefix of a larger one."""
    paragraphs = _load_paragraphs(corpora)
    rng = random.Random(0)
    for start_index in range(0, document_count, _DOCUMENTS_PER_FILE):
        stories = [
            _DOCUMENT_TEMPLATE.format(
                number=number,
                paragraphs="".join(rng.choices(paragraphs, k=rng.randint(6, 33))),
            )
            for number in range(start_index, min(document_count, start_index + _DOCUMENTS_PER_FILE))
        ]
        file = output_directory / f"{start_index // 100_000:02d}" / f"{start_index:08d}_GEN"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(stories), encoding="utf-8")


def _load_paragraphs(corpora: Path) -> list[str]:
    """Return one-sentence paragraphs in newswire typography, drawn equally from each file."""
    files = find_files([Source(corpora)], corpora / "no index")
    paragraphs: list[str] = []
    for file_number, file in enumerate(files, 1):
        for record in read_documents(file):
            if len(paragraphs) >= _SOURCE_SENTENCE_COUNT * file_number // len(files):
                break
            if isinstance(record, Document):
                sentences = (record.text[start:end] for start, end in sentence_spans(record.text))
                paragraphs += map(_format_paragraph, sentences)
    return paragraphs


def _format_paragraph(sentence: str) -> str:
    text = html.escape(" ".join(sentence.split()), quote=False).replace("&amp;", "&AMP;")
    for character, replacement in (("“", "``"), ("”", "''"), ("’", "'"), ("—", " _ ")):
        text = text.replace(character, replacement)
    return "<P>\n   " + "\n".join(_WRAPPED_LINE.findall(text)) + "\n</P>\n"


if __name__ == "__main__":
    generate_corpus(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
