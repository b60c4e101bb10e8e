"""How a table was made, in one line that goes wherever the table goes."""

from hashlib import sha256
from typing import Any

import frustrating
from frustrating.evaluation.experiment import Experiment
from frustrating.evaluation.significance import RESAMPLES
from frustrating.features.templates import BUILT_IN
from frustrating.model.recipe import LSTM_OPTIONS, Recipe

_COMMON = ("features", "language", "labels", "tokenizer", "paper", "lexicons")


def settings_of(
    crf: Recipe | None, lstm: Recipe | None, experiment: Experiment, seed: int
) -> dict[str, Any]:
    """Of the kinds of model that were trained. Beside a CRF's, an LSTM's differences are marked."""
    if crf and len(experiment.domains) == 1:  # then every mode is Union
        crf = crf.for_mode("union")
    settings = _settings(crf) if crf else {}
    if crf and crf.tune:
        settings |= {"c2": "tuned", "c2_domain": None}
    if lstm:
        own = _settings(lstm)
        settings = {name: own[name] for name in _COMMON} | settings
        differing = [name for name in _COMMON if own[name] != settings[name]]
        settings |= {f"lstm_{name}": own[name] or "none" for name in differing}
        settings |= {
            f"lstm_{name}": own[name] for name in LSTM_OPTIONS if name not in ("seed", "device")
        }
    return {
        "version": frustrating.__version__,
        **settings,
        "seed": seed,
        "resamples": RESAMPLES,
        "train": experiment.train.fingerprint(),
        "test": experiment.test.fingerprint(),
        "test_in_train": 100 * experiment.overlap(),
    }


def _settings(recipe: Recipe) -> dict[str, Any]:
    summary = recipe.summary()
    del summary["mode"]
    templates = summary.pop("templates")
    if recipe.features.source not in BUILT_IN:
        summary["features"] += f"@{sha256(ascii(templates).encode()).hexdigest()[:8]}"
    return summary | {"lexicons": "+".join(recipe.resources.lexicons.present()) or None}


def signature_of(settings: dict[str, Any]) -> str:
    shown = settings | {"test_in_train": f"{settings['test_in_train']:.1f}%"}
    words = [f"frustrating {shown.pop('version')}"]
    for name, value in shown.items():
        if value is not None and value is not False:
            words.append(name if value is True else f"{name}={value}")
    return " ".join(words)
