import json
import random
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import polars as pl
import pytest

import notelens
from notelens.study.importing import open_store
from notelens.study.workspace.desk import Launch
from notelens.web.server import Server

CUES = {"thanks": "thank you kindly", "love": "I love you dearly", "worry": "I am worried sick"}
AXE = Path(__file__).parents[2] / ".ci/node/node_modules/axe-core/axe.min.js"
LONG = 120_000  # milliseconds: the first training of a run compiles its kernels
PLAIN = (
    "the a near after with small blue shop bread river coat chair slowly again door apple road table window"
)
TOPICS = ["garden", "parcel", "kettle", "bicycle", "harbour", "piano", "orchard"]


def invented(count, coded, prefix="d"):
    """Documents of three sentences: a plain one, then two with a cue each."""
    for number in range(count):
        topic = TOPICS[number % len(TOPICS)]
        chosen = [list(CUES)[(number + step) % 3] for step in (0, 1)]
        # Near-copies would count as one writer.
        aside = " ".join(random.Random(f"{prefix}{number}").choices(PLAIN.split(), k=9))
        rows = [(f"The {topic} is as it was, {aside}.", [])] + [
            (f"About the {topic}, {CUES[name]}.", [name]) for name in chosen
        ]
        for text, labels in rows:
            yield {"doc": f"{prefix}{number}", "text": text, "labels": labels if coded else None}


@pytest.fixture
def letters():
    return invented


@pytest.fixture
def save(tmp_path):
    def save(rows, name="study.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def study(save):
    """Documents 0 to 5 are unread, and 30 more are coded."""
    return save([*invented(6, False, "new"), *invented(30, True)])


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    texts, labels, docs = zip(
        *((row["text"], row["labels"], row["doc"]) for row in invented(30, True)), strict=True
    )
    path = tmp_path_factory.mktemp("model") / "given.notelens"
    notelens.train(notelens.Corpus.from_texts(texts, labels=labels, doc=docs)).save(path)
    return path


class Client:
    """Talks to a review as its page does."""

    def __init__(self, url, path):
        self.url, self.path = url, path
        self.http = httpx.Client(base_url=url, timeout=90, trust_env=False)

    def post(self, name, **body):
        return self.http.post(f"api/{name}", json={"coder": "ann", **body})

    def ask(self, name, **body):
        response = self.post(name, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def code(self, document, *labels, queue="order", coder="ann"):
        """Decide on the document's first sentences."""
        page = self.ask("document", document=document, coder=coder)
        decisions = [
            {"sentence": row["sentence"], "labels": each}
            for row, each in zip(page["sentences"], labels, strict=False)
        ]
        body = {"document": document, "version": page["version"], "queue": queue, "decisions": decisions}
        return self.ask("decide", coder=coder, **body)["version"]

    def change(self, name, document, coder="ann", queue="order", **body):
        """Make any change to a document as it now stands."""
        version = self.ask("document", document=document, coder=coder)["version"]
        return self.ask(name, document=document, coder=coder, queue=queue, version=version, **body)["version"]

    def seen(self, document, field="labels", **body):
        return [row[field] for row in self.ask("document", document=document, **body)["sentences"]]

    def progress(self, name, **body):
        return self.ask("status", **body)["progress"][name]

    def until(self, name, is_ready, **body):
        deadline = time.monotonic() + 90
        while not is_ready(answer := self.ask(name, **body)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return answer

    def retrain(self):
        self.ask("retrain")
        return self.until("status", lambda status: not status["model"]["is_training"])["model"]

    def rows(self, *columns):
        frame = notelens.read(self.path).frame
        return frame.select(
            name if name in frame.columns else pl.repeat(None, pl.len()).alias(name) for name in columns
        ).rows()


@pytest.fixture
def serve(tmp_path):
    """A review in a thread of this process."""
    with ExitStack() as stack:

        def serve(*inputs, model=None):
            path = tmp_path / "study.review"
            store = stack.enter_context(closing(open_store(path, inputs)))
            given = (notelens.load(model), str(model)) if model else (None, None)
            server = Server(store, Launch(*given, {}))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            client = Client(server.guard.url, path)
            client.server = server
            stack.callback(client.http.close)
            return client

        yield serve


@pytest.fixture
def launch(tmp_path):
    """A review started by its command."""
    with ExitStack() as stack:

        def launch(*arguments):
            command = [sys.executable, "-m", "notelens", "review", *map(str, arguments), "--no-browser"]
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            client = Client(url, tmp_path / "study.review")
            client.process = process
            stack.callback(client.http.close)
            return client

        yield launch


@pytest.fixture(scope="session")
def axe():
    """The script of axe-core."""
    if not AXE.is_file():
        pytest.skip("needs: npm install --prefix .ci/node axe-core")
    return AXE.read_text(encoding="utf-8")


class Tab:
    def __init__(self, page):
        from playwright.sync_api import expect

        self.page, self.find, self.expect = page, page.locator, expect

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def settle(self):
        # A dialog's close event, and all that follows from it, waits for the next frame.
        self.page.wait_for_function("() => new Promise(requestAnimationFrame)")
        self.expect(self.find("[aria-busy=true], #saved:has-text('Saving')")).to_have_count(0, timeout=LONG)

    def click(self, selector):
        """One deliberate click, which is never the second half of a double one."""
        self.page.wait_for_timeout(450 * (selector == getattr(self, "clicked", None)))
        self.page.click(selector)
        self.clicked = selector
        self.settle()

    def type(self, text):
        self.page.keyboard.type(text)

    def begin(self, coder="ann"):
        self.expect(self.find("#welcome")).to_be_visible()
        self.page.fill("[name=coder]", coder)
        self.press("Enter")
        self.expect(self.find("#welcome")).to_be_hidden()

    def shows(self, name, sentence=None):
        self.expect(self.find("#document-name")).to_have_text(name)
        if sentence is not None:
            self.expect(self.find(".sentence[aria-current]")).to_have_attribute("data-at", str(sentence))

    def says(self, selector, text):
        self.expect(self.find(selector).first).to_contain_text(text, timeout=LONG)

    def wait_for_suggestions(self):
        self.expect(self.find(".chip.suggested").first).to_be_visible(timeout=LONG)
        # The page takes no Enter that comes before anyone could have read them.
        self.page.wait_for_timeout(300)

    def point_at(self, row, unit):
        """Where a UTF-16 unit of a sentence begins on the screen."""
        script = """(text, unit) => {
            const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
            while (nodes.nextNode().length < unit) unit -= nodes.currentNode.length;
            const range = new Range();
            range.setStart(nodes.currentNode, unit);
            const box = range.getBoundingClientRect();
            return [box.left, box.top + box.height / 2];
        }"""
        return self.find(".text").nth(row).evaluate(script, unit)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        self.settle()


@pytest.fixture
def visit(browser, serve):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    requests, errors, served = [], [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))

    def visit(review, coder="ann", learning=False, place=""):
        """A new tab. Without `learning` no model is trained, which saves seconds."""
        if not learning:
            review.server.study.learner.close()
        served.append(review.url)
        tab = Tab(context.new_page())
        tab.page.goto(review.url + place)
        if coder:
            tab.begin(coder)
        return tab

    yield visit
    context.close()
    assert not errors
    assert requests and all(url.startswith(tuple(served)) for url in requests)
