"""The language-model teacher, against a scripted server on this machine and against llama.cpp's own."""

import json
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core.codebook import Code
from notelens.encoders.language_model import LanguageModel


@pytest.fixture
def server(tmp_path):
    """It answers `server.reply(text)`: a string, or a status."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {"data": [{"id": f"/home/someone/{tmp_path.name}.gguf"}]})

        def do_POST(self):
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1][
                "content"
            ]
            served.asked.append(question)
            reply = served.reply(json.loads(question.split("\n")[1].removeprefix("Text: ")))
            self.answer(
                reply if isinstance(reply, int) else 200, {"choices": [{"message": {"content": reply}}]}
            )

        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body if status == 200 else {}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def test_a_refusal_or_a_malformed_reply_is_unknown_and_nothing_is_asked_twice(server):
    replies = {
        "a": "Yes.", "b": " no", "c": "<think>Hmm, yes?</think>\n**No**", "d": "No, I can't help with that.",
        "e": "I'm sorry, please talk to someone.", "f": None, "g": 400, "h": "",
    }  # fmt: skip
    server.reply, teacher = replies.get, LanguageModel.at(server.url + "/v1/")
    for _ in range(2):
        np.testing.assert_array_equal(
            np.sign(teacher.judge(list(replies), "Sad.")), [1, -1, -1, *[np.nan] * 5]
        )
    assert len(server.asked) == len(replies)


@pytest.mark.parametrize("status", [302, 404, 500])
def test_a_failing_server_stops_the_run(server, status):
    server.reply = lambda _: status
    with pytest.raises(NotelensError, match=f"status {status}"):
        LanguageModel.at(server.url).judge(["a"], "Sad.")


@pytest.mark.parametrize(
    "host", ["teacher.invalid", "localhost.teacher.invalid", "127.0.0.1.teacher.invalid"]
)
def test_another_machine_needs_an_option(host, offline):
    with pytest.raises(NotelensError, match="remote_teacher=true"):
        LanguageModel.at(f"http://{host}:11434")


def test_it_teaches_a_label_that_its_definition_does_not_give_away(server, planted, downloaded):
    downloaded("small")
    server.reply = lambda text: (
        "I can't discuss this." if "bread" in text else "yes" if "kettle" in text.lower() else "no"
    )
    study = Corpus(planted(80).frame.drop("labels"), (Code("x", "The first code."),))
    model, new = notelens.train(study, settings={"teacher": server.url}), planted(40, seed=1).texts
    has_word = np.array(["kettle" in text.lower() for text in new])
    assert np.mean(model.predict(new)[:, 0] == has_word) > 0.9
    assert 0 < model.card["chosen"]["teacher_judgements"] < len(server.asked) <= 200
    assert model.card["labels"]["x"]["gold"] == 0
    assert b"127.0.0.1" not in json.dumps(model.card).encode() and "someone" not in json.dumps(model.card)


def test_a_real_llama_cpp_server_answers(tmp_path):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama.cpp is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        program,
        "-m",
        _tiny_model(tmp_path / "tiny.gguf"),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "1024",
    ]
    with subprocess.Popen(
        [*command, "-t", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        try:
            teacher = _when_ready(f"http://127.0.0.1:{port}")
            odds = teacher.judge(
                ["I am so sad.", "It rained.", "I miss her every day.", "Thank you."], "The writer is sad."
            )
        finally:
            running.kill()
    assert teacher.name == "the language model tiny.gguf"
    assert set(np.abs(odds[~np.isnan(odds)])) == {4}


def _when_ready(url):
    for _ in range(300):
        try:
            return LanguageModel.at(url)
        except NotelensError:
            time.sleep(0.1)
    pytest.fail("llama-server did not start")


def _tiny_model(path):
    """SmolLM2 of 135 million weights, in llama.cpp's format."""
    gguf, hub = pytest.importorskip("gguf"), pytest.importorskip("huggingface_hub")
    from safetensors.torch import load_file

    def fetched(name):
        return hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name)

    config, vocabulary, chat = (
        json.loads(Path(fetched(f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    file, pieces = gguf.GGUFWriter(path, "llama"), vocabulary["model"]["vocab"]
    special = {each["id"] for each in vocabulary["added_tokens"]}
    values = {
        "block_count": config["num_hidden_layers"], "context_length": 1024, "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"], "head_count": config["num_attention_heads"],
        "head_count_kv": config["num_key_value_heads"], "layer_norm_rms_eps": config["rms_norm_eps"],
        "rope_freq_base": float(config["rope_theta"]), "tokenizer_model": "gpt2", "tokenizer_pre": "smollm",
        "token_list": sorted(pieces, key=pieces.get), "token_merges": vocabulary["model"]["merges"],
        "token_types": [3 if at in special else 1 for at in range(len(pieces))], "add_bos_token": False,
        "bos_token_id": config["bos_token_id"], "eos_token_id": config["eos_token_id"],
        "chat_template": chat["chat_template"],
    }  # fmt: skip
    for key, value in values.items():
        getattr(file, f"add_{key}")(value)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weight in load_file(fetched("model.safetensors")).items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring pairs, not halves
            weight = weight.view(count, 2, -1, weight.shape[1]).transpose(1, 2).reshape(weight.shape)
        file.add_tensor(
            names.get_name(name, [".weight"]), (weight.half() if weight.ndim == 2 else weight.float()).numpy()
        )
    for step in (
        file.write_header_to_file,
        file.write_kv_data_to_file,
        file.write_tensors_to_file,
        file.close,
    ):
        step()
    return path
