"""`kinsense similarity`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import (
    EncodingOption,
    GlossStoplistOption,
    InformationContentOption,
    JsonOption,
    MeasureConfigOption,
    format_choices,
    load_selected_wordnet,
    make_method_option,
)
from kinsense.app.cli.output import print_json
from kinsense.core import InputError
from kinsense.core.methods import list_methods
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.allwords import ScoredPair


def measure_similarity(
    ctx: typer.Context,
    senses: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SENSE SENSE]", help="dog#n#1, a sense key, dog.n.01, or just dog#n or dog."
        ),
    ] = None,
    method: Annotated[
        str, make_method_option(help=f"{format_choices(list_methods(family='measure'))}.")
    ] = "lesk",
    pairs_file: Annotated[
        str | None,
        typer.Option(
            "--pairs", "--file", help="A file with two senses per line; - is standard input."
        ),
    ] = None,
    all_senses: Annotated[
        bool, typer.Option("--allsenses", help="Score every pair of the two words' senses.")
    ] = False,
    config: MeasureConfigOption = None,
    ic: InformationContentOption = None,
    gloss_stoplist: GlossStoplistOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Measure the semantic relatedness of two senses."""
    from kinsense.allwords import Similarity

    if len(senses or ()) != (0 if pairs_file else 2) or (pairs_file and all_senses):
        raise InputError("Give two senses, such as dog#n#1 cat#n#1, or else only --pairs FILE.")
    measure = Similarity(
        method,
        config=config,
        ic=ic,
        gloss_stoplist=gloss_stoplist,
        wordnet=load_selected_wordnet(ctx),
    )
    if pairs_file:
        for line, pair in measure.score_file(pairs_file, encoding):
            _print_pair(line, pair, as_json)
    elif senses:
        first, second = senses
        scored_pairs = (
            measure.all_senses(first, second) if all_senses else [*measure.pipe([(first, second)])]
        )
        for pair in scored_pairs:
            _print_pair(f"{pair.first}\t{pair.second}", pair, as_json)
        if all(pair.score is None for pair in scored_pairs):
            logger.warning("%s compares only two nouns or two verbs. Try lesk.", measure.method)


def _print_pair(line: str, pair: "ScoredPair | None", as_json: bool) -> None:
    if as_json:
        if pair:
            print_json(pair)
    elif pair is None:
        print(line)
    else:
        print(line, "" if pair.score is None else repr(pair.score).removesuffix(".0"), sep="\t")
