"""How to train a template tagger: the options of `fit`, checked, with their defaults filled in."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from frustrating.adaptation import MODES, check_mode
from frustrating.clusters.paths import read_paths
from frustrating.corpus.normalize import check_language
from frustrating.corpus.tokenizers import TOKENIZERS
from frustrating.crf.settings import CRFSettings
from frustrating.errors import SettingError, check_choice
from frustrating.features.gazetteer_files import gazetteer_files, read_gazetteers
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.lexicons import Lexicons, by_lower_case
from frustrating.features.templates import BUILT_IN, FeatureSet
from frustrating.features.vectors import Vectors, read_vectors
from frustrating.files import PathLike

PAPER_SETTINGS = CRFSettings(c1=0.0, c2=1.0, max_iterations=100)
_SETTINGS = ("c1", "c2", "c2_domain", "max_iterations")
GazetteerOption = PathLike | Iterable[PathLike] | Mapping[str, Iterable[str]] | Gazetteers | None


def _is_collection_of(kind: type, values: object) -> bool:
    is_collection = isinstance(values, Collection) and not isinstance(values, str)
    return is_collection and all(isinstance(value, kind) for value in cast(Iterable[Any], values))


@dataclass(frozen=True)
class Resources:
    """The files that features draw on. They are read once, however many models use them."""

    gazetteers: GazetteerOption = None
    clusters: PathLike | Mapping[str, str] | None = None
    vectors: PathLike | Vectors | None = None
    language: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", check_language(self.language))

    @cached_property
    def lexicons(self) -> Lexicons:
        clusters = self.clusters or {}
        if not isinstance(clusters, Mapping):
            clusters = read_paths(clusters, self.encoding)
        if not _is_collection_of(str, [*clusters, *clusters.values()]):
            raise SettingError("clusters must map each word to a string of bits, such as '0110'.")
        vectors = self.vectors
        if vectors is not None and not isinstance(vectors, Vectors):
            vectors = read_vectors(vectors, self.language, self.encoding)
        return Lexicons(
            gazetteer=self._gazetteers(),
            cluster=by_lower_case(clusters, self.language),
            vector=vectors,
            vector_cluster=vectors.cluster_paths() if vectors else {},
        )

    def _gazetteers(self) -> Gazetteers | None:
        lists = self.gazetteers or None
        if lists is None or isinstance(lists, Gazetteers):
            return lists
        if not isinstance(lists, Mapping):
            paths = [lists] if isinstance(lists, str | os.PathLike) else lists
            lists = read_gazetteers(paths, self.encoding)
        for name, entries in lists.items():
            if not _is_collection_of(str, [name]) or not _is_collection_of(str, entries):
                raise SettingError(f"The gazetteer {name!r} must be a list of strings.")
        return Gazetteers.build(lists, self.language)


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

    @staticmethod
    def of(
        mode: str = "daume",
        *,
        features: PathLike | None = None,
        gazetteers: GazetteerOption = None,
        clusters: PathLike | Mapping[str, str] | None = None,
        vectors: PathLike | Vectors | None = None,
        language: str | None = None,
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
    ) -> "Recipe":
        mode = check_mode(mode)
        check_choice("engine", engine, ("native", "crfsuite"))
        if tokenizer is not None:
            check_choice("tokenizer", tokenizer, TOKENIZERS)
        for option, value in (("--labels", labels), ("--c2-domain", c2_domain)):
            if value is not None and mode != "daume":
                raise SettingError(f"{option} is an option of Daume alone, not of {MODES[mode]}.")
        for option, given_path in (("features", features), ("vectors", vectors)):
            if not isinstance(given_path, str | os.PathLike | Vectors | None):
                raise SettingError(f"{option} must be a string or a path, not {given_path!r:.60}.")
        textbook = paper or engine == "crfsuite"
        labels = ("all" if textbook or mode != "daume" else "domain") if labels is None else labels
        check_choice("--labels value", labels, ("domain", "all"))
        if textbook and labels == "domain":
            cause = "--paper" if paper else "--engine crfsuite"
            raise SettingError(
                f"{cause} implies --labels all, so it can't go with --labels domain."
            )

        if tune and engine == "crfsuite":
            raise SettingError("--tune needs warm starts, and so the native engine.")

        given = {"c1": c1, "c2": c2, "c2_domain": c2_domain, "max_iterations": max_iterations}
        changes: dict[str, Any] = {
            name: value for name, value in given.items() if value is not None
        }
        if not paper and max_iterations is None:
            # The paper's cap leaves a large corpus far from the optimum.
            changes |= {"max_iterations": None, "soft_limit": PAPER_SETTINGS.max_iterations}
        settings = replace(PAPER_SETTINGS, **changes)
        if paper and (settings != PAPER_SETTINGS or features not in (None, "paper") or tune):
            raise SettingError(
                "--paper fixes the features, the penalties and the iterations. To change them, "
                "leave it out and use --features paper --labels all."
            )
        return Recipe(
            mode,
            FeatureSet.load(features or ("paper" if paper else "default"), encoding),
            Resources(gazetteers, clusters, vectors, language, encoding),
            settings,
            labels,
            engine,
            tokenizer,
            bool(paper),
            bool(tune),
            scheduler,
        )

    def for_mode(self, mode: str) -> "Recipe":
        """The same recipe in another mode, less the options that are Daume's alone."""
        if mode == "daume":
            return replace(self, mode=mode)
        settings = replace(self.settings, c2_domain=None)
        return replace(self, mode=mode, labels="all", settings=settings)

    def files(self) -> list[PathLike]:
        """The files that it reads, if its gazetteers are a list of paths."""
        resources = self.resources
        lists = resources.gazetteers if isinstance(resources.gazetteers, list | tuple) else []
        paths = [
            self.features.source,
            resources.clusters,
            resources.vectors,
            *gazetteer_files(lists),
        ]
        return [path for path in paths if isinstance(path, str | os.PathLike)]

    @staticmethod
    def options_of(summary: dict[str, Any], given: Lexicons) -> dict[str, Any]:
        """The arguments of `of` that a model was made with, from what it holds."""
        names = ("mode", "language", "tokenizer", "labels", "engine", "paper", "tune", *_SETTINGS)
        built_in = (
            summary["features"] in BUILT_IN
            and summary["templates"] == FeatureSet.load(summary["features"]).text
        )
        return {name: summary[name] for name in names} | {
            "features": summary["features"]
            if built_in or summary["paper"]
            else summary["templates"] + "\n",
            "gazetteers": given.gazetteer,
            "clusters": given.cluster or None,
            "vectors": given.vector,
        }

    def summary(self) -> dict[str, Any]:
        """What a model records of how it was made."""
        return {
            "mode": self.mode,
            "features": os.path.basename(self.features.source),
            "templates": self.features.text,
            "language": self.resources.language,
            "labels": self.labels if self.mode == "daume" else None,
            "engine": self.engine,
            "tokenizer": self.tokenizer,
            "tune": self.tune,
            "paper": self.paper,
            **{name: getattr(self.settings, name) for name in _SETTINGS},
        }
