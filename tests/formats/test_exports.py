"""Each export is loaded by its target program."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from kinsense.core import InputError
from kinsense.formats import Dataset, Row, dataset_header, read_lexical_sample, read_raganato

WEKA = Path("/usr/share/java/weka.jar")
TEXTS = [
    'The bank\'s "café" <opened> at 5% & {more}, \\n 🙂?',
    "Banks fail.",
    "A  bank-like   shed stood by",
    "They saw the bank",
]
SENSES = ["bank%1:14:00::", "bank%1:17:01::"] * 2
FORMS = ["bank", "Banks", "bank", "bank"]


@pytest.fixture
def export_dataset(tmp_path):
    def save(suffix):
        starts = [text.index(form) for text, form in zip(TEXTS, FORMS, strict=True)]
        rows = [
            Row(f"r{n}", "own", "bank", "n", SENSES[n], TEXTS[n], start, start + len(FORMS[n]))
            for n, start in enumerate(starts)
        ]
        Dataset(rows, dataset_header(wordnet="3.0")).save(tmp_path / f"d.{suffix}")
        return tmp_path / f"d.{suffix}"

    return save


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("jsonl", lambda path: pd.read_json(path, lines=True)),
        ("parquet", pd.read_parquet),
        ("csv", pd.read_csv),
    ],
)
def test_pandas(export_dataset, suffix, read):
    frame = read(export_dataset(suffix))
    assert (list(frame.text), list(frame.sense), frame.id[0]) == (TEXTS, SENSES, "r0")
    assert [row.text[row.start : row.end] for row in frame.itertuples()] == FORMS


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv"])
def test_hugging_face_datasets(export_dataset, tmp_path, suffix):
    import datasets

    read = getattr(datasets.Dataset, f"from_{suffix.removesuffix('l')}")
    # In small chunks, as a large file is read: later ones lack the header's field.
    options = {"chunksize": 300} if suffix == "jsonl" else {}
    loaded = read(str(export_dataset(suffix)), cache_dir=str(tmp_path / "cache"), **options)
    assert (list(loaded["text"]), list(loaded["sense"])) == (TEXTS, SENSES)


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="needs Debian's weka")
def test_weka(export_dataset):
    def run_weka(*arguments):
        command = ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, *arguments]
        return subprocess.check_output(command, encoding="utf-8", stderr=subprocess.DEVNULL)

    path = export_dataset("arff")
    xrff = path.with_suffix(".xrff")
    run_weka("weka.core.converters.XRFFSaver", "-i", path, "-o", xrff)
    rows = ElementTree.fromstring(xrff.read_text(encoding="utf-8")).iter("instance")
    assert [(row[1].text, row[-1].text) for row in rows] == list(zip(TEXTS, SENSES, strict=True))
    report = run_weka(
        *("weka.classifiers.meta.FilteredClassifier", "-t", path, "-T", path),
        *("-F", "weka.filters.unsupervised.attribute.Remove -R 1-5"),
        *("-W", "weka.classifiers.lazy.IBk"),
    )
    assert "Correctly Classified Instances 4" in " ".join(report.split())


def test_nltks_senseval_reader(export_dataset, monkeypatch):
    import nltk
    from nltk.corpus.reader import SensevalCorpusReader

    path = export_dataset("xml")
    monkeypatch.setattr(nltk.data, "path", [str(path.parent)])
    instances = list(SensevalCorpusReader(str(path.parent), [path.name]).instances())
    assert [(i.word, *i.senses) for i in instances] == [("bank.n", sense) for sense in SENSES]
    assert [i.context[i.position] for i in instances] == FORMS
    assert ["".join(i.context) for i in instances] == ["".join(text.split()) for text in TEXTS]
    contexts = ElementTree.parse(path).iter("context")
    assert ["".join(context.itertext()).strip() for context in contexts] == TEXTS
    assert [instance.answers[0] for instance in read_lexical_sample(path)] == SENSES


def test_raganato(export_dataset):
    path = export_dataset("data.xml")
    sentences = [sentence for document in read_raganato(path) for sentence in document.sentences]
    targets = [(s.text[t.start : t.end], *t.answers) for s in sentences for t in s.tokens if t.id]
    assert targets == list(zip(FORMS, SENSES, strict=True))
    elements = list(ElementTree.parse(path).iter("sentence"))
    assert [element.get("text") for element in elements] == TEXTS
    assert ["".join(w.text for w in e) for e in elements] == ["".join(t.split()) for t in TEXTS]
    assert [word.get("lemma") for word in elements[-1]] == ["they", "see", "the", "bank"]


def test_spacy(export_dataset):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    docs = list(DocBin().from_disk(export_dataset("spacy")).get_docs(Vocab()))
    assert [doc.text for doc in docs] == TEXTS
    spans = [(span.text, span.label_) for doc in docs for span in doc.spans["sc"]]
    assert spans == list(zip(FORMS, SENSES, strict=True))
    assert json.loads(docs[0].user_data["kinsense"])["wordnet"] == "3.0"


def test_spacy_export_equals_docbin_add(tmp_path):
    import spacy
    from spacy.tokens import Doc, DocBin, Span

    nlp = spacy.blank("en")
    parts = [
        ("I can't pay $5,000 (U.S.) to the ", "river bank ", "at http://a.org/x, Mr. Li's :)"),
        ("", "Banks", "-to-be  cannot\ngo 🙂"),
        ("A non", "bank", ""),
    ]
    expected, rows = DocBin(attrs=["ORTH"], store_user_data=True), []
    for left, target, right in parts:
        end = len(left + target.rstrip())
        rows.append(Row("r", "own", "bank", "n", "a b", left + target + right, len(left), end))
        tokens = [token for part in (left, target, right) for token in nlp(part)]
        doc = Doc(nlp.vocab, [t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
        doc.spans["sc"] = [Span(doc, len(nlp(left)), len(nlp(left)) + len(nlp(target)), "a b")]
        expected.add(doc)
    Dataset(rows).save(tmp_path / "d.spacy")
    actual = DocBin().from_disk(tmp_path / "d.spacy")
    for name in ("tokens", "spaces"):
        assert [a.tolist() for a in getattr(actual, name)] == [
            a.tolist() for a in getattr(expected, name)
        ]
    for name in ("span_groups", "flags", "cats"):
        assert getattr(actual, name) == getattr(expected, name)


def test_exports_hold_metadata(tmp_path):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    metadata = {"title": 'A "<b>" it\'s', "year": "2017"}
    rows = [
        Row(f"r{n}", "own", "bank", "n", SENSES[0], "A bank.", 2, 6, metadata=row_metadata)
        for n, row_metadata in enumerate([None, metadata])
    ]
    for suffix in ("xml", "data.xml", "arff", "spacy", "parquet"):
        Dataset(rows).save(tmp_path / f"d.{suffix}")
    for name, tag in (("d.xml", "instance"), ("d.data.xml", "text")):
        elements = ElementTree.parse(tmp_path / name).iter(tag)
        assert [json.loads(e.get("metadata", "null")) for e in elements] == [None, metadata]
    docs = DocBin().from_disk(tmp_path / "d.spacy").get_docs(Vocab())
    assert [doc.user_data.get("metadata") for doc in docs] == [None, metadata]
    assert pd.read_parquet(tmp_path / "d.parquet").metadata[1] == metadata
    assert Dataset(rows).to_frame()["metadata.year"][1] == "2017"
    lines = (tmp_path / "d.arff").read_text().splitlines()
    assert "@attribute 'metadata.year' string" in lines
    assert lines[-2].endswith(f",?,?,'{SENSES[0]}'")
    assert lines[-1].endswith(f""",'A "<b>" it\\'s','2017','{SENSES[0]}'""")


def test_unknown_suffix_error_lists_valid_suffixes(export_dataset):
    with pytest.raises(InputError, match=r"\.jsonl, \.parquet"):
        export_dataset("xlsx")
