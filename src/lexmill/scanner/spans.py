from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Spans:
    """Tokens as arrays: token `i` is `text[starts[i]:ends[i]]`, and `ids[i]` says what it is.

    Every tokenizer's `scan` returns one. The arrays are NumPy's, and positions count characters.

    >>> lm.Lexer({"NUMBER": "[0-9]+", "PLUS": "[+]"}).scan("12+3")
    Spans(ids=[0 1 0], starts=[0 2 3], ends=[2 3 4])
    """

    __module__ = "lexmill"
    __slots__ = ("ends", "ids", "starts", "text")

    def __init__(
        self,
        text: str,
        ids: "NDArray[np.integer[Any]]",
        starts: "NDArray[np.int64]",
        ends: "NDArray[np.int64]",
    ) -> None:
        self.text = text
        self.ids = ids
        self.starts = starts
        self.ends = ends

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Spans(ids={self.ids}, starts={self.starts}, ends={self.ends})"

    def _repr_html_(self) -> str:
        """A notebook shows the text with its tokens in colour."""
        from lexmill.display.markup import spans_html

        return spans_html(self)
