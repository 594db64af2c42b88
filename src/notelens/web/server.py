"""Serving a store on this machine alone."""

import socket
from typing import Any

import uvicorn

from notelens.core.errors import NotelensError
from notelens.models.model import Model
from notelens.study.store import Store
from notelens.study.study import Preferences, Study
from notelens.web.app import create_app
from notelens.web.guard import Guard


class Server:
    """It listens as soon as it is made, so a browser can be sent to `guard.url` before `run`."""

    def __init__(
        self,
        store: Store,
        given: Model | None,
        given_path: str | None,
        training: dict[str, Any],
        preferences: Preferences,
        port: int = 0,
    ) -> None:
        self.study = Study(store, given, given_path, training, preferences)
        app = create_app(self.study)
        self._socket = _listen(port)
        self.guard = Guard(app, self._socket.getsockname()[1])
        # Uvicorn logs nothing: its lines would hold the token, and its tracebacks perhaps text.
        config = uvicorn.Config(
            self.guard, log_config=None, log_level="critical", access_log=False, lifespan="off", ws="none",
            proxy_headers=False, server_header=False, timeout_keep_alive=600, timeout_graceful_shutdown=3,
        )  # fmt: skip
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        try:
            self._server.run([self._socket])
        finally:
            self.study.close()
            self._socket.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise NotelensError(
            f"Port {port} is in use or not allowed. Leave out --port, or choose another."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
