"""How a table was made, in one line that goes wherever the table goes."""

from hashlib import sha256
from typing import Any

import frustrating
from frustrating.adaptation import CRF_MODES, MODES
from frustrating.evaluation.significance import RESAMPLES
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.systems import SYSTEMS, Entry
from frustrating.features.templates import BUILT_IN
from frustrating.model.model import Model
from frustrating.options.comparison import CompareOptions
from frustrating.options.tagger import TaggerOptions
from frustrating.training.recipe import Recipe


def settings_of(
    entries: dict[str, Entry],
    models: dict[str, Model],
    experiment: Experiment,
    plan: CompareOptions,
) -> dict[str, Any]:
    """The options that were used. Those of another back end get its name in front, as in
    `lstm_epochs`, unless the CRFs have the same option with the same value."""
    by_backend: dict[str, dict[str, Any]] = {}
    feature_sets: dict[str, None] = {}
    for name, _, recipe in entries.values():
        own = _settings(recipe) | dict.fromkeys(SYSTEMS[name].fixed)
        feature_sets[str(own["features"])] = None
        own["features"] = ",".join(feature_sets)
        if len(experiment.domains) == 1:  # then there is nothing to adapt
            own |= dict.fromkeys(own.keys() & {"labels", "c2_domain"})
        merged = by_backend.setdefault(MODES[recipe.options.mode].backend, own)
        merged |= {option: value for option, value in own.items() if value is not None}
    settings = by_backend.pop("crf", {})
    for backend, own in by_backend.items():
        for option, value in own.items():
            declared = TaggerOptions.declared().get(option)
            if declared and declared.modes and not set(declared.modes).intersection(CRF_MODES):
                settings[f"{backend}_{option}"] = value
            elif settings.setdefault(option, value) != value:
                settings[f"{backend}_{option}"] = value or "none"
    trained = bool(entries)
    overlap = 0.0 if plan.folds else experiment.overlap()
    return {
        "version": frustrating.__version__,
        **settings,
        **experiment.routing.given(),
        "models": ",".join(f"{n}@{m.checksum()[:8]}" for n, m in models.items()) or None,
        "target": plan.target,
        "folds": plan.folds,
        "leave_one_out": plan.leave_one_out or None,
        "seed": plan.seed,
        "resamples": RESAMPLES,
        "train": experiment.train.fingerprint() if trained else None,
        "test": experiment.test.fingerprint(),
        "test_in_train": 100 * overlap if trained else None,
    }


def _settings(recipe: Recipe) -> dict[str, Any]:
    summary = {
        name: value for name, value in recipe.record().items() if name not in ("mode", "seed")
    }
    if recipe.options.tune:
        summary |= {"c2": "tuned", "c2_domain": None}
    templates = summary.pop("templates")
    if recipe.features.source not in BUILT_IN:
        summary["features"] += f"@{sha256(ascii(templates).encode()).hexdigest()[:8]}"
    return summary | {"lexicons": "+".join(recipe.lexicons) or None}


def signature_of(settings: dict[str, Any]) -> str:
    overlap = settings["test_in_train"]
    shown = settings | {"test_in_train": None if overlap is None else f"{overlap:.1f}%"}
    words = [f"frustrating {shown.pop('version')}"]
    for name, value in shown.items():
        if value is not None and value is not False:
            words.append(name if value is True else f"{name}={value}")
    return " ".join(words)
