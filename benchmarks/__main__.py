"""`python -m benchmarks [SUITE...]`: time kinsense against baselines; print Markdown tables."""

import argparse
import importlib
import pkgutil
import platform
import sys
import tempfile
import traceback
from pathlib import Path
from types import ModuleType

from benchmarks.harness import COLUMNS, Context, format_markdown_row
from kinsense.core.parallel import get_core_count

_SUITE_DIRECTORY = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all but the opt-in")
    parser.add_argument("--shared", type=Path, default=_SUITE_DIRECTORY.parents[1] / "shared")
    parser.add_argument("--index", type=Path, help="an existing index of the shared corpora")
    parser.add_argument("--list", action="store_true", help="list the suites and exit")
    options = parser.parse_args()

    names = [
        module.name
        for module in pkgutil.iter_modules([str(_SUITE_DIRECTORY)])
        if module.name[0] != "_"
    ]
    if unknown_names := set(options.suites) - set(names):
        parser.error(f"unknown suite {min(unknown_names)!r}; --list shows the valid names")
    modules = {n: importlib.import_module(f"benchmarks.{n}") for n in options.suites or names}
    suites = {name: module for name, module in modules.items() if hasattr(module, "run")}
    opt_in_names = {name for name, suite in suites.items() if getattr(suite, "OPT_IN", False)}
    if options.list:
        for name, suite in suites.items():
            summary = (suite.__doc__ or "").partition("\n")[0]
            print(f"{name}{' (opt-in)' * (name in opt_in_names)}: {summary}")
        return 0
    if not (options.shared / "data").is_dir():
        parser.error(f"--shared must contain a data directory; got {options.shared}")

    print(f"{platform.platform()}, Python {platform.python_version()}, {get_core_count()} cores")
    index = options.index and options.index.resolve()
    passed = True
    with tempfile.TemporaryDirectory(prefix="kinsense-benchmarks-") as temporary_directory:
        for name in options.suites or [name for name in suites if name not in opt_in_names]:
            with tempfile.TemporaryDirectory(dir=temporary_directory) as scratch_directory:
                context = Context(options.shared.resolve(), Path(scratch_directory), index)
                passed &= _print_table(name, suites[name], context)
                index = context.existing_index
    return 0 if passed else 1


def _print_table(name: str, suite: ModuleType, context: Context) -> bool:
    header, separator = format_markdown_row(COLUMNS), format_markdown_row(["---"] * len(COLUMNS))
    print(f"\n### {name}\n\n{header}\n{separator}")
    try:
        for measurement in suite.run(context):
            print(format_markdown_row(measurement.format_cells()), flush=True)
    except Exception:  # Continue with the other suites.
        traceback.print_exc()
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
