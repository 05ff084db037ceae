"""The page and the web API that `kinsense serve` runs."""

from kinsense.app.web.application import create_app
from kinsense.app.web.server import run_server

__all__ = ["create_app", "run_server"]
