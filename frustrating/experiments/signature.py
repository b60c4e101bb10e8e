"""How a table was made, in one line that goes wherever the table goes."""

from hashlib import sha256
from typing import Any

import frustrating
from frustrating.adaptation import CRF_MODES, MODES
from frustrating.evaluation.significance import RESAMPLES
from frustrating.experiments.experiment import Experiment
from frustrating.experiments.systems import SYSTEMS
from frustrating.features.templates import BUILT_IN
from frustrating.options.tagger import TaggerOptions
from frustrating.training.recipe import Recipe


def settings_of(recipes: dict[str, Recipe], experiment: Experiment, seed: int) -> dict[str, Any]:
    """The options that were used. Those of another back end get its name in front, as in
    `lstm_epochs`, unless the CRFs have the same option with the same value."""
    by_backend: dict[str, dict[str, Any]] = {}
    for name, recipe in recipes.items():
        own = _settings(recipe) | dict.fromkeys(SYSTEMS[name].fixed)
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
    return {
        "version": frustrating.__version__,
        **settings,
        **experiment.routing.given(),
        "seed": seed,
        "resamples": RESAMPLES,
        "train": experiment.train.fingerprint(),
        "test": experiment.test.fingerprint(),
        "test_in_train": 100 * experiment.overlap(),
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
    shown = settings | {"test_in_train": f"{settings['test_in_train']:.1f}%"}
    words = [f"frustrating {shown.pop('version')}"]
    for name, value in shown.items():
        if value is not None and value is not False:
            words.append(name if value is True else f"{name}={value}")
    return " ".join(words)
