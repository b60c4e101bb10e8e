"""The options of training a reranker, checked, with their defaults."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from frustrating.adaptation import CRF_MODES, check_mode
from frustrating.clusters.brown import check_settings
from frustrating.clusters.paths import read_paths
from frustrating.errors import SettingError, check_choice
from frustrating.features.templates import Template
from frustrating.files import PathLike
from frustrating.options import non_negative, whole_number
from frustrating.rerank.annotation.annotator import Tools
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.notation import columns_of, layers_of, name_of_set, parse_features
from frustrating.rerank.perceptron import MARGINS
from frustrating.rerank.readers.options import check_paths

_MOST_PASSES = 1_000
_HEAVIEST_SCORE = 1e100


@dataclass(frozen=True)
class Recipe:
    templates: list[Template]
    mode: str
    update: str
    score_weight: float | None  # chosen on held-out lists, if `None`
    passes: int | None  # likewise
    clusters: PathLike | None
    n_classes: int
    n_triggers: int
    seed: int
    tools: Tools

    @staticmethod
    def of(
        features: str = "W(1,2)",
        *,
        mode: str = "union",
        update: str = "loss",
        score_weight: float | None = None,
        passes: int | None = None,
        marked_morphs: bool = False,
        morfessor: PathLike | None = None,
        analyses: PathLike | None = None,
        udpipe: PathLike | None = None,
        clusters: PathLike | None = None,
        n_classes: int = 50,
        n_triggers: int = 1000,
        seed: int = 0,
        encoding: str | None = None,
    ) -> "Recipe":
        check_choice("update", update, MARGINS)
        check_settings(n_classes, 1)
        if score_weight is not None:
            score_weight = min(non_negative("score_weight", score_weight), _HEAVIEST_SCORE)
        if passes is not None and (passes := whole_number("passes", passes, 0)) > _MOST_PASSES:
            raise SettingError(f"passes can be {_MOST_PASSES:,} at most, not {passes:,}.")
        if marked_morphs not in (True, False):
            raise SettingError(f"marked_morphs must be True or False, not {marked_morphs!r}.")
        check_paths(morfessor=morfessor, analyses=analyses, udpipe=udpipe, clusters=clusters)
        seed = whole_number("seed", seed, 0)
        return Recipe(
            parse_features(features),
            check_mode(mode, CRF_MODES),
            update,
            score_weight,
            passes,
            clusters,
            int(n_classes),
            whole_number("n_triggers", n_triggers),
            seed,
            Tools(bool(marked_morphs), morfessor, analyses, udpipe, encoding, seed),
        )

    @property
    def features(self) -> str:
        return name_of_set(self.templates)

    @property
    def is_tuned(self) -> bool:
        return self.passes != 0 and None in (self.passes, self.score_weight)

    @cached_property
    def given_clusters(self) -> dict[str, str]:
        return read_paths(self.clusters, self.tools.encoding) if self.clusters else {}

    def with_features(self, features: str) -> "Recipe":
        """It shares the tools, and so all that they have analysed."""
        return replace(self, templates=parse_features(features))

    def sources(self, lists: NBestLists) -> dict[str, str]:
        """Where each layer of annotation that the features need will come from."""
        needs = layers_of(self.templates)
        if "brown_classes" in columns_of(self.templates) and self.tools.source_of("morphs", lists):
            needs.setdefault("morphs", "C_B")
        return self.tools.sources(needs, lists)

    def files(self) -> dict[str, PathLike]:
        """By option."""
        named = {name: getattr(self.tools, name) for name in ("morfessor", "analyses", "udpipe")}
        return {name: path for name, path in (named | {"clusters": self.clusters}).items() if path}

    def options(self) -> dict[str, Any]:
        """The arguments of `of`, as a model file records them. Models get shared, so no folders."""
        names = ("features", "mode", "update", "score_weight", "passes", "n_classes", "n_triggers")
        return {
            **{name: getattr(self, name) for name in (*names, "seed")},
            "marked_morphs": self.tools.marked_morphs,
            **{name: os.path.basename(path) for name, path in self.files().items()},
        }
