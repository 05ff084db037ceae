"""Formatting helpers for messages."""

from collections.abc import Sequence


def format_truncated_list(names: Sequence[str], max_count: int = 8) -> str:
    """Join the first `max_count` names, and append the number omitted."""
    omitted_count = len(names) - max_count
    return ", ".join(names[:max_count]) + (
        f" and {omitted_count:,} more" if omitted_count > 0 else ""
    )
