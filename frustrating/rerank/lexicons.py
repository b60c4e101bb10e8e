"""What features learn from the training text before any weights: classes and triggers."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Ints
from frustrating.clusters.text import cluster
from frustrating.corpus.normalize import lower_case
from frustrating.errors import DataError
from frustrating.rerank.annotation.annotator import AnnotatedBatch, Annotator
from frustrating.rerank.annotation.pieces import with_marks
from frustrating.rerank.edit_classes import EditClasses
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.notation import columns_of
from frustrating.rerank.recipe import RerankRecipe
from frustrating.rerank.triggers import Trigger, choose_triggers
from frustrating.stored import check_form, string_table

UNCLASSED = "<unk>"


class LearnedLexicons(NamedTuple):
    brown: dict[str, str]
    edit: EditClasses
    triggers: list[Trigger]

    def brown_class(self, unit: str) -> str:
        return self.brown.get(unit) or self.brown.get(lower_case(unit), UNCLASSED)

    def state(self) -> dict[str, Any]:
        return self._asdict() | {"edit": self.edit.clustered}

    @staticmethod
    def from_state(state: dict[str, Any]) -> LearnedLexicons:
        check_form(state, {"brown": string_table, "edit": string_table, "triggers": [(str, str)]})
        triggers = [(first, second) for first, second in state["triggers"]]
        return LearnedLexicons(state["brown"], EditClasses(state["edit"]), triggers)


def learn_lexicons(
    lists: NBestLists,
    oracles: Ints,
    first_best: Ints,
    recipe: RerankRecipe,
    annotator: Annotator,
) -> LearnedLexicons:
    """Learn those that the features need, from each list's oracle and first-best hypotheses."""
    needed = columns_of(recipe.templates)
    brown, edit, triggers = {}, EditClasses({}), []
    if "brown_classes" in needed:
        brown = _brown_classes(lists.only(oracles), recipe, annotator)
    if needed.keys() & {"edit_classes", "triggers"}:
        morphs = AnnotatedBatch(annotator, lists.only(np.union1d(oracles, first_best))).morphs
        if "edit_classes" in needed:
            suffixes = morphs.column.ids[~morphs.is_initial()].tolist()
            edit = EditClasses.learn(Counter(map(morphs.column.types.__getitem__, suffixes)))
        if "triggers" in needed:
            triggers = choose_triggers(morphs, recipe.options.n_triggers)
    return LearnedLexicons(brown, edit, triggers)


def _brown_classes(
    oracles: NBestLists, recipe: RerankRecipe, annotator: Annotator
) -> dict[str, str]:
    """The user's, or learned from Morfessor's file if it is running text, or else from the oracles.

    Words seen once get no class. Otherwise, in training only wrong words would lack one.
    """
    if recipe.options.clusters:
        return recipe.clusters()
    sentences: Iterable[list[str]]
    if (segmenter := annotator.segmenter) and (text := recipe.morph_text.sentences()):
        sentences = (
            [morph for word in words for morph in with_marks(segmenter.split(word))]
            for words in text
        )
    else:
        sentences = AnnotatedBatch(annotator, oracles).units
    try:
        return cluster(sentences, recipe.options.n_classes, min_count=2)
    except DataError:  # nothing occurs twice
        return {}
