"""The kinds of model. They share features, labels, decoding and the file, but not their scores.

A back end has two parts, which are named here and imported on first use:

    train(groups, recipe, job) -> list[Submodel]    see `training/crf.py`
    a `StoredScorer`                                see `model/submodel.py`
"""

from importlib import import_module
from typing import Any, NamedTuple

from frustrating.adaptation import MODES
from frustrating.errors import import_extra


class Backend(NamedTuple):
    trainer_module: str
    scorer_name: str
    step: str = "iteration"  # what its training counts
    package: str | None = None  # an extra that it needs
    templates_prefix: str = ""  # of its own versions of the built-in template files
    vector_dimensions: int = 50  # at most. Vectors travel in the model
    reads: tuple[str, ...] = ()  # the lexicon options that it uses whatever the templates
    stops_on_dev: bool = False

    @property
    def trainer(self) -> Any:
        return self._import(self.trainer_module)

    @property
    def scorer(self) -> Any:
        module, _, name = self.scorer_name.rpartition(".")
        return getattr(self._import(module), name)

    def _import(self, module: str) -> Any:
        if self.package:
            import_extra(self.package)
        return import_module(f"frustrating.{module}")


BACKENDS = {
    "crf": Backend("training.crf", "model.submodel.FeatureWeights"),
    "lstm": Backend(
        "neural.training",
        "neural.scorer.NetworkScorer",
        step="epoch",
        package="torch",
        templates_prefix="lstm-",
        vector_dimensions=300,
        reads=("vectors",),
        stops_on_dev=True,
    ),
}


def backend_of(mode: str) -> Backend:
    return BACKENDS[MODES[mode].backend]
