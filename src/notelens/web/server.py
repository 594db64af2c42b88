"""Serving the start page and each open study, on this machine alone."""

import socket
import threading
from pathlib import Path

import uvicorn
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, Router

from notelens.core.errors import NotelensError
from notelens.study.store import Store
from notelens.study.study import Study
from notelens.study.workspace.desk import Desk, Launch
from notelens.web.guard import Guard
from notelens.web.workspace.start import start_app
from notelens.web.workspace.study import study_app

START_PAGE = "start/workspace/start.html"


class Server:
    """It listens as soon as it is made, so a browser can be sent to `guard.url` before `run`.

    That address is the coding screen of `store`, or with none the start page. Every study has an address of
    its own, so a tab that was left open can never save into a study opened since.
    """

    def __init__(self, store: Store | None, launch: Launch, port: int = 0) -> None:
        self._socket = _listen(port)
        self.desk = Desk(launch)
        self._addresses: dict[Study, str] = {}
        self._lock = threading.Lock()
        self._router = Router([Mount("/start", start_app(self.desk, self._serve))], redirect_slashes=False)
        if store:
            self.study = self.desk.adopt(store)
            self._addresses[self.study] = ""
            self._router.routes.append(Mount("", study_app(self.desk, self.study)))
        else:
            self._router.routes.append(Route("/", lambda request: RedirectResponse(START_PAGE)))
        self.guard = Guard(self._router, self._socket.getsockname()[1])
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
            self.desk.close()
            self._socket.close()

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True

    def _serve(self, path: Path) -> str:
        with self._lock:
            study = self.desk.open(path)
            if study not in self._addresses:
                prefix = f"study-{len(self._addresses) + 1}"
                self._router.routes = [Mount(f"/{prefix}", study_app(self.desk, study)), *self._router.routes]
                self._addresses[study] = f"{prefix}/"
            return self._addresses[study]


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
