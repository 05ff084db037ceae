"""`kinsense demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import FastOption, load_inventory
from kinsense.app.cli.output import print_table

if TYPE_CHECKING:
    from kinsense.classifier import Model
    from kinsense.formats import Dataset
    from kinsense.indexer import Source
    from kinsense.lexicon import Entry, Inventory, WordNet

_TARGET_WORD = "interest"
_ROWS_PER_SENSE = 150
_MAX_DISPLAYED_RELATIVES = 5
_EXCERPT_CONTEXT_WORDS = 8
_TEST_SENTENCES = (
    "The loan carries interest of six percent a year.",
    "She showed a keen interest in astronomy as a child.",
    "The family sold its controlling interest in the brewery.",
    "A lawyer must act in the best interest of the client.",
)


def run_demo(
    ctx: typer.Context,
    fast: FastOption = False,
    index_directory: Annotated[
        Path | None,
        typer.Option(
            "--index", help="Build the index in this directory.", show_default="in the cache"
        ),
    ] = None,
) -> None:
    """Run the whole pipeline on a sample news corpus: index, label, train, predict and score."""
    from kinsense.classifier import train
    from kinsense.core.caching.leases import Lease
    from kinsense.core.config import get_cache_directory
    from kinsense.indexer import build_index
    from kinsense.labeler import build_dataset

    inventory = load_inventory(ctx, None)
    is_cached_index = index_directory is None
    index_directory = index_directory or get_cache_directory() / "demo-index"
    if is_cached_index:  # The lease makes it a cache entry, which is evictable after this run.
        ctx.call_on_close(Lease(index_directory).release)
    print("1. Indexing NLTK's Reuters and ABC news\n", flush=True)
    # The sample corpus may have moved since the last run.
    report = build_index(_get_sample_sources(), index_directory, replace=is_cached_index)
    print(report, end="\n\n")
    entry = inventory.entry(_TARGET_WORD, "n")
    _print_relatives(entry, inventory.wordnet, report.path)
    dataset = build_dataset(
        entry, report.path, senses=inventory, per_sense=_ROWS_PER_SENSE, fast=fast
    )
    _print_sample_rows(entry, dataset)
    model = train(dataset, senses=inventory, fast=fast)
    _print_predictions(model, entry)
    _print_scores(model, inventory)
    print(
        "For your own corpus: kinsense index DIRECTORY, then kinsense label WORD --out data.jsonl"
    )


def _get_sample_sources() -> list["Source"]:
    from kinsense.core.resources import get_nltk_corpus
    from kinsense.indexer import Source

    reuters, abc = get_nltk_corpus("reuters"), get_nltk_corpus("abc")
    cp1252_paths = (reuters / "training", reuters / "test", abc / "science.txt")
    return [*(Source(path, encoding="cp1252") for path in cp1252_paths), Source(abc / "rural.txt")]


def _print_relatives(entry: "Entry", wordnet: "WordNet", index_directory: Path) -> None:
    from kinsense.labeler import find_relatives

    table_rows = []
    for sense in find_relatives(entry, wordnet=wordnet, index=index_directory):
        hit_counts = sense.hits or {}
        attested = [relative.word for relative in sense.kept if hit_counts[relative.word]]
        table_rows.append(
            (sense.sense, sense.gloss, ", ".join(attested[:_MAX_DISPLAYED_RELATIVES]))
        )
    title = f"2. The senses of {entry.word}, and their WordNet relatives that occur in the corpus"
    print_table(("sense", "gloss", "relatives"), table_rows, title)


def _print_sample_rows(entry: "Entry", dataset: "Dataset") -> None:
    """Print the most confident row of each kind for each sense."""
    rows_by_confidence = sorted(dataset, key=lambda row: row.confidence or 0)
    best_rows = {(row.sense, row.kind): row for row in rows_by_confidence}
    table_rows = []
    for sense in entry.senses:
        for (sense_id, _), row in sorted(best_rows.items()):
            if sense_id != sense.id:
                continue
            left_context = " ".join(row.text[: row.start].split(" ")[-_EXCERPT_CONTEXT_WORDS:])
            right_context = " ".join(row.text[row.end :].split(" ")[:_EXCERPT_CONTEXT_WORDS])
            excerpt = f"{left_context}[{row.text[row.start : row.end]}]{right_context}"
            table_rows.append((row.sense, row.relative or "(target word)", excerpt))
    title = f"3. A sample of the {len(dataset):,} rows generated without hand labels"
    print_table(("sense", "source", "sentence"), table_rows, title)


def _print_predictions(model: "Model", entry: "Entry") -> None:
    table_rows = [
        (prediction.sentence, prediction.sense, f"{prediction.probability:.2f}", prediction.gloss)
        for prediction in model.answer(entry, _TEST_SENTENCES)
    ]
    title = "4. Predictions for new sentences, from a model trained on those rows"
    print_table(("sentence", "sense", "probability", "gloss"), table_rows, title)


def _print_scores(model: "Model", inventory: "Inventory") -> None:
    from kinsense.eval import evaluate_model, summary_table

    table = summary_table(evaluate_model(model, _TARGET_WORD, senses=inventory))
    columns = ("method", "recall", "95% interval")
    column_indices = [table.columns.index(name) for name in columns]
    title = "5. Its accuracy on the interest set, which Bruce and Wiebe (1994) tagged by hand"
    print_table(columns, ([row[index] for index in column_indices] for row in table.rows), title)
