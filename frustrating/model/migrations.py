"""What earlier releases stored, in a file or in a pickle, brought to today's format."""

from typing import Any

_WEIGHTS = ("weights_per_attribute", "weight_blocks", "weight_labels", "weights")


def tagger_from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had no normalizer but a tokenizer, and stored an LSTM as a CRF with no weights."""
    frame = state.get("frame", state)
    networks = state.get("networks") or [None] * len(frame["parts"])
    submodels = [
        {
            "normalizer": {"tokenizer": part["tokenizer"], "vocabulary": None, "marks": None},
            "lexicons": part["lexicons"],
            "extractor": part["extractor"],
            **_submodel(part["crf"], network),
        }
        for part, network in zip(frame["parts"], networks, strict=True)
    ]
    about = {"ignore_case": False} | frame["about"]
    return {"about": about, "lexicons": frame["lexicons"], "submodels": submodels, "guesser": None}


def dict_model_from_version_1(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"attributes": part["attributes"], **_submodel(part["crf"])} for part in parts]


def _submodel(crf: dict[str, Any], network: dict[str, Any] | None = None) -> dict[str, Any]:
    space = crf | {"views": [view | {"shared_scale": 1.0} for view in crf["views"]]}
    space["unseen_scale"] = 1.0
    scorer = network or {name: crf[name] for name in _WEIGHTS}
    return {"space": space, "scorer": scorer, "outcome": crf["outcome"]}
