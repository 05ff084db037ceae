import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.classifier import Model, Query, load_model, train
from kinsense.core import StoreError, UnknownWordError
from kinsense.formats import Occurrence

RIVER_SENSE, FINANCE_SENSE = "bank%1:17:01::", "bank%1:14:00::"


def test_predict_finds_inflected_nouns_and_skips_verbs(model):
    text = "They bank online. The muddy BANKS of the river are near an embankment."
    [prediction] = model.predict(text)
    assert (text[prediction.start : prediction.end], prediction.sense) == ("BANKS", RIVER_SENSE)
    assert prediction.sentence == "The muddy BANKS of the river are near an embankment."
    assert prediction.gloss.startswith("sloping land")


def test_each_mention_selects_the_entry_of_its_pos(model):
    merged = Model.merge([model, train(method="first-sense", entries=["bank.v", "art gallery"])])
    predictions = merged(
        "They bank at a small bank near two art\ngalleries and have done so for years."
    )
    assert [(p.word, p.pos) for p in predictions] == [
        ("bank", "v"),
        ("bank", "n"),
        ("art_gallery", "n"),
    ]


def test_explicit_span_is_predicted_regardless_of_pos(model):
    [verb] = model.predict(Occurrence("They bank online.", 5, 9))
    [misspelled] = model.predict(Query("A bnak lent money.", (2, 6), "bank"))
    assert (verb.form, misspelled.form, misspelled.sense) == ("bank", "bnak", FINANCE_SENSE)
    assert model.predict(Occurrence("They bank online.", 0, 4)) == []
    with pytest.raises(UnknownWordError, match=r"It has bank\.n"):
        model.answer("river", ["A river."])


def test_model_abstains_below_min_confidence(model):
    [accepted] = model("A bank lent money.")
    [abstained] = model("A bank lent money.", min_confidence=accepted.probability + 1e-6)
    assert (abstained.sense, abstained.abstained, abstained.probability) == (
        None,
        True,
        accepted.probability,
    )
    assert model("A bank lent money.", min_confidence=accepted.probability) == [accepted]


@given(
    st.lists(st.sampled_from(["the bank", "Banks", ". ", "\n", " ", "İ", "🙂", "'", "\0", "\t"]))
)
def test_spans_match_the_target_in_arbitrary_text(model, fragments):
    text = "".join(fragments)
    assert all(text[p.start : p.end].lower() in ("bank", "banks") for p in model(text))


def test_pipe_reads_lazily_and_equals_predict(model):
    texts = ["A bank lent money.", "", "The bank of the river."]
    source = iter(texts * 10)
    results = model.pipe(source, batch_size=3)
    assert [next(results) for _ in texts] == [model(text) for text in texts]
    assert len(list(source)) == 27


def test_serialization_is_deterministic(model_file, tmp_path):
    load_model(model_file).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model_file.read_bytes()


def rewrite_model_file(model_file, target, modify_header, arrays=None):
    with (
        zipfile.ZipFile(model_file) as source_archive,
        zipfile.ZipFile(target, "w") as target_archive,
    ):
        header = json.loads(source_archive.read("model.json"))
        modify_header(header)
        target_archive.writestr("model.json", json.dumps(header))
        target_archive.writestr("0.npz", arrays or source_archive.read("0.npz"))
    return target


@pytest.mark.parametrize(
    ("modify_header", "message"),
    [
        (lambda header: header.update(format_version=99), "format version 99"),
        (lambda header: header.update(wordnet="1.7"), r"WordNet 1\.7"),
        (lambda header: header.pop("words"), "damaged"),
        (lambda header: header["words"][0].update(estimator="Popen"), "damaged"),
    ],
)
def test_load_model_rejects_incompatible_headers(model_file, tmp_path, modify_header, message):
    with pytest.raises(StoreError, match=message):
        load_model(rewrite_model_file(model_file, tmp_path / "m", modify_header))("The bank.")


def test_load_model_rejects_pickled_arrays(model_file, tmp_path):
    arrays = io.BytesIO()
    np.savez(arrays, classes=np.array([{}], dtype=object))
    with pytest.raises(StoreError, match="damaged"):
        load_model(rewrite_model_file(model_file, tmp_path / "m", dict, arrays.getvalue()))(
            "The bank."
        )


@given(st.data())
def test_corruption_is_rejected_or_has_no_effect(model, model_file, data):
    content = bytearray(model_file.read_bytes())
    offset = data.draw(st.integers(0, len(content) - 1))
    content[offset] ^= data.draw(st.integers(1, 255))
    corrupt_path = model_file.with_name("damaged")
    corrupt_path.write_bytes(content[: offset if data.draw(st.booleans()) else None])
    try:
        loaded = load_model(corrupt_path)
    except StoreError as error:
        assert str(corrupt_path) in str(error)
    else:
        assert loaded("The bank of the river.") == model("The bank of the river.")


@pytest.mark.parametrize("word", [None, "bank"])
@pytest.mark.parametrize(
    ("pos", "expected"), [(None, ["v", "n"]), ("v", ["v"]), ("Noun", ["n"]), ("r", [])]
)
def test_query_pos_restricts_the_entries(word, pos, expected):
    model = train(method="first-sense", entries=["bank.n", "bank.v"])
    predictions = model.predict(Query("They bank at a small bank.", word=word, pos=pos))
    assert [prediction.pos for prediction in predictions] == expected
