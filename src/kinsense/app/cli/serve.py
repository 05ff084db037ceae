"""`kinsense serve`."""

from pathlib import Path
from typing import Annotated

import typer

from kinsense.app.cli.options import (
    FastOption,
    IndexOption,
    MeasureConfigOption,
    SensesOption,
    load_selected_wordnet,
)


def serve_page(
    ctx: typer.Context,
    index_directory: IndexOption = None,
    senses_path: SensesOption = None,
    corrections_path: Annotated[
        Path,
        typer.Option(
            "--corrections", help="The corrections file. It is created on the first correction."
        ),
    ] = Path("corrections.jsonl"),
    config: MeasureConfigOption = None,
    fast: FastOption = False,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, show_default="8642, or a free port", help="0 selects a free port."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
) -> None:
    """Serve a web page, on loopback only, to explore words, correct datasets and tag text."""
    from kinsense.app.web import create_app, run_server

    # Without --wordnet, the commands that the page displays need no --wordnet either.
    wordnet = load_selected_wordnet(ctx) if ctx.obj else None
    app = create_app(
        index=index_directory,
        senses=senses_path,
        corrections=corrections_path,
        config=config,
        fast=fast,
        wordnet=wordnet,
    )
    run_server(app, port, browser)
