"""The Lucene index as other programs see it."""

from kinsense.indexer import build_index
from kinsense.indexer.lucene.jvm import load_java_class


def test_term_beyond_lucenes_length_limit_does_not_fail_the_build(make_index):
    assert make_index(f"A bank {'x' * 40_000} shut.", "語" * 40_000).count(["bank", "shut"]) == 2


def test_stock_searcher_needs_an_analyzer_without_stemming(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": "a", "text": "The President spoke."}\n{"id": "b", "text": "Judges preside."}'
    )
    index_directory = build_index(tmp_path / "a.jsonl", tmp_path / "index").path
    # The classes behind pyserini's LuceneSearcher and get_lucene_analyzer, whose import takes
    # seconds. benchmarks/indexing.py runs the Python form.
    searcher = load_java_class("io.anserini.search.SimpleSearcher")(str(index_directory))
    assert list(searcher.search("President", 10)) == []
    no_stop_words = load_java_class(".analysis.CharArraySet").EMPTY_SET
    analyzers = load_java_class("io.anserini.analysis.DefaultEnglishAnalyzer")
    searcher.set_analyzer(analyzers.newNonStemmingInstance(no_stop_words))
    assert [hit.docid for hit in searcher.search("President", 10)] == ["a"]
    searcher.close()
