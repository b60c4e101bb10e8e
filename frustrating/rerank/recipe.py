"""A reranker's checked options, with the templates and the annotation tools that they name."""

from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

from frustrating.clusters.paths import read_paths
from frustrating.errors import DataError, SettingError
from frustrating.options.reranker import RerankerOptions
from frustrating.rerank.annotation.analyses import read_analyses
from frustrating.rerank.annotation.annotator import LAYER_NAMES, LAYER_SOURCES, Annotator
from frustrating.rerank.annotation.conllu import Parser
from frustrating.rerank.annotation.morphs import MorphText, Segmenter
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.notation import columns_of, layers_of, name_of_set, parse_features

_ADVICE = {
    "marked_morphs": "--marked-morphs if the lists have morphs like 'hizmet +leri'",
    "morfessor": "--morfessor FILE with text or word counts",
    "analyses": "--analyses FILE with Oflazer-style analyses",
    "udpipe": "--udpipe MODEL",
    "conllu": "--conllu FILE with the hypotheses' parses",
}


class RerankRecipe:
    def __init__(self, options: RerankerOptions, encoding: str | None = None) -> None:
        """A mistake in the options shows here, before any data is read."""
        self.options = options = RerankerOptions(**options.given())
        self.templates = parse_features(options.features)
        self.morph_text = text = MorphText(options.morfessor or "", encoding)
        # Each is loaded or trained when first needed, and only once for all copies of the recipe.
        self.clusters = cache(lambda: read_paths(options.clusters or "", encoding))
        self._segmenter = cache(lambda: Segmenter.train(text.counts(), options.seed))
        self._analyses = cache(lambda: read_analyses(options.analyses or "", encoding))
        self._parser = cache(self._load_parser)

    @property
    def features(self) -> str:
        return name_of_set(self.templates)

    @property
    def is_tuned(self) -> bool:
        """Whether the number of passes or the score's weight is left to be chosen."""
        return self.options.passes != 0 and None in (self.options.passes, self.options.score_weight)

    def with_features(self, features: str) -> RerankRecipe:
        recipe = copy(self)
        recipe.templates = parse_features(features)
        return recipe

    def record(self) -> dict[str, Any]:
        return self.options.record() | {"features": self.features}

    def sources(self, lists: NBestLists) -> dict[str, str]:
        """For each layer of annotation that the features need, the option that will give it."""
        needs, sources = layers_of(self.templates), {}
        if "brown_classes" in columns_of(self.templates) and self._source_of("morphs", lists):
            needs.setdefault("morphs", "C_B")
        for layer, feature in needs.items():
            if (source := self._source_of(layer, lists)) is None:
                *others, last = (_ADVICE[source] for source in LAYER_SOURCES[layer])
                lack = LAYER_NAMES[layer].partition(" (")[0]
                if lists.treebank.parses:
                    lack = f"{LAYER_NAMES[layer]}, and no word of the CoNLL-U has any"
                raise SettingError(f"{feature} needs {lack}. Give {', '.join(others)}, or {last}.")
            sources[layer] = source
        return sources

    def annotator(self, lists: NBestLists) -> Annotator:
        sources = self.sources(lists)
        parser = self._parser() if "udpipe" in sources.values() else None
        analyses = self._analyses() if "analyses" in sources.values() else {}
        segmenter = self._segmenter() if "morfessor" in sources.values() else None
        return Annotator(self.options.marked_morphs, sources, segmenter, analyses, parser)

    def _source_of(self, layer: str, lists: NBestLists) -> str | None:
        given = vars(self.options) | {"conllu": layer in lists.treebank.fields}
        return next((source for source in LAYER_SOURCES[layer] if given[source]), None)

    def _load_parser(self) -> Parser:
        path = self.options.udpipe or ""
        try:
            return Parser(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise DataError(f"Can't read {path}: {error.strerror}.") from None
