"""How well `profile` estimates the unlisted share, and discovers the senses that WordNet lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import orjson

from benchmarks.harness import Context, Measurement
from benchmarks.label_precision import get_gold_path, index_gold, read_records, read_words
from kinsense.classifier import train
from kinsense.lexicon import Inventory

OPT_IN = True
MIN_GOLD_COUNT = 10
MIN_PURITY = 0.8
FALSE_CANDIDATE_SHARE = 0.1


def run(context: Context) -> Iterator[Measurement]:
    gold_path, index = get_gold_path(context, "unlisted"), index_gold(context, "unlisted")
    command = ("profile", *read_words(gold_path), "--index", index)
    result = context.time_kinsense(*command, "--json")
    senses_path = context.scratch_directory / "senses.toml"
    senses_path.write_text(context.time_kinsense(*command, "--toml").stdout, encoding="utf-8")
    gold = {record["id"]: record for record in read_records(gold_path) if "senses" in record}
    note = score_profiles(
        list(map(orjson.loads, result.stdout.splitlines())), gold, Inventory(senses_path)
    )
    yield Measurement("`profile` on `unlisted`", result, note=note)

    words, index = read_words(get_gold_path(context, "senseval")), index_gold(context, "senseval")
    result = context.time_kinsense("profile", *words, "--index", index, "--json")
    false_count = sum(
        any(c["share"] > FALSE_CANDIDATE_SHARE for c in profile["candidates"])
        for profile in map(orjson.loads, result.stdout.splitlines())
    )
    note = f"{false_count} of {len(words)} words have a candidate above {FALSE_CANDIDATE_SHARE:.0%}"
    yield Measurement("`profile` on `senseval`", result, note=note)


def score_profiles(profiles: list[dict], gold: dict[str, dict], inventory: Inventory) -> str:
    records_by_word = defaultdict(list)
    for record in gold.values():
        records_by_word[record["word"]].append(record)
    errors, discoveries, outcomes = [], [], []
    model = train(senses=inventory)
    for profile in profiles:
        word, records = profile["word"], records_by_word[profile["word"]]
        unlisted_counts = Counter(get_labels(r)[0] for r in records if not r["senses"])
        errors.append(abs(profile["unlisted_share"] - unlisted_counts.total() / len(records)))
        majority_labels, pure_labels = {}, set()
        for candidate in profile["candidates"]:
            documents = {member["doc"] for member in candidate["members"]} & {
                r["id"] for r in records
            }
            counts = Counter(get_labels(gold[document])[0] for document in sorted(documents))
            for label, count in counts.most_common(1):
                majority_labels[f"{word}.{candidate['name']}"] = label
                pure_labels |= {label} if count >= MIN_PURITY * counts.total() else set()
        discoveries += [
            label in pure_labels for label, n in unlisted_counts.items() if n >= MIN_GOLD_COUNT
        ]
        occurrences = [(record["text"], record["start"], record["end"]) for record in records]
        predictions = model.answer(f"{word}.{profile['pos']}", occurrences)
        for record, prediction in zip(records, predictions, strict=True):
            outcomes.append(
                majority_labels.get(prediction.sense, prediction.sense) in get_labels(record)
            )
    return (
        f"share error {100 * sum(errors) / len(errors):.1f} points; "
        f"{sum(discoveries)} of {len(discoveries)} unlisted senses discovered; "
        f"accuracy with the senses file {100 * sum(outcomes) / len(outcomes):.1f}"
    )


def get_labels(record: dict) -> list[str]:
    return record["senses"] or [record.get("unlisted_sense", "unlisted")]
