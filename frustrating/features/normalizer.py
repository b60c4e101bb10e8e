"""Text as people type it, made to look like the text that a model was trained on."""

from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Bools, Ints
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.normalize import lower_case
from frustrating.corpus.schemes import Spans
from frustrating.corpus.tokenizers import Tokenizer, learn_tokenizer
from frustrating.features.marks import HIDDEN, Marks, is_mark
from frustrating.features.properties import CACHED_WORDS, WordCache
from frustrating.features.sources import Words
from frustrating.features.vocabulary import Vocabulary
from frustrating.stored import check_form, strings


class Normalized(NamedTuple):
    words: Words  # without the hidden tokens
    flags: Ints | None  # for all the tokens, as in `marks.py`. `None` if there are no marks


class Normalizer:
    """Splits text, respells its words and hides its marks. With no vocabulary, it only splits."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        vocabulary: Vocabulary | None = None,
        marks: Marks | None = None,
        language: str | None = None,
    ) -> None:
        self.tokenizer, self.vocabulary, self._marks = tokenizer, vocabulary, marks
        self._language = language
        self._ordinary: set[str] = set()  # words met before that need nothing done
        self._look_up = WordCache(lambda word: (self._respell(word), is_mark(word)))

    @staticmethod
    def learn(
        corpus: Corpus,
        spans: Spans,
        vocabulary: Vocabulary | None,
        tokenizer: str | None,
        language: str | None,
    ) -> Normalizer:
        # Where every token has a tag, as with parts of speech, a mark needs one too.
        marks = (
            Marks.learn(corpus.tokens, spans) if vocabulary and corpus.scheme.has_spans else None
        )
        return Normalizer(learn_tokenizer(corpus.tokens, tokenizer), vocabulary, marks, language)

    def plus(self, other: Normalizer) -> Normalizer:
        """It splits text as this one does, and knows the words and marks of both."""
        words = self.vocabulary and other.vocabulary and self.vocabulary.plus(other.vocabulary)
        marks = (
            self._marks
            and other._marks
            and Marks(sorted({*self._marks.rules, *other._marks.rules}))
        )
        return Normalizer(self.tokenizer, words, marks, self._language)

    def _respell(self, word: str) -> str:
        if self.vocabulary is None or lower_case(word, self._language) in self.vocabulary:
            return word
        # A token such as "please." comes from a caller who splits at spaces alone.
        parts = [word[start:end] for start, end in self.tokenizer.offsets(word)]
        cores = [part for part in parts if not is_mark(part)]
        return self.vocabulary.respell(cores[0] if len(cores) == 1 else word, self._language)

    def normalize(self, words: Words, kept: Bools | None = None) -> Normalized:
        """The `kept` tokens are taken for words, even if they are marks."""
        tokens = words.tokens
        if self.vocabulary is None or self._ordinary.issuperset(tokens.types):
            return Normalized(words, None)
        if len(self._ordinary) > CACHED_WORDS:
            self._ordinary = set()
        respelt, has_marks = {}, False
        for word in set(tokens.types) - self._ordinary:
            spelling, is_a_mark = self._look_up[word]
            has_marks |= is_a_mark
            if spelling != word:
                respelt[word] = spelling
            elif not is_a_mark:
                self._ordinary.add(word)
        flags = self._marks.flags(tokens) if self._marks and has_marks else None
        if respelt:
            types = list(map(respelt.get, tokens.types, tokens.types, strict=True))
            words = words._replace(tokens=Column(types, tokens.ids, tokens.starts))
        if flags is not None and kept is not None:
            flags[kept] = 0
        if flags is None or HIDDEN not in flags.tobytes():
            return Normalized(words, flags)
        shown = flags != HIDDEN
        starts = np.append(0, shown.cumsum())[tokens.starts]

        def without_hidden(column: Column) -> Column:
            return column.with_ids(column.ids[shown], starts)

        columns = {name: without_hidden(column) for name, column in words.columns.items()}
        return Normalized(Words(without_hidden(words.tokens), columns), flags)

    def state(self) -> dict[str, Any]:
        return {
            "tokenizer": self.tokenizer.state(),
            "vocabulary": self.vocabulary and self.vocabulary.state(),
            "marks": self._marks and self._marks.rules,
        }

    @staticmethod
    def from_state(state: dict[str, Any], language: str | None) -> Normalizer:
        vocabulary, marks = state["vocabulary"], state["marks"]
        if vocabulary is not None:
            check_form(vocabulary, {"words": strings, "n_repeated": int}, "the vocabulary")
        if marks is not None:
            check_form(marks, [(str, str, str)], "marks")
        return Normalizer(
            Tokenizer.from_state(state["tokenizer"]),
            None if vocabulary is None else Vocabulary(**vocabulary),
            None if marks is None else Marks(marks),
            language,
        )
