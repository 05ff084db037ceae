"""Dataset exports, and the `.spacy` export against `DocBin.add`, as release 0.1.0 used it."""

from collections.abc import Iterator
from itertools import islice

import orjson

from benchmarks.harness import Context, Measurement
from benchmarks.tag import parse_reported_timing
from kinsense.indexer import CorpusIndex

ROW_COUNT = 10_000
WORDS = ["year", "people", "state", "company"]
_SCRIPT_PREAMBLE = """
import json, sys, time
from pathlib import Path
import pyarrow.parquet, spacy
from kinsense.formats import Row, write_rows
rows = [Row(*values) for values in json.loads(Path(sys.argv[1]).read_bytes())]
start = time.process_time()
"""
_REPORT_TIMING = "print(len(rows), time.process_time() - start)"
_EXPORT_SCRIPT = f"{_SCRIPT_PREAMBLE}write_rows(sys.argv[2], rows)\n{_REPORT_TIMING}"
_BASELINE_SCRIPT = f"""{_SCRIPT_PREAMBLE}
from spacy.tokens import Doc, DocBin, Span
nlp, docs = spacy.blank("en"), DocBin(attrs=["ORTH"], store_user_data=True)
for row in rows:
    end = row.end + row.text.startswith(" ", row.end)
    parts = row.text[: row.start], row.text[row.start : end], row.text[end:]
    left, target, right = map(nlp.make_doc, parts)
    tokens = [*left, *target, *right]
    doc = Doc(nlp.vocab, [t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
    doc.spans["sc"] = [Span(doc, len(left), len(left) + len(target), label=row.sense)]
    for name in ("id", "kind", "word", "pos", "doc", "confidence"):
        doc.user_data[name] = getattr(row, name)
    docs.add(doc)
docs.to_disk("baseline.spacy")
{_REPORT_TIMING}
"""


def run(context: Context) -> Iterator[Measurement]:
    hits = islice(CorpusIndex(context.index).sentences(WORDS), ROW_COUNT)
    rows = [
        (str(number), "own", "word", "n", f"sense{number % 4}", hit.text, *hit.spans[0])
        for number, hit in enumerate(hits)
    ]
    (path := context.scratch_directory / "rows.json").write_bytes(orjson.dumps(rows))
    baseline, _ = parse_reported_timing(context.time_python(_BASELINE_SCRIPT, path))
    for suffix in (".spacy", ".jsonl", ".csv", ".parquet", ".xml"):
        timing = parse_reported_timing(context.time_python(_EXPORT_SCRIPT, path, f"data{suffix}"))
        comparison = (baseline, "`DocBin.add`", len(rows), 3) if suffix == ".spacy" else ()
        yield Measurement(f"`{suffix}` export, imports excluded", *timing, "rows", *comparison)
