"""A hypothesis's other scores, such as a language model's, as real-valued features.

A feature's value is the score less its list's median, in units of the typical such gap in training.
The perceptron then moves its weight at the pace of a count's, whatever the score's scale.
"""

from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Floats, row_of_each
from frustrating.errors import DataError
from frustrating.rerank.lists import NBestLists
from frustrating.stored import NUMBER, between, check_form

_UNITS = (1e-100, 1e100)  # the least and the most
_WIDEST_GAP = 30.0  # in those units. One update from a score like -1e10 would undo all the others


class OtherScore(NamedTuple):
    name: str
    unit: float
    required: bool  # every hypothesis had it in training, unless it was alone in its list

    @staticmethod
    def learn(lists: NBestLists) -> list[OtherScore]:
        """The scores that differ within some list. The others can't help to choose."""
        found = []
        for name in sorted(lists.other_scores):
            gaps = np.abs(_gaps(lists, name))
            if np.any(gaps > 0):
                unit = float(np.clip(np.median(gaps[gaps > 0]), *_UNITS))
                found.append(OtherScore(name, unit, _first_without(lists, name) is None))
        return found

    @staticmethod
    def from_state(state: list[Any]) -> OtherScore:
        check_form(state, (str, between(*_UNITS, NUMBER), bool), "a score")
        return OtherScore(*state)

    def values(self, lists: NBestLists) -> Floats:
        """Each hypothesis's feature value. One that lacks the score counts as its list's median."""
        if self.name in lists.other_scores:
            widest = _WIDEST_GAP * self.unit
            return np.asarray(
                np.nan_to_num(_gaps(lists, self.name).clip(-widest, widest)) / self.unit
            )
        if self.required and (number := _first_without(lists, self.name)) is not None:
            raise DataError(
                f"The utterance {lists.ids[number]!r:.80} has no {self.name!r:.60}. The training "
                "lists have that score, and the model weighs it. Add it, or train without it."
            )
        return np.zeros(len(lists.scores))


def _gaps(lists: NBestLists, name: str) -> Floats:
    """Each score less its list's lower median, or NaN where there is none."""
    scores, owners, starts = lists.other_scores[name], row_of_each(lists.starts), lists.starts[:-1]
    n_given = np.add.reduceat(~np.isnan(scores), starts, dtype=np.int64)
    medians = scores[np.lexsort((scores, owners))[starts + (n_given - 1).clip(0) // 2]]
    with np.errstate(over="ignore"):
        return np.asarray(scores - medians[owners])


def _first_without(lists: NBestLists, name: str) -> int | None:
    """The first list where a hypothesis lacks the score, and there is a choice to make."""
    lacking = np.diff(lists.starts) > 1
    if name in lists.other_scores:
        lacking &= np.logical_or.reduceat(np.isnan(lists.other_scores[name]), lists.starts[:-1])
    return int(lacking.argmax()) if lacking.any() else None
