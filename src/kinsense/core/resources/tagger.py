"""spaCy's small English model: the installed package, else conda-forge's."""

import importlib.util
import re
import shutil
from pathlib import Path

from kinsense.core.caching import build_directory_once
from kinsense.core.config import get_resource_directory
from kinsense.core.errors import ResourceError
from kinsense.core.resources import conda
from kinsense.core.resources.errors import translate_download_errors

TAGGER_MODEL = "en_core_web_sm"
_MIN_MODEL_VERSION = (3, 5)  # Earlier models embed other token features.


def get_tagger_directory() -> Path:
    """Return the directory of spaCy's small English model."""
    module_spec = importlib.util.find_spec(TAGGER_MODEL)
    if module_spec and module_spec.origin:
        return _find_installed_model(Path(module_spec.origin).parent)
    directory = build_directory_once(
        get_resource_directory() / TAGGER_MODEL,
        _download_model,
        lambda directory: (directory / "model/config.cfg").exists(),
    )
    return directory / "model"


def _find_installed_model(package_directory: Path) -> Path:
    """Return the newest supported `NAME-VERSION` model directory in an installed package."""
    directories = {
        (int(match[1]), int(match[2])): path
        for path in package_directory.glob(f"{TAGGER_MODEL}-*")
        if (match := re.search(r"-(\d+)\.(\d+)", path.name))
    }
    version = max(directories, default=(0, 0))
    if version >= _MIN_MODEL_VERSION and (directories[version] / "config.cfg").is_file():
        return directories[version]
    problem = (
        "version {}.{}".format(*version) if (0, 0) < version < _MIN_MODEL_VERSION else "incomplete"
    )
    raise ResourceError(
        f"The spaCy model in {package_directory} is {problem}, and kinsense needs version "
        f"{'.'.join(map(str, _MIN_MODEL_VERSION))} or later. Upgrade it with `python -m spacy "
        f"download {TAGGER_MODEL}`, or uninstall it so that kinsense downloads its own copy."
    )


def _download_model(output_directory: Path) -> None:
    description, hint = "spaCy's English tagger", f"install spaCy's {TAGGER_MODEL} package"
    package_directory = output_directory / "package"
    with translate_download_errors(description, "conda-forge", hint):
        archive = conda.download_package(
            f"spacy-model-{TAGGER_MODEL}=3.8", description, package_directory
        )
    conda.extract_package(archive, prefix := package_directory / "unpacked")
    next(prefix.rglob(f"{TAGGER_MODEL}/*/config.cfg")).parent.rename(output_directory / "model")
    shutil.rmtree(package_directory)
