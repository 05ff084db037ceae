"""`kinsense vectors`."""

import typer

from kinsense.app.cli.options import FastOption, load_selected_wordnet
from kinsense.core.progress import logger


def build_vectors(ctx: typer.Context, fast: FastOption = False) -> None:
    """Precompute all the sense embeddings of `contextual`, which are otherwise built on demand."""
    from kinsense.contextual import build_sense_vectors

    build_sense_vectors(load_selected_wordnet(ctx), fast)
    logger.info("The sense vectors are ready.")
