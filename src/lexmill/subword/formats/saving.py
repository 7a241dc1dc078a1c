"""Writes a tokenizer: one file, or with what makes `transformers` read a folder as we do."""

import itertools
import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from lexmill.files import written_whole
from lexmill.subword.definition import Definition
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats import config
from lexmill.subword.formats.rank_writing import is_rank_file, rank_file
from lexmill.subword.formats.sources import FILE_NAMES
from lexmill.subword.formats.usage import (
    EMBEDDED,
    family_inputs,
    input_names,
    named_tokens,
    padding_id,
)

MAIN = FILE_NAMES[0]
# Any other class would keep only the vocabulary, and prepare text in its own model's way.
PLAIN_CLASS = "PreTrainedTokenizerFast"
# Besides the keys that name tokens, these describe the tokenizer that is being replaced.
_OUTDATED = """added_tokens_decoder additional_special_tokens extra_special_tokens auto_map backend
model_specific_special_tokens add_prefix_space do_lower_case strip_accents tokenize_chinese_chars
extra_ids legacy from_slow fast_tokenizer_files split_special_tokens fix_mistral_regex
init_inputs tokenizer_file vocab_file merges_file vocab merges post_processor"""


def save(definition: Definition, usage: dict[str, Any], path: str | os.PathLike[str]) -> None:
    if folder := _folder(path):
        folder.mkdir(parents=True, exist_ok=True)
        _save_in_folder(definition, usage, folder)
    elif is_rank_file(path):
        with written_whole(path) as file:
            file.write(rank_file(definition.to_json()))
    else:
        content = definition.to_json()
        if _essence(definition, usage) != _essence(definition, {}):
            # `tokenizers` refuses an unknown key at the top, but passes over one in the model.
            content["model"] = {**content["model"], EMBEDDED: usage}
        with written_whole(path) as file:
            file.write(msgspec.json.encode(content))


def _folder(path: str | os.PathLike[str]) -> Path | None:
    """The folder, if `path` names one, or the tokenizer.json of one with a model's files."""
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        return Path(path)
    if Path(path).name != MAIN:
        return None
    folder = Path(path).parent
    configured = any((folder / name).exists() for name in (config.OWN, config.SPECIALS))
    return folder if configured or "model_type" in config.model_config(folder) else None


def _essence(definition: Definition, usage: dict[str, Any]) -> list[Any]:
    end, template = named_tokens(definition, usage)["eos_token"], usage.get("chat_template")
    return [padding_id(definition, usage), input_names(definition, usage), end, template]


def _save_in_folder(definition: Definition, usage: dict[str, Any], folder: Path) -> None:
    by_key = dict(sorted(_settings(definition, usage, folder).items()))
    settings = json.dumps(by_key, indent=2, ensure_ascii=False)
    changes: dict[Path, bytes | None] = {folder / config.OWN: f"{settings}\n".encode()}
    if "chat_template" in usage:
        # These would be read in place of the configured template.
        changes |= dict.fromkeys(config.template_files(folder))
    backups = {
        _backup_path(path): old
        for path, new in changes.items()
        if (old := _present(path)) not in (None, new)
    }
    _write_together(
        {**backups, **changes, folder / MAIN: msgspec.json.encode(definition.to_json())}
    )


def _settings(definition: Definition, usage: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A tokenizer_config.json, with those of the folder's settings that still hold."""
    try:
        earlier = config.read_object(folder / config.OWN)
    except TokenizerError:
        earlier = {}
    outdated = [*_OUTDATED.split(), *(key for key in earlier if key.endswith("_token"))]
    names = input_names(definition, usage)
    if "model_input_names" not in usage and (kind := config.model_config(folder).get("model_type")):
        # With the name of a class, DistilBERT gets only the inputs that it uses.
        names = family_inputs(config.family_of(str(kind)), is_class=True)
    listed = usage.get(config.TOKEN_LISTS[0]) or []
    cutting = definition.spec.get("pre_tokenizer") or {}
    return {
        **{key: value for key, value in earlier.items() if key not in outdated},
        **{key: value for key, value in usage.items() if not key.endswith("_token")},
        **named_tokens(definition, usage),
        config.TOKEN_LISTS[0]: [text for text in listed if text in definition.added_by_content],
        "tokenizer_class": PLAIN_CLASS,
        "model_input_names": names,
        # `transformers` 4 writes this over the pre-tokenizer's own.
        "add_prefix_space": bool(cutting.get("add_prefix_space")),
        # With this key, special_tokens_map.json and added_tokens.json are not read.
        "added_tokens_decoder": {
            str(token.id): {key: value for key, value in token._asdict().items() if key != "id"}
            for token in definition.added
        },
    }


def _backup_path(path: Path) -> Path:
    names = (f"{path.name}{f'.{number}' if number else ''}.bak" for number in itertools.count())
    return next(p for p in map(path.with_name, names) if not os.path.lexists(p))


def _present(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write_together(contents: dict[Path, bytes | None]) -> None:
    """Change all of these files, or none. None stands for a file that is not there."""
    before = {path: _present(path) for path in contents}
    try:
        _write(contents)
    except BaseException:
        _write({path: old for path, old in before.items() if _present(path) != old})
        raise


def _write(contents: dict[Path, bytes | None]) -> None:
    """No file takes its place until all are on the disk; they then do so in the order given."""
    with ExitStack() as drafts:
        for path, content in reversed(contents.items()):
            if content is not None:
                file = drafts.enter_context(written_whole(path))
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    for path, content in contents.items():
        if content is None:
            path.unlink()
