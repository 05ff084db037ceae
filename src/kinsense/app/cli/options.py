"""Options that several commands share, and their conversion to library arguments."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.core import InputError
from kinsense.core.methods import get_method, list_methods

if TYPE_CHECKING:
    from kinsense.eval import Selection
    from kinsense.labeler import Corrections
    from kinsense.lexicon import Inventory, WordNet

RELATIVE_METHODS = tuple(
    name for name in list_methods("label") if "relative" in get_method(name).row_kinds
)
GLOSS_STOPLIST_HELP = "Words that lesk and the vector measures skip in glosses: a file, or english."

make_method_option = partial(typer.Option, "--method", "--measure", "--type")
_make_measure_option = partial(typer.Option, rich_help_panel="Measures")
_make_filter_option = partial(typer.Option, rich_help_panel="Instance filters")

IndexOption = Annotated[
    Path | None, typer.Option("--index", help="The directory of an index from `kinsense index`.")
]
SensesOption = Annotated[
    Path | None, typer.Option("--senses", help="A TOML file of custom senses.")
]
CorrectionsOption = Annotated[
    Path | None,
    typer.Option("--corrections", help="A corrections file, as saved by `kinsense serve`."),
]
PosOption = Annotated[str | None, typer.Option("--pos", help="Part of speech: n, v, a or r.")]
SeedOption = Annotated[int, typer.Option(help="The random seed for all sampling.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
OverwriteOption = Annotated[
    bool,
    typer.Option(
        "--overwrite", help="Replace an output that you edited, or that kinsense did not write."
    ),
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="CONDITION",
        help="Only documents whose metadata matches, as in year>=2017. May be repeated.",
    ),
]
FastOption = Annotated[bool, typer.Option("--fast", help="Use a small encoder for `contextual`.")]
EncodingOption = Annotated[
    str,
    typer.Option(help="The encoding of input that is not UTF-8 or UTF-16.", show_default="cp1252"),
]
JobsOption = Annotated[
    int | None, typer.Option(help="The number of worker processes.", show_default="one per core")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]

MeasureConfigOption = Annotated[
    Path | None, _make_measure_option(help="A WordNet::Similarity configuration file.")
]
InformationContentOption = Annotated[
    str | None,
    _make_measure_option(
        help="Information content for res, lin and jcn: a file, or a name such as brown."
    ),
]
GlossStoplistOption = Annotated[str | None, _make_measure_option(help=GLOSS_STOPLIST_HELP)]

GoldKeyOption = Annotated[
    Path | None, typer.Option("--key", help="The gold key, if DATA has no gold senses.")
]
SenseMapOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="A mapping from gold tags to senses: a file, interest or senseval1."
    ),
]
ReportOption = Annotated[
    Path | None, typer.Option("--report", help="Write a report to this HTML file.")
]
ConfusionOption = Annotated[
    list[str] | None,
    typer.Option("--confusion", metavar="WORD", help="Print this word's confusion matrix."),
]
PolysemousOption = Annotated[
    bool, _make_filter_option("--polysemous", help="Only polysemous words.")
]
FirstSenseWrongOption = Annotated[
    bool,
    _make_filter_option(
        "--first-sense-wrong", help="Only polysemous words whose gold sense is not sense 1."
    ),
]
PolysemyOption = Annotated[
    int | None, _make_filter_option(help="Only words with exactly this number of senses.")
]
IncludedWordsOption = Annotated[
    list[str] | None, _make_filter_option("--word", help="Only this word, as art or art.n.")
]
IncludedWordListOption = Annotated[
    Path | None, _make_filter_option("--words", help="Only the words in this file.")
]
ExcludedWordsOption = Annotated[
    list[str] | None, _make_filter_option("--except-word", help="Exclude this word.")
]
ExcludedWordListOption = Annotated[
    Path | None, _make_filter_option("--except-words", help="Exclude the words in this file.")
]


def format_choices(names: Sequence[str]) -> str:
    """Join two or more names as `a, b or c`."""
    return f"{', '.join(names[:-1])} or {names[-1]}"


def load_selected_wordnet(ctx: typer.Context) -> "WordNet":
    """Load the database that the global `--wordnet` option names, or else the default one."""
    from kinsense.lexicon import load_wordnet

    return load_wordnet(ctx.obj)


def load_inventory(ctx: typer.Context, senses_path: Path | None) -> "Inventory":
    """Overlay the selected WordNet with the `--senses` file, if there is one."""
    from kinsense.lexicon import Inventory

    return Inventory(senses_path, load_selected_wordnet(ctx))


def load_corrected_inventory(
    ctx: typer.Context, senses_path: Path | None, corrections_path: Path | None
) -> tuple["Inventory", "Corrections | None"]:
    """Load `--corrections`, and the inventory with the senses and words that it adds."""
    from kinsense.labeler import Corrections

    inventory = load_inventory(ctx, senses_path)
    if corrections_path is None:
        return inventory, None
    corrections = Corrections(corrections_path, inventory.wordnet, must_exist=True)
    return corrections.extend_inventory(inventory), corrections


def resolve_per_sense(per_sense: int | None, all_matches: bool) -> int | None:
    """Return the row limit that `--per-sense` and `--all` request. None means no limit."""
    from kinsense.labeler.config import DEFAULT_PER_SENSE

    if all_matches and per_sense is not None:
        raise InputError(f"Give --all or --per-sense {per_sense}, not both.")
    return DEFAULT_PER_SENSE if per_sense is None and not all_matches else per_sense


def build_selection(
    pos: str | None,
    polysemous: bool,
    first_sense_wrong: bool,
    polysemy: int | None,
    included_words: list[str] | None,
    included_word_list: Path | None,
    excluded_words: list[str] | None,
    excluded_word_list: Path | None,
) -> "Selection":
    """Build the instance filter from the filter options of `evaluate` and `score`."""
    from kinsense.eval import Selection

    included = _collect_words(included_words, included_word_list)
    excluded = _collect_words(excluded_words, excluded_word_list)
    return Selection(pos, polysemous, first_sense_wrong, polysemy, included, excluded)


def _collect_words(words: list[str] | None, word_list_path: Path | None) -> list[str]:
    if word_list_path is None:
        return words or []
    from kinsense.labeler.word_lists import read_raw_word_list

    return [*(words or ()), *read_raw_word_list(word_list_path)]
