"""The public face of a subword tokenizer."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from lexmill.chunks import Chunk, chunk
from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.scanner import Pattern, Spans
from lexmill.subword import formats
from lexmill.subword._constants import NO_ID
from lexmill.subword.decode.decoder import Decoder, DecodeStream
from lexmill.subword.definition import NO_TOKENS, Definition
from lexmill.subword.encode._encoder import Encoder
from lexmill.subword.encode.batch import HUGE_TEXT, IdBatch, encode_all, split_points
from lexmill.subword.encode.pipeline import Pipeline, plan
from lexmill.subword.encode.split_points import SplitPoints
from lexmill.subword.encode.unigram_cache import WORTH_CACHING, UnigramCache, plan_unigram_cache
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats import saving
from lexmill.subword.formats.usage import MASK, TYPES, doubt, input_names, padding_id, split_usage
from lexmill.subword.models.unigram.model import RoundedUnigram
from lexmill.subword.postprocess.inputs import padded
from lexmill.subword.postprocess.offsets import Trimmer
from lexmill.subword.pretokenize.added_tokens import AllowSpecial, allowed_spellings

# Each choice of allowed tokens has word caches of its own.
MOST_PIPELINES = 16


class Tokenizer:
    """Turns text into a language model's ids, and back.

    Get one from `Tokenizer.load`, or pass the content of a tokenizer.json as a dict.
    A special token's spelling in a text is ordinary text, unless a call's `allow_special` is
    True, or a set that holds it.
    """

    __module__ = "lexmill"

    def __init__(self, definition: Mapping[str, Any]) -> None:
        if not isinstance(definition, Mapping):
            raise TypeError(
                f"expected the content of a tokenizer.json, not {definition!r}; "
                "use Tokenizer.load for a name or a path"
            )
        spec, self._usage = split_usage(definition)
        self._definition = Definition(spec)
        self._pipelines: dict[tuple[frozenset[str], bool], Pipeline] = {}
        self._draftings: dict[frozenset[str], UnigramCache | None] = {}
        drafted = isinstance(self._definition.model, RoundedUnigram)
        self._long_text = WORTH_CACHING if drafted else HUGE_TEXT
        with reading("decoder"):
            self._decoder = Decoder(self._definition)
        with reading("model"):
            self._plain = self._pipeline(NO_TOKENS)
        with reading("normalizer or pre_tokenizer"):
            self._plain.idle.append(self._plain.new_encoder())

    @classmethod
    def load(
        cls,
        source: str | os.PathLike[str],
        *,
        pattern: "Pattern | None" = None,
        special_tokens: Mapping[str, int] | None = None,
        lowercase: bool | None = None,
        revision: str | None = None,
    ) -> "Tokenizer":
        """Read a file or a folder, an OpenAI encoding by its name, or a model on the hub.

        `pattern` and `special_tokens` complete a rank file or a vocab.json, and `lowercase` a
        vocab.txt. `revision` is a branch, tag or commit on the hub.
        """
        options = formats.Options.checked(pattern, special_tokens, lowercase)
        spec, usage, origin = formats.read(os.fspath(source), options, revision)
        try:
            tokenizer = cls(spec)
        except TokenizerError as error:
            raise TokenizerError(f"{origin}: {error}") from error.__cause__
        tokenizer._usage |= usage
        return tokenizer

    @classmethod
    def train(
        cls,
        texts: Iterable[str | None],
        *,
        model: str = "bpe",
        vocab_size: int = 32000,
        special_tokens: Iterable[str] | None = None,
        pattern: "Pattern | None" = None,
        lowercase: bool = False,
        min_frequency: int = 1,
        longest_token: int | None = None,
        threads: int | None = None,
        progress: bool = True,
        scheduler: Any = None,
    ) -> "Tokenizer":
        """Learn a `bpe`, `wordpiece` or `unigram` vocabulary, in one pass over the texts.

        `pattern` says what a word is, by name or as a regular expression. `longest_token` counts
        bytes for BPE, and else characters. docs/training.md has each model's defaults.
        `scheduler` is a Dask address or `Client`, whose workers then count what `read` names.

        >>> lm.Tokenizer.train(["low lower lowest"], vocab_size=260).split("low slow")
        ['low', 'Ġ', 's', 'low']
        """
        from lexmill.subword import training

        settings = training.Settings.checked(
            model=model,
            vocab_size=vocab_size,
            special_tokens=special_tokens,
            pattern=pattern,
            lowercase=lowercase,
            min_frequency=min_frequency,
            longest_token=longest_token,
        )
        counted = training.count_words(settings, texts, threads, progress, scheduler)
        return cls(training.learn(settings, counted, threads, progress).definition)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a tokenizer.json; into a folder, with a tokenizer_config.json for `transformers`.

        A name that ends in .tiktoken gets a rank file instead, which only byte-level BPE has.
        """
        saving.save(self._definition, self._usage, path)

    def to_dict(self) -> dict[str, Any]:
        """The content of a tokenizer.json: all that decides the ids."""
        content: dict[str, Any] = msgspec.json.decode(
            msgspec.json.encode(self._definition.to_json())
        )
        return content

    def encode(
        self, text: str, *, add_special_tokens: bool = True, allow_special: AllowSpecial = False
    ) -> list[int]:
        """The ids, inside the model's own frame unless `add_special_tokens=False`.

        `allow_special` is the set of special tokens that the text may spell, or True for all.
        """
        if (len(text) if type(text) is str else _length(text)) < self._long_text:
            pipeline = self._plain if allow_special is False else self._allowing(allow_special)
            return pipeline.encode(text, add_special_tokens)
        ids: list[int] = self._batch([text], add_special_tokens, allow_special).ids.tolist()
        return ids

    def count(
        self, text: str, *, add_special_tokens: bool = True, allow_special: AllowSpecial = False
    ) -> int:
        """`len(encode(text))`, without making the list."""
        if _length(text) < self._long_text:
            pipeline = self._plain if allow_special is False else self._allowing(allow_special)
            count: int = pipeline.run(Encoder.count, text, add_special_tokens)
            return count
        return len(self._batch([text], add_special_tokens, allow_special).ids)

    def encode_batch(
        self,
        texts: Iterable[str | None],
        *,
        add_special_tokens: bool = True,
        allow_special: AllowSpecial = False,
        threads: int | None = None,
    ) -> IdBatch:
        """The ids of each text in an iterable or an Arrow, pandas or Polars column."""
        return self._batch(texts, add_special_tokens, allow_special, threads)

    def scan(self, text: str, *, allow_special: AllowSpecial = False) -> Spans:
        """Each token's id and its place in `text`. Tokens of one character all span that one."""
        _length(text)
        pipeline = self._pipeline(self._allowed(allow_special), with_offsets=True)
        spans = Spans(text, *pipeline.run(Encoder.scan, text))
        if self._definition.templates.trims:
            self._trimmer.trim(spans)
        return spans

    def split(self, text: str, *, allow_special: AllowSpecial = False) -> list[str]:
        """The tokens as the vocabulary spells them, such as `##ing`."""
        ids = self.encode(text, add_special_tokens=False, allow_special=allow_special)
        return list(map(self.types.__getitem__, ids))

    def chunk(self, text: str, max_tokens: int = 256, *, overlap: int = 0) -> list[Chunk]:
        """Pieces of `text` that each encode to at most `max_tokens` ids, frame included.

        They end at paragraphs, else sentences, else words, and repeat up to `overlap` tokens.
        """
        return self._plain.run(lambda encoder: chunk(encoder.count, text, max_tokens, overlap))

    def model_inputs(
        self,
        texts: Iterable[str | None],
        pairs: Iterable[str | None] | None = None,
        *,
        max_length: int | None = None,
        padding: Literal["longest", "max_length"] = "longest",
        padding_side: Literal["left", "right"] = "right",
        pad_id: int | None = None,
        allow_special: AllowSpecial = False,
        threads: int | None = None,
    ) -> dict[str, NDArray[np.int64]]:
        """The arrays that the model takes, with a row for each text or pair.

        They are `input_ids` and `attention_mask`, and `token_type_ids` for a model such as BERT.
        Rows are cut to `max_length`, frame included; of a pair, the longer text is cut first.
        """
        if padding not in ("longest", "max_length") or padding_side not in ("left", "right"):
            raise InputError(
                "padding must be 'longest' or 'max_length', and padding_side 'left' or 'right'"
            )
        if padding == "max_length" and max_length is None:
            raise InputError("padding='max_length' needs a length; pass max_length=")
        columns = [texts] if pairs is None else [texts, pairs]
        allowed = self._allowed(allow_special)
        batches = [self._batch(column, False, allowed or False, threads) for column in columns]
        frames = self._definition.templates
        template = frames.single if pairs is None else frames.pair
        fault = self._doubt if pad_id is None else None
        if pad_id is None:
            pad_id = 0 if fault else self._pad_id
        arrays = padded(batches, template, max_length, pad_id, padding, padding_side)
        if fault and not arrays[MASK].all():
            raise TokenizerError(f"the padding token is unknown, so pass pad_id=, or mend {fault}")
        for name in self._unused_inputs:
            del arrays[name]
        return arrays

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        """The text of some ids. Bytes that make no character become U+FFFD."""
        return self._decoder.text(ids, skip_special_tokens)

    def decode_batch(
        self, rows: Iterable[Iterable[int]], *, skip_special_tokens: bool = False
    ) -> list[str]:
        """The text of each row of an `IdBatch`, a two-dimensional array or a list of lists."""
        texts: list[str] = []
        try:
            for ids in np.asarray(rows) if hasattr(rows, "__array__") else rows:
                texts.append(self._decoder.text(ids, skip_special_tokens))
        except ValueError as error:
            raise InputError(f"row {len(texts)}: {error}") from None
        return texts

    def decode_bytes(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> bytes:
        return self._decoder.data(ids, skip_special_tokens)

    def decode_stream(self, *, skip_special_tokens: bool = False) -> DecodeStream:
        """A decoder for ids that come one at a time, which never gives half a character."""
        return DecodeStream(self._decoder, skip_special_tokens)

    def token_to_id(self, token: str) -> int | None:
        return self._definition.id_of(token)

    def id_to_token(self, token_id: int) -> str | None:
        return self._definition.tokens[token_id] if 0 <= token_id < self.vocab_size else None

    def id_to_bytes(self, token_id: int) -> bytes | None:
        """What a token's spelling is a code for, as `Ġthe` and `<0x0A>` are; else its UTF-8."""
        token = self.id_to_token(token_id)
        return None if token is None else self._decoder.to_bytes(token)

    @property
    def unknown_id(self) -> int | None:
        """The id that stands for text which the model cannot spell, if it has one."""
        number = self._definition.model.unknown_id
        return None if number == NO_ID else number

    @property
    def vocab_size(self) -> int:
        """One more than the highest id."""
        return self._definition.size

    @property
    def special_tokens(self) -> dict[str, int]:
        return {
            n: token.id for n, token in self._definition.added_by_content.items() if token.special
        }

    @property
    def control_tokens(self) -> dict[str, int]:
        """All that need `allow_special`: the special tokens, and added ones such as `<|user|>`."""
        added, guarded = self._definition.added_by_content, self._definition.guarded
        return {name: token.id for name, token in added.items() if name in guarded}

    @cached_property
    def types(self) -> tuple[str, ...]:
        """The token of each id, or "" for an id that has none."""
        return tuple(token or "" for token in self._definition.tokens)

    def split_points(self, allow_special: AllowSpecial = False) -> SplitPoints:
        """For lexmill's own use; no part of the public interface."""
        return split_points(self._allowing(allow_special))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._definition.spec,), {"_usage": self._usage}

    def __repr__(self) -> str:
        kind = self._definition.spec["model"]["type"].replace("Ranks", "BPE")
        return f"<Tokenizer: {kind} with {self.vocab_size:,} ids>"

    def _allowed(self, allow_special: AllowSpecial) -> frozenset[str]:
        definition = self._definition
        return allowed_spellings(allow_special, definition.guarded, definition.added_by_content)

    def _allowing(self, allow_special: AllowSpecial) -> Pipeline:
        return self._pipeline(self._allowed(allow_special))

    def _pipeline(self, allowed: frozenset[str], with_offsets: bool = False) -> Pipeline:
        key = allowed, with_offsets
        if (pipeline := self._pipelines.get(key)) is None:
            if len(self._pipelines) >= MOST_PIPELINES:
                self._pipelines, self._draftings = {(NO_TOKENS, False): self._plain}, {}
            pipeline = self._pipelines[key] = plan(self._definition, *key)
        return pipeline

    def _batch(
        self,
        texts: Iterable[Any],
        framed: bool,
        allow_special: AllowSpecial,
        threads: int | None = None,
    ) -> IdBatch:
        allowed = self._allowed(allow_special)
        pipeline, draftings = self._pipeline(allowed), self._draftings
        if allowed not in draftings:
            draftings[allowed] = plan_unigram_cache(self._definition, pipeline)
        if drafting := draftings[allowed]:
            return drafting.encode_all(texts, framed, threads)
        return encode_all(pipeline, texts, framed, threads)

    @cached_property
    def _trimmer(self) -> Trimmer:
        return Trimmer(self._definition)

    @cached_property
    def _pad_id(self) -> int | None:
        return padding_id(self._definition, self._usage)

    @cached_property
    def _doubt(self) -> str | None:
        return doubt(self._definition, self._usage)

    @cached_property
    def _unused_inputs(self) -> set[str]:
        return {TYPES, MASK}.difference(input_names(self._definition, self._usage))


def _length(text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}; encode_batch takes many texts")
    return len(text)
