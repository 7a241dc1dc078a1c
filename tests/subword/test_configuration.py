"""What is read and saved beside a tokenizer, against `transformers`."""

import functools
import json
import os
import pickle

import pytest
import sentencepiece
import transformers
from public_data import hub_file
from small_tokenizers import SENTENCES, small_tokenizer
from subword_files import trained_sentencepiece, write
from transformers.models.auto import tokenization_auto

import lexmill as lm
from lexmill.shards import job

MODELS = ["bpe", "wordpiece", "unigram"]
TEXTS = ["The Mill turns  all day.", "tea", "Naïve 水車 🍵 2024\n"]
TEMPLATE = "{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}"
auto = transformers.AutoTokenizer.from_pretrained


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def inputs(tokenizer):
    arrays = tokenizer.model_inputs(TEXTS, allow_special=True)
    return {name: array.tolist() for name, array in arrays.items()}


def their_inputs(oracle):
    oracle.pad_token = oracle.pad_token or oracle.eos_token
    return dict(oracle(TEXTS, padding=True))


@pytest.fixture
def chat_model(tmp_path):
    """Neither its padding token nor its end token could be guessed."""
    specials = ["<|endoftext|>", "<|turn|>", "<FILL>", "<image>"]
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "pad_token": {"__type": "AddedToken", "content": "<FILL>"},
        "eos_token": "<|turn|>",
        "image_token": "<image>",
        "model_max_length": 77,
    }
    files = {
        "tokenizer.json": small_tokenizer("bpe", *specials).to_dict(),
        "tokenizer_config.json": settings,
        "chat_template.jinja": TEMPLATE,
        "config.json": '{"model_type": "mamba2", "time_step_limit": [0.0, Infinity]}',
    }
    return write(tmp_path / "model", files)


@pytest.mark.parametrize(
    "model",
    [
        "distilbert/distilgpt2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "google-bert/bert-base-uncased",
        "distilbert/distilbert-base-uncased",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "sentence-transformers/all-mpnet-base-v2",
        "FacebookAI/roberta-base",
        "google-t5/t5-small",
    ],
)
def test_published_models(model, tmp_path):
    hub_file(model, "config.json")
    ours, oracle = lm.Tokenizer.load(model), auto(model)
    ours.save(tmp_path)
    saved = auto(tmp_path)
    assert saved.special_tokens_map == oracle.special_tokens_map
    assert saved.chat_template == oracle.chat_template
    assert inputs(ours) == their_inputs(saved)
    expected = their_inputs(oracle)
    assert inputs(ours).keys() == expected.keys()
    assert inputs(ours)["input_ids"][1][-1] == oracle.pad_token_id


def test_every_family_has_the_inputs_that_transformers_gives_it(tmp_path):
    write(tmp_path, {"tokenizer.json": {"model": {"vocab": {"a": 0}, "merges": []}}})
    compared = 0
    for model_type, name in tokenization_auto.TOKENIZER_MAPPING_NAMES.items():
        kind = name and tokenization_auto.tokenizer_class_from_name(name)
        if kind and "model_input_names" in dir(kind):
            for config in [{"model_type": model_type}, {"tokenizer_class": kind.__name__}]:
                ours = lm.Tokenizer.load(write(tmp_path, {"config.json": config}))
                assert {*ours.model_inputs(["a"])} == {*kind.model_input_names} - {"bbox"}, config
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("model", MODELS)
def test_without_a_configuration_only_berts_template_has_token_types(model):
    assert ("token_type_ids" in inputs(small_tokenizer(model))) == (model == "wordpiece")


def test_a_padding_token_is_known_in_capitals():
    assert inputs(small_tokenizer("bpe", "<EOS>", "<PAD>"))["input_ids"][1][-1] == 1


def test_the_configuration_lasts(chat_model, tmp_path):
    ours, oracle = lm.Tokenizer.load(chat_model), auto(chat_model)
    assert ours.to_dict() == json.loads((chat_model / "tokenizer.json").read_bytes())
    ours.save(tmp_path / "alone.json")
    alone = lm.Tokenizer(json.loads((tmp_path / "alone.json").read_bytes()))
    by_file = lm.Tokenizer.load(chat_model / "tokenizer.json")
    for number, copy in enumerate([ours, alone, by_file, pickle.loads(pickle.dumps(ours))]):
        copy.save(folder := f"{tmp_path}/{number}/")
        assert json.dumps(copy.to_dict()) == json.dumps(ours.to_dict())
        assert inputs(copy) == inputs(lm.Tokenizer.load(folder)) == their_inputs(oracle)
        saved = auto(folder)
        assert saved.special_tokens_map == oracle.special_tokens_map
        assert (saved.chat_template, saved.model_max_length) == (TEMPLATE, 77)
    plain = transformers.PreTrainedTokenizerFast(tokenizer_file=str(tmp_path / "alone.json"))
    assert plain.encode(TEXTS[0]) == ours.encode(TEXTS[0])


