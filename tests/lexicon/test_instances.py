import pytest

from kinsense.lexicon.instances import has_instance_evidence, is_instance_sense


@pytest.mark.parametrize(
    ("marked_text", "sense_name", "expected"),
    [
        ("Stephen *Crane* died young.", "crane.n.01", True),
        ("Stephen *Crane* died young.", "crane.n.02", False),
        ("stephen *crane* died young", "crane.n.01", True),
        ("The writer *Crane* died young.", "crane.n.01", True),
        ("The writer Bob *Crane* died young.", "crane.n.01", False),
        ("*Crane* said that sales rose.", "crane.n.01", False),
        ("The writer saw a *crane*.", "crane.n.01", False),
        ("The writer saw a *crane*.", "crane.n.04", True),
        ("*Spencer* missed the bus.", "spencer.n.01", False),
        ("The English philosopher *Spencer* applied natural selection.", "spencer.n.01", True),
        ("Latoya *Kennedy* runs a farm.", "kennedy.n.01", False),
        ("President *Kennedy* spoke.", "kennedy.n.01", True),
        ("John F. *Kennedy* spoke.", "kennedy.n.01", True),
        ("Robert F. *Kennedy* spoke.", "kennedy.n.01", False),
        ("We read *Shakespeare*.", "shakespeare.n.01", True),
        ("Yesterday *Einstein* was quoted.", "einstein.n.01", True),
        ("My cousin *Darwin* is late.", "darwin.n.01", False),
        ("Ann Darwin is late. *Darwin* apologized.", "darwin.n.01", False),
        ("*Mary* is late.", "mary.n.01", False),
        ("She loves *Paris*.", "paris.n.01", True),
        ("She loves *Paris*.", "paris.n.04", False),
        ("She loves *Paris*, Texas.", "paris.n.04", True),
        ("*Paris* Hilton arrived.", "paris.n.01", False),
        ("Mr. *London* arrived.", "london.n.01", False),
        ("The *Texas* Governor arrived.", "texas.n.01", True),
        ("*Charlotte* phoned her mother.", "charlotte.n.01", False),
        ("They live in *Charlotte*.", "charlotte.n.01", True),
    ],
)
def test_has_instance_evidence(wordnet, marked_text, sense_name, expected):
    before, name, after = marked_text.split("*")
    span = len(before), len(before + name)
    sense_index = wordnet.find_sense(sense_name)
    assert has_instance_evidence(wordnet, sense_index, before + name + after, *span) is expected


def test_instance_sense_is_a_proper_name(wordnet):
    names = ("crane.n.01", "paris.n.01", "crane.n.04", "sun.n.01", "monday.n.01")
    flags = [is_instance_sense(wordnet, wordnet.find_sense(name)) for name in names]
    assert flags == [True, True, False, False, False]
