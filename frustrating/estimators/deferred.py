"""scikit-learn's `BaseEstimator`, without the second that it takes to import.

A process that only tags or fits never needs it. So `Estimator` starts with a stand-in as its base
class. It gets the real one when one of its methods is asked for, or an estimator is made after
scikit-learn has been imported.
"""

import sys
import threading
from typing import Any, Self

_METHODS = ("get_params", "get_metadata_routing", "set_", "__sklearn", "_repr_", "_get_")
_LOCK = threading.Lock()


class _StandIn:
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not cls.__module__.startswith("frustrating."):  # it may call `super().get_params()`
            _use_real_base()

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_METHODS):
            _use_real_base()
        return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        _use_real_base()
        return repr(self)


class Estimator(_StandIn):
    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        if "sklearn.base" in sys.modules:
            _use_real_base()
        return object.__new__(cls)


def _use_real_base() -> None:
    from sklearn.base import BaseEstimator

    with _LOCK:
        if not issubclass(Estimator, BaseEstimator):
            Estimator.__bases__, classes = (BaseEstimator,), [Estimator]
            for each in classes:
                super(Estimator, each).__init_subclass__()  # it adds `set_fit_request` and the like
                classes += each.__subclasses__()


if "sklearn.base" in sys.modules:
    _use_real_base()
