"""Gives hypotheses their morphs, roots, tags and heads, from the same sources as in training."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from frustrating.corpus.column import Column
from frustrating.errors import DataError
from frustrating.rerank.annotation.analyses import Parse, Token, look_up
from frustrating.rerank.annotation.conllu import Parser
from frustrating.rerank.annotation.morphs import Segmenter
from frustrating.rerank.annotation.pieces import Pieces, composed, with_marks, words_of
from frustrating.rerank.lists import NBestLists
from frustrating.stored import between, check_form, one_of, require, string_table

log = logging.getLogger(__name__)

# A layer of annotation is a field of `Token`. These options can give it, the best first.
LAYER_SOURCES = {
    "morphs": ("marked_morphs", "morfessor", "conllu"),
    "root": ("conllu", "analyses", "udpipe"),
    "groups": ("conllu", "analyses", "udpipe"),
    "tag": ("conllu", "udpipe", "analyses"),
    "relation": ("conllu", "udpipe"),
}
LAYER_NAMES = {
    "morphs": "morphs (MSeg= in MISC)",
    "root": "roots (LEMMA)",
    "groups": "inflectional groups (FEATS, or Analysis= in MISC)",
    "tag": "parts of speech (UPOS)",
    "relation": "dependencies (HEAD and DEPREL)",
}


@dataclass(frozen=True)
class Annotator:
    marked: bool  # the hypotheses are morphs, with + marks
    sources: dict[str, str]  # by layer
    segmenter: Segmenter | None
    analyses: dict[str, str]
    parser: Parser | None

    def __post_init__(self) -> None:
        if self.parser and self.sources.get("relation") == "udpipe":
            self.parser.find_heads()

    def check(self, lists: NBestLists) -> None:
        """Refuse lists that lack the CoNLL-U that the training lists had."""
        for layer, source in self.sources.items():
            if source == "conllu" and layer not in lists.treebank.fields:
                problem = f"The model needs {LAYER_NAMES[layer]} in the hypotheses' CoNLL-U"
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
    def from_state(state: dict[str, Any]) -> Annotator:
        check_form(state, {"marked": bool, "sources": dict, "analyses": string_table})
        sources, parser, segmenter = state["sources"], None, None
        check_form(sources, {layer: one_of(LAYER_SOURCES[layer]) for layer in sources})
        require(state["marked"] or "marked_morphs" not in sources.values(), "morphs are unmarked")
        if "udpipe" in sources.values():
            content = state["udpipe"].tobytes()[: state["udpipe bytes"]]
            parser = Parser(content, "The reranker's UDPipe model")
        if "morfessor" in sources.values():
            check_form(state["morphs"], {str: between(1, 1 << 62)}, "morphs")
            require(state["morphs"] and all(state["morphs"]), "a morph is missing")
            segmenter = Segmenter(state["morphs"])
        return Annotator(state["marked"], sources, segmenter, state["analyses"], parser)


class AnnotatedBatch:
    """A batch of hypotheses, annotated on demand. It holds no references, so none can leak."""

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
        """The words, and each word type's annotation from the source of that layer.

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
