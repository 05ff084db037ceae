"""`kinsense cache`."""

from dataclasses import asdict
from typing import Annotated

import typer

from kinsense.app.cli.options import JsonOption
from kinsense.app.cli.output import print_json, print_table


def manage_cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Delete every entry that no running command needs.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the cache's location, size and size limit, or clear it."""
    from kinsense.core.caching import clear_cache, get_cache_info

    info = get_cache_info()  # Validates the configuration before anything is deleted.
    freed_size = 0
    if clear:
        freed_size = clear_cache()
        info = get_cache_info()
    if as_json:
        print_json({**asdict(info), "freed_size": freed_size})
        return
    if clear:
        remainder = f" Running commands are using {_format_size(info.size)}." if info.size else ""
        print(f"Freed {_format_size(freed_size)} in {info.directory}.{remainder}")
        return
    if info.sizes_by_kind:
        rows = ((kind, _format_size(size)) for kind, size in info.sizes_by_kind.items())
        print_table(("Entries", "Size"), rows)
    print(
        f"{_format_size(info.size)} in {info.directory}. "
        f"The limit is {_format_size(info.size_limit)}; KINSENSE_CACHE_SIZE sets it."
    )


def _format_size(byte_count: int) -> str:
    from rich.filesize import decimal

    return decimal(byte_count)
