"""A stand-in for `sklearn_crfsuite.CRF`. docs/from-sklearn-crfsuite.md lists the differences."""

import logging
import os
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from inspect import signature
from numbers import Real
from typing import Any, Self

import numpy as np

from frustrating.adaptation import CRF_MODES, check_mode
from frustrating.corpus.column import UNKNOWN
from frustrating.corpus.corpus import Sentences, aligned, domain_names
from frustrating.crf.settings import CRFSettings, check_options
from frustrating.errors import SettingError
from frustrating.estimators.base import Columns, Domains, SequenceEstimator, unpack
from frustrating.estimators.crfsuite_tagger import CRFsuiteTagger
from frustrating.features.dicts import FeatureDicts
from frustrating.files import PathLike, check_output
from frustrating.jobs import no_report
from frustrating.model.dict_model import DictModel, code_labels
from frustrating.training.crf import Method
from frustrating.training.dicts import train_dict_model
from frustrating.training.examples import Job

log = logging.getLogger(__name__)


class CRF(SequenceEstimator):
    """A linear-chain CRF over feature dicts, with sklearn-crfsuite's arguments and five more.

    `mode` is "daume", "union" or "noadapt", and matters only if `fit` gets domains. `c2_domain`
    is the L2 penalty on Daume's per-domain weights. With `warm_start`, `fit` begins at the
    previous weights. `n_jobs` is the number of threads. With `unknown_domain="shared"`, a domain
    that training never saw is tagged with the shared weights.
    """

    model_: DictModel

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: PathLike | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: type | None = None,
        *,
        mode: str = "daume",
        c2_domain: float | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        unknown_domain: str = "error",
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.c = c
        self.error_sensitive = error_sensitive
        self.averaging = averaging
        self.variance = variance
        self.gamma = gamma
        self.verbose = verbose
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls
        self.mode = mode
        self.c2_domain = c2_domain
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.unknown_domain = unknown_domain

    def fit(
        self,
        X: Sentences,
        y: Sentences,
        X_dev: Sentences | None = None,
        y_dev: Sentences | None = None,
        *,
        domains: Domains = None,
        sample_weight: Iterable[float] | None = None,
        scheduler: Any = None,
    ) -> Self:
        """A label may be `None` where it is unknown. The accuracy on `X_dev` is logged.

        If training fails, the earlier model stays.
        """
        if (X_dev is None) != (y_dev is None):
            raise SettingError("Pass both X_dev and y_dev, or neither. Domains go in as domains=.")
        method = self._method()
        if self.model_filename is not None:
            check_output(self.model_filename)
        X, domains, _ = unpack(X, domains, None)
        sentences = FeatureDicts.of(X)
        tags = aligned(code_labels(y, "y"), "y", sentences.starts)
        names = domain_names(domains, len(tags))
        if X_dev is not None and y_dev is not None:
            X_dev, dev_domains, _ = unpack(X_dev, None, None)
            dev = FeatureDicts.of(X_dev)
            y_dev = aligned(code_labels(y_dev, "y_dev"), "y_dev", dev.starts)
            if dev_domains is None and method.mode != "union" and len(set(names)) > 1:
                raise SettingError("X_dev needs domains too. Pass with_domains(X_dev, domains).")
        job = Job(
            previous=vars(self).get("model_") if self.warm_start else None,
            jobs=self.n_jobs,
            scheduler=scheduler,
            report=(lambda text, done, total: log.info("%s", text)) if self.verbose else no_report,
        )
        model = train_dict_model(sentences, tags, names, sample_weight, method, job)
        if y_dev is not None:
            log.info(
                "Accuracy on the dev data: %.4f", _accuracy(y_dev, model.predict(dev, dev_domains))
            )
        if self.model_filename is not None:
            model.save(self.model_filename, self._plain_params())
        for cached in ("state_features_", "transition_features_", "_tagger"):
            self.__dict__.pop(cached, None)
        self.model_ = model
        return self

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ARGUMENTS}

    def _method(self) -> Method:
        given = {
            name: _as_crfsuite_reads(name, value)
            for name, value in self._arguments().items()
            if value is not None
        }
        settings = CRFSettings(
            **{f.name: given[f.name] for f in fields(CRFSettings) if f.name in given}
        )
        if self.trainer_cls is not None:
            raise SettingError(
                "trainer_cls is not supported. Progress goes to the 'frustrating' logger."
            )
        crfsuite = check_options(given)
        mode = check_mode(self.mode, CRF_MODES)
        return Method(mode, settings, None if crfsuite["algorithm"] == "lbfgs" else crfsuite)

    def _fitted(self) -> DictModel:
        path = self.model_filename
        if "model_" not in vars(self) and path is not None and os.path.exists(path):
            with open(path, "rb") as file:
                is_crfsuite = file.read(4) == b"lCRF"
            self.model_ = (self.from_crfsuite if is_crfsuite else self.load)(path).model_
        super()._fitted()
        return self.model_

    def _batch(self, X: Sentences, columns: Columns) -> FeatureDicts:
        if columns:
            raise SettingError("A CRF takes no columns. Put their values in the feature dicts.")
        return FeatureDicts.of(X)

    def score(self, X: Sentences, y: Sentences, domains: Domains = None) -> float:
        """Token accuracy, as in sklearn-crfsuite. For span F1, see `span_f1_scorer`."""
        return _accuracy(y, self.predict(X, domains))

    @property
    def classes_(self) -> list[str]:
        """In the order that training met them."""
        return list(self._fitted().labels)

    @property
    def tagger_(self) -> CRFsuiteTagger | None:
        """`None` before `fit`, which is how sklearn-crfsuite's users ask whether that has run."""
        try:
            return self._tagger
        except AttributeError:  # as NotFittedError is
            return None

    @cached_property
    def _tagger(self) -> CRFsuiteTagger:
        return CRFsuiteTagger(self._fitted())

    @cached_property
    def state_features_(self) -> dict[tuple[str, str], float]:
        return dict(self._fitted().state_weights())

    @cached_property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        return dict(self._fitted().transition_weights())

    @property
    def attributes_(self) -> list[str]:
        """Those with a weight that is not 0."""
        return list(dict.fromkeys(attribute for attribute, _ in self.state_features_))

    @property
    def num_attributes_(self) -> int:
        return len(self.attributes_)

    @property
    def size_(self) -> int:
        """The size of the model's file, in bytes."""
        return sum(map(len, self._fitted().to_bytes(self._plain_params())))

    def _plain_params(self) -> dict[str, Any]:
        """The arguments that decide the weights."""
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self._arguments().items()
            if isinstance(value, str | Real | np.generic)
            and name not in ("model_filename", "n_jobs", "verbose", "keep_tempfiles", "warm_start")
        }

    def save(self, path: PathLike) -> None:
        """Unlike a pickle, this file runs no code when it is loaded."""
        self._fitted().save(path, self._plain_params())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        model, settings = DictModel.load(path, _ARGUMENTS)
        crf = cls(**settings)
        crf.model_ = model
        return crf

    @classmethod
    def from_crfsuite(cls, path: PathLike) -> Self:
        """A model that CRFsuite trained. It decodes as CRFsuite does, without the legality mask."""
        crf = cls()
        crf.model_ = DictModel.from_crfsuite(path)
        return crf


_ARGUMENTS = sorted(signature(CRF.__init__).parameters.keys() - {"self"})


def _as_crfsuite_reads(name: str, value: Any) -> Any:
    """A whole float becomes an int. A `min_freq` below 0 keeps every feature, as our 0 does."""
    if name == "min_freq" and isinstance(value, Real) and value < 0:
        return 0
    return int(value) if isinstance(value, float | np.floating) and value.is_integer() else value


def _accuracy(y: Sentences, predicted: Sentences) -> float:
    guess = code_labels(predicted, "predictions")
    truth = aligned(code_labels(y, "y"), "y", guess.starts)
    expected, found = (np.array(each.types, object)[each.ids] for each in (truth, guess))
    return float(np.sum(expected == found) / max(1, np.sum(expected != UNKNOWN)))
