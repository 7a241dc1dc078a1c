"""What a tokenizer knows that changes no id: tokens' roles, inputs' names, the chat template."""

import re
from collections.abc import Mapping
from typing import Any

from lexmill.core.threads import cached_property
from lexmill.subword.configuration import convert
from lexmill.subword.definition import Definition
from lexmill.subword.formats.transformers_config import (
    TOKEN_LISTS,
    TransformersConfig,
    check_settings,
    spelling,
)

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


class Metadata:
    """`stated` has keys of a tokenizer_config.json. What it leaves unsaid is inferred."""

    def __init__(self, definition: Definition, stated: dict[str, Any]) -> None:
        self.definition = definition
        self.stated = stated

    @cached_property
    def input_names(self) -> list[str]:
        """Unless they are stated, only a model with BERT's template for a pair has token types."""
        shape = [(part.text, part.type_id) for part in self.definition.templates.pair]
        typed = shape == [(None, 0), (0, 0), (None, 0), (1, 1), (None, 1)]
        return self.stated.get("model_input_names") or (INPUT_NAMES if typed else [IDS, MASK])

    @cached_property
    def roles(self) -> dict[str, str | None]:
        """The spelling for `eos_token` and each such key. A token that is not there has no role."""
        tokens = dict(self._inferred_roles)
        if not self.stated:
            tokens["eos_token"] = tokens["eos_token"] or tokens["sep_token"]
            tokens["pad_token"] = tokens["pad_token"] or tokens["eos_token"]
        for key, text in self.stated.items():
            if key.endswith("_token") and (text is None or self.definition.id_of(text) is not None):
                tokens[key] = text
        return tokens

    @cached_property
    def pad_id(self) -> int | None:
        """The mask hides padding, so a model without a token for it can do with its end token."""
        named = self.roles["pad_token"]
        is_stated = named and named == self.stated.get("pad_token")
        if self.definition.pad_id is not None and not is_stated:
            return self.definition.pad_id
        sources = self.roles, self._inferred_roles
        choices = [roles[key] for key in ("pad_token", "eos_token") for roles in sources]
        return next(map(self.definition.id_of, filter(None, choices)), None)

    @cached_property
    def missing_file(self) -> str | None:
        """What could not be read, if the tokens that pad and end a text are a guess without it."""
        evident = (
            self.stated.get("pad_token")
            or self.stated.get("eos_token")
            or self.definition.pad_id is not None
            or self._inferred_roles["pad_token"] in ("[PAD]", "<pad>")
            or len(self.definition.guarded) == 1
        )
        return None if evident else self.stated.get(UNREAD)

    @cached_property
    def _inferred_roles(self) -> dict[str, str | None]:
        specials = [token for token in self.definition.added if token.special]
        find = {token.content.lower(): token.content for token in reversed(specials)}.get
        tokens = {
            f"{role}_token": next(filter(None, map(find, spellings.split())), None)
            for role, spellings in _USUAL_SPELLINGS.items()
        }
        by_id: dict[int | None, str] = {token.id: token.content for token in specials}
        tokens["unk_token"] = by_id.get(self.definition.model.unknown_id)
        tokens["pad_token"] = by_id.get(self.definition.pad_id, tokens["pad_token"])
        return tokens


def read_metadata(config: TransformersConfig) -> dict[str, Any]:
    metadata: dict[str, Any] = _FAMILY_ROLES.get(config.family, {}) | _essentials(config.settings)
    if config.family:
        typed = bool(config.settings.get("return_token_type_ids"))
        names = INPUT_NAMES if typed else family_inputs(config.family, config.names_class)
        metadata.setdefault("model_input_names", names)
    if template := config.chat_template():
        metadata["chat_template"] = template
    return metadata


def _essentials(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that hold for any class of tokenizer, with each token as its spelling."""
    metadata: dict[str, Any] = {}
    for key, value in settings.items():
        if key.endswith("_token") and (value is None or spelling(value)):
            metadata[key] = spelling(value)
        elif key in TOKEN_LISTS and isinstance(value, dict):
            metadata |= {name: spelling(t) for name, t in value.items() if name.endswith("_token")}
        elif key in TOKEN_LISTS and value:
            metadata[TOKEN_LISTS[0]] = [*metadata.get(TOKEN_LISTS[0], []), *map(spelling, value)]
        elif key in _KEPT_SETTINGS and value is not None:
            metadata[key] = value
    return metadata


def split_metadata(content: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A tokenizer.json without the metadata that its model carries, and that metadata."""
    if not isinstance(model := content.get("model"), dict) or EMBEDDED not in model:
        return dict(content), {}
    model = dict(model)
    convert(f"model.{EMBEDDED}", metadata := model.pop(EMBEDDED), dict)
    check_settings(f"model.{EMBEDDED}", metadata)
    return {**content, "model": model}, _essentials(metadata)


def family_inputs(family: str, is_class: bool) -> list[str]:
    if family == "fnet":
        return [IDS, TYPES]
    # A DistilBERT model that names no class gets BERT's.
    typed = _TYPED_FAMILIES.fullmatch(family) or (family == "distilbert" and not is_class)
    return INPUT_NAMES if typed else [IDS, MASK]
