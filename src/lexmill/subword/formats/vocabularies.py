"""The files from before tokenizer.json: vocab.json with merges.txt, and BERT's vocab.txt.

They hold only a vocabulary, so the rest is as in the family of models that the configuration names,
or else in the one that the vocabulary's special tokens point to.
"""

import re
from typing import Any

from lexmill.subword.characters import BYTE_CHARACTERS
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats import parts
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.parts import special_entries
from lexmill.subword.formats.transformers_config import TransformersConfig

BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
BERT_FAMILIES = "(distil|mobile|squeeze|conv|megatron)?bert|electra|ernie|layoutlm|dpr[a-z]*"
GPT2_FAMILIES = ["gpt2", "gptj", "gptneo", "codegen", "opt", "qwen2"]
ROBERTA_FAMILIES = ["roberta", "bart", "longformer", "led"]
# Bytes and special tokens, which need no merge.
SPARE_TOKENS = 2000
_LINE_END = re.compile(r"\r\n?|\n")


def check_byte_level(vocabulary: dict[str, int]) -> None:
    if BYTE_CHARACTERS[ord(" ")] not in vocabulary or "a</w>" in vocabulary:
        raise TokenizerError(
            "this vocab.json is not GPT-2's kind of byte-level BPE, and does not say how text is "
            "prepared; load the model's tokenizer.json, or use the library that wrote the file"
        )


def read_vocab_json(
    vocabulary: dict[str, int], merges: str, config: TransformersConfig, options: Options
) -> dict[str, Any]:
    options.allow_only("a vocab.json", "pattern", "special_tokens")
    check_byte_level(vocabulary)
    family = config.family or ("roberta" if _begins_as_roberta(vocabulary) else "gpt2")
    if family not in GPT2_FAMILIES + ROBERTA_FAMILIES and not options.pattern:
        raise config.refusal("load the model's tokenizer.json, or pass pattern=")
    lines = [line.strip(" \t") for line in _LINE_END.split(merges)]
    pairs = [line for line in lines if line and not line.startswith("#version")]
    if 2 * len(pairs) < len(vocabulary) - SPARE_TOKENS:
        raise TokenizerError(
            f"{len(pairs):,} merges cannot make {len(vocabulary):,} tokens; get merges.txt again"
        )
    prefix_space = bool(config.settings.get("add_prefix_space"))
    spec = parts.byte_level(
        options.pattern or ("qwen2" if family == "qwen2" else "gpt2"), prefix_space
    )
    usual = special_entries(token for token in vocabulary if re.fullmatch(r"<\|\w+\|>", token))
    if family in ROBERTA_FAMILIES:
        usual, spec["post_processor"] = _as_roberta(vocabulary, config, prefix_space)
    elif any(ends := config.around("<|endoftext|>", "<|endoftext|>", starts=False)):
        spec["post_processor"] = parts.template_around(*ends, config.with_added(vocabulary, usual))
    if family == "qwen2":
        spec["normalizer"] = {"type": "NFC"}
    given, aliases = parts.without_aliases(options.special_tokens or {})
    model = {"type": "BPE", "vocab": {**vocabulary, **given}, "merges": pairs, **aliases}
    added = config.added_tokens(usual + special_entries(given))
    return {"added_tokens": added, **spec, "model": model}


def read_vocab_txt(text: str, config: TransformersConfig, options: Options) -> dict[str, Any]:
    options.allow_only("a vocab.txt", "lowercase")
    tokens = [line.rstrip() for line in _LINE_END.split(text.rstrip())]
    vocabulary = dict(zip(tokens, range(len(tokens)), strict=True))
    family = config.family or ("mpnet" if _begins_as_roberta(vocabulary) else "bert")
    unknown = config.token("unk", "[UNK]")
    cls, sep = config.token("cls", "[CLS]"), config.token("sep", "[SEP]")
    needed = [unknown] if family == "mpnet" else [unknown, cls, sep]
    if lacking := [token for token in needed if token not in vocabulary]:
        raise TokenizerError(
            "this is no tokenizer.json, vocab.json, rank file or SentencePiece model, "
            f"and as a vocab.txt it lacks {lacking[0]}; give one of those"
        )
    if family == "mpnet":
        usual, processor = _as_roberta(vocabulary, config, prefix_space=False)
        usual += special_entries([unknown])
    elif re.fullmatch(BERT_FAMILIES, family) and config.settings.get("do_basic_tokenize", True):
        usual = special_entries(token for token in BERT_SPECIALS if token in vocabulary)
        processor = parts.cls_and_sep("BertProcessing", cls, sep, vocabulary)
    else:
        raise config.refusal()
    lowercase = options.lowercase
    if lowercase is None:
        # Where the letter "a" has no capital, the model cannot have seen any.
        lowercase = config.settings.get("do_lower_case", "A" not in vocabulary)
    chinese = config.settings.get("tokenize_chinese_chars", True)
    return {
        "added_tokens": config.added_tokens(usual),
        **parts.bert(lowercase, config.settings.get("strip_accents"), chinese),
        "post_processor": processor,
        "model": {
            "type": "WordPiece",
            "unk_token": unknown,
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }


def _begins_as_roberta(vocabulary: dict[str, int]) -> bool:
    return [vocabulary.get(token) for token in ROBERTA_SPECIALS[:4]] == [0, 1, 2, 3]


def _as_roberta(
    vocabulary: dict[str, int], config: TransformersConfig, prefix_space: bool
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The special tokens and the post-processor."""
    entries = special_entries(token for token in ROBERTA_SPECIALS if token in vocabulary)
    start, end = config.token("cls", "<s>"), config.token("sep", "</s>")
    processor = parts.cls_and_sep("RobertaProcessing", start, end, vocabulary)
    processor |= {"trim_offsets": True, "add_prefix_space": prefix_space}
    return [{**entry, "lstrip": entry["content"] == "<mask>"} for entry in entries], processor
