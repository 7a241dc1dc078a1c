"""A model without a tokenizer.json, in a folder or on the hub, gives what `transformers` gives."""

import hashlib
import http.server
import json
import shutil
import threading

import pytest
import transformers
from huggingface_hub import constants, snapshot_download
from public_data import hub_file, public_file
from small_tokenizers import small_tokenizer
from subword_files import write
from subword_texts import corpus_sample

import lexmill as lm
from lexmill.resolve import load_tokenizer

BPE = ["vocab.json", "merges.txt"]
FOLDERS = {
    "added words": (
        "google-bert/bert-base-cased",
        ["vocab.txt"],
        {
            "config.json": {"model_type": "bert"},
            "tokenizer_config.json": {"do_lower_case": False},
            "added_tokens.json": {"[E1]": 28997, "matcha": 28996},
            "special_tokens_map.json": {"additional_special_tokens": ["[E1]"]},
        },
    ),
    "opt": (
        "FacebookAI/roberta-base",
        BPE,
        {
            "tokenizer_config.json": {
                "tokenizer_class": "GPT2Tokenizer",
                "add_bos_token": True,
                **dict.fromkeys(["bos_token", "eos_token", "unk_token"], "</s>"),
            }
        },
    ),
    "qwen": (
        "openai-community/gpt2",
        BPE,
        {
            "tokenizer_config.json": {
                "tokenizer_class": "Qwen2Tokenizer",
                "added_tokens_decoder": {"50257": {"content": "[E1]", "special": True}},
            }
        },
    ),
    "t5": ("google-t5/t5-small", ["spiece.model"], {"config.json": {"model_type": "t5"}}),
}
TEXTS = ["Green matcha [E1] for 2024.", "a<extra_id_7> b <mask> c", "cafe\u0301"]


@pytest.mark.parametrize("name", FOLDERS)
def test_configuration(name, tmp_path):
    model, names, configuration = FOLDERS[name]
    for file in names:
        shutil.copy(hub_file(model, file), tmp_path)
    write(tmp_path, configuration)
    ours, oracle = lm.Tokenizer.load(tmp_path), transformers.AutoTokenizer.from_pretrained(tmp_path)
    for text in TEXTS + corpus_sample()[:20]:
        assert ours.encode(text, allow_special=True) == oracle.encode(text), ascii(text)
    pair = ours.model_inputs(["Tea?"], ["Yes"])["input_ids"][0].tolist()
    assert pair == oracle.encode("Tea?", "Yes")


def test_xlm_roberta_has_other_ids_than_its_sentencepiece_model(tmp_path):
    path = shutil.copy(hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"), tmp_path)
    write(tmp_path, {"config.json": {"model_type": "xlm-roberta"}})
    ids = lm.Tokenizer.load(tmp_path).encode("Hello world <mask>", allow_special=True)
    assert ids == [0, 35378, 8999, 250001, 2]
    assert lm.Tokenizer.load(path).encode("Hello world") == [35377, 8998]


def test_llama(tmp_path):
    shutil.copy(public_file("tokenizers/mistral/tokenizer.model"), tmp_path)
    plain = lm.Tokenizer.load(tmp_path).encode("Hello world")
    own = {"tokenizer_class": "LlamaTokenizer", "add_eos_token": True}
    write(tmp_path, {"tokenizer_config.json": own, "added_tokens.json": {"<|end|>": 32000}})
    assert lm.Tokenizer.load(tmp_path).encode("Hello world<|end|>", allow_special=True) == [
        1,
        *plain,
        32000,
        2,
    ]


@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("google-t5/t5-small", ["spiece.model"]),
        ("google-bert/bert-base-cased", ["vocab.txt"]),
        ("openai-community/gpt2", BPE),
    ],
)
def test_an_unknown_family_is_refused(model, names, tmp_path):
    for name in names:
        shutil.copy(hub_file(model, name), tmp_path)
    write(tmp_path, {"config.json": {"model_type": "novel"}})
    with pytest.raises(lm.TokenizerError, match="names 'novel'"):
        lm.Tokenizer.load(tmp_path)


@pytest.mark.parametrize(
    ("model", "file", "ids"),
    [
        ("openai-community/gpt2", "tokenizer.json", [15496, 995]),
        ("dslim/bert-base-NER", "vocab.txt", [101, 8667, 1362, 102]),
    ],
)
def test_a_hub_name(model, file, ids):
    hub_file(model, file)
    assert lm.Tokenizer.load(model).encode("Hello world") == ids


COMMITS = {"main": "a" * 40, "v1": "b" * 40}


