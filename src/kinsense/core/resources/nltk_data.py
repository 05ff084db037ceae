"""NLTK's corpora: the user's own copy, zipped or not, else conda-forge's."""

import os
import shutil
import zipfile
import zlib
from pathlib import Path

from kinsense.core.caching import build_directory_once
from kinsense.core.config import get_resource_directory
from kinsense.core.errors import ResourceError
from kinsense.core.io.locking import acquire_lock
from kinsense.core.io.writing import translate_write_errors
from kinsense.core.resources import conda
from kinsense.core.resources.errors import translate_download_errors

NLTK_CORPORA = ("wordnet", "wordnet_ic", "semcor", "senseval", "reuters", "abc")


def get_wordnet_directory() -> Path:
    """Return the default WordNet directory: `KINSENSE_WORDNET` if set, else WordNet 3.0."""
    configured_directory = os.environ.get("KINSENSE_WORDNET")
    return Path(configured_directory) if configured_directory else get_nltk_corpus("wordnet")


def get_nltk_corpus(name: str) -> Path:
    """Return the directory of the corpus `name`, one of `NLTK_CORPORA`.

    Importing nltk is slow, so a corpus that only nltk can locate is copied to `KINSENSE_HOME`.
    """
    user_roots = map(Path, filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)))
    managed_root = get_resource_directory() / "nltk_data"
    for root in (*user_roots, Path.home() / "nltk_data", managed_root):
        if (directory := root / "corpora" / name).is_dir():
            return directory
    if not _copy_user_corpus(name, directory):
        _download_corpora(name, managed_root)
    return directory


def _copy_user_corpus(name: str, output_directory: Path) -> bool:
    """Copy or unzip the corpus from NLTK's search path, and return whether it was found."""
    import nltk.data

    def copy_files(temporary_directory: Path) -> None:
        if isinstance(pointer, nltk.data.ZipFilePathPointer):
            with zipfile.ZipFile(pointer.zipfile.filename) as archive:
                for member in archive.infolist():
                    member.filename = member.filename.removeprefix(f"{name}/")
                    if member.filename:
                        archive.extract(member, temporary_directory)
        else:
            shutil.copytree(pointer.path, temporary_directory, dirs_exist_ok=True)

    try:
        pointer = nltk.data.find(f"corpora/{name}/")  # The slash also matches inside NAME.zip.
        build_directory_once(output_directory, copy_files, Path.is_dir)
    except LookupError:
        return False
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ResourceError(
            f"corpora/{name}.zip in NLTK's data directory is corrupt ({error}). "
            f"Delete it, or replace it with `python -m nltk.downloader --force {name}`."
        ) from error
    return True


def _download_corpora(name: str, root: Path) -> None:
    """Download the package that contains all of `NLTK_CORPORA`, and keep the missing ones."""
    description = "WordNet and NLTK's sample corpora"
    hint = f"put NLTK's {name}.zip in DIR/corpora and set NLTK_DATA=DIR"
    with translate_write_errors(root), acquire_lock(root.with_suffix(".lock")):
        missing = [corpus for corpus in NLTK_CORPORA if not (root / "corpora" / corpus).is_dir()]
        if name not in missing:
            return
        temporary_directory = root.with_suffix(".draft")
        shutil.rmtree(temporary_directory, ignore_errors=True)
        try:
            with translate_download_errors(description, "conda-forge", hint):
                archive = conda.download_package(
                    "nltk_data=2022.05.27", description, temporary_directory
                )
            conda.extract_directories(
                archive, {f"lib/nltk_data/corpora/{c}/": temporary_directory / c for c in missing}
            )
            (root / "corpora").mkdir(parents=True, exist_ok=True)
            for corpus in missing:
                if not (root / "corpora" / corpus).exists():
                    (temporary_directory / corpus).rename(root / "corpora" / corpus)
        finally:
            shutil.rmtree(temporary_directory, ignore_errors=True)
