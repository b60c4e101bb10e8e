"""Lemmas, tags and heads from a UDPipe 1 model."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from frustrating.errors import DataError, import_extra
from frustrating.rerank.annotation.conllu import Treebank, token_of
from frustrating.rerank.annotation.tokens import Parse


class Parser:
    """Analyses each distinct sentence once, and never splits its words further."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self._name = content, name
        self._udpipe = import_extra("ufal.udpipe")
        with tempfile.TemporaryDirectory() as folder:  # UDPipe loads only from a path
            (copy := Path(folder, "model")).write_bytes(content)
            self._model = self._udpipe.Model.load(str(copy))
        if self._model is None:
            raise DataError(f"{name} is not a UDPipe 1 model, or is damaged.")
        self._steps: list[Callable[..., Any]] = [self._model.tag]
        self._seen = Treebank()

    def find_heads(self) -> None:
        """Parse as well as tag from now on, which takes longer."""
        if len(self._steps) == 1:
            self._steps.append(self._model.parse)
            self._seen = Treebank()

    def parse(self, words: list[str]) -> Parse:
        known = self._seen.parses.get(" ".join(words))
        return self._analyse(words) if known is None else known

    def _analyse(self, words: list[str]) -> Parse:
        sentence, error = self._udpipe.Sentence(), self._udpipe.ProcessingError()
        for word in words:
            sentence.addWord(word)
        for step in self._steps:
            if not step(sentence, self._udpipe.Model.DEFAULT, error):
                raise DataError(f"{self._name} can't give what the features need: {error.message}")
        tokens = [
            token_of(each.lemma, each.upostag, each.xpostag, each.feats, each.head, each.deprel)
            for each in list(sentence.words)[1:]
        ]
        return self._seen.keep(words, tokens)
