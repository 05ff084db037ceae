"""Resolution of Java, WordNet and models: a local copy if there is one, else a download."""

from kinsense.core.resources.encoders import get_model_directory, get_weights_digest
from kinsense.core.resources.java import JAVA_VERSION, get_java_home
from kinsense.core.resources.nltk_data import get_nltk_corpus, get_wordnet_directory
from kinsense.core.resources.tagger import TAGGER_MODEL, get_tagger_directory

__all__ = [
    "JAVA_VERSION",
    "TAGGER_MODEL",
    "get_java_home",
    "get_model_directory",
    "get_nltk_corpus",
    "get_tagger_directory",
    "get_weights_digest",
    "get_wordnet_directory",
]
