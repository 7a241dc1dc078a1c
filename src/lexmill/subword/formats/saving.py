"""Writes a tokenizer: one file, or with what makes `transformers` read a folder as we do."""

import itertools
import json
import os
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from lexmill.core.files import written_whole
from lexmill.subword.definition import Definition
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats import transformers_config as config
from lexmill.subword.formats.files import read_object
from lexmill.subword.formats.loading import read
from lexmill.subword.formats.metadata import (
    EMBEDDED,
    UNREAD,
    Metadata,
    family_inputs,
    read_metadata,
    split_metadata,
)
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.rank_writing import is_rank_file, rank_file
from lexmill.subword.formats.sources import FILE_NAMES
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.subword.stages import run

MAIN = FILE_NAMES[0]
# Any other class would keep only the vocabulary, and prepare text in its own model's way.
PLAIN_CLASS = "PreTrainedTokenizerFast"
# Besides the keys that name tokens, these describe the tokenizer that is being replaced.
_OUTDATED = """added_tokens_decoder additional_special_tokens extra_special_tokens auto_map backend
model_specific_special_tokens add_prefix_space strip_accents tokenize_chinese_chars
extra_ids legacy from_slow fast_tokenizer_files split_special_tokens fix_mistral_regex
init_inputs tokenizer_file vocab_file merges_file vocab merges post_processor"""
# For these model types `AutoTokenizer` uses the named class only if there is an `auto_map`.
_QWEN_TYPES = ["qwen2", "qwen3_5", "qwen3_5_moe", "qwen3_5_moe_text", "qwen4_exp"]
# Only `trust_remote_code=True` looks for this module, and the error then shows its name.
_AUTO_MAP = {"AutoTokenizer": [f"leave_out_trust_remote_code.{PLAIN_CLASS}", None]}
# These types fix the class too, but an `auto_map` would harm their own tokenizers.
_OTHER_FIXED_TYPES = ["siglip2", "hyperclovax_vision_v2"]


def save(metadata: Metadata, path: str | os.PathLike[str]) -> None:
    """Write the tokenizer that the metadata belongs to."""
    folder, definition, stated = _folder(path), metadata.definition, metadata.stated
    if folder and (fault := metadata.missing_file):
        raise TokenizerError(
            f"the padding and end tokens are unknown, so save to a lone file, or mend {fault}"
        )
    if UNREAD in stated and not is_rank_file(path):
        warnings.warn(f"Saved without some of its configuration. {stated[UNREAD]}", stacklevel=3)
    metadata = Metadata(definition, {key: stated[key] for key in stated if key != UNREAD})
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        changes = {} if _describes(folder, metadata) else _changes(metadata, folder)
        changes[folder / MAIN] = msgspec.json.encode(definition.to_json())
        _write_together(changes, named=Path(path))
    elif is_rank_file(path):
        with written_whole(path) as file:
            file.write(rank_file(definition.to_json()))
    else:
        content = definition.to_json()
        if _effects(metadata) != _effects(Metadata(definition, {})):
            # `tokenizers` refuses an unknown key at the top, but passes over one in the model.
            content["model"] = {**content["model"], EMBEDDED: metadata.stated}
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


def _effects(metadata: Metadata) -> list[Any]:
    end, template = metadata.roles["eos_token"], metadata.stated.get("chat_template")
    return [metadata.pad_id, metadata.input_names, end, template]


def _describes(folder: Path, metadata: Metadata) -> bool:
    """Whether the folder's configuration was written for this very tokenizer."""
    try:
        spec, theirs, _ = read(str(folder), Options(), None)
        present = Definition(split_metadata(spec)[0])
        own = read_object(folder / config.OWN)
        vocabulary = _older_vocabulary(folder)
    except (TokenizerError, OSError):
        return False
    if not own or UNREAD in theirs or theirs | metadata.stated != theirs:
        return False
    definition = metadata.definition
    # Another program may have replaced the tokenizer.json and nothing else.
    added = own.get("added_tokens_decoder", {})
    ids = {token["content"]: number for number, token in added.items()} | vocabulary
    named = [config.spelling(own.get(f"{role}_token")) for role in config.ROLES]
    return (
        msgspec.json.encode(present.to_json(), order="sorted")
        == msgspec.json.encode(definition.to_json(), order="sorted")
        and all(str(definition.id_of(token)) == str(number) for token, number in ids.items())
        and all(definition.id_of(token) is not None for token in filter(None, named))
    )


def _older_vocabulary(folder: Path) -> dict[str, Any]:
    lines = (_present(folder / "vocab.txt") or b"").splitlines()
    ids = {line.decode(errors="replace").rstrip(): number for number, line in enumerate(lines)}
    ids.pop("", None)
    return ids | read_object(folder / "vocab.json")


def _changes(metadata: Metadata, folder: Path) -> dict[Path, bytes | None]:
    """The new configuration, after copies of the files that it replaces."""
    by_key = dict(sorted(_settings(metadata, folder).items()))
    settings = json.dumps(by_key, indent=2, ensure_ascii=False)
    changes: dict[Path, bytes | None] = {folder / config.OWN: f"{settings}\n".encode()}
    if "chat_template" in metadata.stated:
        # These would be read in place of the configured template.
        changes |= dict.fromkeys(config.template_files(folder))
    backups = {
        _backup_path(path): old
        for path, new in changes.items()
        if (old := _present(path)) not in (None, new)
    }
    return {**backups, **changes}


