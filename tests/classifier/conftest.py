import pytest

from kinsense.classifier import train
from kinsense.formats import RELATIVE, Dataset, Row, dataset_header
from kinsense.lexicon import Inventory

RIVER_SENSE, FINANCE_SENSE = "bank%1:17:01::", "bank%1:14:00::"
SENTENCE_TEMPLATES = {
    RIVER_SENSE: "We fished from the muddy bank of the river near {}.",
    FINANCE_SENSE: "A bank lent money and raised interest rates in {}.",
}
LOCATIONS = ["Leeds", "Paris", "Ohio", "Kenya", "Perth", "Lima", "Oslo", "Delhi"]


@pytest.fixture(scope="session")
def inventory():
    return Inventory()


@pytest.fixture(scope="session")
def bank_dataset(wordnet):
    """Sixteen rows of two senses, separable by word, tag and embedding features."""
    rows = []
    for sense, template in SENTENCE_TEMPLATES.items():
        start = template.index("bank")
        rows += [
            Row(
                f"{sense}{location}",
                RELATIVE,
                "bank",
                "n",
                sense,
                template.format(location),
                start,
                start + 4,
            )
            for location in LOCATIONS
        ]
    return Dataset(rows, dataset_header(wordnet=wordnet.version, corpus="c0ffee"))


@pytest.fixture(scope="session")
def model(bank_dataset):
    return train(bank_dataset, method="logistic", features="words")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "bank.model"
    model.save(path)
    return path


@pytest.fixture
def senses_file(tmp_path):
    path = tmp_path / "senses.toml"
    path.write_text(
        '[apple.company]\ngloss = "a company that makes computers and phones"\n'
        'relatives = ["Microsoft"]\naliases = ["AAPL"]\n'
        '[apple.fruit]\ngloss = "the round fruit of an orchard tree"\nrelatives = ["pear"]\n'
    )
    return path
