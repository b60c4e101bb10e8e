"""sklearn-crfsuite's training options, checked against what CRFsuite says each algorithm takes."""

from collections.abc import Mapping
from typing import Any

import pycrfsuite

from frustrating.errors import SettingError, check_choice
from frustrating.options import non_negative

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


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The algorithm and its options, with `None` where CRFsuite's default is to stand."""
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
