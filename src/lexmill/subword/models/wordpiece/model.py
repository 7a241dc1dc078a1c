from lexmill.subword._constants import LONGEST_PIECE, NO_ID
from lexmill.subword.errors import TokenizerError
from lexmill.subword.models._letters import as_pieces
from lexmill.subword.models._trie import Trie
from lexmill.subword.models.base import Model
from lexmill.subword.models.wordpiece._wordpiece import WordPiece


class WordPieceModel(Model):
    """Also WordLevel, which is WordPiece without continuations."""

    def kernel(self) -> WordPiece:
        if self.unknown_id == NO_ID:
            raise TokenizerError("there is no unk_token; name the token for unknown words")
        trie = Trie(as_pieces(self.words), self.visible(self.id_array))
        if self.spec["type"] == "WordLevel":
            return WordPiece(trie, None, self.unknown_id, LONGEST_PIECE)
        prefix = self.spec["continuing_subword_prefix"].encode()
        longest_word = min(self.spec["max_input_chars_per_word"], LONGEST_PIECE)
        return WordPiece(trie, prefix, self.unknown_id, longest_word)
