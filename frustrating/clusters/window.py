"""The kernels of Brown clustering: a window of clusters, and what merging two of them loses.

With f(n) = n log n, N times the mutual information of adjacent classes is

    Σ f(n(a, b)) - Σ f(n(a, ·)) - Σ f(n(·, b)) + f(N).

Write g(x, y) = f(x + y) - f(x) - f(y), which is 0 if either count is. Merging a and b loses

    own(a, b) - Σ_c g(n(a, c), n(b, c)) - Σ_c g(n(c, a), n(c, b)),

where own(a, b) needs only the two sizes and the four counts within the pair. Sentence boundaries
are a class, and so are all the words that wait outside the window; these two never merge.

Three things make the exact greedy choice cheap:

- A new word has few contexts, and its losses need only those.
- A changed count alters only the losses of one cluster, so the sums over c are kept and patched.
- Admitting a word lowers no other pair's loss, and a merge lowers none by more than its own loss,
  since a coarser partition never holds more information. That keeps a floor under the old pairs.
  While the new word can merge for less, they are neither patched nor searched.

Losses are integers, so patches are exact, errors never build up and ties always break alike.
"""

import math
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints
from frustrating.kernels import kernel, subroutine

UNITS_PER_NAT = 2.0**22  # f(N) fits in 64 bits up to 5·10¹⁰ tokens
_NEVER = 2**62


class Window(NamedTuple):
    """Clusters live in k + 1 slots. Classes are the slots, the waiting words and the boundary."""

    sizes: Ints  # (slots,): tokens, and 0 in a free slot
    founders: Ints  # (slots,): the most frequent word
    counts: Ints  # (2, classes, classes): [0, a, b] is n(a, b), and [1, a, b] is n(b, a)
    n_log_n: Ints  # f of the small counts
    # What the search of old pairs needs, brought up to date only before it:
    own: Ints  # (slots, slots)
    overlap: Ints  # (slots, slots): [a, b] + [b, a] is minus the sums over c
    applied: Ints  # (2, classes, slots): the `counts` that `overlap` reflects
    changed: Bools  # (classes,): whose counts may differ from those


class Neighbours(NamedTuple):
    """Row 2w lists the words after word w, and row 2w + 1 those before it."""

    starts: Ints  # (2 words + 1,)
    words: Ints  # (entries,)
    counts: Ints  # (entries,)


@subroutine
def _f(table: Ints, n: int | np.int64) -> int:
    if n < len(table):
        return int(table[np.uint64(n)])  # an unsigned index saves the test for a negative one
    return int(n * math.log(n) * UNITS_PER_NAT)


@subroutine
def _g(table: Ints, x: int, y: int) -> int:
    return _f(table, x + y) - _f(table, x) - _f(table, y)


@subroutine
def _own_losses(window: Window, a: int, losses: Ints) -> None:
    """Set `losses` (slots,) to own(a, ·)."""
    table, sizes, counts = window.n_log_n, window.sizes, window.counts
    aa = counts[0, a, a]
    for b in range(len(sizes)):
        loss = 2 * _g(table, sizes[a], sizes[b])
        ab, ba = counts[0, a, b], counts[1, a, b]
        if aa + ab + ba:
            # The four counts within the pair become one, where the sums over c take them in twos.
            bb = counts[0, b, b]
            loss += _g(table, aa, ab) + _g(table, ba, bb) - _g(table, aa + ba, ab + bb)
        losses[b] = loss


@subroutine
def _shift(table: Ints, context: Ints, old: int | np.int64, new: int, sums: Ints) -> None:
    """Add g(old, context[b]) - g(new, context[b]) to each `sums[b]`, for (slots,) of them."""
    constant = _f(table, new) - _f(table, old)
    for b in range(len(sums)):
        sums[b] += _f(table, old + context[b]) - _f(table, new + context[b]) + constant


@subroutine
def _admit(window: Window, neighbours: Neighbours, class_of: Ints, word: int, slot: int) -> None:
    """Move a word's counts from the waiting class to a free slot."""
    counts, waiting = window.counts, len(window.sizes)
    class_of[word] = slot
    window.founders[slot] = word
    window.changed[slot] = window.changed[waiting] = True
    for side in range(2):
        size, row = 0, 2 * word + side
        for entry in range(neighbours.starts[row], neighbours.starts[row + 1]):
            other, count = class_of[neighbours.words[entry]], neighbours.counts[entry]
            size += count
            counts[side, slot, other] += count
            if other != slot:
                counts[1 - side, other, slot] += count
                if other < waiting:
                    counts[side, waiting, other] -= count
                    counts[1 - side, other, waiting] -= count
        window.sizes[slot] = size


