"""Runs the web application on the loopback interface."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from kinsense.core import InputError
from kinsense.core.progress import logger

LOOPBACK_ADDRESS = "127.0.0.1"
DEFAULT_PORT = 8642


class _ImmediateExitServer(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # A thread inside the JVM or the encoder cannot be interrupted. Exiting at once is safe:
        # corrections are on disk before they are acknowledged, and cache writes are atomic.
        os._exit(0)


def run_server(app: ASGIApp, port: int | None, open_browser: bool) -> None:
    """Print the server's URL, and serve `app` until a signal ends the process.

    Args:
        app: The application from `create_app`.
        port: The TCP port. 0 selects a free port. None tries `DEFAULT_PORT`, then a free port.
        open_browser: Whether to open the URL, if there is a terminal and a display.

    Raises:
        InputError: `port` cannot be bound.
    """
    listener = _create_listener(port)
    url = f"http://{LOOPBACK_ADDRESS}:{listener.getsockname()[1]}/"
    print(url, flush=True)
    logger.info("Open that URL in a browser. Ctrl-C stops the server.")
    if open_browser and sys.stdout.isatty() and _has_display():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    config = uvicorn.Config(app, log_level="error", ws="none", proxy_headers=False)
    _ImmediateExitServer(config).run([listener])


def _create_listener(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _create_listener(DEFAULT_PORT)
    try:
        listener = socket.create_server((LOOPBACK_ADDRESS, port or 0))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another --port."
        ) from error
    # Connections inherit TCP_NODELAY. Without it, delayed ACKs add 40 ms to each response.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _has_display() -> bool:
    """Without a display, `webbrowser` would start a text browser in the user's terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
