"""Reads tokenizer_config.json and the other files that `transformers` keeps beside a vocabulary."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from lexmill.subword.configuration import convert
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats.files import content_of, read_object, text_of
from lexmill.subword.pretokenize.added_tokens import TokenOptions

OWN = "tokenizer_config.json"
SPECIALS = "special_tokens_map.json"
NUMBERED = "added_tokens.json"
MODEL = "config.json"
TEMPLATE = "chat_template.jinja"
MORE_TEMPLATES = "additional_chat_templates"
# Marks a tokenizer_config.json that describes only the tokenizer.json which was saved with it.
SAVED_BY = "saved_by"
ROLES = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"]
TOKEN_LISTS = ["additional_special_tokens", "extra_special_tokens"]

_Token = str | TokenOptions | None
_TYPES: dict[str, Any] = {
    **{f"{role}_token": _Token for role in ROLES},
    **dict.fromkeys(TOKEN_LISTS, list[_Token] | dict[str, _Token] | None),
    "added_tokens_decoder": dict[str, TokenOptions],
    "model_input_names": list[str] | None,
    "chat_template": str | list[dict[str, str]] | dict[str, str] | None,
}


class TransformersConfig:
    """`family` is the tokenizer's class, else the model's type, as small letters and digits."""

    def __init__(self, folder: Path | None = None, optional: bool = False) -> None:
        """It is `optional` where it changes no id; `unread` then tells what could not be read."""
        self._folder, self._optional = folder, optional
        self.unread: str | None = None
        own = self._settings(OWN)
        if own.get(SAVED_BY) == "lexmill" and not optional:
            # The older vocabulary files go with the configuration that was replaced.
            own = {} if SAVED_BY in (first := self._settings(f"{OWN}.bak")) else first
        self.settings = own if "added_tokens_decoder" in own else own | self._settings(SPECIALS)
        model = model_config(folder) if folder and optional else self._read(MODEL)
        named = own.get("tokenizer_class") or model.get("tokenizer_class")
        self.names_class = bool(named)
        self._name = str(named or model.get("model_type") or "")
        self.family = family_of(self._name)

    def token(self, role: str, default: str) -> str:
        """The spelling of the token with this role, such as `cls`."""
        return spelling(self.settings.get(f"{role}_token")) or default

    def added_tokens(self, usual: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The configured tokens, in the order of their ids, and the rest of the `usual` ones."""
        named = [self.settings.get(f"{role}_token") for role in ROLES]
        for key in TOKEN_LISTS:
            extra = self.settings.get(key) or []
            named += extra.values() if isinstance(extra, dict) else extra
        specials = {token["content"]: token for token in usual}
        for token in filter(None, named):
            entry = token if isinstance(token, dict) else {"content": token}
            known = specials.get(entry["content"], {})
            specials[entry["content"]] = {**known, **entry, "special": True}
        convert(NUMBERED, ids := self._read(NUMBERED), dict[str, int])
        numbered = {
            number: specials.get(content, {"content": content, "normalized": True})
            for content, number in ids.items()
        }
        for number, token in self.settings.get("added_tokens_decoder", {}).items():
            if not re.fullmatch(r"\d{1,20}", number):
                raise TokenizerError(f"{OWN}: {number[:50]!r} is no added token's id; correct it")
            numbered[int(number)] = token
        listed = {numbered[number]["content"]: numbered[number] for number in sorted(numbered)}
        return [*listed.values(), *(t for text, t in specials.items() if text not in listed)]

    def with_added(self, ids: dict[str, int], usual: list[dict[str, Any]]) -> dict[str, int]:
        """The ids, and those that the added tokens will get after them."""
        new = [t["content"] for t in self.added_tokens(usual) if t["content"]]
        new = [text for text in new if text not in ids]
        return ids | {text: number for number, text in enumerate(new, len(ids))}

    def around(self, start: str, end: str, starts: bool) -> tuple[list[str], list[str]]:
        """The tokens that `add_bos_token` and `add_eos_token` put before and after a text."""
        before = [self.token("bos", start)] * bool(self.settings.get("add_bos_token", starts))
        return before, [self.token("eos", end)] * bool(self.settings.get("add_eos_token"))

    def chat_template(self) -> Any:
        """That of the .jinja files, as a tokenizer_config.json would hold it."""
        templates = {}
        for path in template_files(self._folder) if self._folder else []:
            with self._noting_faults(), reading(path.name):
                name = "default" if path.name == TEMPLATE else path.stem
                templates[name] = text_of(content_of(path))
        if list(templates) == ["default"]:
            return templates["default"]
        return [{"name": name, "template": text} for name, text in templates.items()]

    def refusal(self, remedy: str = "load the model's tokenizer.json") -> TokenizerError:
        """Other families have the same files, but only their code knows how they prepare text."""
        return TokenizerError(
            f"the configuration beside it names {self._name!r}, whose rules these files do not "
            f"hold; {remedy}"
        )

    def _read(self, name: str) -> dict[str, Any]:
        return read_object(self._folder / name) if self._folder else {}

    def _settings(self, name: str) -> dict[str, Any]:
        with self._noting_faults() if self._optional else nullcontext():
            check_settings(name, settings := self._read(name))
            return settings
        return {}

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (TokenizerError, OSError) as error:
            self.unread = str(error)


def check_settings(place: str, settings: dict[str, Any]) -> None:
    for key in filter(settings.__contains__, _TYPES):
        convert(f"{place}: {key}", settings[key], _TYPES[key])


def family_of(name: str) -> str:
    return re.sub(r"tokenizer(fast)?$|[-_]", "", name.lower())


def spelling(token: Any) -> str | None:
    """Of a configured token, which is a text or an object with options."""
    text = token.get("content") if isinstance(token, dict) else token
    return text if isinstance(text, str) else None


def template_files(folder: Path) -> list[Path]:
    paths = [folder / TEMPLATE, *sorted((folder / MORE_TEMPLATES).glob("*.jinja"))]
    return list(filter(Path.is_file, paths))


def model_config(folder: Path) -> dict[str, Any]:
    """The content of config.json, a name that many programs use, if it can be read."""
    try:
        return read_object(folder / MODEL)
    except (TokenizerError, PermissionError):
        return {}
