"""Writes self-contained HTML reports, which share one style sheet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kinsense.core.io.artifacts import REPORT
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import write_atomically


def write_html_report(
    path: StrPath,
    template_path: Path,
    values: Mapping[str, object],
    filters: Mapping[str, Any],
    *,
    overwrite: bool = False,
) -> None:
    """Render a Jinja template, which may include `report.css`, with `values` escaped as HTML."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([template_path.parent, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    page = environment.get_template(template_path.name).render(values)
    with write_atomically(path, REPORT, overwrite=overwrite) as temporary_path:
        temporary_path.write_text(page, encoding="utf-8")
