import json
import random

import pytest

from kinsense.indexer import CorpusIndex, build_index

EDGE_CASE_SENTENCES = [
    "It was a mishap that nobody could foresee.",
    "Mishaps are common on the icy northern roads.",
    "The mishap-prone driver lost his licence last year.",
    "They met at the Mishap Hotel before the long trip.",
    "Both the mishap and the odd occurrence were reported to the police.",
    "Click here to read about the mishap and other news.",
    "the mishap on the",
    "Police said that the accident blocked the road for hours.",
    "Two accidents were reported on the bridge that morning.",
    "She sued Microsoft over a broken contract last spring.",
    "Most offices still run Microsoft Windows on their desks.",
    "analysts expect microsoft to report higher profits this year.",
    "He ate a pear with his lunch every day.",
    "Investors said that Apple will sell more phones next year.",
    "The board abandoned the plan after a long debate.",
    "The board abandoned it after a long debate.",
    "They have built an immense bridge across the river.",
    "The firm grew rapidly during the war years.",
]
LOCATIONS = ["farm", "school", "bridge", "factory", "station", "hotel", "airport", "market"]
TEMPLATE_COUNTS = {
    "Officials said that the mishap at the {} injured {} people.": 20,
    "Nobody could explain the occurrence near the {} in the {} days since.": 80,
    "The suspect remained in custody at the {} for {} days.": 30,
    "The judge reduced the penalty on the {} by {} dollars.": 6,
}


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A synthetic corpus with known sentence counts, two sentences per document."""
    rng = random.Random(0)
    sentences = [
        template.format(rng.choice(LOCATIONS), number + 2)
        for template, count in TEMPLATE_COUNTS.items()
        for number in range(count)
    ]
    texts = ["\n\n".join(pair) for pair in zip(sentences[::2], sentences[1::2], strict=True)]
    texts += [*EDGE_CASE_SENTENCES, f"{EDGE_CASE_SENTENCES[0]} That was all."]
    directory = tmp_path_factory.mktemp("labeler")
    lines = (json.dumps({"id": f"d{n}", "contents": text}) for n, text in enumerate(texts))
    (directory / "corpus.jsonl").write_text("\n".join(lines))
    build_index(directory / "corpus.jsonl", directory / "index")
    return CorpusIndex(directory / "index")


@pytest.fixture
def senses_file(tmp_path):
    path = tmp_path / "senses.toml"
    path.write_text(
        '[apple.company]\nrelatives = ["Microsoft"]\n[apple.fruit]\nrelatives = ["pear"]'
    )
    return path
