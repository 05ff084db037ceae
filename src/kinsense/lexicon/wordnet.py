"""Array-backed WordNet. Synsets and word senses are identified by integer indices."""

import re
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from kinsense.core.caching import get_cached_directory
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.progress import report_task
from kinsense.core.resources import get_wordnet_directory
from kinsense.lexicon.compiler import (
    FILE_SUFFIXES,
    PARTS_OF_SPEECH,
    POS_BY_SENSE_KEY_TYPE,
    RELATIONS,
    REQUIRED_FILES,
    compile_database,
    compute_database_fingerprint,
)

RELATION_NAMES = tuple(RELATIONS.values())
_LAYOUT_VERSION = 2

# The names of lexnames(5), in the order of their file numbers.
_LEXICOGRAPHER_FILES = """
    adj.all adj.pert adv.all noun.Tops noun.act noun.animal noun.artifact noun.attribute noun.body
    noun.cognition noun.communication noun.event noun.feeling noun.food noun.group noun.location
    noun.motive noun.object noun.person noun.phenomenon noun.plant noun.possession noun.process
    noun.quantity noun.relation noun.shape noun.state noun.substance noun.time verb.body verb.change
    verb.cognition verb.communication verb.competition verb.consumption verb.contact verb.creation
    verb.emotion verb.motion verb.perception verb.possession verb.social verb.stative verb.weather
    adj.ppl
""".split()  # noqa: SIM905

# The rules of detachment of morphy(7).
_SUFFIX_RULES = {
    "n": "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_DETACHMENT_RULES = {
    pos: [rule.split(">") for rule in rules.split()] for pos, rules in _SUFFIX_RULES.items()
}


class Pointer(NamedTuple):
    """A relation to a synset. Word numbers are 1-based, or 0 for a relation between synsets."""

    relation: str
    target: int
    source_word: int
    target_word: int


def to_lemma(word: str) -> str:
    """Normalize `word` as WordNet's index does: lowercase, with underscores for spaces."""
    return "_".join(word.lower().replace("’", "'").split())


