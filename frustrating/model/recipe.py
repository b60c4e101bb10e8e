"""How to train a tagger: the options of `fit`, checked, with their defaults filled in."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from frustrating.adaptation import LSTM_MODES, MODES, UNADAPTED, check_mode
from frustrating.arguments import arguments_for
from frustrating.corpus.tokenizers import TOKENIZERS
from frustrating.crf.settings import CRFSettings
from frustrating.errors import SettingError, check_choice
from frustrating.extras import neural
from frustrating.features import templates
from frustrating.features.lexicons import Lexicons
from frustrating.features.templates import BUILT_IN, FeatureSet
from frustrating.features.vectors import CRF_DIMENSIONS, LSTM_DIMENSIONS, Vectors
from frustrating.files import PathLike
from frustrating.model.lstm_settings import PAPER_LSTM, LSTMSettings
from frustrating.model.resources import GazetteerOption, Resources
from frustrating.stored import NUMBER, check_form, one_of

PAPER_SETTINGS = CRFSettings(c1=0.0, c2=1.0, max_iterations=100)
_CRF_SETTINGS = ("c1", "c2", "c2_domain", "max_iterations")
_LSTM_SETTINGS = ("epochs", "hidden_size", "dropout", "learning_rate", "batch_size", "seed")
CRF_OPTIONS = (*_CRF_SETTINGS, "engine", "tune", "scheduler")
LSTM_OPTIONS = (*_LSTM_SETTINGS, "device")

_SUMMARY_FORM = {
    "mode": one_of(MODES),
    "tokenizer": one_of([*TOKENIZERS, None]),
    "paper": bool,
    **dict.fromkeys(("features", "templates"), str),
    **dict.fromkeys(("language", "labels"), str | None),
}
_CRF_FORM = {"engine": str, "tune": bool, **dict.fromkeys(_CRF_SETTINGS, NUMBER | None)}
_LSTM_FORM = dict.fromkeys(_LSTM_SETTINGS, NUMBER | None)


@dataclass(frozen=True)
class Recipe:
    mode: str
    features: FeatureSet
    resources: Resources
    settings: CRFSettings
    labels: str
    engine: str
    tokenizer: str | None
    paper: bool
    tune: bool
    scheduler: Any = None  # a Dask address or client
    lstm: LSTMSettings | None = None  # in the LSTM modes, which have no use for `settings`
    device: str | None = None
    ignore_case: bool = False

    @staticmethod
    def of(
        mode: str = "daume",
        *,
        features: PathLike | None = None,
        gazetteers: GazetteerOption = None,
        clusters: PathLike | Mapping[str, str] | None = None,
        vectors: PathLike | Vectors | None = None,
        language: str | None = None,
        ignore_case: bool = False,
        tokenizer: str | None = None,
        labels: str | None = None,
        engine: str = "native",
        paper: bool = False,
        c1: float | None = None,
        c2: float | None = None,
        c2_domain: float | None = None,
        max_iterations: int | None = None,
        tune: bool = False,
        encoding: str | None = None,
        scheduler: Any = None,
        epochs: int | None = None,
        hidden_size: int | None = None,
        dropout: float | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        seed: int | None = None,
        device: str | None = None,
    ) -> "Recipe":
        given = arguments_for(Recipe.of, locals())
        mode = check_mode(mode)
        is_lstm = mode in LSTM_MODES
        check_choice("engine", engine, ("native", "crfsuite"))
        _check_options_apply(mode, given)
        if tokenizer is not None:
            check_choice("tokenizer", tokenizer, TOKENIZERS)
        for option, given_path in (("features", features), ("vectors", vectors)):
            if not isinstance(given_path, str | os.PathLike | Vectors | None):
                raise SettingError(f"{option} must be a string or a path, not {given_path!r:.60}.")
        if tune and engine == "crfsuite":
            raise SettingError("--tune needs warm starts, and so the native engine.")
        dimensions = LSTM_DIMENSIONS if is_lstm else CRF_DIMENSIONS
        return Recipe(
            mode,
            _feature_set(features or ("paper" if paper else "default"), is_lstm, encoding),
            Resources(gazetteers, clusters, vectors, language, encoding, dimensions),
            PAPER_SETTINGS if is_lstm else _crf_settings(given),
            _labels(mode, labels, paper, engine),
            engine,
            tokenizer,
            bool(paper),
            bool(tune),
            scheduler,
            _lstm_settings(given) if is_lstm else None,
            device,
            bool(ignore_case),
        )

    def for_mode(self, mode: str) -> "Recipe":
        """The same recipe in another mode of its kind, less the options that don't apply there."""
        if _adapts(mode):
            return replace(self, mode=mode)
        settings = replace(self.settings, c2_domain=None)
        return replace(self, mode=mode, labels="all", settings=settings)

    @property
    def uses_dev(self) -> bool:
        return self.tune or self.lstm is not None

    def files(self) -> list[PathLike]:
        return [self.features.source, *self.resources.files()]

    @staticmethod
    def check_summary(summary: Any) -> None:
        """For one out of a model file: it must have what `options_of` and `inspect` read."""
        check_form(summary, _SUMMARY_FORM, "about")
        check_form(summary, _LSTM_FORM if summary["mode"] in LSTM_MODES else _CRF_FORM, "about")

    @staticmethod
    def options_of(summary: dict[str, Any], given: Lexicons) -> dict[str, Any]:
        """The arguments of `of` that a model was made with, from what it holds."""
        is_lstm, features = summary["mode"] in LSTM_MODES, summary["features"]
        own = _LSTM_SETTINGS if is_lstm else ("engine", "tune", *_CRF_SETTINGS)
        names = ("mode", "language", "tokenizer", "labels", "paper", *own)
        built_in = (
            features in BUILT_IN and summary["templates"] == _feature_set(features, is_lstm).text
        )
        return {name: summary[name] for name in names} | {
            "features": features if built_in or summary["paper"] else summary["templates"] + "\n",
            "ignore_case": summary.get("ignore_case", False),
            "gazetteers": given.gazetteer,
            "clusters": given.cluster or None,
            "vectors": given.vector,
        }

    def summary(self) -> dict[str, Any]:
        """What a model records of how it was made."""
        common = {
            "mode": self.mode,
            "features": os.path.basename(self.features.source),
            "templates": self.features.text,
            "language": self.resources.language,
            "ignore_case": self.ignore_case,
            "labels": self.labels if _adapts(self.mode) else None,
        }
        if self.lstm:
            return common | {"tokenizer": self.tokenizer, "paper": self.paper, **asdict(self.lstm)}
        return common | {
            "engine": self.engine,
            "tokenizer": self.tokenizer,
            "tune": self.tune,
            "paper": self.paper,
            **{name: getattr(self.settings, name) for name in _CRF_SETTINGS},
        }


