"""The labels that a CRF is trained toward, from the tags that users give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints, row_of_each
from frustrating.corpus.column import UNKNOWN, Column, code
from frustrating.corpus.schemes import Scheme, find_spans
from frustrating.errors import MAX_LABELS, DataError
from frustrating.model.grammar import spellings


class Gold(NamedTuple):
    labels: list[str]
    ids: Ints  # (tokens,): a row of `allowed`
    allowed: Bools  # as in `Problem`
    scheme: Scheme  # of the user's tags
    inner_scheme: Scheme  # of `labels`
    seen: Bools | None = None  # as in `LabelSpace`

    @staticmethod
    def from_spans(
        tags: Column, scheme: Scheme, inner_name: str, known: Sequence[str] = ()
    ) -> Gold:
        """The tags' spans, spelt anew. Any tag scheme thus trains the same weights.

        The `known` labels exist whether or not a tag has them.
        """
        if not scheme.has_spans:
            tags = tags.renamed(tags.types)
            return Gold(*_code(tags.ids, _alone(tags.types), known), scheme, scheme)
        inner = Scheme(inner_name)
        spelt = find_spans(tags, scheme).spell(inner)
        ids, choices = spelt.ids, _alone(spelt.types)
        if UNKNOWN in tags.types:
            # Beside an unknown tag a span's ends are unsure, so any label that fits will do.
            unknown = tags.unknown()
            linked = np.diff(row_of_each(tags.starts)) == 0
            unsure = unknown.copy()
            unsure[1:] |= unknown[:-1] & linked
            unsure[:-1] |= unknown[1:] & linked
            ids = np.where(unsure, len(choices) + tags.ids, ids)
            choices += [_fitting(tag, scheme, inner) for tag in tags.types]
        # "O" always exists, so that any sentence has a legal path, and is first, to win ties.
        return Gold(*_code(ids, choices, first=(inner.outside, *known)), scheme, inner)

    @staticmethod
    def as_they_come(tags: Column, scheme: Scheme) -> Gold:
        labels, ids, allowed = _code(tags.ids, _alone(tags.types))
        edged = np.append(np.insert(ids, tags.starts[:-1], -1), -1)
        known = (edged[:-1] < len(labels)) & (edged[1:] < len(labels))
        seen = np.zeros((len(labels) + 1,) * 2, bool)
        seen[edged[:-1][known], edged[1:][known]] = True
        return Gold(labels, ids, allowed, scheme, scheme, seen)

    def slot_counts(self, owners: Ints, n_owners: int) -> Floats:
        """(owners, slots): the spans of each slot, given an owner for each of the first tokens.

        A token whose label is left open counts for a fraction, if it is surely in that slot.
        """
        meanings = list(map(self.inner_scheme.read, self.labels))
        slots = self._slot_ids()
        shares = np.where([meaning.opens for meaning in meanings], 1.0, 0.001)
        telling = (np.arange(len(self.allowed)) < len(self.labels)) | ~self.allowed.all(axis=1)
        by_row = np.zeros((len(self.allowed), slots.max() + 1))
        np.maximum.at(by_row.T, slots, (self.allowed * shares * telling[:, None]).T)
        pairs = owners.astype(np.int64) * len(by_row) + self.ids[: len(owners)]
        rows = np.bincount(pairs, minlength=n_owners * len(by_row)).reshape(n_owners, -1)
        return np.asarray(np.einsum("or,rs->os", rows, by_row))

    def labels_of(self, kept_slots: Bools) -> Ints:
        """The outside label, and all labels of the slots that are kept."""
        outside = [self.inner_scheme.read(label).slot is None for label in self.labels]
        labels = np.flatnonzero(kept_slots[self._slot_ids()] | outside)
        return (labels if len(labels) else np.arange(len(self.labels))).astype(np.int32)

    def _slot_ids(self) -> Ints:
        return code(repr(self.inner_scheme.read(label).slot) for label in self.labels)[1]


def _alone(tags: list[str]) -> list[tuple[str, ...]]:
    return [() if tag == UNKNOWN else (tag,) for tag in tags]


def _fitting(tag: str, scheme: Scheme, inner: Scheme) -> tuple[str, ...]:
    if tag == UNKNOWN:
        return ()
    meaning = scheme.read(tag)
    pairs = spellings(meaning.slot, inner, scheme)
    fitting = [label for label, spelt in pairs if scheme.read(spelt) == meaning]
    return tuple(dict.fromkeys(fitting or [label for label, _ in pairs]))


def _code(
    ids: Ints, choices: list[tuple[str, ...]], first: Sequence[str] = ()
) -> tuple[list[str], Ints, Bools]:
    """Token t may have any label in `choices[ids[t]]`. An empty choice allows them all."""
    used = [choices[index] for index in np.flatnonzero(np.bincount(ids)).tolist()]
    if not any(used):
        raise DataError("Every tag is unknown, so there is nothing to learn.")
    labels = list(dict.fromkeys([*first, *(label for choice in used for label in choice)]))
    if len(labels) > MAX_LABELS:
        raise DataError(
            f"The model would have {len(labels):,} labels; the limit is {MAX_LABELS:,}."
        )
    rows = {choice: row for row, choice in enumerate(dict.fromkeys([*zip(labels), *used]))}
    allowed = np.zeros((len(rows), len(labels)), bool)
    for choice, row in rows.items():
        allowed[row, [rows[label,] for label in choice] or slice(None)] = True
    return labels, np.array([rows.get(choice, 0) for choice in choices], np.int32)[ids], allowed