def _settings(metadata: Metadata, folder: Path) -> dict[str, Any]:
    """A tokenizer_config.json, with those of the folder's settings that still hold."""
    try:
        earlier = read_object(folder / config.OWN)
    except TokenizerError:
        earlier = {}
    outdated = [*_OUTDATED.split(), *(key for key in earlier if key.endswith("_token"))]
    definition, stated, names = metadata.definition, metadata.stated, metadata.input_names
    kind = config.model_config(folder).get("model_type")
    if "model_input_names" not in stated and kind:
        # With the name of a class, DistilBERT gets only the inputs that it uses.
        names = family_inputs(config.family_of(str(kind)), is_class=True)
    if kind in _OTHER_FIXED_TYPES:
        warnings.warn(
            f"Beside a {kind} model, AutoTokenizer uses that model's rules and may give other ids; "
            f"load {folder} with {PLAIN_CLASS}.from_pretrained.",
            stacklevel=5,
        )
    inherited = _inherited_tokens(metadata, folder)
    listed = (inherited | stated).get(config.TOKEN_LISTS[0]) or []
    overruled = kind in _QWEN_TYPES and not _splits_as_qwen(definition, str(kind))
    pre_tokenizer = definition.spec.get("pre_tokenizer") or {}
    return {
        **{key: value for key, value in earlier.items() if key not in outdated},
        **{key: value for key, value in stated.items() if not key.endswith("_token")},
        **metadata.roles,
        **inherited,
        **({"auto_map": _AUTO_MAP} if overruled else {}),
        config.SAVED_BY: "lexmill",
        # For those who name a class such as `BertTokenizer`, which lowers text unless told not to.
        "do_lower_case": "q" in "".join(next(run(definition.normalizers, ["Q"]))),
        config.TOKEN_LISTS[0]: [text for text in listed if text in definition.added_by_content],
        "tokenizer_class": PLAIN_CLASS,
        "model_input_names": names,
        # `transformers` 4 writes this over the pre-tokenizer's own.
        "add_prefix_space": bool(pre_tokenizer.get("add_prefix_space")),
        # With this key, special_tokens_map.json and added_tokens.json are not read.
        "added_tokens_decoder": {str(token.id): token.options() for token in definition.added},
    }


def _inherited_tokens(metadata: Metadata, folder: Path) -> dict[str, Any]:
    """The roles that the folder gives to special tokens of a tokenizer which names none."""
    if any(key.endswith("_token") for key in metadata.stated):
        return {}
    specials = {token.content for token in metadata.definition.added if token.special}
    return {
        key: value
        for key, value in read_metadata(config.TransformersConfig(folder, optional=True)).items()
        if key == config.TOKEN_LISTS[0] or (key.endswith("_token") and value in specials)
    }


def _splits_as_qwen(definition: Definition, kind: str) -> bool:
    """Whether the class of this model type prepares text as the tokenizer does."""
    steps = (definition.spec.get("pre_tokenizer") or {}).get("pretokenizers") or [{}]
    pattern = NAMED_PATTERNS["qwen2"]
    if kind != "qwen2":
        # The later models keep combining marks with letters.
        pattern = pattern.replace(r"?\p{L}+", r"?[\p{L}\p{M}]+")
        pattern = pattern.replace(r"[^\s\p{L}", r"[^\s\p{L}\p{M}")
    normalizer = definition.spec.get("normalizer")
    return normalizer == {"type": "NFC"} and steps[0].get("pattern") == {"Regex": pattern}


def _backup_path(path: Path) -> Path:
    names = (f"{path.name}{f'.{number}' if number else ''}.bak" for number in itertools.count())
    return next(p for p in map(path.with_name, names) if not os.path.lexists(p))


def _present(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write_together(contents: dict[Path, bytes | None], named: Path) -> None:
    """Change all of these files, or none. None stands for a file that is not there."""
    # A link may lead to another model's file, so only one that the caller `named` is followed.
    links = {path: path.readlink() for path in contents if path.is_symlink() and path != named}
    before = {path: None if path in links else _present(path) for path in contents}
    try:
        for path in links:
            path.unlink()
        _write(contents)
    except BaseException:
        links = {path: target for path, target in links.items() if not path.is_symlink()}
        changed = [path for path in contents if path == named or not path.is_symlink()]
        _write({path: before[path] for path in changed if _present(path) != before[path]})
        for path, target in links.items():
            path.symlink_to(target)
        raise


def _write(contents: dict[Path, bytes | None]) -> None:
    """No file takes its place until all are on the disk; they then do so in the order given."""
    with ExitStack() as stack:
        for path, content in reversed(contents.items()):
            if content is not None:
                file = stack.enter_context(written_whole(path))
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    for path, content in contents.items():
        if content is None:
            path.unlink(missing_ok=True)