class WordNet:
    """A compiled WordNet database. Create it with `load_wordnet`.

    Parameters named `sense` and `synset` are indices. The senses of a lemma in one part of speech
    have consecutive indices, in sense-number order. An instance is pickled as its `source` path.

    Attributes:
        source: The directory of the database files.
        version: The release, such as `3.0`.
        fingerprint: Hash of the database files' content, independent of path and mtime.
        compiled_directory: The cache directory of the compiled tables.
        exceptions: The lemmas of each irregular form, by part of speech.
        synset_pos: Indices into `PARTS_OF_SPEECH`, shape (synsets,).
        synset_offset: Byte offsets in the data files, shape (synsets,).
        synset_lexfile: Lexicographer file numbers, shape (synsets,).
        pointer_table: `Pointer` fields, shape (pointers, 4). Column 0 indexes `RELATION_NAMES`.
        pointer_starts: Each synset's first row in `pointer_table`, shape (synsets + 1,).
        entry_starts: Each entry's first sense index, shape (entries + 1,).
        sense_synset: Synset indices, shape (senses,).
        sense_count: Tagged counts, shape (senses,).
    """

    def __init__(self, source: Path, fingerprint: str, compiled_directory: Path) -> None:
        self.source = source
        self.compiled_directory = compiled_directory
        metadata = orjson.loads((compiled_directory / "facts.json").read_bytes())
        self.version: str = metadata["version"]
        self.fingerprint = fingerprint
        self.exceptions: dict[str, dict[str, list[str]]] = metadata["exceptions"]
        self.synset_pos = self._load_array("synset_pos")
        self.synset_offset = self._load_array("synset_offset")
        self.synset_lexfile = self._load_array("synset_lexfile")
        self.pointer_table = self._load_array("pointers")
        self.pointer_starts = self._load_array("pointer_starts")
        self.entry_starts = self._load_array("entry_starts")
        self.sense_synset = self._load_array("sense_synset")
        self.sense_tag_counts = self._load_array("sense_count")

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        return load_wordnet, (self.source,)

    def _load_array(self, name: str) -> NDArray[np.int32]:
        return np.asarray(np.load(self.compiled_directory / f"{name}.npy", mmap_mode="r"))

    def _load_table(self, name: str) -> list[str]:
        return (self.compiled_directory / f"{name}.txt").read_bytes().decode().split("\n")

    @cached_property
    def glosses(self) -> list[str]:
        """The raw gloss (definition and examples) of each synset."""
        return self._load_table("glosses")

    @cached_property
    def sense_keys(self) -> list[str]:
        """The key of each sense."""
        return self._load_table("sense_keys")

    @cached_property
    def entries(self) -> dict[str, int]:
        """A map from `lemma#pos` to its index in `entry_starts`."""
        names = self._load_table("entries")
        return dict(zip(names, range(len(names)), strict=True))

    @cached_property
    def _words(self) -> list[str]:
        return self._load_table("synset_words")

    @cached_property
    def _frames(self) -> list[str]:
        return self._load_table("frames")

    @cached_property
    def synset_tag_counts(self) -> NDArray[np.float64]:
        """The sum of the tagged counts of each synset's senses, shape (synsets,)."""
        totals = np.bincount(self.sense_synset, self.sense_tag_counts, len(self.synset_pos))
        return totals.astype(np.float64)

    def get_senses(self, lemma: str, pos: str) -> range:
        """Return the sense indices of an exact lemma, or an empty range if it is unknown."""
        entry = self.entries.get(f"{lemma}#{pos}")
        if entry is None:
            return range(0)
        return range(self.entry_starts[entry], self.entry_starts[entry + 1])

    def get_base_forms(self, word: str, pos: str) -> list[str]:
        """Return the candidate lemmas of a word or phrase, with an exact match first."""
        lemma = to_lemma(word)
        forms = [lemma, *self._get_stems(lemma, pos)]
        if "_" in lemma and pos != "a":
            first, _, rest = lemma.partition("_")
            start, _, last = lemma.rpartition("_")
            forms += [f"{stem}_{rest}" for stem in self._get_stems(first, pos)]
            if pos == "n":
                forms += [f"{start}_{stem}" for stem in self._get_stems(last, pos)]
        return [form for form in dict.fromkeys(forms) if f"{form}#{pos}" in self.entries]

    def _get_stems(self, word: str, pos: str) -> list[str]:
        if word in self.exceptions[pos]:
            return self.exceptions[pos][word]
        if pos == "n" and (word.endswith("ss") or len(word) <= 2):
            return []
        return [
            word.removesuffix(suffix) + replacement
            for suffix, replacement in _DETACHMENT_RULES[pos]
            if word.endswith(suffix)
        ]

    def get_lemma(self, sense: int) -> str:
        """Return the lemma of `sense`."""
        return self.sense_keys[sense].rpartition("%")[0]

    def get_sense_number(self, sense: int) -> int:
        """Return the 1-based sense number of `sense`."""
        return (
            sense
            - self.get_senses(self.get_lemma(sense), self.get_pos(self.get_synset(sense))).start
            + 1
        )

    def is_capitalized(self, sense: int) -> bool:
        """Return whether the synset of `sense` lists its lemma only in capitalized form."""
        return self.get_lemma(sense) not in self.get_words(self.get_synset(sense))

    def get_synset(self, sense: int) -> int:
        """Return the synset index of `sense`."""
        return int(self.sense_synset[sense])

    def get_sense_name(self, sense: int) -> str:
        """Format `sense` as `word#pos#n`."""
        pos = self.get_pos(self.get_synset(sense))
        return f"{self.get_lemma(sense)}#{pos}#{self.get_sense_number(sense)}"

    def find_sense_in_synset(self, synset: int, word: str) -> int | None:
        """Return the index of the sense of `word` in `synset`, or None if it is not a member."""
        senses = self.get_senses(to_lemma(word), self.get_pos(synset))
        return next((sense for sense in senses if self.sense_synset[sense] == synset), None)

    def find_sense(self, name: str) -> int | None:
        """Return the sense index for a sense key, `word#pos#n` or `dog.n.01`, or None."""
        name = to_lemma(name)
        if key_match := re.fullmatch(r"(.+)%([1-5]):.*", name):
            senses = self.get_senses(key_match[1], POS_BY_SENSE_KEY_TYPE[key_match[2]])
            return next((sense for sense in senses if self.sense_keys[sense].lower() == name), None)
        if numbered_match := re.fullmatch(r"(.+)[#.]([nvars])[#.]0*([1-9][0-9]{0,3})", name):
            senses = self.get_senses(numbered_match[1], numbered_match[2].replace("s", "a"))
            return next(iter(senses[int(numbered_match[3]) - 1 :]), None)
        return None

    def get_pos(self, synset: int) -> str:
        """Return the part of speech of `synset`: `n`, `v`, `a` or `r`."""
        return PARTS_OF_SPEECH[self.synset_pos[synset]]

    def get_supersense(self, synset: int) -> str:
        """Return the name of the lexicographer file of `synset`, such as `noun.artifact`."""
        number = int(self.synset_lexfile[synset])
        if number < len(_LEXICOGRAPHER_FILES):
            return _LEXICOGRAPHER_FILES[number]
        return f"{FILE_SUFFIXES[self.get_pos(synset)]}.{number}"

    def get_words(self, synset: int) -> list[str]:
        """Return the words of `synset`, with their original case and underscores."""
        return self._words[synset].split()

    def get_synset_name(self, synset: int) -> str:
        """Return NLTK's name for `synset`, such as `dog.n.01`."""
        sense = self.find_sense_in_synset(synset, self.get_words(synset)[0])
        if sense is None:
            return f"{self.synset_offset[synset]:08d}-{self.get_pos(synset)}"
        pos = "s" if "%5:" in self.sense_keys[sense] else self.get_pos(synset)
        return f"{self.get_lemma(sense)}.{pos}.{self.get_sense_number(sense):02d}"

    def get_definition(self, synset: int) -> str:
        """Return the gloss of `synset` without its examples."""
        return self.glosses[synset].partition('"')[0].rstrip(" ;:,")

    def get_examples(self, synset: int) -> list[str]:
        """Return the quoted examples in the gloss of `synset`."""
        return re.findall(r'"([^"]+)"', self.glosses[synset])

    def get_frames(self, synset: int) -> list[int]:
        """Return the verb frame numbers of `synset`, such as 8 for "Somebody ----s something"."""
        return [int(frame) for frame in self._frames[synset].split()]

    def get_pointers(self, synset: int) -> list[Pointer]:
        """Return the outgoing pointers of `synset`."""
        rows = self.pointer_table[self.pointer_starts[synset] : self.pointer_starts[synset + 1]]
        return [Pointer(RELATION_NAMES[code], *rest) for code, *rest in rows.tolist()]

    def get_related_synsets(self, synset: int, *relations: str) -> list[int]:
        """Return the distinct targets of `relations` from `synset`, in database order."""
        return list(
            dict.fromkeys(
                pointer.target
                for pointer in self.get_pointers(synset)
                if pointer.relation in relations
            )
        )


def load_wordnet(folder: StrPath | None = None) -> WordNet:
    """Load a WordNet database, compiling it on first use.

    Args:
        folder: A database directory, or the parent of one named `dict`. Defaults to
            `KINSENSE_WORDNET` if set, else WordNet 3.0.

    Returns:
        The database. Calls with the same directory share one instance.

    Raises:
        InputError: A database file is missing or corrupt.
        ResourceError: WordNet 3.0 is required and cannot be downloaded.
    """
    return _load_database(Path(folder or get_wordnet_directory()).resolve())


@cache
def _load_database(directory: Path) -> WordNet:
    source = directory / "dict" if (directory / "dict").is_dir() else directory
    for name in REQUIRED_FILES:
        if not (source / name).is_file():
            raise InputError(
                f"{directory} has no {name}. Pass a WordNet database directory, often named dict."
            )
    fingerprint = compute_database_fingerprint(source)

    def build_tables(output_directory: Path) -> None:
        with report_task("Compiling WordNet, once"):
            compile_database(source, output_directory)

    name = f"wordnet-{_LAYOUT_VERSION}-{fingerprint}"
    return WordNet(source, fingerprint, get_cached_directory(name, build_tables))
