"""New sentences for a teacher to label, made from the training sentences."""

import numpy as np

from frustrating.arrays import Ints, positions_of, row_of_each, starts_of
from frustrating.corpus.column import Column
from frustrating.corpus.schemes import Spans

_SWAPPED = 0.3  # the chance that a span gets another value of its slot
_REPLACED = 0.15  # that a word outside spans becomes another
_DROPPED = 0.1  # or is left out


def vary(tokens: Column, spans: Spans, folds: Ints, originals: Ints) -> Column:
    """A variation of each of the `originals`.

    Words come only from sentences of the same `seen_as` fold. A value that was moved to another
    fold would match itself there, and the student would trust such matches blindly.
    """
    random = np.random.default_rng(0)
    # A piece is a span, or a word outside them.
    piece_starts = np.append(np.flatnonzero(spans.first | (spans.slot_ids < 0)), len(tokens.ids))
    sentence_pieces = np.searchsorted(piece_starts, tokens.starts)
    slots = spans.slot_ids[piece_starts[:-1]]
    kinds = (slots + 1) * (folds.max() + 1) + folds[row_of_each(sentence_pieces)]
    by_kind, kind_starts = np.argsort(kinds, kind="stable"), starts_of(np.bincount(kinds))

    pieces, starts = positions_of(sentence_pieces, originals)
    others = by_kind[random.integers(kind_starts[kinds[pieces]], kind_starts[kinds[pieces] + 1])]
    chances, is_span = random.random(len(pieces)), slots[pieces] >= 0
    pieces = np.where(chances < np.where(is_span, _SWAPPED, _REPLACED), others, pieces)
    kept = is_span | (chances < 1 - _DROPPED)
    kept[starts[:-1][np.add.reduceat(kept, starts[:-1]) == 0]] = True  # no sentence is left empty
    positions, token_starts = positions_of(piece_starts, pieces[kept])
    return Column(tokens.types, tokens.ids[positions], token_starts[starts_of(kept)[starts]])
