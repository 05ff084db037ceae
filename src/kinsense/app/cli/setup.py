"""`kinsense setup`."""

import typer

from kinsense.app.cli.options import JsonOption, load_selected_wordnet
from kinsense.app.cli.output import print_json, print_table


def download_resources(ctx: typer.Context, as_json: JsonOption = False) -> None:
    """Download Java, WordNet, the POS tagger and the encoders, and print their locations."""
    from kinsense.contextual.encoder.backends import get_device_name
    from kinsense.contextual.encoder.registry import get_encoder_spec
    from kinsense.core import resources
    from kinsense.core.config import get_cache_directory

    java_home, wordnet = resources.get_java_home(), load_selected_wordnet(ctx)
    models = [model for fast in (False, True) for model in get_encoder_spec(fast).models]
    locations = {
        "Java": java_home,
        f"WordNet {wordnet.version}": wordnet.source,
        "Sample corpora": resources.get_nltk_corpus("reuters").parent,
        "Tagger": resources.get_tagger_directory(),
        **{model.checkpoint.name: model.fetch_weights().directory for model in models},
        "Encoder device": get_device_name(),
        "Cache": get_cache_directory(),
    }
    if as_json:
        print_json(locations)
    else:
        print_table(("Resource", "Location"), locations.items())
