"""SentencePiece's .model files, which are protocol buffers."""

import base64
import codecs
from typing import Any

import numpy as np

from lexmill.core.errors import InputError
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.formats import parts
from lexmill.subword.formats._parsing import protobuf_fields, sentencepiece_pieces
from lexmill.subword.formats.files import check_distinct
from lexmill.subword.formats.transformers_config import TransformersConfig
from lexmill.subword.normalize.normalizers import OUTER_SPACES
from lexmill.subword.pretokenize.added_tokens import is_role_token
from lexmill.wordtable._words import WordList

# Field numbers: of the model, the trainer's settings and the normalizer's.
TRAINER, NORMALIZER, DENORMALIZER = 2, 3, 5
MODEL_TYPE, SPACE_AS_SUFFIX, BYTE_FALLBACK = 3, 24, 35
CHARSMAP, DUMMY_PREFIX, SQUEEZE_SPACES, ESCAPE_SPACES = 2, 3, 4, 5
# Kinds of piece, and of model.
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
UNIGRAM, BPE = 1, 2
LLAMA_FAMILIES = ["llama", "mistral", "mixtral", "phi3", "gemma", "gemma2", "gemma3"]
MOST_SENTINELS = 10_000
PREPEND = {"type": "Prepend", "prepend": "▁"}
MARK_FIRST = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}


def read_sentencepiece(data: bytes, config: TransformersConfig) -> dict[str, Any]:
    """With sentencepiece's own ids and no template, unless `config` names a family of models."""
    fields = protobuf_fields(data, skipping_pieces=True)
    if TRAINER not in fields or NORMALIZER not in fields:
        raise InputError("the SentencePiece model is cut short")
    trainer, normalizer, denormalizer = (
        protobuf_fields(_bytes(fields, part)) for part in (TRAINER, NORMALIZER, DENORMALIZER)
    )
    if trainer.get(SPACE_AS_SUFFIX):
        raise unsupported("treat_whitespace_as_suffix")
    if denormalizer.get(CHARSMAP):
        raise unsupported("a denormalizer")
    if not normalizer.get(ESCAPE_SPACES, True):
        raise unsupported("escape_whitespaces=false")

    texts, scores, kinds = sentencepiece_pieces(data)
    _check_pieces(texts, scores, kinds)
    if config.family == "xlmroberta":
        texts, scores, kinds = _in_fairseq_order(texts, scores, kinds)
    is_llama = config.family in LLAMA_FAMILIES and not config.family.startswith("gemma")
    if (prefixed := config.settings.get("add_prefix_space")) is False or (prefixed and is_llama):
        normalizer[DUMMY_PREFIX] = prefixed
    specials = texts.take(np.flatnonzero((kinds == UNKNOWN) | (kinds == CONTROL))).strings()
    own = texts.take(np.flatnonzero(kinds == USER_DEFINED)).strings()
    added = parts.special_entries(specials)
    if trainer.get(MODEL_TYPE, UNIGRAM) == UNIGRAM:
        model = _unigram(texts, scores, kinds)
        # The search finds the others by itself, but cannot ask for permission.
        added += [{"content": text, "normalized": True} for text in own if is_role_token(text)]
    elif trainer[MODEL_TYPE] == BPE:
        model = _bpe(texts, scores, kinds)
        added += [{"content": text, "normalized": True} for text in own]
    else:
        raise unsupported("a SentencePiece model of words or of characters")
    processor = None
    if config.family:
        added, processor = _as_configured(config, texts, added)
    steps, marking = _normalizers(normalizer, own), {}
    if is_llama and config.settings.get("legacy") is False and PREPEND in steps:
        # Only the start of the text gets a space, not what follows each special token.
        steps.remove(PREPEND)
        marking = {"pre_tokenizer": MARK_FIRST}
        if not any("▁" in text for text in own):
            steps.pop()
    strip = [parts.STRIP_PREFIX] if normalizer.get(DUMMY_PREFIX, True) else []
    return {
        "added_tokens": added,
        "post_processor": processor,
        "normalizer": parts.sequence("normalizers", steps),
        **marking,
        "decoder": parts.sequence(
            "decoders", [_replace({"String": "▁"}, " "), *parts.JOIN_BYTES, *strip]
        ),
        "model": {**model, "byte_fallback": bool(trainer.get(BYTE_FALLBACK))},
    }


def _bytes(fields: dict[int, Any], number: int) -> bytes:
    if not isinstance(value := fields.get(number, b""), bytes):
        raise TokenizerError("the SentencePiece model is damaged; get it again")
    return value


