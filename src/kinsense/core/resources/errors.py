"""Translation of the download libraries' exceptions."""

from collections.abc import Iterator
from contextlib import contextmanager

from kinsense.core.errors import ResourceError


@contextmanager
def translate_download_errors(description: str, source: str, hint: str) -> Iterator[None]:
    """Convert any exception into a ResourceError that names the resource and a remedy."""
    try:
        yield
    except Exception as error:  # the download libraries' errors share no base class
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ResourceError(
            f"Missing {description}, and fetching from {source} failed ({cause}). "
            f"Check the network and the free disk space and run again, or {hint}."
        ) from error
