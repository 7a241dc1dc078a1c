"""The public face of a subword tokenizer."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from lexmill.chunks import Chunk, chunk
from lexmill.core.threads import cached_property
from lexmill.scanner import Pattern, Spans
from lexmill.subword._constants import NO_ID
from lexmill.subword.decode.detokenizer import DecodeStream, Detokenizer
from lexmill.subword.definition import Definition
from lexmill.subword.encode import truncation
from lexmill.subword.encode._calls import TokenizerBase
from lexmill.subword.encode._encoder import Encoder
from lexmill.subword.encode.batch import HUGE_TEXT, IdBatch
from lexmill.subword.encode.pipeline_cache import Pipelines
from lexmill.subword.encode.split_points import SplitPoints
from lexmill.subword.encode.unigram_cache import WORTH_CACHING
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats import loading, saving
from lexmill.subword.formats.metadata import Metadata, split_metadata
from lexmill.subword.formats.options import Options
from lexmill.subword.models.unigram.model import RoundedUnigram
from lexmill.subword.postprocess import inputs
from lexmill.subword.postprocess.offsets import Trimmer
from lexmill.subword.pretokenize.added_tokens import AllowSpecial


class Tokenizer(TokenizerBase):
    """Turns text into a language model's ids, and back.

    Get one from `Tokenizer.load` or `Tokenizer.train`, or pass the content of a tokenizer.json as
    a dict. It pickles, and threads can share it. The methods' examples use these two:

    >>> bpe = lm.Tokenizer.train(["low lower lowest"], vocab_size=260)
    >>> bert = lm.Tokenizer.train(["low low"], model="wordpiece", vocab_size=12)
    """

    __module__ = "lexmill"

    def __init__(self, definition: Mapping[str, Any]) -> None:
        if not isinstance(definition, Mapping):
            raise TypeError(
                f"expected the content of a tokenizer.json, not {definition!r}; "
                "use Tokenizer.load for a name or a path"
            )
        spec, stated = split_metadata(definition)
        self._definition = Definition(spec)
        self._metadata = Metadata(self._definition, stated)
        with reading("decoder"):
            self._decoder = Detokenizer(self._definition)
        self._pipelines = Pipelines(self._definition)
        self._plain = self._pipelines.plain
        # From this length on, a text is encoded as a batch.
        rounded = isinstance(self._definition.model, RoundedUnigram)
        self._long_text = WORTH_CACHING if rounded else HUGE_TEXT
        self._set_pipelines(self._pipelines, self._long_text)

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
        options = Options.checked(pattern, special_tokens, lowercase)
        spec, stated, origin = loading.read(os.fspath(source), options, revision)
        try:
            tokenizer = cls(spec)
        except TokenizerError as error:
            raise TokenizerError(f"{origin}: {error}") from error.__cause__
        tokenizer._metadata.stated |= stated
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
        """Learn `vocab_size` tokens for a `bpe`, `wordpiece` or `unigram` model, in one pass.

        `pattern` says what a word is, by name or as a regular expression. `special_tokens` replace
        the model's usual ones, and `lowercase` holds for encoding too. A token must be seen
        `min_frequency` times. `longest_token` counts bytes for BPE, and else characters. `threads`
        is all cores by default, and `progress` shows a bar on a terminal. `scheduler` is a Dask
        address or `Client`, whose workers then count what `read` names.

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
        saving.save(self._metadata, path)

    def to_dict(self) -> dict[str, Any]:
        """The content of a tokenizer.json: all that decides the ids. `Tokenizer` reads it back."""
        return msgspec.json.decode(msgspec.json.encode(self._definition.to_json()), type=dict)

    def _encode(
        self, text: str, add_special_tokens: bool, allow_special: AllowSpecial
    ) -> list[int]:
        if _length(text) < self._long_text:
            pipeline = self._pipelines.allowing(allow_special)
            ids: list[int] = pipeline.run(Encoder.encode, text, add_special_tokens)
            return ids
        return self._pipelines.encode_batch([text], add_special_tokens, allow_special).tolist()[0]

    def count(
        self, text: str, *, add_special_tokens: bool = True, allow_special: AllowSpecial = False
    ) -> int:
        """`len(encode(...))` for the same arguments, without making the list."""
        if _length(text) < self._long_text:
            plain = allow_special is False
            pipeline = self._plain if plain else self._pipelines.allowing(allow_special)
            count: int = pipeline.run(Encoder.count, text, add_special_tokens)
            return count
        return len(self._pipelines.encode_batch([text], add_special_tokens, allow_special).ids)

    def encode_batch(
        self,
        texts: Iterable[str | None],
        *,
        add_special_tokens: bool = True,
        allow_special: AllowSpecial = False,
        threads: int | None = None,
    ) -> IdBatch:
        """`encode` for each text of an iterable or an Arrow, pandas or Polars column.

        A missing value is an empty text. `threads` is all cores by default.

        >>> bpe.encode_batch(["lower", None]).tolist()
        [[258, 69, 82], []]
        """
        return self._pipelines.encode_batch(texts, add_special_tokens, allow_special, threads)

    def scan(self, text: str, *, allow_special: AllowSpecial = False) -> Spans:
        """Each token's id and its place in `text`, with no template. See `encode` for the option.

        Tokens that share a character all span it.

        >>> spans = bpe.scan("slower")
        >>> spans.starts.tolist(), spans.ends.tolist()
        ([0, 1, 4, 5], [1, 4, 5, 6])
        """
        _length(text)
        pipeline = self._pipelines.allowing(allow_special, with_offsets=True)
        spans = Spans(text, *pipeline.run(Encoder.scan, text))
        if self._definition.templates.trims:
            self._trimmer.trim(spans)
        return spans

    def split(self, text: str, *, allow_special: AllowSpecial = False) -> list[str]:
        """The tokens as the vocabulary spells them, with no template. See `encode` for the option.

        >>> bpe.split("low lower")
        ['low', 'Ġlow', 'e', 'r']
        """
        ids = self.encode(text, add_special_tokens=False, allow_special=allow_special)
        return list(map(self.types.__getitem__, ids))

    def chunk(self, text: str, max_tokens: int = 256, *, overlap: int = 0) -> list[Chunk]:
        """Pieces of `text` that each encode to at most `max_tokens` ids, template included.

        They end at paragraphs, else sentences, else words, and repeat up to `overlap` tokens.

        >>> [piece.text for piece in bpe.chunk("low low low", max_tokens=2)]
        ['low low', ' low']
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
        """The arrays that the model takes, with a row for each text, or each text and its pair.

        They are `input_ids` and `attention_mask`, and `token_type_ids` for a model such as BERT.
        Rows are truncated to `max_length`, template included; of a pair, the longer text first.
        They are filled up to the length that `padding` names, on the `padding_side`, with `pad_id`
        or else the model's own. `allow_special` and `threads` are as for `encode_batch`.

        >>> bert.model_inputs(["low low", "low"])["attention_mask"].tolist()
        [[1, 1, 1, 1], [1, 1, 1, 0]]
        """
        inputs.check_options(max_length, padding, padding_side)
        metadata, pipelines = self._metadata, self._pipelines
        table, room = inputs.layout(metadata, pairs is not None, max_length)
        allowed = allow_special is not False and pipelines.allowed(allow_special)
        if pairs is None:
            batches = [truncation.encode(pipelines, texts, room, allowed, threads)]
        else:
            batches = truncation.encode_pairs(pipelines, texts, pairs, room, allowed, threads)
        return inputs.padded(
            batches, table, room, metadata, max_length, pad_id, padding, padding_side
        )

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        """The text of a list or an array of ids; with `skip_special_tokens`, of the others only.

        Bytes that make no character become U+FFFD. An id that the vocabulary lacks is an error.

        >>> bert.decode(bert.encode("low")), bert.decode([2, 11], skip_special_tokens=True)
        ('[CLS] low [SEP]', 'low')
        """
        return self._decoder.text(ids, skip_special_tokens)

    def decode_batch(
        self, rows: Iterable[Iterable[int]], *, skip_special_tokens: bool = False
    ) -> list[str]:
        """`decode` for each row of an `IdBatch`, a two-dimensional array or a list of lists."""
        return self._decoder.texts(rows, skip_special_tokens)

    def decode_bytes(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> bytes:
        """`decode` as UTF-8, in which the bytes of an unfinished character stay as they are."""
        return self._decoder.data(ids, skip_special_tokens)

    def decode_stream(self, *, skip_special_tokens: bool = False) -> DecodeStream:
        """`decode` for ids that come one at a time. `DecodeStream` has an example."""
        return DecodeStream(self._decoder, skip_special_tokens)

    def token_to_id(self, token: str) -> int | None:
        """The id of a token as the vocabulary spells it, or None.

        >>> bpe.token_to_id("Ġlow"), bpe.token_to_id(" low")
        (259, None)
        """
        return self._definition.id_of(token)

    def id_to_token(self, token_id: int) -> str | None:
        """The token as the vocabulary spells it, such as `Ġthe`, or None if the id has none."""
        return self._definition.tokens[token_id] if 0 <= token_id < self.vocab_size else None

    def id_to_bytes(self, token_id: int) -> bytes | None:
        """The bytes that a token such as `Ġthe` or `<0x0A>` stands for; None for no token.

        >>> bpe.id_to_bytes(bpe.token_to_id("Ġlow"))
        b' low'
        """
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
        """The id of each token that is marked as special, such as `[CLS]`, by its spelling."""
        added = self._definition.added_by_content
        return {name: token.id for name, token in added.items() if token.special}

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
        return self._pipelines.split_points(allow_special)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._definition.spec,), self._metadata.stated

    def __setstate__(self, stated: dict[str, Any]) -> None:
        self._metadata = Metadata(self._definition, dict(stated))

    def __repr__(self) -> str:
        kind = self._definition.spec["model"]["type"].replace("Ranks", "BPE")
        return f"<Tokenizer: {kind} with {self.vocab_size:,} ids>"

    @cached_property
    def _trimmer(self) -> Trimmer:
        return Trimmer(self._definition)


def _length(text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}; encode_batch takes many texts")
    return len(text)
