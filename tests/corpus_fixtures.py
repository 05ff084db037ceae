import json

import pytest

MISHAP_SENSE, CHANCE_SENSE = "accident%1:11:01::", "accident%1:11:00::"

SAMPLE = f"""<?xml version="1.0" encoding="iso-8859-1" ?>
<!DOCTYPE corpus SYSTEM "lexical-sample.dtd">
<corpus lang='english'>
<lexelt item="accident.n">
<instance id="accident.1"><answer instance="accident.1" senseid="{MISHAP_SENSE}"/>
<context>
The café was shut. [/p] [p]
Two cars &mdash; a Ford & a Fiat &mdash; had an <head>accident</head>on the road.
</context></instance>
<instance id="accident.2"><answer senseid="{CHANCE_SENSE}"/>
<context>A &bquo;happy <head>accident</head> &equo; that &lt;b&gt;we met.</context></instance>
<instance id="accident.3"><answer senseid="{CHANCE_SENSE}"/><answer senseid="{MISHAP_SENSE}"/>
<context>Such <head>accidents</head> happen.</context></instance>
</lexelt>
<lexelt item="art.n">
<instance id="art.1"><answer senseid="art_gallery%1:06:00::"/>
<context>We met in the <head>art</head>gallery.</context></instance>
<instance id="art.2"><answer senseid="U"/>
<context>The <head>art</head> of it escapes me.</context></instance>
</lexelt>
<lexelt item="call.v">
<instance id="call.1"><answer senseid="call_for%2:32:04::"/>
<context>They <head sats="call_for.1:0">called</head> <sat id="call_for.1:0">for</sat> a vote.
</context></instance>
</lexelt>
</corpus>
"""

ALL_WORDS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en"><text id="d0">
<sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="bank" pos="NOUN">bank</instance>
<wf lemma="do" pos="VERB">did</wf><wf lemma="not" pos="ADV">n&apos;t</wf>
<instance id="d0.s0.t1" lemma="lend" pos="VERB">lend</instance>
<wf lemma="``" pos=".">``</wf>
<instance id="d0.s0.t2" lemma="money" pos="NOUN">money</instance>
<wf lemma="''" pos=".">''</wf><wf lemma="." pos=".">.</wf>
</sentence>
<sentence id="d0.s1">
<instance id="d0.s1.t0" lemma="art_gallery" pos="NOUN">Art galleries</instance>
<instance id="d0.s1.t1" lemma="close" pos="VERB">closed</instance>
</sentence>
</text></corpus>
"""

ALL_WORDS_KEY = """d0.s0.t0 bank%1:14:00::
d0.s0.t1 lend%2:40:00::
d0.s0.t2 money%1:21:00:: money%1:21:02::
d0.s1.t0 art_gallery%1:06:00::
d0.s1.t1 close%2:41:00::
"""

SEMCOR = """<contextfile concordance=brown>
<context filename=br-x01 paras=yes>
<p pnum=1><s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Mr._Lee</wf>
<wf cmd=done pos=VB lemma=have wnsn=0 lexsn=2:42:09::>had</wf>
<wf cmd=done pos=VB lemma=say wnsn=1;2 lexsn=2:32:00::;2:32:01::>said</wf>
<wf cmd=ignore pos=DT>the</wf>
<wf cmd=done pos=JJ lemma=previous wnsn=1 lexsn=5:00:00:preceding(a):00>previous</wf>
<wf cmd=done pos=NN lemma=year wnsn=2 lexsn=1:28:02::>year</wf>
<punc>.</punc>
</s></p>
</context>
</contextfile>
"""


@pytest.fixture
def write_file(tmp_path):
    def write_encoded(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write_encoded


@pytest.fixture
def sample_path(write_file):
    return write_file("sample.xml", SAMPLE, "latin-1")


@pytest.fixture
def all_words_path(write_file):
    write_file("tiny.gold.key.txt", ALL_WORDS_KEY)
    return write_file("tiny.data.xml", ALL_WORDS)


@pytest.fixture
def semcor_directory(write_file):
    write_file("semcor/brownv/tagfiles/br-x02", SEMCOR.replace("x01", "x02"))
    return write_file("semcor/brown1/tagfiles/br-x01", SEMCOR).parents[2]


@pytest.fixture
def senseval1_directory(write_file):
    text = (
        'n\n700001\nA cafe&acute. &dash. `nice" &and. cheap.\nThe <tag>accident</> cost #5.\n\n'
        "700002\nBy <tag>accident</>.\n\n700003\nAn <tag>accident</>.\n\n"
        "700004\nNo gold for this <tag>accident</>.\n"
    )
    write_file("one/GOLD/accident-n", "700001:crash or P\n700002:chance\n700003:pee\n")
    write_file("one/GOLD/rabbit-n", "700001:anim\n")
    write_file("one/TEST/rabbit-n.eval", "700001\nA <tag>rabbit</> ran.\n")
    return write_file("one/TEST/accident-n.eval", text).parents[1]


PHONE_OWNERS = ["teacher", "driver", "nurse", "farmer", "lawyer", "pilot", "baker", "student"]


@pytest.fixture(scope="session")
def profile_index(tmp_path_factory):
    """An index with dates, a word that WordNet lacks, a name, and one long document."""
    from kinsense.indexer import build_index

    records = [
        {
            "text": f"The {owner} charged the battery of an AT&T smartphone at {location}.",
            "date": date,
            "section": section,
        }
        for owner in PHONE_OWNERS
        for location, date, section in (
            ("home", "2016-03-01", "news"),
            ("work", "2017-05-02", "<i>tech</i>"),
            ("night", "2018-07-03", "<i>tech</i>"),
        )
    ]
    records += [{"text": f"The {owner} was hurt in an accident."} for owner in PHONE_OWNERS]
    records += [{"text": f"The {owner} met Mr. Carpenter in May."} for owner in PHONE_OWNERS[:3]]
    records += [{"text": f"The {owner} paid a carpenter to fix it."} for owner in PHONE_OWNERS[:2]]
    records += [{"text": f"They carried a ladder up {n} steps."} for n in range(2, 22)]
    long_text = " ".join(f"A tall ladder stood by gate {n} all day." for n in range(2, 62))
    records.append({"id": "long", "text": long_text})
    directory = tmp_path_factory.mktemp("profile")
    lines = (json.dumps({"id": f"d{number}", **record}) for number, record in enumerate(records))
    (directory / "corpus.jsonl").write_text("\n".join(lines))
    build_index(directory / "corpus.jsonl", directory / "index")
    return directory / "index"
