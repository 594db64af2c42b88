import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import httpx
import polars as pl
import pytest

import notelens
from notelens.recipes import DEFAULT
from notelens.study.importing import open_store
from notelens.study.workspace.desk import Launch
from notelens.web.server import Server

CUES = {"thanks": "thank you kindly", "love": "I love you dearly", "worry": "I am worried sick"}
TOPICS = ["garden", "parcel", "kettle", "bicycle", "harbour", "piano", "orchard"]


def invented(count, coded, prefix="d"):
    """Documents of three sentences: a plain one, then two with a cue each."""
    for number in range(count):
        topic = TOPICS[number % len(TOPICS)]
        chosen = [list(CUES)[(number + step) % 3] for step in (0, 1)]
        rows = [(f"The {topic} is as it was.", [])] + [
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
            name if name in frame.columns else pl.lit(None).alias(name) for name in columns
        ).rows()


@pytest.fixture
def serve(tmp_path):
    """A review in a thread of this process."""
    with ExitStack() as stack:

        def serve(*inputs, model=None):
            path = tmp_path / "study.review"
            store = stack.enter_context(closing(open_store(path, inputs)))
            given = (notelens.load(model), str(model)) if model else (None, None)
            server = Server(store, Launch(*given, {"recipe": DEFAULT}))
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
