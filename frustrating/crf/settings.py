"""The settings of a training run. Those that CRFsuite has keep its names and defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pycrfsuite

from frustrating.errors import SettingError, check_choice
from frustrating.options import boolean, non_negative, whole_number

_ALGORITHMS = ("lbfgs", "l2sgd", "ap", "averaged-perceptron", "pa", "passive-aggressive", "arow")
_LINE_SEARCHES = ("MoreThuente", "Backtracking", "StrongBacktracking")
_CALIBRATION = ("eta", "rate", "samples", "candidates", "max_trials")

# The options that only some algorithms have, and CRFsuite's name for each.
_NAMES = {
    **{name: name for name in ("c1", "c2", "max_iterations", "num_memories", "epsilon", "period")},
    **{name: name for name in ("delta", "linesearch", "max_linesearch", "c", "error_sensitive")},
    **{name: name for name in ("averaging", "variance", "gamma")},
    **{f"calibration_{name}": f"calibration.{name}" for name in _CALIBRATION},
    "pa_type": "type",
}


@dataclass(frozen=True)
class CRFSettings:
    """The loss is the summed negative log-likelihood + c1 ‖w‖₁ + c2 ‖w‖²."""

    c1: float = 0.0
    c2: float = 1.0
    c2_domain: float | None = None  # for every block but the first, if it is not c2
    max_iterations: int | None = None
    num_memories: int = 6
    epsilon: float = 1e-5  # stop when ‖gradient‖ / max(1, ‖w‖) is this small,
    delta: float = 1e-5  # or when the loss falls by less than this share of itself
    period: int = 10  # over this many iterations
    soft_limit: int | None = None  # from this iteration on, go on only while the loss falls fast
    shortcuts: bool = False  # on a large problem, as `native.py` describes
    max_gap: float = 0.0  # stop when the loss seems to be within this share of its least
    max_linesearch: int = 20
    min_freq: float = 0.0
    all_possible_states: bool = False
    all_possible_transitions: bool = False

    def __post_init__(self) -> None:
        for name in ("c1", "c2", "c2_domain", "epsilon", "delta", "min_freq"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, non_negative(name, value))
        for name in ("max_iterations", "num_memories", "period", "max_linesearch"):
            if (value := getattr(self, name)) is not None:
                least = 0 if name == "period" else 1
                object.__setattr__(self, name, whole_number(name, value, least))
        for name in ("all_possible_states", "all_possible_transitions"):
            object.__setattr__(self, name, boolean(name, getattr(self, name)))


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """sklearn-crfsuite's algorithm and its options, with `None` for CRFsuite's defaults."""
    algorithm = str(given.get("algorithm", "lbfgs")).lower()
    check_choice("algorithm", algorithm, _ALGORITHMS)
    takes = pycrfsuite.Trainer(algorithm).params()
    for name, value in given.items():
        if name in _NAMES and _NAMES[name] not in takes:
            raise SettingError(f"{name} is not an option of the algorithm {algorithm!r}.")
        if name == "linesearch":
            check_choice(name, value, _LINE_SEARCHES)
        elif name in _NAMES:
            non_negative(name, value)
    return {"algorithm": algorithm} | {name: given.get(name) for name in _NAMES}
