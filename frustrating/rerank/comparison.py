"""Feature sets side by side, as in the paper's Tables 2 and 3."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

import frustrating
from frustrating.arrays import Floats, Ints
from frustrating.errors import SettingError
from frustrating.evaluation.significance import Gain, paired_gains
from frustrating.files import PathLike
from frustrating.jobs import Report, no_report
from frustrating.options.reranker import ListOptions, RerankerOptions
from frustrating.rerank.annotation.pieces import composed, words_of
from frustrating.rerank.audit import audit
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.model import RerankModel
from frustrating.rerank.readers.reading import input_files, read_training_parts
from frustrating.rerank.recipe import RerankRecipe
from frustrating.rerank.results import RerankResults, SetResult
from frustrating.rerank.training import HELD_OUT_SHARE, hold_out_lists, train_model
from frustrating.rerank.tuning import HeldOut
from frustrating.rerank.wer import (
    MatchedPairs,
    WordErrors,
    count_errors,
    matched_pairs,
    word_error_rate,
)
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
    options: RerankerOptions,
    reading: ListOptions,
    outputs: Iterable[PathLike] = (),
    jobs: int | None = None,
    report: Report = no_report,
) -> RerankResults:
    """Train and score a model for each of the feature sets or, without any, the usual ones."""
    recipe = RerankRecipe(options, reading.encoding)
    recipes = [recipe.with_features(features) for features in feature_sets]
    inputs = [*input_files(data, reading), *options.files().values()]
    RerankResults.check_outputs(outputs, inputs)
    train, dev, scored, note = _read_parts(data, reading, recipe)
    recipes = list({each.features: each for each in recipes or _usual(recipe, train)}.values())
    together = recipe.with_features("+".join(each.features for each in recipes))
    audit(train, together)
    together.annotator(train)  # a parser that is set up for all the sets sees no sentence twice

    errors, sets = count_errors(scored, recipe.options.marked_morphs), []
    for each in recipes:

        def report_on(description: str, done: int, total: int, name: str = each.features) -> None:
            report(f"{name}: {description}", done, total)

        model = train_model(train, each, dev, jobs, report_on, audited=True)
        held_out, chosen = _held_out(model, dev), model.choose(scored, report_on)
        sets.append(
            SetResult(
                each.features,
                word_error_rate(held_out.reranked, held_out.words),
                errors.rate(chosen),
                model.n_features,
                model.n_active,
                [submodel.outcome.score_weight for submodel in model.submodels],
                [submodel.outcome.passes for submodel in model.submodels],
                *_significance(scored, errors, chosen, recipe.options),
            )
        )
    # All the models have the same held-out lists, so the last one's counts serve.
    first_best, oracle = (
        SetResult(name, word_error_rate(dev_errors, held_out.words), errors.rate(choices))
        for name, dev_errors, choices in [
            ("First-best", held_out.first_best, scored.first_best()),
            ("Oracle", held_out.oracle, errors.oracles(scored)),
        ]
    )
    settings = {"version": frustrating.__version__, **recipe.record()}
    del settings["features"]
    part = "dev" if scored is dev else "test"
    results = RerankResults(first_best, oracle, sets, part, [note], settings, inputs)
    for path in outputs:
        results.save(path)
    return results


def _usual(recipe: RerankRecipe, lists: NBestLists) -> list[RerankRecipe]:
    """Those of the usual sets whose annotation was given."""
    recipes = []
    for each in map(recipe.with_features, USUAL_SETS):
        with suppress(SettingError):
            each.sources(lists)
            recipes.append(each)
    return recipes


def _held_out(model: RerankModel, dev: NBestLists | None) -> HeldOut:
    """Summed over submodels. NoAdapt tunes a domain that `dev` lacks on training lists, which
    mustn't count as dev."""
    submodels = model.submodels
    if dev and len(submodels) > 1:
        submodels = [each for each in submodels if len(dev.in_domains(each.domains))]
    counts = [each.outcome.held_out for each in submodels if each.outcome.held_out]
    return HeldOut(*map(sum, zip(HeldOut(0, 0, 0, 0, 0), *counts, strict=True)))


def _read_parts(
    data: PathLike, reading: ListOptions, recipe: RerankRecipe
) -> tuple[NBestLists, NBestLists | None, NBestLists, str]:
    """Train, dev, the lists to score, and a note that says where they came from."""
    train, dev, test = read_training_parts(data, reading)
    if test:
        scored, origin = test, f"Test is the {len(test):,} of the test part."
    elif dev:
        scored, origin = dev, "There is no test part, and gains on dev are optimistic."
    else:
        held = hold_out_lists(train, _TEST_SHARE, recipe.options.seed, "Add lists or a test part.")
        train, scored = train.take(np.flatnonzero(~held)), train.take(np.flatnonzero(held))
        origin = f"The data has no test part, so test is {len(scored):,} more, held out at random."
    note = f"Word error rates in per cent, after training on {counted(len(train), 'list')}."
    if dev or recipe.is_tuned:
        chosen_on = f"the {len(dev):,} of the dev part" if dev else f"{HELD_OUT_SHARE:.0%} of those"
        note += f" Dev, on which settings are chosen, is {chosen_on}."
    return train, dev, scored, f"{note} {origin}"


def _significance(
    lists: NBestLists, errors: WordErrors, chosen: Ints, options: RerankerOptions
) -> tuple[MatchedPairs, Gain | None]:
    """MAPSSWE and the paired bootstrap, of the chosen hypotheses against the first-best."""
    systems = (chosen, lists.first_best())
    texts = [lists.references, *map(lists.hypotheses.take, systems)]
    ours, theirs = (np.stack([errors.counts[each], errors.words], axis=1) for each in systems)
    return (
        matched_pairs(*(words_of(composed(each), options.marked_morphs) for each in texts)),
        paired_gains(ours, theirs, _accuracy, seed=options.seed).micro,
    )


def _accuracy(counts: Floats) -> Floats:
    """100 less the word error rate, from errors and words."""
    return 100 - 100 * counts[..., 0] / np.where(counts[..., 1] > 0, counts[..., 1], np.nan)
