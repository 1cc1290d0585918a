"""Fetching, against a stand-in for Hugging Face that speaks its protocol."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import jinja2
import numpy as np
import pytest

from browseruse.core.errors import SetupError
from browseruse.models.local import local_model, weights

WEIGHTS = np.arange(4 * 32, dtype=np.float32).reshape(4, 32)  # whole numbers below 256 are exact in bfloat16


def checkpoint():
    data = (WEIGHTS.view(np.uint32) >> 16).astype("<u2").tobytes()
    tensor = {"dtype": "BF16", "shape": WEIGHTS.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {}, "model.layers.0.self_attn.q_proj.weight": tensor}).encode()
    counts = "num_hidden_layers max_position_embeddings hidden_size intermediate_size num_attention_heads"
    config = dict.fromkeys([*counts.split(), "num_key_value_heads", "bos_token_id", "eos_token_id"], 1)
    texts = {
        "config.json": config | {"rope_theta": 1.0, "rms_norm_eps": 1e-5},
        "tokenizer.json": {"model": {"vocab": {"a": 0, "b": 1}, "merges": ["a b"]}, "added_tokens": []},
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
    }
    files = {name: json.dumps(value).encode() for name, value in texts.items()}
    return files | {"model.safetensors": len(header).to_bytes(8, "little") + header + data}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        files, name = self.server.files, self.path.partition("/resolve/main/")[2]
        listing = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
        body = json.dumps(listing).encode() if "/tree/" in self.path else files.get(name)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
        self.send_header("X-Repo-Commit", "c" * 40)
        self.end_headers()
        if self.command == "GET" and name == self.server.stalls_on:
            self.wfile.write(body[:10])
            self.server.stalled.set()
            self.rfile.read()
        elif self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path):
    """Its `start(call)` runs a function of `weights` in a new process, with empty caches and this hub."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files, hub.requests, hub.stalls_on, hub.stalled = {}, [], None, threading.Event()
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hf")}
        env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}

        def start(call):
            code = f"from browseruse.models.local.weights import *; print({call})"
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            return subprocess.Popen([sys.executable, "-c", code], env=env, text=True, **pipes)

        hub.start = start
        hub.last_line = lambda process: process.communicate()[0].splitlines()[-1]
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        yield hub
        hub.shutdown()


def test_the_starter_is_made_once_despite_an_interruption_and_a_race(hub, tmp_path):
    hub.files, hub.stalls_on = checkpoint(), "model.safetensors"
    with hub.start("starter_file(print)") as interrupted:
        assert hub.stalled.wait(60)
        interrupted.kill()
    assert not list(tmp_path.rglob("*.gguf"))

    hub.stalls_on, hub.requests = None, []
    [file] = set(map(hub.last_line, [hub.start("starter_file(print)") for _ in range(2)]))
    assert hub.requests.count(("GET", f"/{weights.STARTER}/resolve/main/model.safetensors")) == 1
    assert not list(tmp_path.rglob("*.safetensors"))
    [tensor] = gguf.GGUFReader(file).tensors
    assert tensor.name == "blk.0.attn_q.weight"
    assert gguf.dequantize(tensor.data, tensor.tensor_type) == pytest.approx(WEIGHTS[[0, 2, 1, 3]], abs=0.6)

    hub.requests = []
    assert hub.last_line(hub.start("starter_file(print)")) == file
    assert hub.requests == []


def test_smollm3_is_converted_with_a_template_that_shows_its_earlier_calls(hub):
    files = checkpoint()
    config = json.loads(files["config.json"]) | {"model_type": "smollm3"}
    added = [{"id": 2, "content": "<end>", "special": True}, {"id": 3, "content": "<tool_call>", "special": False}]
    tokenizer = {"model": {"vocab": {"a": 0, "b": 1}, "merges": [["a", "b"]]}, "added_tokens": added}
    hub.files = {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "chat_template.jinja": b"\n{{ enable_thinking }}{% for each in messages %}|{{ each.content }}{% endfor %}",
        "model-00001-of-00002.safetensors": files["model.safetensors"],
        "model-00002-of-00002.safetensors": files["model.safetensors"].replace(b"q_proj", b"v_proj"),
    }
    model = gguf.GGUFReader(hub.last_line(hub.start("gguf_file('HuggingFaceTB/SmolLM3-3B', print)")))

    fields = {name: field.contents() for name, field in model.fields.items()}
    assert (fields["general.architecture"], fields["tokenizer.ggml.pre"]) == ("smollm3", "llama-bpe")
    assert fields["tokenizer.ggml.tokens"] == ["a", "b", "<end>", "<tool_call>"]
    assert fields["tokenizer.ggml.token_type"][2:] == [gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED]
    assert fields["tokenizer.ggml.merges"] == ["a b"]
    assert [tensor.tensor_type.name for tensor in model.tensors] == ["Q4_0", "Q4_0"]
    call = {"function": {"name": "click", "arguments": {"index": 3}}}
    messages = [{"role": "user", "content": "Go"}, {"role": "assistant", "content": None, "tool_calls": [call]}]
    shown = jinja2.Template(fields["tokenizer.chat_template"]).render(messages=messages)
    assert shown == 'False|Go|<tool_call>\n{"name": "click", "arguments": {"index": 3}}\n</tool_call>'


def test_a_repository_gives_the_quant_asked_for_and_is_then_left_alone(hub):
    names = ["m-Q4_K_M.gguf", "mmproj-Q8_0.gguf", "big/m-Q8_0-00001-of-00002.gguf", "big/m-Q8_0-00002-of-00002.gguf"]
    hub.files = {name: name.encode() for name in names}
    specs = ["a/b:q8_0", "a/b", "a/b/m-Q4_K_M.gguf"]
    call = f"[gguf_file(spec, print).read_text() for spec in {specs}]"
    assert hub.last_line(hub.start(call)) == str([names[2], names[0], names[0]])
    assert ("GET", f"/a/b/resolve/main/{names[3]}") in hub.requests
    hub.requests = []
    assert hub.last_line(hub.start(call)) == str([names[2], names[0], names[0]])
    assert hub.requests == []
    assert "no GGUF file fits a/b:Q2_K: add /FILE for one of m-Q4" in hub.last_line(
        hub.start("gguf_file('a/b:Q2_K', print)")
    )


def test_a_hub_without_the_model_is_named_with_a_remedy(hub):
    said = hub.last_line(hub.start("starter_file(print)"))
    assert "SetupError: could not fetch" in said and "HF_ENDPOINT" in said


@pytest.mark.parametrize("spec", ["missing.gguf", "models/missing.gguf", "./a/missing.gguf", "qwen"])
def test_a_missing_file_is_not_taken_for_a_repository(spec):
    with pytest.raises(SetupError, match="there is no file"):
        local_model(spec, print)


def test_a_broken_file_is_refused_quietly(tmp_path, capfd):
    (tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(SetupError, match=r"could not load .*broken\.gguf"):
        local_model(str(tmp_path / "broken.gguf"), print)
    assert capfd.readouterr() == ("", "")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(SetupError, match=r"'local' extra.*pip install .*xllamacpp"):
        local_model(None, print)
