"""`kinsense relatives`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import (
    RELATIVE_METHODS,
    CorrectionsOption,
    JsonOption,
    PosOption,
    SensesOption,
    format_choices,
    load_corrected_inventory,
)
from kinsense.app.cli.output import print_json, print_wrapped
from kinsense.core import InputError
from kinsense.core.messages import format_truncated_list
from kinsense.core.methods import CONTEXTUAL, get_method

if TYPE_CHECKING:
    from kinsense.labeler import SenseRelatives

_MAX_DISPLAYED_KEPT = 12
_MAX_DISPLAYED_DROPPED = 6


def show_relatives(
    ctx: typer.Context,
    word: Annotated[str, typer.Argument(help="A word in any form, or a name such as bank.v.")],
    pos: PosOption = None,
    method: Annotated[str, typer.Option(help=f"{format_choices(RELATIVE_METHODS)}.")] = CONTEXTUAL,
    index_directory: Annotated[
        Path | None, typer.Option("--index", help="Count each relative's hits in this index.")
    ] = None,
    senses_path: SensesOption = None,
    corrections_path: CorrectionsOption = None,
    as_toml: Annotated[
        bool, typer.Option("--toml", help="Print a senses file to use as a template.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show a word's senses, with their kept and dropped relatives. --json lists all of them."""
    from kinsense.labeler import find_relatives, starter_senses_file
    from kinsense.lexicon import POS_NAMES

    if as_toml and as_json:
        raise InputError("Give --toml or --json, not both.")
    method = get_method(method, "label").name
    inventory, corrections = load_corrected_inventory(ctx, senses_path, corrections_path)
    entry, wordnet = inventory.entry(word, pos), inventory.wordnet
    if corrections:
        entry = corrections.apply(entry)
    if as_toml:
        sys.stdout.buffer.write(starter_senses_file(entry, method, wordnet).encode())
        return
    senses = find_relatives(entry, method, wordnet, index_directory)
    if as_json:
        print_json({"word": entry.word, "pos": entry.pos, "method": method, "senses": senses})
        return
    print(f"{entry.spellings[0]} ({POS_NAMES[entry.pos]}): relatives under {method}")
    for sense_number, sense in enumerate(senses, 1):
        _print_sense(sense_number, sense)


def _print_sense(sense_number: int, sense: "SenseRelatives") -> None:
    print(f"\n{sense_number}. {sense.sense}  (count {sense.count:g})")
    print_wrapped(sense.gloss)
    for relation in dict.fromkeys(relative.relation for relative in sense.kept):
        words = [relative.word for relative in sense.kept if relative.relation == relation]
        if hit_counts := sense.hits:
            words.sort(key=hit_counts.__getitem__, reverse=True)
            words = [f"{word} ({hit_counts[word]:,})" for word in words]
        print_wrapped(f"kept, {relation}: {format_truncated_list(words, _MAX_DISPLAYED_KEPT)}")
    if not sense.kept:
        print_wrapped("kept: none")
    for reason in dict.fromkeys(relative.dropped for relative in sense.dropped):
        words = [relative.word for relative in sense.dropped if relative.dropped == reason]
        print_wrapped(f"dropped, {reason}: {format_truncated_list(words, _MAX_DISPLAYED_DROPPED)}")
