"""The real command: who can reach it, what it prints, and what happens when it is killed."""

import os
import signal
import threading
from contextlib import suppress

import httpx
import psutil
import pytest

from notelens.web import session_routes


def test_it_needs_the_token_and_its_own_host_and_origin(serve, study):
    review, other = serve(study), serve(study)
    root, token, _ = review.url.rsplit("/", 2)
    assert other.url.split("/")[-2] != token
    for path in ("/", "/main.js", "/api/status", f"/{token[:-1]}/", f"/{token}x/", "/é/", "/docs"):
        assert review.http.get(root + path).status_code == review.http.post(root + path).status_code == 403
    for headers in ({"Host": "site.example"}, {"Origin": "null"}, {"Origin": other.url.rsplit("/", 2)[0]}):
        assert review.http.post("api/status", headers=headers).status_code == 403
    assert review.http.post("api/status", headers={"Origin": root}).status_code == 200
    assert review.http.get("%2e%2e/app.py").status_code == 404
    headers = review.http.get("").headers
    assert (
        "default-src 'none'" in headers["content-security-policy"] and headers["cache-control"] == "no-store"
    )


def test_the_address_given_to_the_browser_works_once(serve, study):
    review = serve(study)
    url = review.server.guard.single_use_url()
    assert review.http.get(url).headers["location"] == review.url
    assert review.http.get(url).status_code == 403


def test_a_fault_is_logged_without_its_message(serve, study, monkeypatch, caplog):
    def fail(documents, coder, query, *rest):
        raise KeyError(query.text)

    monkeypatch.setattr(session_routes, "search", fail)
    review = serve(study)
    response = review.post("search", text="private words")
    review.ask("status")
    assert response.status_code == 500 and "KeyError" in caplog.text
    assert "private" not in response.text + caplog.text


def test_with_no_labels_the_starter_suggests_its_own(serve, examples):
    review = serve(examples / "letters")
    review.ask("start")
    status = review.until("status", lambda status: status["model"]["can_suggest"])
    assert len(status["labels"]) == 15 and all(label["definition"] for label in status["labels"])
    assert "not validated on real notes" in status["model"]["summary"]
    assert any(each["suggested"] for each in review.ask("suggestions", document=0)["sentences"])


def test_a_busy_port_is_explained(serve, study, cli):
    ran = cli("review", study, "--port", httpx.URL(serve(study).url).port, "--no-browser")
    assert ran.code == 1 and "in use" in ran.err


def test_a_kill_loses_nothing_acknowledged_and_leaves_no_process(launch, save, letters):
    study = save([*letters(300, False, "new"), *letters(30, True)])
    review = launch(study)
    assert review.ask("start")["coder"] == "coder 1"
    review.retrain()
    server = psutil.Process(review.process.pid)
    children = server.children(recursive=True)
    assert children
    sockets = [each for process in (server, *children) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets} | {each.raddr.ip for each in sockets if each.raddr} == {
        "127.0.0.1"
    }

    acknowledged = []
    review.ask("retrain")
    with suppress(httpx.TransportError):
        for sentence in range(900):
            if sentence == 20:
                threading.Timer(0.02, review.process.kill).start()
            version = acknowledged[-1] if sentence % 3 else 0
            decision = {"sentence": sentence, "labels": ["worry"]}
            acknowledged.append(
                review.ask("decide", document=sentence // 3, version=version, decisions=[decision])["version"]
            )
    assert 20 <= len(acknowledged) < 900
    for child in psutil.wait_procs(children, timeout=3)[1]:
        assert child.status() == psutil.STATUS_ZOMBIE  # ended, in a container that reaps no orphans
    printed = "".join(review.process.communicate())
    assert "garden" not in printed and "Traceback" not in printed

    assert review.rows("labels")[: len(acknowledged)] == [(["worry"],)] * len(acknowledged)
    assert launch(study).ask("resume")["document"] >= (len(acknowledged) - 1) // 3


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_ctrl_c_stops_cleanly_and_leaves_one_file(launch, study, tmp_path):
    review = launch(study, "--coder", "AB")
    assert review.ask("start")["coder"] == "AB"
    review.code(0, [])
    review.process.send_signal(signal.SIGINT)
    assert "Stopped" in review.process.communicate(timeout=20)[1]
    assert review.process.returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["study.jsonl", "study.review"]
