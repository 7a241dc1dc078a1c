"""Chooses the terms that become columns."""

from typing import Any

import numpy as np

from lexmill.core.errors import InputError
from lexmill.vectors.counting import DF, TOTAL, Counts
from lexmill.vectors.settings import Settings


def choose_terms(counts: Counts, settings: Settings) -> Any:
    """The indices of the terms to keep, in the order of their columns."""
    least, most = settings.df_limits(counts.row_count)
    totals, df = counts.frequencies[:, TOTAL], counts.frequencies[:, DF]
    chosen = np.flatnonzero((df >= least) & (df <= most) & (totals >= settings.min_count))
    if not len(chosen):
        raise InputError(_why_nothing_is_left(counts, settings))

    limit = settings.max_features or len(chosen)
    scores = df if settings.weighting == "binary" else totals
    if len(chosen) > limit:
        lowest = np.partition(scores[chosen], -limit)[-limit]
        chosen = chosen[scores[chosen] >= lowest]
    chosen = counts.in_order(chosen)
    if len(chosen) > limit:
        ties = np.flatnonzero(scores[chosen] == lowest)
        chosen = np.delete(chosen, ties[limit - len(chosen) :])
    return chosen


def _why_nothing_is_left(counts: Counts, settings: Settings) -> str:
    if not counts.row_count:
        return "there are no documents; check that the input is not empty, or already used up"
    if not counts.token_count:
        return (
            "there are no terms: every document is empty, or holds only stop words and text "
            "that the tokenizer drops; check the column and the tokenizer"
        )
    if counts.frequencies[:, TOTAL].any() or settings.drops_rare_terms:
        return (
            f"pruning left no terms in {counts.row_count:,} documents; "
            "lower min_df or min_count, or raise max_df"
        )
    return f"no document has {settings.ngram_range[0]} terms in a row; lower ngram_range"
