"""What `transformers` keeps beside a vocabulary: the kind of model, and its added tokens."""

import re
from collections.abc import Callable
from typing import Any

from lexmill.subword.errors import TokenizerError, reading

FILE_NAMES = [
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
]
ROLES = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"]


class Config:
    """`family` is the tokenizer's class, else the model's type, as small letters and digits."""

    def __init__(self, read: Callable[[str], dict[str, Any]] = lambda name: {}) -> None:
        """`read(name)` gives the content of a file, or nothing if it is absent."""
        own, specials, self._numbered, model = map(read, FILE_NAMES)
        self.settings = own if "added_tokens_decoder" in own else {**own, **specials}
        named = own.get("tokenizer_class") or model.get("tokenizer_class")
        self._name = str(named or model.get("model_type") or "")
        self.family = re.sub(r"tokenizer(fast)?$|[-_]", "", self._name.lower())

    def token(self, role: str, default: str) -> str:
        """The spelling of the token with this role, such as `cls`."""
        token = self.settings.get(f"{role}_token") or default
        return str(token["content"] if isinstance(token, dict) else token)

    def added_tokens(self, usual: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The configured tokens, in the order of their ids, and the rest of the `usual` ones."""
        with reading(FILE_NAMES[0]):
            named = [self.settings.get(f"{role}_token") for role in ROLES]
            named += self.settings.get("additional_special_tokens") or []
            extra = self.settings.get("extra_special_tokens") or []
            named += extra.values() if isinstance(extra, dict) else extra
            specials = {token["content"]: token for token in usual}
            for token in filter(None, named):
                entry = token if isinstance(token, dict) else {"content": token}
                known = specials.get(entry["content"], {})
                specials[entry["content"]] = {**known, **entry, "special": True}
            numbered = {
                number: specials.get(content, {"content": content, "normalized": True})
                for content, number in self._numbered.items()
            }
            decoder = self.settings.get("added_tokens_decoder", {})
            numbered |= {int(number): token for number, token in decoder.items()}
            listed = {numbered[number]["content"]: numbered[number] for number in sorted(numbered)}
            return [*listed.values(), *(t for text, t in specials.items() if text not in listed)]

    def refusal(self, remedy: str = "load the model's tokenizer.json") -> TokenizerError:
        """Other families have the same files, but only their code knows how they prepare text."""
        return TokenizerError(
            f"the configuration beside it names {self._name!r}, whose rules these files do not "
            f"hold; {remedy}"
        )