def test_another_programs_config_is_passed_over(tmp_path):
    write(tmp_path, {"config.json": "// mine\n[]"})
    small_tokenizer("bpe").save(tmp_path / "tokenizer.json")
    assert contents(tmp_path).keys() == {"config.json", "tokenizer.json"}
    assert inputs(lm.Tokenizer.load(tmp_path)) == inputs(small_tokenizer("bpe"))


STALE = {
    "tokenizer_config.json": {
        "tokenizer_class": "BertTokenizer",
        "do_lower_case": True,
        "add_bos_token": True,
        "bos_token": "The",
        "additional_special_tokens": ["tea"],
        "model_max_length": 99,
    },
    "special_tokens_map.json": {"pad_token": "[OLD]", "mask_token": "day"},
    "added_tokens.json": {"turns": 9000},
    "vocab.txt": "[UNK]\n[CLS]\n[SEP]\n",
    "chat_template.jinja": "mine",
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("model_type", ["bert", "gpt2", "t5", "llama"])
@pytest.mark.parametrize(("stale", "name"), [({}, ""), ({}, "tokenizer.json"), (STALE, "")])
def test_saving_into_a_models_folder(model, model_type, stale, name, tmp_path):
    before = contents(write(tmp_path, {"config.json": {"model_type": model_type}, **stale}))
    ours = small_tokenizer(model)
    ours.save(tmp_path / name)
    oracle, loaded = auto(tmp_path), lm.Tokenizer.load(tmp_path)
    assert (oracle.eos_token, oracle.pad_token, len(oracle)) == {
        "bpe": ("<|endoftext|>", "<|endoftext|>", ours.vocab_size),
        "wordpiece": ("[SEP]", "[PAD]", ours.vocab_size),
        "unigram": ("</s>", "<pad>", ours.vocab_size),
    }[model]
    assert their_inputs(oracle) == inputs(loaded)
    assert inputs(loaded)["input_ids"] == inputs(ours)["input_ids"]
    assert ("token_type_ids" in inputs(loaded)) == (model_type == "bert")
    assert not stale or (oracle.model_max_length, oracle.chat_template) == (99, "mine")
    after = contents(tmp_path)
    assert {*before.values()} <= {*after.values()}
    ours.save(tmp_path)
    assert contents(tmp_path) == after


def test_a_models_templates_displace_the_folders(chat_model, tmp_path):
    write(chat_model, {"additional_chat_templates/tools.jinja": "tools"})
    folder = write(tmp_path / "other", STALE | {"chat_template.jinja.bak": "older"})
    before = contents(folder)
    lm.Tokenizer.load(chat_model).save(folder)
    assert auto(folder).chat_template == {"default": TEMPLATE, "tools": "tools"}
    assert {*before.values()} <= {*contents(folder).values()}


@pytest.mark.parametrize("call", ["fsync", "replace", "unlink"])
@pytest.mark.parametrize("sound_calls", range(4))
def test_a_failed_save_changes_nothing(call, sound_calls, chat_model, tmp_path, monkeypatch):
    ours, real, calls = lm.Tokenizer.load(chat_model), getattr(os, call), iter(range(99))
    before = contents(folder := write(tmp_path / "other", STALE | {"tokenizer.json": "old"}))

    def failing(*arguments, **options):
        if next(calls) == sound_calls:
            raise OSError(28, "No space left on device")
        return real(*arguments, **options)

    monkeypatch.setattr(os, call, failing)
    with pytest.raises(OSError, match="No space"):
        ours.save(folder)
    assert contents(folder) == before


@functools.cache
def sentencepiece_model(model_type, *symbols):
    return trained_sentencepiece(
        SENTENCES,
        model_type=model_type,
        vocab_size=330,
        hard_vocab_limit=False,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        user_defined_symbols=list(symbols),
    )


def assert_same_templates(folder, texts):
    ours, oracle = lm.Tokenizer.load(folder), auto(folder)
    ours.save(folder / "saved.json")
    for copy in [ours, lm.Tokenizer.load(folder / "saved.json")]:
        assert copy.encode_batch(texts, allow_special=True).tolist() == oracle(texts)["input_ids"]
    assert ours.model_inputs(["tea"], ["day"])["input_ids"].tolist() == [
        oracle.encode("tea", "day")
    ]


@pytest.mark.parametrize("start", [False, True])
@pytest.mark.parametrize("end", [False, True])
@pytest.mark.parametrize("space", [False, True])
def test_switches_of_the_template(start, end, space, tmp_path):
    settings = {"add_bos_token": start, "add_eos_token": end, "add_prefix_space": space}
    llama = {**settings, "tokenizer_class": "LlamaTokenizer", "legacy": False}
    folder = write(tmp_path / "llama", {"tokenizer_config.json": llama})
    (folder / "tokenizer.model").write_bytes(sentencepiece_model("bpe"))
    assert_same_templates(folder, [*TEXTS, "a</s>b", " a</s> b", "<s>the mill", ""])

    model = small_tokenizer("bpe").to_dict()["model"]
    gpt2 = {**settings, "tokenizer_class": "GPT2Tokenizer", "eos_token": "<|new|>"}
    files = {"vocab.json": model["vocab"], "merges.txt": "\n".join(map(" ".join, model["merges"]))}
    folder = write(tmp_path / "gpt2", {**files, "tokenizer_config.json": gpt2})
    assert_same_templates(folder, [*TEXTS, "a<|endoftext|>b", " a"])


@pytest.mark.parametrize("model_type", ["bpe", "unigram"])
def test_a_user_defined_role_token_needs_permission(model_type, tmp_path):
    (tmp_path / "m.model").write_bytes(sentencepiece_model(model_type, "<|user|>", "<b>"))
    oracle = sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model"))
    ours, text = lm.Tokenizer.load(tmp_path), "the<|user|>mill<b> turns <|user|> all"
    assert ours.encode(text, allow_special={"<|user|>"}) == oracle.encode(text)
    assert {"<b>", "<|user|>"} & {*ours.split(text)} == {"<b>"}
    assert ours.decode(ours.encode(text)) == text


def old_folder(family, folder):
    """A model's files from before tokenizer.json, and the name of its vocabulary."""
    if family == "bert":
        vocabulary = {"vocab.txt": "\n".join(small_tokenizer("wordpiece").types)}
        settings = {"do_lower_case": False}
    else:
        specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>"]
        model = small_tokenizer("bpe", *specials).to_dict()["model"]
        merges = "\n".join(map(" ".join, model["merges"]))
        vocabulary, settings = {"vocab.json": model["vocab"], "merges.txt": merges}, {"mine": 1}
    files = {"tokenizer_config.json": settings, "config.json": {"model_type": family}}
    return write(folder, vocabulary | files) / next(iter(vocabulary))


@pytest.mark.parametrize("name", ["", "tokenizer.json"])
@pytest.mark.parametrize("family", ["bert", "gpt2", "roberta", "chat"])
def test_an_unchanged_tokenizer_leaves_the_configuration(family, name, chat_model, tmp_path):
    folder = chat_model if family == "chat" else old_folder(family, tmp_path / "old").parent
    before, expected = contents(folder), their_inputs(auto(folder))
    before.pop("tokenizer.json", None)
    for _ in range(2):
        lm.Tokenizer.load(folder).save(folder / name)
        after = contents(folder)
        assert after.pop("tokenizer.json")
        assert after == before
    assert their_inputs(auto(folder)) == expected


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("family", ["bert", "gpt2", "roberta"])
def test_the_older_vocabulary_outlasts_a_new_tokenizer(family, lowercase, tmp_path):
    expected = inputs(lm.Tokenizer.load(path := old_folder(family, tmp_path)))
    ours = lm.Tokenizer.train(TEXTS, model="wordpiece", vocab_size=60, lowercase=lowercase)
    # The configuration is not taken for this tokenizer's just because it lies beside its file.
    write(tmp_path, {"tokenizer.json": ours.to_dict()})
    ours.save(tmp_path)
    assert inputs(lm.Tokenizer.load(path)) == expected
    for oracle in [auto(tmp_path), transformers.BertTokenizer.from_pretrained(tmp_path)]:
        assert oracle.encode(TEXTS[0]) == ours.encode(TEXTS[0])


@pytest.mark.parametrize("family", ["roberta", "chat"])
def test_an_edited_tokenizer_keeps_the_folders_roles(family, chat_model, tmp_path):
    folder = chat_model if family == "chat" else old_folder(family, tmp_path / "old").parent
    expected, content = auto(folder).special_tokens_map, lm.Tokenizer.load(folder).to_dict()
    content["added_tokens"].append({"content": "<tool>", "special": True})
    lm.Tokenizer(content).save(folder / "tokenizer.json")
    assert expected.items() <= auto(folder).special_tokens_map.items()
    assert auto(folder).tokenize("<tool>") == ["<tool>"]


@pytest.mark.parametrize("damage", ["", '{"pad_token": 0}'])
def test_a_damaged_configuration_stops_only_what_needs_it(damage, chat_model, tmp_path):
    sound = lm.Tokenizer.load(chat_model)
    ours = lm.Tokenizer.load(write(chat_model, {"tokenizer_config.json": damage}))
    assert ours.model_inputs(["tea"])["input_ids"].tolist() == [sound.encode("tea")]
    assert ours.model_inputs(TEXTS, pad_id=2)["input_ids"].tolist() == inputs(sound)["input_ids"]
    with pytest.raises(lm.TokenizerError, match=r"pad_id=.*tokenizer_config\.json"):
        inputs(pickle.loads(pickle.dumps(ours)))
    with pytest.raises(lm.TokenizerError, match=r"tokenizer_config\.json"):
        ours.save(f"{tmp_path}/new/")
    with pytest.warns(UserWarning, match=r"tokenizer_config\.json"):
        ours.save(tmp_path / "alone.json")
    for plain in map(small_tokenizer, MODELS):
        write(tmp_path, {"tokenizer.json": plain.to_dict(), "tokenizer_config.json": damage})
        assert inputs(lm.Tokenizer.load(tmp_path)) == inputs(plain)


@pytest.mark.parametrize("model", MODELS)
def test_model_types_whose_class_is_fixed(model, tmp_path, recwarn):
    ours = small_tokenizer(model)
    for kind in tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS:
        if tokenization_auto.TOKENIZER_MAPPING_NAMES[kind] != "TokenizersBackend":
            ours.save(folder := write(tmp_path / kind, {"config.json": {"model_type": kind}}))
            warned = any("PreTrainedTokenizerFast.from" in str(w.message) for w in recwarn)
            recwarn.clear()
            assert warned != kind.startswith("qwen")
            load = transformers.PreTrainedTokenizerFast.from_pretrained if warned else auto
            assert load(folder)(TEXTS)["input_ids"] == ours.encode_batch(TEXTS).tolist(), kind


@pytest.mark.parametrize("kind", ["qwen2", "qwen3_5"])
def test_qwens_own_tokenizer_needs_no_auto_map(kind, tmp_path):
    small_tokenizer("bpe").save(tmp_path)
    name = tokenization_auto.TOKENIZER_MAPPING_NAMES[kind]
    oracle = getattr(transformers, name).from_pretrained(tmp_path)
    ours = lm.Tokenizer(json.loads(oracle.backend_tokenizer.to_str()))
    ours.save(folder := write(tmp_path / kind, {"config.json": {"model_type": kind}}))
    assert "auto_map" not in json.loads((folder / "tokenizer_config.json").read_bytes())
    assert auto(folder)(TEXTS)["input_ids"] == ours.encode_batch(TEXTS).tolist()


def test_links_that_the_caller_did_not_name_are_replaced(chat_model, tmp_path, monkeypatch):
    before, ours = contents(chat_model), small_tokenizer("wordpiece")
    (folder := tmp_path / "snapshot").mkdir()
    for name in before:
        (folder / name).symlink_to(chat_model / name)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        with pytest.raises(OSError, match="Bad file"):
            ours.save(folder)
    assert {path.name: path.readlink().read_bytes() for path in folder.iterdir()} == before
    ours.save(folder)
    assert contents(chat_model) == before
    assert auto(folder).encode(TEXTS[0]) == ours.encode(TEXTS[0])


@pytest.mark.parametrize("writer", ["lexmill", "transformers", "before the setting"])
def test_add_eos_token_beside_a_tokenizer_json(writer, tmp_path):
    old_folder("gpt2", tmp_path)
    plain = lm.Tokenizer.load(tmp_path)
    write(tmp_path, {"tokenizer_config.json": {"add_eos_token": True}})
    assert_same_templates(tmp_path, TEXTS)
    if writer == "lexmill":
        lm.Tokenizer.load(tmp_path).save(tmp_path)
    elif writer == "transformers":
        auto(tmp_path).save_pretrained(tmp_path)
    else:
        write(tmp_path, {"tokenizer.json": plain.to_dict()})
    assert_same_templates(tmp_path, TEXTS)
    ended = lm.Tokenizer.load(tmp_path).encode("tea") != plain.encode("tea")
    assert ended == (writer != "before the setting")


def test_all_that_needs_permission_can_be_named(tmp_path):
    content = small_tokenizer("bpe").to_dict()
    content["added_tokens"] += [{"content": "<|user|>"}, {"content": "<b>"}]
    ours, text = lm.Tokenizer(content), "<|user|><b><|endoftext|>"
    assert ours.control_tokens == {"<|endoftext|>": 0, "<|user|>": ours.vocab_size - 2}
    for allowed in ["all", set(ours.control_tokens)]:
        assert ours.split(text, allow_special=allowed) == ["<|user|>", "<b>", "<|endoftext|>"]
    with pytest.raises(ValueError, match="as in control_tokens"):
        ours.encode(text, allow_special={"<|usr|>"})
    assert job._allowed_specials("all", ours) is True
