import json
import pickle
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError, StoreError
from kinsense.indexer import CorpusIndex, Source, build_index, resolve_corpora
from kinsense.indexer.metadata import Condition, pack_metadata, unpack_metadata

EXAMPLE_CORPUS = Path(__file__).parents[2] / "docs/examples/news.jsonl"
RECORDS = {
    "news/a.jsonl": [
        {"id": "a", "date": "2016-05-31", "section": "World", "title": "Rain, again", "pages": 9},
        {"id": "b", "date": "2016-06-01", "section": "Sport", "pages": 10},
        {"id": "c", "date": "2017-01-02", "section": "Arts", "source": "Reuters"},
    ],
    "wiki/b.jsonl": [{"id": "d"}, {"id": "a", "date": "2018"}],
}


@pytest.fixture(scope="module")
def index_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("metadata")
    for name, records in RECORDS.items():
        file = directory / "texts" / name
        file.parent.mkdir(parents=True)
        rows = [{**r, "text": f"A bank by the bank in {r['id']} of {file.stem}."} for r in records]
        file.write_text("\n".join(map(json.dumps, rows)))
    return build_index(directory / "texts", directory / "index").path


@pytest.fixture
def index(index_directory):
    return CorpusIndex(index_directory)


def test_hits_have_metadata_even_if_ids_repeat(index):
    hits = {hit.doc: hit for hit in index.sentences("bank")}
    assert hits["a"].metadata == {
        "source": "texts/news",
        "file": "texts/news/a.jsonl",
        "title": "Rain, again",
        "date": "2016-05-31",
        "year": "2016",
        "section": "World",
        "pages": "9",
    }
    assert set(index.metadata_fields) == set(hits["a"].metadata)
    [repeated_id] = set(hits) - set("abcd")
    assert index.get_metadata(repeated_id)["year"] == "2018"
    for hit in hits.values():
        assert index.get_metadata(hit.doc) == index.get_metadata(hit) == hit.metadata
        assert pickle.loads(pickle.dumps(hit)).metadata == hit.metadata
        assert tuple(hit) == (hit.doc, hit.offset, hit.text, hit.spans)
    assert index.read_hits(1, "bank")[0].metadata["section"] == "Sport"
    with pytest.raises(InputError, match="no document with the id 'z'"):
        index.get_metadata("z")


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ("year=2017", "c"),
        ("Year >= 2017", "ac"),
        ("date<2016-06", "a"),
        ("date<=2016-06", "ab"),
        ("date>2016", "ac"),
        ("date=2016", "ab"),
        ("source=news", "ab"),
        ("source=reuters,wiki", "acd"),
        ("file=news/a.jsonl", "abc"),
        ("section=world, ARTS", "ac"),
        ("section!=World,Arts", "abd"),
        ("title=Rain, again", "a"),
        ("pages>9", "b"),
        (["year=2016", "section='Sport'"], "b"),
    ],
)
def test_conditions_restrict_every_query(index, conditions, expected):
    view = index.where(conditions)
    assert "".join(sorted(hit.doc[0] for hit in view.sentences("bank"))) == expected
    assert view.documents == view.count_documents("bank") == len(expected)
    assert view.count("bank") == 2 * view.count("the bank") == 2 * len(expected)
    assert len(view.rank_documents("bank", {"the": 1}, 9)) == len(expected)
    assert (index.documents, index.count("bank")) == (5, 10)


def test_view_is_picklable_and_has_its_own_keys(index):
    view = index.where("year>=2016").where("source=news")
    restored = pickle.loads(pickle.dumps(view))
    assert list(restored.sentences("bank")) == list(view.sentences("bank"))
    assert restored.conditions == ("year>=2016", "source=news") and restored.documents == 2
    views = [index, view, index.where("year=2017")]
    assert len({v.fingerprint for v in views}) == len({v.generation for v in views}) == 3
    assert index.where([]) is index
    assert [name for name in "abcz" if view.has_document(name)] == ["a", "b"]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ("yaer=2017", "no metadata field 'yaer'. Its fields are year, "),
        ("year", "quote a condition"),
        ("year=", "Invalid condition"),
        ("year=>2017", "Invalid condition"),
        ("date<06/01/2016", "a date as in"),
        ("date<20160601", "a date as in"),
        ("year=1999", "'year=1999'. Frequent values of year: '2016', '2017', '2018'"),
        (["year=2016", "year=2017"], "satisfies all of"),
    ],
)
def test_invalid_conditions_name_the_cause(index, conditions, message):
    with pytest.raises(InputError, match=message):
        index.where(conditions)


