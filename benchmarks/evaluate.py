"""Test set readers against NLTK's, and `evaluate` and `score` end to end."""

from collections.abc import Iterator

from benchmarks.harness import Context, Measurement
from kinsense.core.resources import get_nltk_corpus

READ_SAMPLE_SCRIPT = """
import sys
from kinsense.formats.corpora.senseval import read_lexical_sample
print(len(read_lexical_sample(sys.argv[1] + "/line.pos")))
"""
NLTK_SAMPLE_SCRIPT = """
import sys, nltk
nltk.data.path.append(sys.argv[1])
print(sum(1 for _ in nltk.corpus.reader.SensevalCorpusReader(sys.argv[1], "line.pos").instances()))
"""
READ_SEMCOR_SCRIPT = """
import sys
from kinsense.formats.corpora.semcor import read_semcor
print(sum(len(document.sentences) for document in read_semcor(sys.argv[1])))
"""
# With tag="pos", NLTK skips the sense lookups that kinsense performs.
NLTK_SEMCOR_SCRIPT = """
import sys, nltk
nltk.data.path.append(sys.argv[1])
reader = nltk.corpus.reader.SemcorCorpusReader(sys.argv[1], r"tagfiles/.*", None)
print(sum(1 for _ in reader.tagged_sents(tag="pos")))
"""
EVALUATE_SCRIPT = """
import sys
from kinsense.eval import evaluate
print(evaluate(sys.argv[1], "first-sense").score("first-sense").instances)
"""


def run(context: Context) -> Iterator[Measurement]:
    reader_cases = [
        (
            "Read the `line` set",
            READ_SAMPLE_SCRIPT,
            NLTK_SAMPLE_SCRIPT,
            get_nltk_corpus("senseval"),
            "instances",
        ),
        (
            "Read half of SemCor",
            READ_SEMCOR_SCRIPT,
            NLTK_SEMCOR_SCRIPT,
            get_nltk_corpus("semcor") / "brown1",
            "sentences",
        ),
    ]
    for name, script, baseline_script, path, unit in reader_cases:
        result, baseline = (
            context.time_python(script, path),
            context.time_python(baseline_script, path),
        )
        yield Measurement(
            name, result, int(result.stdout), unit, baseline, "NLTK", int(baseline.stdout), 2
        )

    sample = (
        context.shared_directory / "data/senseval2-lexical-sample/eng-lex-sample.training.xml.gz"
    )
    all_words = context.shared_directory / "data/all-words/senseval2.data.xml"
    key = all_words.with_name("senseval2.gold.key.txt")
    commands = {
        "Baselines, lexical sample": ["evaluate", sample, "--method", "first-sense"],
        "The same, with a report": ["evaluate", sample, "--method", "random", "--report", "r.html"],
        "Baselines, all of SemCor": ["evaluate", "semcor", "--method", "first-sense"],
        "lesk, all words": ["evaluate", all_words, "--method", "lesk", "--answers", "a.txt"],
        "Score those answers": ["score", "a.txt", key],
    }
    for name, arguments in commands.items():
        yield Measurement(name, context.time_kinsense(*arguments))
    api_result = context.time_python(EVALUATE_SCRIPT, sample)
    yield Measurement("Baselines, from Python", api_result, int(api_result.stdout), "instances")

    cache = context.create_cache_directory()
    word_options = ["--word", "fatigue", "--word", "hearth", "--index", context.index]
    for name in ("p3 on two words, first run", "p3 on two words, repeat"):
        yield Measurement(
            name,
            context.time_kinsense("evaluate", sample, "--method", "p3", *word_options, cache=cache),
        )