def _adapts(mode: str) -> bool:
    return mode not in (*UNADAPTED, "union")


def _check_options_apply(mode: str, given: Mapping[str, Any]) -> None:
    foreign, kind = (CRF_OPTIONS, "CRF") if mode in LSTM_MODES else (LSTM_OPTIONS, "LSTM")
    owners = dict.fromkeys(foreign, f"the {kind} modes")
    if mode != "daume":
        owners["c2_domain"] = "Daume alone"
    if not _adapts(mode):
        owners["labels"] = "the adapting LSTMs" if mode in LSTM_MODES else "Daume alone"
    for name in given:
        if name in owners:
            option = f"--{name.replace('_', '-')}"
            raise SettingError(f"{option} is an option of {owners[name]}, not of {MODES[mode]}.")


def _feature_set(features: PathLike, is_lstm: bool, encoding: str | None = None) -> FeatureSet:
    if is_lstm and features in ("default", "paper"):
        path = Path(templates.__file__).with_name(f"lstm-{features}.templates")
        return FeatureSet(str(features), FeatureSet.load(path).text)
    return FeatureSet.load(features, encoding)


def _labels(mode: str, labels: str | None, paper: bool, engine: str) -> str:
    textbook = paper or engine == "crfsuite"
    if labels is None:
        return "auto" if _adapts(mode) and not textbook else "all"
    check_choice("--labels value", labels, ("auto", "domain", "all"))
    if textbook and labels != "all":
        cause = "--paper" if paper else "--engine crfsuite"
        raise SettingError(f"{cause} implies --labels all, so it can't go with --labels {labels}.")
    return labels


def _crf_settings(given: Mapping[str, Any]) -> CRFSettings:
    changes = {name: given[name] for name in _CRF_SETTINGS if name in given}
    if not given.get("paper") and "max_iterations" not in given:
        # The paper's cap leaves a large corpus far from the optimum.
        changes |= {"max_iterations": None, "soft_limit": PAPER_SETTINGS.max_iterations}
    settings = replace(PAPER_SETTINGS, **changes)
    if given.get("paper") and (
        settings != PAPER_SETTINGS or given.get("features", "paper") != "paper" or given.get("tune")
    ):
        raise SettingError(
            "--paper fixes the features, the penalties and the iterations. To change them, "
            "leave it out and use --features paper --labels all."
        )
    return settings


def _lstm_settings(given: Mapping[str, Any]) -> LSTMSettings:
    changes = {name: given[name] for name in _LSTM_SETTINGS if name in given}
    settings = replace(PAPER_LSTM if given.get("paper") else LSTMSettings(), **changes)
    if given.get("paper") and (
        replace(settings, epochs=None, seed=0) != PAPER_LSTM
        or given.get("features", "paper") != "paper"
    ):
        raise SettingError(
            "--paper fixes the features, the hidden size, the dropout, the learning rate and the "
            "batch size. To change them, leave it out."
        )
    neural("devices").choose_device(given.get("device"))  # fails now, not after reading the data
    return settings
