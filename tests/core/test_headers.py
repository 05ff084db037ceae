import orjson
import pytest

from kinsense.core import StoreError
from kinsense.core.io.headers import check_wordnet, get_wordnet_fields, make_header, parse_header


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (orjson.dumps(make_header("model", 2)), "model format version 2"),
        (orjson.dumps(make_header("index", 1)), "is a kinsense index"),
        (b"{", "damaged"),
    ],
)
def test_parse_header_rejects_incompatible_artifacts(data, message):
    with pytest.raises(StoreError, match=message):
        parse_header(data, "artifact", "model", 1)


def test_check_wordnet_rejects_version_mismatch(wordnet):
    with pytest.raises(StoreError, match=r"WordNet 3\.1, but WordNet 3\.0"):
        check_wordnet({"wordnet": "3.1"}, "artifact", wordnet)


def test_check_wordnet_compares_the_fingerprint_if_it_is_recorded(wordnet):
    check_wordnet({"wordnet": "3.0"}, "artifact", wordnet)
    check_wordnet(fields := get_wordnet_fields(wordnet), "artifact", wordnet)
    with pytest.raises(StoreError, match=r"another edition of WordNet 3\.0"):
        check_wordnet({**fields, "wordnet_fingerprint": "0" * 16}, "artifact", wordnet)
