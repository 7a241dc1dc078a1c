"""How a model uses its tokenizer: the roles of tokens, the names of inputs, the chat template.

None of this changes an id. It is kept beside the definition, in the keys of a
tokenizer_config.json, and what that leaves unsaid is inferred from the definition.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lexmill.subword.formats.config import ROLES, TOKEN_LISTS, Config, check_settings, spelling
from lexmill.subword.formats.shapes import check

if TYPE_CHECKING:
    from lexmill.subword.definition import Definition

# The key under which the model of a lone tokenizer.json carries all this.
EMBEDDED = "tokenizer_config"
# The key that tells why a part of the configuration is missing.
UNREAD = "unread"
IDS, TYPES, MASK = INPUT_NAMES = ["input_ids", "token_type_ids", "attention_mask"]
# The tokenizer classes and model types for which `transformers` gives token types.
_TYPED_FAMILIES = re.compile(
    "(conv|megatron|mobile|nomic|qdq|retri|squeeze|visual)?bert|deberta(v2)?|dpr[a-z]*|align|bark"
    "|blip|bros|canine|chineseclip|electra|ernie|flava|git|(mm)?groundingdino|layoutlm(v2)?"
    "|lxmert|markuplm|nezha|realm|tapas|tvp|vilt"
)
_KEPT_SETTINGS = [
    "chat_template",
    "clean_up_tokenization_spaces",
    "model_input_names",
    "model_max_length",
    "padding_side",
    "truncation_side",
]
# What special tokens with each role are called, in small letters; the first that is there wins.
_USUAL_SPELLINGS = {
    "bos": "<s> <|begin_of_text|> <｜begin▁of▁sentence｜> <|startoftext|> <bos> [bos] <|bos|>",
    "eos": "<|endoftext|> <|end_of_text|> </s> <｜end▁of▁sentence｜> <eos> [eos] <|eos|>",
    "unk": "",
    "sep": "[sep] <sep>",
    "pad": "[pad] <pad> <|pad|> <|padding|> <｜▁pad▁｜>",
    "cls": "[cls] <cls>",
    "mask": "[mask] <mask>",
}
_GPT2_ROLES = {"bos_token": "<|endoftext|>", "unk_token": "<|endoftext|>"}
_ROBERTA_ROLES = {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>"}
_FAMILY_ROLES = {
    **dict.fromkeys(["gpt2", "gptj", "gptneo", "gptneox", "codegen", "opt"], _GPT2_ROLES),
    **dict.fromkeys(["roberta", "xlmroberta", "bart", "longformer", "led"], _ROBERTA_ROLES),
}


def read_usage(config: Config) -> dict[str, Any]:
    usage: dict[str, Any] = _FAMILY_ROLES.get(config.family, {}) | _essentials(config.settings)
    if config.family:
        typed = bool(config.settings.get("return_token_type_ids"))
        names = INPUT_NAMES if typed else family_inputs(config.family, config.names_class)
        usage.setdefault("model_input_names", names)
    if template := config.chat_template():
        usage["chat_template"] = template
    return usage


def _essentials(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that hold for any class of tokenizer, with each token as its spelling."""
    usage: dict[str, Any] = {}
    for key, value in settings.items():
        if key.endswith("_token") and (value is None or spelling(value)):
            usage[key] = spelling(value)
        elif key in TOKEN_LISTS and isinstance(value, dict):
            usage |= {name: spelling(t) for name, t in value.items() if name.endswith("_token")}
        elif key in TOKEN_LISTS and value:
            usage[TOKEN_LISTS[0]] = [*usage.get(TOKEN_LISTS[0], []), *map(spelling, value)]
        elif key in _KEPT_SETTINGS and value is not None:
            usage[key] = value
    return usage


def split_usage(content: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A tokenizer.json without the usage that its model carries, and that usage."""
    if not isinstance(model := content.get("model"), dict) or EMBEDDED not in model:
        return dict(content), {}
    model = dict(model)
    check(f"model.{EMBEDDED}", usage := model.pop(EMBEDDED), dict)
    check_settings(f"model.{EMBEDDED}", usage)
    return {**content, "model": model}, _essentials(usage)


def family_inputs(family: str, is_class: bool) -> list[str]:
    if family == "fnet":
        return [IDS, TYPES]
    # A DistilBERT model that names no class gets BERT's.
    typed = _TYPED_FAMILIES.fullmatch(family) or (family == "distilbert" and not is_class)
    return INPUT_NAMES if typed else [IDS, MASK]


def input_names(definition: "Definition", usage: dict[str, Any]) -> list[str]:
    """Without a configuration, only a model that frames a pair as BERT does has token types."""
    if names := usage.get("model_input_names"):
        return list(names)
    shape = [(part.text, part.type_id) for part in definition.templates.pair]
    typed = shape == [(None, 0), (0, 0), (None, 0), (1, 1), (None, 1)]
    return INPUT_NAMES if typed else [IDS, MASK]


def named_tokens(definition: "Definition", usage: dict[str, Any]) -> dict[str, str | None]:
    """The spelling for `eos_token` and each such key. A token that is not there has no role."""
    tokens = _inferred_tokens(definition)
    if not usage:
        tokens["eos_token"] = tokens["eos_token"] or tokens["sep_token"]
        tokens["pad_token"] = tokens["pad_token"] or tokens["eos_token"]
    for key in filter(lambda key: key.endswith("_token"), usage):
        if (text := spelling(usage[key])) is None or definition.id_of(text) is not None:
            tokens[key] = text
    return tokens


def padding_id(definition: "Definition", usage: dict[str, Any]) -> int | None:
    """The mask hides padding, so a model without a token for it can do with its end token."""
    named, inferred = named_tokens(definition, usage), _inferred_tokens(definition)
    listed = _file_padding_id(definition)
    if listed is not None and not (
        named["pad_token"] and named["pad_token"] == usage.get("pad_token")
    ):
        return int(listed)
    choices = [tokens[key] for key in ("pad_token", "eos_token") for tokens in (named, inferred)]
    return next(map(definition.id_of, filter(None, choices)), None)


def doubt(definition: "Definition", usage: dict[str, Any]) -> str | None:
    """Why the configuration is missing, if the tokens that pad and end a text are a guess then."""
    evident = (
        usage.get("pad_token")
        or usage.get("eos_token")
        or _file_padding_id(definition) is not None
        or _inferred_tokens(definition)["pad_token"] in ("[PAD]", "<pad>")
        or len(definition.guarded) == 1
    )
    return None if evident else usage.get(UNREAD)


def _inferred_tokens(definition: "Definition") -> dict[str, str | None]:
    specials = {t.content.lower(): t.content for t in reversed(definition.added) if t.special}
    tokens = {
        f"{role}_token": next(filter(None, map(specials.get, _USUAL_SPELLINGS[role].split())), None)
        for role in ROLES
    }
    by_id = {token.id: token.content for token in definition.added if token.special}
    tokens["unk_token"] = by_id.get(definition.model.unknown_id)
    tokens["pad_token"] = by_id.get(_file_padding_id(definition), tokens["pad_token"])
    return tokens


def _file_padding_id(definition: "Definition") -> Any:
    return (definition.spec.get("padding") or {}).get("pad_id")
