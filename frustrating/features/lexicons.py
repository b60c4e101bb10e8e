"""What features know of words beyond their spelling."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from frustrating.corpus.normalize import lower_case
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.vectors import Vectors
from frustrating.stored import array_of, check_form, require, string_table, strings

_COMPOUND: dict[str, Any] = {"gazetteer": Gazetteers, "seen_as": Gazetteers, "vector": Vectors}
_FORMS = {
    **dict.fromkeys(("gazetteer", "seen_as"), dict),
    **dict.fromkeys(("cluster", "vector_cluster"), string_table),
    "vector": {"words": strings, "values": array_of(np.float16, 2)},
}


@dataclass(frozen=True)
class Lexicons:
    """Each is named after the template property that reads it. Words are in lower case."""

    gazetteer: Gazetteers | None = None
    seen_as: Gazetteers | None = None  # each slot's values in the training data
    cluster: dict[str, str] = field(default_factory=dict)  # word -> path in the cluster tree
    vector_cluster: dict[str, str] = field(default_factory=dict)
    vector: Vectors | None = None

    def present(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name))}

    def joined(self, other: "Lexicons") -> "Lexicons":
        return replace(self, **other.present())

    def state(self, besides: "Lexicons | None" = None) -> dict[str, Any]:
        return {
            name: value.state() if name in _COMPOUND else value
            for name, value in self.present().items()
            if not (besides and name in besides.present())
        }

    @staticmethod
    def from_state(state: dict[str, Any]) -> "Lexicons":
        check_form(state, {name: _FORMS[name] for name in state})
        if "vector" in state:
            words, values = state["vector"]["words"], state["vector"]["values"]
            require(len(words) == len(values) and values.size, "the vectors don't fit their words")
        return Lexicons(
            **{
                name: _COMPOUND[name].from_state(value) if name in _COMPOUND else value
                for name, value in state.items()
            }
        )


def by_lower_case(paths: Mapping[str, str], language: str | None) -> dict[str, str]:
    """Cluster paths under lower-cased words. Of "Bush" and "bush", the earlier one wins."""
    lowered: dict[str, str] = {}
    for word, path in paths.items():
        lowered.setdefault(lower_case(word, language), path)
    return lowered
