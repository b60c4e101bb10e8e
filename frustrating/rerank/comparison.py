"""Feature sets side by side, as in the paper's Tables 2 and 3."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

import frustrating
from frustrating.arrays import Floats, Ints
from frustrating.corpus.column import Column
from frustrating.errors import SettingError
from frustrating.evaluation.significance import paired_gains
from frustrating.files import PathLike, checked_writer
from frustrating.jobs import Report, no_report
from frustrating.rerank.annotation.pieces import composed, words_of
from frustrating.rerank.audit import audit
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.mapsswe import matched_pairs
from frustrating.rerank.model import Model
from frustrating.rerank.readers.options import ListOptions
from frustrating.rerank.readers.reading import read_training_parts
from frustrating.rerank.recipe import Recipe
from frustrating.rerank.results import WRITERS, Line, Results
from frustrating.rerank.training import HELD_OUT_SHARE, hold_out_lists, train_model
from frustrating.rerank.tuning import HeldOut
from frustrating.rerank.wer import count_errors, word_error_rate
from frustrating.text import counted

# The rows of both tables, and three more that need only words.
USUAL_SETS = (
    *("W(1)", "W(1,2)", "W(1,2,3)", "W(1,2,3)+C_B(1,2,3)", "R(1)", "R(1)+IG(1,2)"),
    *("W(1)+PoS(1,2)", "W(1)+PoS(1,2)+H2H(tt)", "W(1)+PoS(1,2)+H2H(all)", "M(1)", "M(1,2)"),
    *("M(1)+PoS(1,2)", "M(1)+C_B(1,2)", "M(1)+C_MED(1,2)", "M(1)+M_LD(2)"),
)
_TEST_SHARE = 0.2


def compare(
    data: PathLike,
    feature_sets: Iterable[str],
    recipe: Recipe,
    options: ListOptions,
    outputs: Iterable[PathLike] = (),
    jobs: int | None = None,
    report: Report = no_report,
) -> Results:
    """Train the recipe with each of the feature sets or, if there are none, the usual ones."""
    recipes = [recipe.with_features(features) for features in feature_sets]
    for path in outputs:
        checked_writer(path, WRITERS, [*options.files(data), *recipe.files().values()])
    train, dev, scored, note = _parts(data, options, recipe)
    recipes = list({each.features: each for each in recipes or _usual(recipe, train)}.values())
    together = recipe.with_features("+".join(each.features for each in recipes))
    audit(train, together)
    # A parser that is set up for all the sets at once need look at no sentence twice.
    together.tools.annotator(together.sources(train))

    judge, lines = _Judge(scored, recipe), []
    for each in recipes:

        def report_on(description: str, done: int, total: int, name: str = each.features) -> None:
            report(f"{name}: {description}", done, total)

        model = train_model(train, each, dev, jobs, report_on, audited=True)
        held_out, chosen = _held_out(model, dev), model.choose(scored, report_on)
        lines.append(judge.line_of(model, held_out, each.features, chosen))
    settings = {"version": frustrating.__version__, **recipe.options()}
    del settings["features"]
    results = Results(
        *judge.bounds(held_out), lines, "dev" if scored is dev else "test", [note], settings
    )
    for path in outputs:
        results.save(path)
    return results


def _usual(recipe: Recipe, lists: NBestLists) -> list[Recipe]:
    """Those of the usual sets whose annotation was given."""
    recipes = []
    for each in map(recipe.with_features, USUAL_SETS):
        with suppress(SettingError):
            each.sources(lists)
            recipes.append(each)
    return recipes


def _held_out(model: Model, dev: NBestLists | None) -> HeldOut | None:
    """NoAdapt tunes a domain that `dev` lacks on training lists, which mustn't count as dev."""
    parts = model.parts
    if dev and len(parts) > 1:
        parts = [part for part in parts if len(dev.in_domains(part.domains))]
    each = [part.outcome.held_out for part in parts if part.outcome.held_out]
    return HeldOut(*map(sum, zip(*each, strict=True))) if each else None


class _Parts(NamedTuple):
    train: NBestLists
    dev: NBestLists | None
    scored: NBestLists  # the test part or, if there is only a dev part, that
    note: str


def _parts(data: PathLike, options: ListOptions, recipe: Recipe) -> _Parts:
    train, dev, test = read_training_parts(data, options)
    if test:
        scored, origin = test, f"Test is the {len(test):,} of the test part."
    elif dev:
        scored, origin = dev, "There is no test part, and gains on dev are optimistic."
    else:
        held = hold_out_lists(train, _TEST_SHARE, recipe.seed, "Add lists, or a test part.")
        train, scored = train.take(np.flatnonzero(~held)), train.take(np.flatnonzero(held))
        origin = f"The data has no test part, so test is {len(scored):,} more, held out at random."
    note = f"Word error rates in per cent, after training on {counted(len(train), 'list')}."
    if dev or recipe.is_tuned:
        chosen_on = f"the {len(dev):,} of the dev part" if dev else f"{HELD_OUT_SHARE:.0%} of those"
        note += f" Dev, on which settings are chosen, is {chosen_on}."
    return _Parts(train, dev, scored, f"{note} {origin}")


class _Judge:
    """Scores choices from the lists against the first-best's."""

    def __init__(self, lists: NBestLists, recipe: Recipe) -> None:
        self._lists, self._marked, self._seed = lists, recipe.tools.marked_morphs, recipe.seed
        self._errors, self._first_best = count_errors(lists, self._marked), lists.first_best()

    def line_of(self, model: Model, held_out: HeldOut | None, name: str, chosen: Ints) -> Line:
        baseline = self._first_best
        sides = [self._lists.references, *map(self._lists.hypotheses.take, (chosen, baseline))]
        ours, theirs = self._counts(chosen), self._counts(baseline)
        return Line(
            name,
            word_error_rate(held_out.reranked, held_out.words) if held_out else None,
            self._errors.rate(chosen),
            model.n_features,
            model.n_active,
            [part.outcome.score_weight for part in model.parts],
            [part.outcome.passes for part in model.parts],
            matched_pairs(*map(self._words, sides)),
            paired_gains(ours, theirs, _accuracy, seed=self._seed).micro,
        )

    def bounds(self, held_out: HeldOut | None) -> tuple[Line, Line]:
        """The first-best and the oracle. All models have the same held-out lists."""
        oracles = self._errors.oracles(self._lists)
        errors = (held_out.first_best, held_out.oracle) if held_out else (0, 0)
        dev = [word_error_rate(each, held_out.words if held_out else 0) for each in errors]
        return (
            Line("First-best", dev[0], self._errors.rate(self._first_best)),
            Line("Oracle", dev[1], self._errors.rate(oracles)),
        )

    def _words(self, tokens: Column) -> Column:
        return words_of(composed(tokens), self._marked)

    def _counts(self, chosen: Ints) -> Ints:
        return np.stack([self._errors.counts[chosen], self._errors.words], axis=1)


def _accuracy(counts: Floats) -> Floats:
    """100 less the word error rate, from errors and words."""
    return 100 - 100 * counts[..., 0] / np.where(counts[..., 1] > 0, counts[..., 1], np.nan)
