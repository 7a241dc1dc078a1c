"""The files from before tokenizer.json: vocab.json with merges.txt, and BERT's vocab.txt.

They hold only a vocabulary, so the rest is as in the model that introduced the format.
"""

import re
from typing import Any

from lexmill.subword.characters import BYTE_CHARACTERS
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats.options import Options, byte_level, special_entries

BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
_LINE_END = re.compile(r"\r\n?|\n")


def read_vocab_json(
    vocabulary: dict[str, int], merges: str, config: dict[str, Any], options: Options
) -> dict[str, Any]:
    options.allow_only("a vocab.json", "pattern", "special_tokens")
    if BYTE_CHARACTERS[ord(" ")] not in vocabulary or "a</w>" in vocabulary:
        raise TokenizerError(
            "this vocab.json is not GPT-2's kind of byte-level BPE, and does not say how text is "
            "prepared; load the model's tokenizer.json"
        )
    lines = [line.strip(" \t") for line in _LINE_END.split(merges)]
    pairs = [line for line in lines if line and not line.startswith("#version")]
    spec = byte_level(options.pattern or "gpt2", bool(config.get("add_prefix_space")))
    if not options.pattern:
        _check_class(config, "GPT2|Roberta|Bart|Longformer|CodeGen")
    specials = [token for token in vocabulary if re.fullmatch(r"<\|\w+\|>", token)]
    if [vocabulary.get(token) for token in ROBERTA_SPECIALS[:4]] == [0, 1, 2, 3]:
        specials = [token for token in ROBERTA_SPECIALS if token in vocabulary]
        frame = {"cls": ["<s>", 0], "sep": ["</s>", 2], "trim_offsets": True}
        prefix = {"add_prefix_space": bool(config.get("add_prefix_space"))}
        spec["post_processor"] = {"type": "RobertaProcessing", **frame, **prefix}
    given = options.special_tokens or {}
    added = [
        {**t, "lstrip": t["content"] == "<mask>"} for t in special_entries([*specials, *given])
    ]
    model = {"type": "BPE", "vocab": {**vocabulary, **given}, "merges": pairs}
    return {"added_tokens": added + _configured_tokens(config), **spec, "model": model}


def read_vocab_txt(text: str, config: dict[str, Any], options: Options) -> dict[str, Any]:
    options.allow_only("a vocab.txt", "lowercase")
    tokens = [line.rstrip() for line in _LINE_END.split(text.rstrip("\r\n"))]
    vocabulary = dict(zip(tokens, range(len(tokens)), strict=True))
    if lacking := [token for token in BERT_SPECIALS[1:4] if token not in vocabulary]:
        raise TokenizerError(
            "this is no tokenizer.json, vocab.json, rank file or SentencePiece model, "
            f"and as a vocab.txt it lacks {lacking[0]}; give one of those"
        )
    _check_class(config, "(Distil|Mobile|Squeeze|Conv)?Bert|Electra|LayoutLM|DPR[A-Za-z]+")
    lowercase = config.get("do_lower_case") if options.lowercase is None else options.lowercase
    if lowercase is None:
        # Where the letter "a" has no capital, the model cannot have seen any.
        lowercase = "A" not in vocabulary
    return {
        "added_tokens": special_entries(token for token in BERT_SPECIALS if token in vocabulary)
        + _configured_tokens(config),
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents"),
            "lowercase": lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", vocabulary["[CLS]"]],
            "sep": ["[SEP]", vocabulary["[SEP]"]],
        },
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }


def _configured_tokens(config: dict[str, Any]) -> list[dict[str, Any]]:
    listed = config.get("added_tokens_decoder", {})
    return [listed[number] for number in sorted(listed, key=int)]


def _check_class(config: dict[str, Any], known: str) -> None:
    """Other classes use the same files, but prepare text in ways that only their code knows."""
    name = config.get("tokenizer_class")
    if name and not re.fullmatch(f"({known})Tokenizer(Fast)?", name):
        raise TokenizerError(
            f"tokenizer_config.json names {name}, whose rules these files do not hold; "
            "load the model's tokenizer.json"
        )
