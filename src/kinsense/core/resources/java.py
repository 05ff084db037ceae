"""The Java runtime: the user's own if it is recent enough, else conda-forge's."""

import os
import re
import shutil
import sys
from pathlib import Path

from kinsense.core.caching import build_directory_once
from kinsense.core.config import get_resource_directory
from kinsense.core.resources import conda
from kinsense.core.resources.errors import translate_download_errors

JAVA_VERSION = 21


def get_java_home() -> Path:
    """Return the home directory of a Java installation of at least `JAVA_VERSION`."""
    java_executable = shutil.which("java")
    java_homes = [
        os.environ.get("JAVA_HOME"),
        java_executable and str(Path(java_executable).resolve().parent.parent),
    ]
    for home in java_homes:
        if home and _read_java_version(Path(home)) >= JAVA_VERSION:
            return Path(home)
    hint = f"install Java {JAVA_VERSION} and set JAVA_HOME"
    jvm_subdirectory = "Library/lib/jvm" if sys.platform == "win32" else "lib/jvm"

    def download_resource(temporary_directory: Path) -> None:
        with translate_download_errors(f"Java {JAVA_VERSION}", "conda-forge", hint):
            conda.install_package(
                f"openjdk={JAVA_VERSION}", f"Java {JAVA_VERSION}", temporary_directory
            )

    def is_ready(directory: Path) -> bool:
        return _read_java_version(directory / jvm_subdirectory) >= JAVA_VERSION

    return (
        build_directory_once(get_resource_directory() / "java", download_resource, is_ready)
        / jvm_subdirectory
    )


def _read_java_version(home: Path) -> int:
    """Return the major version of the installation at `home`, or 0 if unknown."""
    try:
        match = re.search(rb'JAVA_VERSION="(\d+)', (home / "release").read_bytes())
    except OSError:
        return 0
    return int(match[1]) if match else 0