class Hub(http.server.BaseHTTPRequestHandler):
    """Has a vocab.txt for each commit of `our/model` and `our/mirrored`."""

    def do_HEAD(self):
        _, _, model, _, revision, name = self.path.split("/")
        commit = COMMITS.get(revision, revision)
        if model == "gated":
            return self.answer(403, {"X-Error-Code": "GatedRepo"})
        if model.isdecimal():
            return self.answer(int(model), {})
        if model == "flaky" and name == "tokenizer_config.json":
            return self.answer(503, {})
        if model not in ("model", "mirrored", "flaky"):
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        if commit not in COMMITS.values():
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        if name != "vocab.txt":
            explained = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
            return self.answer(404, explained if model == "model" else {})
        content = f"[UNK]\n[CLS]\n[SEP]\n{commit[0]}\n".encode()
        tag = hashlib.sha1(content).hexdigest()
        return self.answer(200, {"X-Repo-Commit": commit, "ETag": tag}, content)

    def do_GET(self):
        if not self.path.startswith("/api/"):
            return self.do_HEAD()
        files = [{"type": "file", "path": "vocab.txt", "size": 20, "oid": "c" * 40}]
        answer = files if "/tree/" in self.path else {"id": "our/model", "sha": COMMITS["main"]}
        return self.answer(200, {}, json.dumps(answer).encode())

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)


@pytest.fixture
def own_hub(tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        files = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield
        server.shutdown()


@pytest.mark.usefixtures("own_hub")
def test_revisions_and_offline_use(monkeypatch):
    assert lm.Tokenizer.load("our/mirrored").types[3] == "a"
    for offline in (False, True):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        assert lm.Tokenizer.load("our/model").types[3] == "a"
        assert lm.Tokenizer.load("our/model", revision="v1").types[3] == "b"
    with pytest.raises(FileNotFoundError, match="not cached"):
        lm.Tokenizer.load("our/other")
    with pytest.raises(ValueError, match=r"give a style .* not cached"):
        load_tokenizer("our/other")


@pytest.mark.usefixtures("own_hub")
@pytest.mark.parametrize("offline", [True, False])
def test_a_snapshot_loads_without_the_hub(offline, monkeypatch):
    snapshot_download("our/model")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    monkeypatch.setattr(Hub, "do_HEAD", lambda self: self.answer(503, {}))
    assert lm.Tokenizer.load("our/model").encode("a b") == [1, 3, 0, 2]


@pytest.mark.usefixtures("own_hub")
def test_a_failing_hub_is_not_taken_for_a_wrong_name():
    with pytest.raises(OSError, match="answered 429"):
        load_tokenizer("our/429")


@pytest.mark.usefixtures("own_hub")
@pytest.mark.parametrize(
    ("source", "revision", "error", "message"),
    [
        ("our/gated", None, PermissionError, "accept its terms"),
        ("our/403", None, PermissionError, "answered 403 .* forbidden"),
        ("our/429", None, OSError, "answered 429 .* too many requests"),
        ("our/500", None, OSError, "answered 500 .* try again"),
        ("our/flaky", None, OSError, "answered 503 for tokenizer_config.json"),
        ("our/absent", None, FileNotFoundError, "check the name"),
        ("our/model", "v9", lm.TokenizerError, "no revision 'v9'"),
        (".", "v1", lm.TokenizerError, "leave revision= out"),
    ],
)
def test_what_the_hub_refuses(source, revision, error, message):
    with pytest.raises(error, match=message):
        lm.Tokenizer.load(source, revision=revision)


@pytest.mark.usefixtures("own_hub")
@pytest.mark.parametrize("status", [401, 403, 503, None])
def test_a_cache_without_the_configuration(status, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", status is None)
    monkeypatch.setattr(Hub, "do_HEAD", lambda self: self.answer(status, {}))
    chat, bert = small_tokenizer("bpe", "<|endoftext|>", "<|turn|>"), small_tokenizer("wordpiece")
    for name, tokenizer in {"chat": chat, "bert": bert}.items():
        cache = tmp_path / f"models--our--{name}"
        (snapshot := cache / "snapshots" / COMMITS["main"]).mkdir(parents=True)
        tokenizer.save(snapshot / "tokenizer.json")
        (cache / "refs").mkdir()
        (cache / "refs" / "main").write_text(COMMITS["main"])
    ours, texts = lm.Tokenizer.load("our/chat"), ["tea", "the mill turns all day"]
    assert ours.encode("tea") == chat.encode("tea")
    with pytest.raises(lm.TokenizerError, match=r"pad_id=.*tokenizer_config\.json"):
        ours.model_inputs(texts)
    assert str(lm.Tokenizer.load("our/bert").model_inputs(texts)) == str(bert.model_inputs(texts))
