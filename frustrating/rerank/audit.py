"""Warnings about lists and options that would train without an error, but not as the user meant."""

import logging

import numpy as np

from frustrating.corpus.column import Column
from frustrating.corpus.normalize import lower_case
from frustrating.errors import listing
from frustrating.rerank.annotation.annotator import AnnotatedBatch
from frustrating.rerank.annotation.pieces import MARK, composed, words_of
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.notation import columns_of
from frustrating.rerank.recipe import RerankRecipe

log = logging.getLogger(__name__)

_NOTICEABLE = 0.05  # as a share of the tokens


def audit(lists: NBestLists, recipe: RerankRecipe) -> None:
    """For speed, it looks only at the first batch of the lists."""
    options, used = recipe.options, {*recipe.sources(lists).values()}
    if "brown_classes" in columns_of(recipe.templates):
        used.add("clusters")
    for option in options.files():
        if option not in used:
            log.warning("None of the features uses --%s.", option)
    if options.mode != "union" and len(set(lists.domains)) == 1:
        log.warning("With one domain there is nothing to adapt, so all modes are one model.")
    sample = next(lists.batches())
    if lists.other_scores:
        log.info("The hypotheses' other scores are features too: %s.", listing(lists.other_scores))
    _check_scores(sample)
    _check_coverage(sample, recipe, used)
    _check_marks(sample.hypotheses, options.marked_morphs)
    sides = (sample.references, sample.hypotheses)
    _check_spelling(*(words_of(composed(side), options.marked_morphs) for side in sides))


def _check_coverage(lists: NBestLists, recipe: RerankRecipe, used: set[str]) -> None:
    if not used & {"clusters", "analyses"} or not len(lists.hypotheses.ids):
        return
    annotator = recipe.annotator(lists)
    hypotheses = AnnotatedBatch(annotator, lists)
    if "clusters" in used and recipe.options.clusters:
        _check_covers("clusters", recipe.clusters(), hypotheses.units.types)
    if "analyses" in used:
        _check_covers("analyses", annotator.analyses, hypotheses.words.types, "turkish")


def _check_covers(
    option: str, known: dict[str, str], words: list[str], language: str | None = None
) -> None:
    if not any(word in known or lower_case(word, language) in known for word in words):
        log.warning(
            "--%s has none of the hypotheses' words, such as %s, so its features tell nothing.",
            *(option, listing(words[:3])),
        )


def _check_scores(lists: NBestLists) -> None:
    inside = np.ones(len(lists.scores), bool)
    inside[lists.starts[:-1]] = False
    later, earlier = lists.scores[inside], np.roll(lists.scores, 1)[inside]
    if np.sum(later > earlier) > 9 * np.sum(later < earlier):
        log.warning(
            "The scores rise down the lists, and higher is taken as better. "
            "If they are costs, negate them."
        )


def _check_marks(tokens: Column, marked: bool) -> None:
    share = _share(tokens, [token[0] == MARK and token[1:2].isalpha() for token in tokens.types])
    if marked and not share:
        log.warning("No hypothesis has a morph like '+leri', so every token is a whole word.")
    elif share > _NOTICEABLE and not marked:
        log.warning(
            "%.0f%% of the tokens start with +, and count as words. "
            "If they are morphs, give --marked-morphs.",
            100 * share,
        )


def _check_spelling(references: Column, hypotheses: Column) -> None:
    written, lowered = set(hypotheses.types), set(map(lower_case, hypotheses.types))
    absent = [word not in written for word in references.types]
    recased = [word not in written and lower_case(word) in lowered for word in references.types]
    if _share(references, recased) > _NOTICEABLE:
        log.warning(
            "The references and the hypotheses differ in letter case, as in %r, and that counts "
            "as an error. Put both in one case.",
            references.types[recased.index(True)],
        )
    elif _share(references, absent) > 0.5:
        log.warning(
            "Most words of the references, such as %r, are in no hypothesis. Do both have words, "
            "and not Kaldi's numbers for them, split in the same way?",
            references.types[absent.index(True)],
        )


def _share(tokens: Column, of_type: list[bool]) -> float:
    return int(tokens.counts()[np.array(of_type, bool)].sum()) / max(len(tokens.ids), 1)
