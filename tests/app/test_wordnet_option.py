"""`--wordnet` with a tiny database, whose target words are absent from WordNet 3.0."""

import json
import os
import shlex
import zlib

import pytest

from kinsense.core import UnknownWordError
from kinsense.formats import read_dataset
from kinsense.indexer import build_index

VERSION = "9.9"
# The words and the gloss of each noun synset. The first is the hypernym of the others.
SYNSETS = [
    (["whatsit"], "anything at all"),
    (["zorb", "mishap"], "an unlucky event that causes damage or injury"),
    (["zorb", "fluke"], "a stroke of good luck"),
    (["quux", "tractor"], "a farm vehicle that pulls a plough"),
    (["quux", "violin"], "a musical instrument with four strings"),
]
ZORB_SENSES = ["zorb%1:03:01::", "zorb%1:03:02::"]
QUUX_SENSES = ["quux%1:03:03::", "quux%1:03:04::"]
TEMPLATES = [
    "Officials said that the mishap at the mine injured {} people.",
    "It was a lucky fluke, sheer good fortune, that won them {} games.",
    "The farmer drove the tractor across {} muddy fields.",
    "She played the violin at {} concerts last winter.",
    "They talked about the zorb for {} hours after dinner.",
]


def write_wordnet(directory):
    """Write `SYNSETS` in the format of wndb(5), with each synset's index as its offset."""
    data_lines, sense_lines, offsets_by_word = [f"  1 WordNet {VERSION} Copyright"], [], {}
    for offset, (words, gloss) in enumerate(SYNSETS):
        hyponyms = [f"~ {other:08d} n 0000" for other in range(1, len(SYNSETS))]
        pointers = ["@ 00000000 n 0000"] if offset else hyponyms
        members = " ".join(f"{word} {offset}" for word in words)
        data_lines.append(
            f"{offset:08d} 03 n {len(words):02x} {members} "
            f"{len(pointers):03d} {' '.join(pointers)} | {gloss}"
        )
        for word in words:
            offsets_by_word.setdefault(word, []).append(f"{offset:08d}")
            sense_number = len(offsets_by_word[word])
            sense_lines.append(f"{word}%1:03:{offset:02d}:: {offset:08d} {sense_number} 1")
    index_lines = [
        f"{word} n {len(offsets)} 0 {len(offsets)} 0 {' '.join(offsets)}"
        for word, offsets in sorted(offsets_by_word.items())
    ]
    files = {"data.noun": data_lines, "index.noun": index_lines, "index.sense": sorted(sense_lines)}
    files |= {f"{kind}.{pos}": [] for kind in ("data", "index") for pos in ("verb", "adj", "adv")}
    directory.mkdir()
    for name, lines in files.items():
        content = "".join(f"{line}\n" for line in lines).encode()
        (directory / name).write_bytes(content)
        # The cache key includes the mtime. Deriving it from the content lets runs share an entry.
        os.utime(directory / name, (zlib.crc32(content) // 4,) * 2)


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """A working directory with the database in `dict`, an index and a lexical sample."""
    directory = tmp_path_factory.mktemp("wordnet")
    write_wordnet(directory / "dict")
    texts = [template.format(number) for template in TEMPLATES for number in range(2, 14)]
    (directory / "corpus.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    build_index(directory / "corpus.jsonl", directory / "index")
    instances = "".join(
        f'<instance id="zorb.{number}"><answer instance="zorb.{number}" senseid="{sense}"/>'
        "<context>The <head>zorb</head> surprised us.</context></instance>\n"
        for number, sense in enumerate([*ZORB_SENSES, ZORB_SENSES[0], ZORB_SENSES[0]])
    )
    (directory / "zorb.xml").write_text(
        f'<corpus lang="english">\n<lexelt item="zorb.n">\n{instances}</lexelt>\n</corpus>\n'
    )
    return directory


@pytest.fixture(scope="module")
def run_command(kinsense, directory):
    """Run a command under `--wordnet`. Loading the default WordNet fails, in workers too."""

    def run(*arguments, stdin=""):
        environment = {"KINSENSE_WORDNET": str(directory / "missing")}
        return kinsense(
            "--wordnet", "dict", *arguments, stdin=stdin, env=environment, cwd=directory
        ).stdout

    return run


def test_option_does_not_affect_later_commands_in_the_process(invoke, directory):
    output = invoke("--wordnet", directory / "dict", "relatives", "zorb", "--json")
    assert [sense["sense"] for sense in json.loads(output)["senses"]] == ZORB_SENSES
    assert os.environ.get("KINSENSE_WORDNET") != str(directory / "dict")
    with pytest.raises(UnknownWordError):
        invoke("relatives", "zorb")


def test_similarity_uses_the_selected_taxonomy(run_command):
    output = run_command("similarity", "tractor#n#1", "violin#n#1", "--method", "path", "--json")
    assert json.loads(output)["score"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("method", ["p1", "contextual"])
def test_label_in_workers_then_train_predict_and_evaluate(run_command, directory, method):
    method_options = ["--method", method, *(["--fast"] if method == "contextual" else [])]
    dataset_name, model_name = f"{method}.jsonl", f"{method}.model"
    label_options = ["--index", "index", "--per-sense", 6, "--jobs", 2, "--out", dataset_name]
    run_command("label", "zorb", "quux", *method_options, *label_options)
    dataset = read_dataset(directory / dataset_name)
    assert dataset.header["wordnet"] == VERSION
    assert set(dataset.senses) == {*ZORB_SENSES, *QUUX_SENSES}

    run_command("train", dataset_name, *method_options, "--out", model_name)
    output = run_command("predict", model_name, "--json", stdin="She played the quux at concerts.")
    assert [prediction["sense"] for prediction in parse_json_lines(output)] == [QUUX_SENSES[1]]
    assert "recall" in run_command("evaluate", "zorb.xml", "--model", model_name, "--json")


def test_train_on_a_lexical_sample(run_command):
    output = run_command("train", "zorb.xml", "--method", "p1", "--out", "sample.model", "--json")
    assert json.loads(output)["words"][0]["rows"] == dict(zip(ZORB_SENSES, (3, 1), strict=True))


def test_tag_in_workers(run_command):
    # Over 30,000 characters, so that the text is split into several tasks.
    line_count = 1500
    text = "zorb#n quux#n violin#n\n" * line_count
    options = ["--format", "wntagged", "--method", "lesk", "--jobs", 2]
    output = run_command("tag", *options, stdin=text)
    assert output.count("quux#n#2 violin#n#1") == line_count


def test_evaluate_and_score(run_command, directory):
    options = ["--method", "first-sense", "--answers", "answers.txt", "--report", "report.html"]
    assert "75.0" in run_command("evaluate", "zorb.xml", *options)
    assert ZORB_SENSES[0] in (directory / "answers.txt").read_text()
    assert f"WordNet {VERSION}" in (directory / "report.html").read_text()
    assert "75.0" in run_command("score", "answers.txt", "zorb.xml")


def test_server_uses_the_database_and_shows_it_in_commands(start_server, directory, kinsense):
    with start_server(directory, global_options=["--wordnet", "dict"]) as server:
        assert server.api.get("/api/status").json()["wordnet"] == VERSION
        tag_request = {"text": "zorb#n", "format": "wntagged", "method": "first-sense"}
        assert server.api.post("/api/tag", json=tag_request).json()["perl"] == ["zorb#n#1"]
        dataset = server.api.post("/api/datasets", json={"word": "zorb", "method": "p1"}).json()
        assert [sense["sense"] for sense in dataset["summary"]["senses"]] == ZORB_SENSES
        download = server.api.post(f"/api/datasets/{dataset['id']}/export")
    kinsense(*shlex.split(dataset["command"])[1:], cwd=directory)
    assert download.content == (directory / "zorb-n.jsonl").read_bytes()