def test_source_is_the_corpus_name_or_file_stem(tmp_path):
    for name in ("one.v2.jsonl", "two.jsonl"):
        (tmp_path / name).write_text(json.dumps({"id": name[:3], "text": f"Bank {name}."}))
    (tmp_path / "corpora.toml").write_text('[wire]\npaths = ["two.jsonl"]')
    [named] = resolve_corpora(["wire"], tmp_path / "corpora.toml").sources
    report = build_index([Source(tmp_path / "one.v2.jsonl"), named], tmp_path / "index")
    index = CorpusIndex(report.path)
    assert [index.get_metadata(name)["source"] for name in ("one", "two")] == ["one.v2", "wire"]


def test_newswire_keeps_headline_and_date(tmp_path):
    (tmp_path / "APW").write_text(
        "<DOC>\n<DOCNO> APW1 </DOCNO>\n<DATE_TIME> 06/21/1998 00:02:00 </DATE_TIME>\n"
        "<BODY><HEADLINE>\nBank shuts\n</HEADLINE><TEXT>A bank shut.</TEXT></BODY>\n</DOC>\n"
    )
    index = CorpusIndex(build_index(tmp_path / "APW", tmp_path / "index").path)
    [hit] = index.where("date=1998-06").sentences("bank")
    assert (hit.metadata["title"], hit.metadata["year"]) == ("Bank shuts", "1998")


def test_metadata_change_gives_a_new_generation(tmp_path):
    def index_with(section):
        (tmp_path / "a.jsonl").write_text(json.dumps({"text": "A bank.", "section": section}))
        return CorpusIndex(build_index(tmp_path / "a.jsonl", tmp_path / "index").path)

    first, second = index_with("x"), index_with("y")
    assert first.fingerprint == second.fingerprint and first.generation != second.generation
    assert next(second.sentences("bank")).metadata["section"] == "y"


def test_format_1_index_opens_and_says_how_to_add_metadata(format_1_index, get_index_state):
    old = CorpusIndex(format_1_index)
    hits = list(old.sentences("plant"))
    assert hits[0].metadata == {} and old.metadata_fields == old.resolve_fields([]) == []
    for call in (old.where, old.get_metadata, old.resolve_fields):
        with pytest.raises(StoreError, match=r"version 1.*kinsense index news\.jsonl --index"):
            call("year=2017")
    report = build_index(EXAMPLE_CORPUS, format_1_index)
    assert (report.fingerprint, report.documents_added) == (old.fingerprint, 0)
    assert list(CorpusIndex(format_1_index).where("source=news").sentences("plant")) == hits
    assert len(list(format_1_index.glob("text/*.txt"))) == 1


@given(st.dictionaries(st.text(), st.text()), st.integers(0))
def test_metadata_round_trips_on_one_checksummed_line(metadata, position):
    line = pack_metadata(metadata)
    assert unpack_metadata(line) == metadata and len(line.splitlines()) == 1
    damaged = bytearray(line)
    damaged[position % (len(line) - 1)] ^= 1
    assert unpack_metadata(bytes(damaged)) is None


def test_unpaired_surrogate_is_replaced():
    assert unpack_metadata(pack_metadata({"title": "a\ud800"})) == {"title": "a?"}


dates = st.dates(date(2015, 1, 1), date(2017, 12, 31))


@given(dates, dates, st.integers(1, 3))
def test_date_conditions_compare_periods(value, operand, precision):
    text = "-".join(operand.isoformat().split("-")[:precision])
    left, right = value.timetuple()[:precision], operand.timetuple()[:precision]
    expected = {"<": left < right, ">=": left >= right, ">": left > right, "=": left == right}
    for symbol, is_match in expected.items():
        assert Condition.parse(f"date{symbol}{text}", ["date"]).matches(str(value)) == is_match
