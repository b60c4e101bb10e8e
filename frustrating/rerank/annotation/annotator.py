"""Where each layer of annotation comes from. A model keeps to the sources of its training."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from frustrating.corpus.column import Column
from frustrating.errors import DataError, SettingError
from frustrating.files import PathLike
from frustrating.rerank.annotation.analyses import look_up, read_analyses
from frustrating.rerank.annotation.morphs import MorphText, Segmenter
from frustrating.rerank.annotation.pieces import Pieces, composed, with_marks, words_of
from frustrating.rerank.annotation.tokens import Parse, Token
from frustrating.rerank.annotation.udpipe import Parser
from frustrating.rerank.lists import NBestLists
from frustrating.stored import between, check_form, one_of, require, string_table

log = logging.getLogger(__name__)

# A layer is a field of `Token`. Its sources are listed best first.
_SOURCES = {
    "morphs": ("marked_morphs", "morfessor", "conllu"),
    "root": ("conllu", "analyses", "udpipe"),
    "groups": ("conllu", "analyses", "udpipe"),
    "tag": ("conllu", "udpipe", "analyses"),
    "relation": ("conllu", "udpipe"),
}
_LAYERS = {
    "morphs": "morphs (MSeg= in MISC)",
    "root": "roots (LEMMA)",
    "groups": "inflectional groups (FEATS, or Analysis= in MISC)",
    "tag": "parts of speech (UPOS)",
    "relation": "dependencies (HEAD and DEPREL)",
}
_OPTIONS = {
    "marked_morphs": "--marked-morphs if the lists have morphs like 'hizmet +leri'",
    "morfessor": "--morfessor FILE with text or word counts",
    "analyses": "--analyses FILE with Oflazer-style analyses",
    "udpipe": "--udpipe MODEL",
    "conllu": "--conllu FILE with the hypotheses' parses",
}


@dataclass(frozen=True)
class Tools:
    """What the user gave to annotate with. Each is loaded or trained once, when first needed."""

    marked_morphs: bool = False
    morfessor: PathLike | None = None
    analyses: PathLike | None = None
    udpipe: PathLike | None = None
    encoding: str | None = None
    seed: int = 0

    def source_of(self, layer: str, lists: NBestLists) -> str | None:
        given = vars(self) | {"conllu": layer in lists.treebank.fields}
        return next((source for source in _SOURCES[layer] if given[source]), None)

    def sources(self, needs: Mapping[str, str], lists: NBestLists) -> dict[str, str]:
        """The source of each layer in `needs`, which names a feature that needs it."""
        sources = {}
        for layer, feature in needs.items():
            if (source := self.source_of(layer, lists)) is None:
                *others, last = (_OPTIONS[source] for source in _SOURCES[layer])
                lack = _LAYERS[layer].partition(" (")[0]
                if lists.treebank.parses:
                    lack = f"{_LAYERS[layer]}, and no word of the CoNLL-U has any"
                raise SettingError(f"{feature} needs {lack}. Give {', '.join(others)}, or {last}.")
            sources[layer] = source
        return sources

    def annotator(self, sources: dict[str, str]) -> "Annotator":
        used = sources.values()
        parser = self._parser(sources.get("relation") == "udpipe") if "udpipe" in used else None
        analyses = self._analyses if "analyses" in used else {}
        segmenter = self._segmenter if "morfessor" in used else None
        return Annotator(self.marked_morphs, sources, segmenter, analyses, parser)

    @property
    def text(self) -> MorphText:
        return MorphText(self.morfessor or "", self.encoding)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter.train(self.text.counts(), self.seed)

    @cached_property
    def _analyses(self) -> dict[str, str]:
        return read_analyses(self.analyses or "", self.encoding)

    @cached_property
    def _loaded_parser(self) -> Parser:
        try:
            return Parser(Path(self.udpipe or "").read_bytes(), str(self.udpipe))
        except OSError as error:
            raise DataError(f"Can't read {self.udpipe}: {error.strerror}.") from None

    def _parser(self, finds_heads: bool) -> Parser:
        if finds_heads:
            self._loaded_parser.find_heads()
        return self._loaded_parser


@dataclass(frozen=True)
class Annotator:
    marked: bool  # the hypotheses are morphs, with + marks
    sources: dict[str, str]  # by layer
    segmenter: Segmenter | None
    analyses: dict[str, str]
    parser: Parser | None

    def check(self, lists: NBestLists) -> None:
        """Whether the lists came with the CoNLL-U that the training lists had."""
        for layer, source in self.sources.items():
            if source == "conllu" and layer not in lists.treebank.fields:
                problem = f"The model needs {_LAYERS[layer]} in the hypotheses' CoNLL-U"
                if lists.treebank.parses and layer in ("morphs", "groups"):
                    log.warning("%s, and no word has any.", problem)  # a few words need have none
                elif len(lists.hypotheses.ids):
                    raise DataError(f"{problem}. Give --conllu FILE, or a 'conllu' field in each.")

    def state(self) -> dict[str, Any]:
        content = self.parser.content if self.parser else b""
        return {
            "marked": self.marked,
            "sources": self.sources,
            "morphs": self.segmenter.lexicon if self.segmenter else None,
            "analyses": self.analyses,
            "udpipe": np.frombuffer(content + bytes(-len(content) % 4), "<i4"),
            "udpipe bytes": len(content),
        }

    @staticmethod
    def from_state(state: dict[str, Any]) -> "Annotator":
        check_form(state, {"marked": bool, "sources": dict, "analyses": string_table})
        sources, parser, segmenter = state["sources"], None, None
        check_form(sources, {layer: one_of(_SOURCES[layer]) for layer in sources})
        require(state["marked"] or "marked_morphs" not in sources.values(), "morphs are unmarked")
        if "udpipe" in sources.values():
            content = state["udpipe"].tobytes()[: state["udpipe bytes"]]
            parser = Parser(content, "The reranker's UDPipe model")
            if sources.get("relation") == "udpipe":
                parser.find_heads()
        if "morfessor" in sources.values():
            check_form(state["morphs"], {str: between(1, 1 << 62)}, "morphs")
            require(state["morphs"] and all(state["morphs"]), "a morph is missing")
            segmenter = Segmenter(state["morphs"])
        return Annotator(state["marked"], sources, segmenter, state["analyses"], parser)


class Annotated:
    """A batch of hypotheses, and nothing of their references. A layer is made when asked for."""

    def __init__(self, annotator: Annotator, lists: NBestLists) -> None:
        self._annotator = annotator
        self._ids, self._list_starts, self._treebank = lists.ids, lists.starts, lists.treebank
        self._written = composed(lists.hypotheses)
        self._parses: dict[str, list[Token]] = {}
        self.words = words_of(self._written, annotator.marked)

    @cached_property
    def morphs(self) -> Pieces:
        if self._annotator.marked:
            return Pieces.marked(self._written)
        if segmenter := self._annotator.segmenter:
            return Pieces.of(self.words, map(with_marks, map(segmenter.split, self.words.types)))
        words, tokens = self.tokens("morphs")
        pairs = zip(words.types, tokens, strict=True)
        return Pieces.of(words, (with_marks(token.morphs or [word]) for word, token in pairs))

    @property
    def units(self) -> Column:
        """The morphs, if the model has any, or else the words."""
        return self.morphs.column if "morphs" in self._annotator.sources else self.words

    def tokens(self, layer: str) -> tuple[Column, list[Token]]:
        """The words, and for each of that column's types, the token that the layer's source gives.

        A parser sees the context, so for it each occurrence of a word is a type of its own.
        """
        source, words = self._annotator.sources[layer], self.words
        if source == "analyses":
            return words, [look_up(word, self._annotator.analyses) for word in words.types]
        if source not in self._parses:
            parses = (self._parse(source, *numbered) for numbered in enumerate(words))
            self._parses[source] = [token for parse in parses for token in parse]
        spelled = [words.types[index] for index in words.ids.tolist()]
        each = Column(spelled, np.arange(len(spelled), dtype=np.int32), words.starts)
        return each, self._parses[source]

    def _parse(self, source: str, number: int, words: list[str]) -> Parse:
        if source == "udpipe" and self._annotator.parser:
            return self._annotator.parser.parse(words)
        parse = self._treebank.parses.get(" ".join(words), ())
        if len(parse) != len(words):
            utterance = self._ids[np.searchsorted(self._list_starts, number, side="right") - 1]
            raise DataError(
                f"The utterance {utterance!r:.80} has the hypothesis {' '.join(words)!r:.200}, and "
                "no sentence of the CoNLL-U has just those words. Parse every hypothesis, with "
                "the parser's tokenizer off."
            )
        return parse
