"""The columns that Table 1's templates read: a row for each word, morph, group or trigger."""

from functools import cached_property

import numpy as np

from frustrating.arrays import Ints
from frustrating.corpus.column import Column, code
from frustrating.features.encoding import EDGES
from frustrating.rerank.annotation.annotator import AnnotatedBatch
from frustrating.rerank.annotation.pieces import MARK, Pieces
from frustrating.rerank.edit_classes import INITIAL
from frustrating.rerank.lexicons import LearnedLexicons
from frustrating.rerank.triggers import find_triggers

ROOT = "<root>"


class HypothesisColumns:
    """The columns of a batch of hypotheses. Tags and groups are in brackets, as in the paper."""

    def __init__(self, annotated: AnnotatedBatch, lexicons: LearnedLexicons) -> None:
        self._annotated, self._lexicons = annotated, lexicons
        self.words = annotated.words

    @property
    def morphs(self) -> Column:
        return self._annotated.morphs.column

    @cached_property
    def roots(self) -> Column:
        words, tokens = self._annotated.tokens("root")
        return words.renamed(t.root or word for word, t in zip(words.types, tokens, strict=True))

    @cached_property
    def tags(self) -> Column:
        words, tokens = self._annotated.tokens("tag")
        return words.renamed(f"[{token.tag or '-'}]" for token in tokens)

    @property
    def groups(self) -> Column:
        return self._groups.column

    @cached_property
    def groups_before(self) -> Column:
        """For each group, the last group of the word before."""
        groups, word_starts = self._groups
        before = word_starts[:-1].repeat(np.diff(word_starts)) - 1
        return _looking_at(groups, before, EDGES[0])

    @cached_property
    def _groups(self) -> Pieces:
        words, tokens = self._annotated.tokens("groups")
        return Pieces.of(words, ([f"[{group}]" for group in t.groups or "-"] for t in tokens))

    @cached_property
    def relations(self) -> Column:
        words, tokens = self._annotated.tokens("relation")
        return words.renamed(token.relation or "-" for token in tokens)

    @cached_property
    def head_words(self) -> Column:
        return _looking_at(self.words, self._heads, ROOT)

    @cached_property
    def head_tags(self) -> Column:
        return _looking_at(self.tags, self._heads, ROOT)

    @cached_property
    def _heads(self) -> Ints:
        words, tokens = self._annotated.tokens("relation")
        return _sentence_starts(words) + np.array([token.head for token in tokens], np.int64) - 1

    @cached_property
    def brown_classes(self) -> Column:
        units = self._annotated.units
        return units.renamed(map(self._lexicons.brown_class, units.types))

    @cached_property
    def edit_classes(self) -> Column:
        morphs = self.morphs
        suffixes = [morph for morph in morphs.types if morph.startswith(MARK)]
        class_of = dict(zip(suffixes, self._lexicons.edit.classes_of(suffixes), strict=True))
        types, classes = code([*(class_of.get(morph, INITIAL) for morph in morphs.types), INITIAL])
        ids = np.where(self._annotated.morphs.is_initial(), -1, morphs.ids)
        return Column(types, classes[ids], morphs.starts)

    @property
    def triggers(self) -> Column:
        return self._trigger_pairs[0]

    @property
    def triggered(self) -> Column:
        return self._trigger_pairs[1]

    @cached_property
    def _trigger_pairs(self) -> tuple[Column, Column]:
        return find_triggers(self._annotated.morphs, self._lexicons.triggers)


def _sentence_starts(column: Column) -> Ints:
    return column.starts[:-1].repeat(column.lengths)


def _looking_at(column: Column, positions: Ints, outside: str) -> Column:
    """For each row, the value at its position, or `outside` if that is before its sentence."""
    ids = np.where(positions < _sentence_starts(column), len(column.types), column.ids[positions])
    return Column([*column.types, outside], ids, column.starts)
