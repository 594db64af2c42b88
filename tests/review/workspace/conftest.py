import json
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from notelens.study.workspace.desk import Launch
from notelens.web.server import Server

PATIENCE = 120  # seconds: a run's first training compiles its kernels


class Page:
    """Talks to the start page's app, or a study's, as the page does."""

    def __init__(self, http, root, address):
        self.http, self.root, self.url = http, root, root + address

    def post(self, path, /, **body):
        return self.http.post(f"{self.url}api/{path}", json=body)

    def ask(self, path, /, **body):
        response = self.post(path, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def finished(self, path, /, **body):
        job = self.ask(path, **body)
        while job["state"] in ("waiting", "running", "finishing"):
            assert job["seconds"] < PATIENCE
            job = self.ask("job", number=job["number"])
        return job

    def work(self, path, /, **body):
        job = self.finished(path, **body)
        assert job["state"] == "done", job["error"]
        return job["result"]

    def send(self, drop, pieces, content):
        line = json.dumps({"drop": drop, "pieces": pieces}).encode()
        return self.http.post(f"{self.url}api/upload", content=line + b"\n" + content)

    def drop(self, files):
        """Add files, given as {name: text or bytes}, and return how they are understood."""
        contents = {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}
        drop = self.ask("begin-drop", files=len(files), size=sum(map(len, contents.values())))["drop"]
        pieces = [{"name": name, "offset": 0, "size": len(each)} for name, each in contents.items()]
        self.send(drop, pieces, b"".join(contents.values())).raise_for_status()
        self.ask("end-drop", drop=drop)
        return self.work("look")

    def enter(self, opened):
        return Page(self.http, self.root, opened["address"])

    def new_study(self, files, name="Letters"):
        self.drop(files)
        return self.enter(self.work("finish-draft", name=name))

    def download(self, kind, suffix, **question):
        made = self.work("make", kind=kind, suffix=suffix, question=question)
        return self.post("file", number=made["number"]).raise_for_status().content


@contextmanager
def _serving(studies, launch=None):
    with pytest.MonkeyPatch.context() as patch, httpx.Client(timeout=PATIENCE, trust_env=False) as http:
        patch.setenv("NOTELENS_STUDIES", str(studies))
        server = Server(None, launch or Launch())
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            start = Page(http, server.guard.url, "start/")
            start.server, start.studies = server, studies
            yield start
        finally:
            server.stop()
            thread.join()


@pytest.fixture(scope="module")
def shared_start(tmp_path_factory):
    """`notelens review` with no input. A module's tests share it, since each background process is slow to start."""
    with _serving(tmp_path_factory.mktemp("shelf") / "studies") as start:
        yield start


@pytest.fixture
def start(shared_start):
    shared_start.ask("clear-draft")
    return shared_start


@pytest.fixture
def restart():
    """Another run of the command, on the same folder of studies."""
    with ExitStack() as stack:
        yield lambda studies, launch=None: stack.enter_context(_serving(studies, launch))


@pytest.fixture
def tab(browser, start):
    """A browser's tab at the start page. No script may fail, and nothing may be asked of any other address."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(1000 * PATIENCE)
    requests, errors = [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    page = context.new_page()
    page.goto(start.root)
    yield page
    context.close()
    assert not errors
    assert all(url.startswith((start.root, "blob:", "data:")) for url in requests)
