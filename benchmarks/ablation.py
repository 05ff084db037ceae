"""Ablation of each component of `contextual`, on the Senseval-2 training file."""

import time
from collections.abc import Iterator

from benchmarks.harness import Context, Measurement, Run
from benchmarks.label_precision import TRAINING_FILE
from kinsense.contextual import WordModel, word_preset
from kinsense.eval import evaluate
from kinsense.indexer import CorpusIndex
from kinsense.labeler.scoring.sampling import ADAPTATION_SAMPLE_SIZE, adapt_model
from kinsense.lexicon import POS_NAMES, load_wordnet

OPT_IN = True
# Each variant's changes. `disabled` names the coefficients that are set to zero.
VARIANTS = {
    "everything": {},
    "no corpus": {"sample_size": 0},
    "no hubness correction": {"disabled": ["hubness"]},
    "no prior": {"disabled": ["sense_count", "synset_count"]},
    "no descriptions": {"disabled": ["description", "topic"]},
    "no WordNet examples": {"disabled": ["examples", "has_examples"]},
    "no compounds": {"compounds": False},
}


def run(context: Context) -> Iterator[Measurement]:
    evaluation = evaluate(context.shared_directory / TRAINING_FILE, "first-sense")
    index, wordnet = CorpusIndex(context.index), load_wordnet()
    for name, variant in VARIANTS.items():
        wall, cpu = time.perf_counter(), time.process_time()
        outcomes_by_pos: dict[str, list[bool]] = {}
        for cases in evaluation.groups("word").values():
            preset = word_preset(False, cases[0].entry.pos)
            zeros = dict.fromkeys(variant.get("disabled", ()), 0)
            changed = {
                group: {**preset.coefficients[group], **zeros} for group in ("sense", "corpus")
            }
            preset = preset._replace(coefficients={**preset.coefficients, **changed})
            model = WordModel(cases[0].entry, wordnet, preset)
            adapt_model(model, index, wordnet, variant.get("sample_size", ADAPTATION_SAMPLE_SIZE))
            answers = model.answer([c.occurrence for c in cases], variant.get("compounds", True))
            outcomes = (answer.sense.id in c.gold for answer, c in zip(answers, cases, strict=True))
            outcomes_by_pos.setdefault(model.entry.pos, []).extend(outcomes)
        cost = Run(time.perf_counter() - wall, time.process_time() - cpu)
        recalls = (
            f"{POS_NAMES[pos]}s {100 * sum(m) / len(m):.1f}" for pos, m in outcomes_by_pos.items()
        )
        yield Measurement(name, cost, note=", ".join(sorted(recalls)))
