"""Who may talk to the server: the page that it served, on this machine, holding the token."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notelens.core.progress import log
from notelens.study.failures import without_text

LARGEST_REQUEST = 32 * 2**20
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
REFUSAL = "Open the whole address that `notelens review` printed. It changes each time the command starts."


class Guard:
    """Serves `app` under /TOKEN/.

    The token is in the path, since a cookie would be sent to every other port of this machine too.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._token = secrets.token_urlsafe(24)
        self._ticket: str | None = None
        self.url = f"http://{self._hosts[0]}/{self._token}/"

    def single_use_url(self) -> str:
        """For launching a browser, whose command line other users of the machine can read."""
        self._ticket = secrets.token_urlsafe(24)
        return f"http://{self._hosts[0]}/{self._ticket}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._own_answer(scope) or self._app
        try:
            await answer({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)
        except Exception as error:
            log.warning("A request from the page failed: %s", without_text(error))

    def _own_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self._hosts or origin not in (None, f"http://{host}"):
            return PlainTextResponse(REFUSAL, 403)
        given, slash, _ = scope["path"][1:].partition("/")
        if self._ticket and _same(given, self._ticket):
            self._ticket = None
            return RedirectResponse(self.url)
        if not _same(given, self._token):
            return PlainTextResponse(REFUSAL, 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return JSONResponse({"error": "That change is too large to save."}, 413)
        return None if slash else RedirectResponse(self.url)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
