"""WordPiece, which takes the longest token at each place in a word, and WordLevel."""

from typing import Annotated

import msgspec

from lexmill.subword._constants import LONGEST_PIECE, NO_ID
from lexmill.subword.errors import TokenizerError
from lexmill.subword.models._letters import as_pieces
from lexmill.subword.models._trie import Trie
from lexmill.subword.models.base import Model, ModelConfig
from lexmill.subword.models.wordpiece._wordpiece import WordPiece


class WordPieceConfig(ModelConfig, tag="WordPiece"):
    continuing_subword_prefix: str
    max_input_chars_per_word: Annotated[int, msgspec.Meta(ge=0)]


class WordLevelConfig(ModelConfig, tag="WordLevel"):
    """WordPiece without continuations."""


class WordPieceModel(Model):
    def kernel(self) -> WordPiece:
        if self.unknown_id == NO_ID:
            raise TokenizerError("there is no unk_token; name the token for unknown words")
        trie = Trie(as_pieces(self.words), self.without_specials(self.id_array))
        if not isinstance(self.config, WordPieceConfig):
            return WordPiece(trie, None, self.unknown_id, LONGEST_PIECE)
        prefix = self.config.continuing_subword_prefix.encode()
        longest_word = min(self.config.max_input_chars_per_word, LONGEST_PIECE)
        return WordPiece(trie, prefix, self.unknown_id, longest_word)