@subroutine
def _best_partner(window: Window, slot: int, losses: Ints) -> tuple[int, int]:
    """The least loss of merging `slot`, and with whom. `losses` (slots,) is scratch space."""
    counts = window.counts
    _own_losses(window, slot, losses)
    for side in range(2):
        for context in range(counts.shape[1]):
            count = counts[side, slot, context]
            if count:
                _shift(window.n_log_n, counts[1 - side, context], np.int64(0), count, losses)
    least, partner = _NEVER, 0
    for other in range(len(losses)):
        if losses[other] < least and other != slot:
            least, partner = losses[other], other
    return least, partner


@subroutine
def _catch_up(window: Window, newcomer: int) -> None:
    """Patch `own` and `overlap` for every cluster but the newcomer, which seldom stays."""
    sizes, own, applied = window.sizes, window.own, window.applied
    for changed in range(len(window.changed)):
        if not window.changed[changed]:
            continue
        window.changed[changed] = changed == newcomer
        if changed < len(sizes) and changed != newcomer and sizes[changed]:
            _own_losses(window, changed, own[changed])
            for other in range(len(sizes)):
                own[other, changed] = own[changed, other]
        for other in range(len(window.changed)):
            for cluster, context in ((changed, other), (other, changed)):
                if cluster >= len(sizes) or cluster == newcomer or not sizes[cluster]:
                    continue
                for side in range(2):
                    old = applied[side, context, cluster]
                    new = window.counts[side, context, cluster]
                    if old != new:
                        sums = window.overlap[cluster]
                        _shift(window.n_log_n, applied[side, context], old, new, sums)
                        applied[side, context, cluster] = new


@subroutine
def _best_old_pair(window: Window, newcomer: int) -> tuple[int, int, int]:
    """The least loss among pairs without the newcomer, and that pair."""
    sizes, own, overlap = window.sizes, window.own, window.overlap
    least, first, second = _NEVER, 0, 0
    for a in range(len(sizes)):
        if a != newcomer and sizes[a]:
            for b in range(a):
                loss = own[a, b] + overlap[a, b] + overlap[b, a]
                if loss < least and b != newcomer and sizes[b]:
                    least, first, second = loss, a, b
    return least, first, second


@subroutine
def _absorb(window: Window, kept: int, freed: int) -> None:
    """Move all of one slot's counts to another."""
    counts = window.counts
    for side in range(2):
        for other in range(counts.shape[1]):
            if counts[side, freed, other]:
                total = counts[side, kept, other] + counts[side, freed, other]
                counts[side, kept, other] = counts[1 - side, other, kept] = total
                counts[side, freed, other] = counts[1 - side, other, freed] = 0
    window.sizes[kept] += window.sizes[freed]
    window.sizes[freed] = 0
    window.changed[kept] = window.changed[freed] = True


@kernel
def advance(
    window: Window,
    neighbours: Neighbours,
    class_of: Ints,
    merges: Ints,
    scratch: Ints,
    start: int,
    stop: int,
    floor: int,
) -> int:
    """Take steps `start` to `stop`, and return the floor that the next call needs.

    Step t admits word t, if there is one. From t = k on, it then merges the best pair, whose
    founders go to `merges[t - k]`. Shapes: `class_of` (words + 2,), `merges` (words - 1, 2).
    """
    k = len(window.sizes) - 1
    for step in range(start, stop):
        newcomer = -1
        if step <= len(merges):
            newcomer = 0
            while window.sizes[newcomer]:
                newcomer += 1
            _admit(window, neighbours, class_of, step, newcomer)
        if step < k:
            continue
        loss, kept, freed = _NEVER, 0, newcomer
        if newcomer >= 0:
            loss, kept = _best_partner(window, newcomer, scratch)
        if newcomer < 0 or loss > floor:
            _catch_up(window, newcomer)
            floor, a, b = _best_old_pair(window, newcomer)
            if floor < loss:
                loss = floor
                kept, freed = (a, b) if window.founders[a] < window.founders[b] else (b, a)
        floor -= loss
        merges[step - k, 0] = window.founders[kept]
        merges[step - k, 1] = window.founders[freed]
        _absorb(window, kept, freed)
        if newcomer >= 0:
            for word in range(window.founders[freed], step + 1):
                if class_of[word] == freed:
                    class_of[word] = kept
    return floor
