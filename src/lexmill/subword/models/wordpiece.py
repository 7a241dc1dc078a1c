from lexmill.subword.kernels.constants import LONGEST_PIECE
from lexmill.subword.kernels.steps import Pieces
from lexmill.subword.kernels.trie import Trie
from lexmill.subword.kernels.wordpiece import WordPiece
from lexmill.subword.models.base import Model


class WordPieceModel(Model):
    """Also WordLevel, which is WordPiece without continuations."""

    def kernel(self) -> WordPiece:
        trie = Trie(Pieces(self.ids), self.visible(self.id_array))
        if self.spec["type"] == "WordLevel":
            return WordPiece(trie, None, self.unknown_id(), LONGEST_PIECE)
        prefix = self.spec["continuing_subword_prefix"].encode()
        longest_word = min(self.spec["max_input_chars_per_word"], LONGEST_PIECE)
        return WordPiece(trie, prefix, self.unknown_id(), longest_word)
