"""The top-level package: its entry points, its import cost and its build configuration."""

import ast
import importlib
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import kinsense

ROOT = Path(__file__).resolve().parents[1]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
DATA_ONLY_DEPENDENCIES = {"lemminflect"}  # Its tables are read without importing it.
ENTRY_POINT_PACKAGES = {
    "Inventory": "lexicon",
    "KinsenseError": "core",
    "Similarity": "allwords",
    "Tagger": "allwords",
    "build_dataset": "labeler",
    "build_index": "indexer",
    "evaluate": "eval",
    "load_model": "classifier",
    "profile_words": "profiler",
    "read_dataset": "formats",
    "train": "classifier",
    "write_dataset": "labeler",
}
LIST_IMPORTED_MODULES = """
import sys
preloaded = set(sys.modules)
import kinsense
dir(kinsense), kinsense.__version__
print(*set(sys.modules) - preloaded)
"""


def test_exports_are_exactly_the_entry_points():
    assert set(kinsense.__all__) == set(ENTRY_POINT_PACKAGES)
    assert set(dir(kinsense)) >= {*ENTRY_POINT_PACKAGES, "__version__"}


@pytest.mark.parametrize(("name", "package"), ENTRY_POINT_PACKAGES.items())
def test_entry_point_is_the_subpackage_object(name, package):
    assert getattr(kinsense, name) is getattr(importlib.import_module(f"kinsense.{package}"), name)


def test_unknown_attribute_raises_attribute_error():
    with pytest.raises(AttributeError, match="build_indexes"):
        _ = kinsense.build_indexes


def test_version_matches_the_distribution_and_the_changelog():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    latest_release = re.findall(r"^## (\d\S*)", changelog, re.MULTILINE)[0]
    assert kinsense.__version__ == version("kinsense") == latest_release


def test_import_loads_only_the_standard_library(tmp_path):
    command = [sys.executable, "-c", LIST_IMPORTED_MODULES]
    modules = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    non_standard = {name for name in modules if name.split(".")[0] not in sys.stdlib_module_names}
    assert non_standard == {"kinsense"}


def find_packages(directory, package):
    """Yield the dotted name of each directory that contains modules, following symbolic links."""
    if any(directory.glob("*.py")):
        yield package
    for child in directory.iterdir():
        if child.is_dir():
            yield from find_packages(child, f"{package}.{child.name}")


def test_pyproject_lists_every_package():
    setuptools = CONFIG["tool"]["setuptools"]
    packages = {
        name
        for package, directory in setuptools["package-dir"].items()
        for name in find_packages(ROOT / directory, package)
    }
    assert sorted(setuptools["packages"]) == sorted({name.lstrip(".") for name in packages})


def test_pyproject_includes_every_data_file():
    setuptools = CONFIG["tool"]["setuptools"]
    for directory in setuptools["package-dir"].values():
        paths = {
            path.resolve()
            for path in (ROOT / directory).rglob("*")
            if path.is_file()
            and not re.search(r"\.pyc?$|\.egg-info|/\.", path.relative_to(ROOT).as_posix())
        }
        included_paths = {
            path.resolve()
            for module in (ROOT / directory).rglob("__init__.py")
            for pattern in setuptools["package-data"]["*"]
            for path in module.parent.glob(pattern)
        }
        stage_links = {ROOT / "src/kinsense" / name for name in setuptools["package-dir"].values()}
        assert paths - stage_links <= included_paths


def get_declared_distributions(*extras):
    """Return the names of the required distributions, and of those that `extras` add."""
    project = CONFIG["project"]
    groups = [project["dependencies"], *(project["optional-dependencies"][name] for name in extras)]
    return {canonicalize_name(Requirement(line).name) for group in groups for line in group}


def find_imported_distributions(*directories):
    """Return the distributions that the modules in `directories` import, even lazily."""
    paths = [path for directory in directories for path in (ROOT / directory).rglob("*.py")]
    modules = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            modules.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module.partition(".")[0])
    local_modules = {"kinsense", *directories}
    if "tests" in directories:  # Tests and scripts import sibling modules.
        local_modules.update(path.stem for path in paths)
        local_modules.update(path.parent.name for path in paths)
    distributions = packages_distributions()
    return {
        canonicalize_name(distributions.get(module, [module])[0])
        for module in modules - local_modules - sys.stdlib_module_names
    }


def test_imports_match_the_declared_dependencies():
    imported = find_imported_distributions(*CONFIG["tool"]["setuptools"]["package-dir"].values())
    assert imported - get_declared_distributions("cluster", "gpu") == set()
    assert get_declared_distributions() - imported == DATA_ONLY_DEPENDENCIES


def test_development_imports_are_declared():
    imported = find_imported_distributions("tests", "benchmarks", "scripts")
    assert imported - get_declared_distributions("cluster", "gpu", "dev") == set()


def test_requirements_file_lists_every_dependency_except_pyserini():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    dependencies = CONFIG["project"]["dependencies"]
    [pyserini] = [line for line in dependencies if line.startswith("pyserini")]
    assert [line for line in lines if not line.startswith("#")] == [
        line for line in dependencies if line != pyserini
    ]
    assert f"'{pyserini}'" in (ROOT / "Makefile").read_text(encoding="utf-8")