def _check_pieces(texts: WordList, scores: Any, kinds: Any) -> None:
    data, bounds = texts.arrays()
    try:
        codecs.decode(data.data)
    except UnicodeDecodeError as error:
        raise InputError(f"piece {(bounds[1:] <= error.start).sum()} is not UTF-8") from None
    check_distinct(texts)
    if not (sound := np.isfinite(scores) & (kinds >= NORMAL) & (kinds <= BYTE)).all():
        raise InputError(f"piece {sound.argmin()} has no proper score or kind")
    if np.count_nonzero(kinds == UNKNOWN) != 1:
        raise InputError("a SentencePiece model needs one piece for unknown text")


def _in_fairseq_order(texts: WordList, scores: Any, kinds: Any) -> tuple[WordList, Any, Any]:
    """Four special tokens take the place of sentencepiece's three."""
    reordered = WordList.of(["<s>", "<pad>", "</s>", "<unk>"])
    reordered.extend(texts.take(np.arange(3, len(texts))))
    first_kinds = [CONTROL, CONTROL, CONTROL, UNKNOWN]
    return reordered, np.append([0] * 4, scores[3:]), np.append(first_kinds, kinds[3:])


def _as_configured(
    config: TransformersConfig, texts: WordList, added: list[dict[str, Any]]
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The added tokens and the post-processor that `transformers` gives this family."""
    start, end = config.token("bos", "<s>"), config.token("eos", "</s>")
    if config.family in ("t5", "mt5"):
        count = config.settings.get("extra_ids", 100)
        if not isinstance(count, int) or not 0 <= count <= MOST_SENTINELS:
            raise InputError(f"the configuration's extra_ids is not from 0 to {MOST_SENTINELS:,}")
        usual = parts.special_entries(f"<extra_id_{number}>" for number in reversed(range(count)))
        single, pair = ["$A", end], ["$A", end, "$B", end]
    elif config.family == "xlmroberta":
        usual = [{"content": "<mask>", "special": True, "lstrip": True}]
        single, pair = [start, "$A", end], [start, "$A", end, end, "$B", end]
    elif config.family in LLAMA_FAMILIES:
        before, after = config.around(start, end, starts=True)
        usual, single = [], [*before, "$A", *after]
        pair = [*single, *before, "$B", *after]
    else:
        raise config.refusal("load its tokenizer.json, or name this file for sentencepiece's ids")
    ids = dict(zip(texts.strings(), range(len(texts)), strict=True))
    # A piece that is not special stays the model's own business.
    extra = [t for t in config.added_tokens(usual) if t.get("special") or t["content"] not in ids]
    processor = parts.template(single, pair, config.with_added(ids, usual))
    return added + [{**t, "normalized": False} for t in extra], processor


def _unigram(texts: WordList, scores: Any, kinds: Any) -> dict[str, Any]:
    return {
        "type": "Unigram",
        "unk_id": int(np.argmax(kinds == UNKNOWN)),
        "vocab": texts,
        "scores": scores,
        "sentencepiece": {
            "invisible": np.flatnonzero((kinds != NORMAL) & (kinds != USER_DEFINED)).tolist(),
            "user_defined": np.flatnonzero(kinds == USER_DEFINED).tolist(),
        },
    }


def _bpe(texts: WordList, scores: Any, kinds: Any) -> dict[str, Any]:
    if UNUSED in kinds:
        raise unsupported("a BPE model with unused pieces")
    # Pieces are nearly in order, which a stable sort is quick to find.
    order = np.argsort(-scores, kind="stable")
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.cumsum(np.diff(scores[order], prepend=scores.max()) != 0)
    return {
        "type": "BPE",
        "unk_token": texts.take(np.flatnonzero(kinds == UNKNOWN)).strings()[0],
        "fuse_unk": True,
        "vocab": texts,
        "sentencepiece": {"ranks": np.where(kinds == NORMAL, ranks, -1)},
    }


def _replace(pattern: dict[str, str], content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": pattern, "content": content}


def _normalizers(settings: dict[int, Any], user_defined: list[str]) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = []
    if charsmap := _bytes(settings, CHARSMAP):
        encoded = {"precompiled_charsmap": base64.b64encode(charsmap).decode()}
        own = {"sentencepiece": {"protected": user_defined}}
        steps.append({"type": "Precompiled", **encoded, **own})
    if settings.get(SQUEEZE_SPACES, True):
        steps += [_replace({"Regex": OUTER_SPACES}, ""), _replace({"Regex": " {2,}"}, " ")]
    if settings.get(DUMMY_PREFIX, True):
        steps.append(PREPEND)
    return [*steps, _replace({"String": " "}, "▁")]
