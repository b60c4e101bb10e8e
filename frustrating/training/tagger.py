"""From a corpus and a recipe to a tagger: check, merge repeats, group, train and assemble."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

import frustrating
from frustrating.adaptation import MODES
from frustrating.corpus.column import UNKNOWN, code
from frustrating.corpus.corpus import Corpus, sentence_numbers
from frustrating.corpus.schemes import Scheme, find_spans
from frustrating.errors import SettingError
from frustrating.features.registry import RESOURCES
from frustrating.features.templates import Templates
from frustrating.jobs import count_threads, thread_map
from frustrating.model.model import Model
from frustrating.training.examples import Job, groups_of, usable_sentences
from frustrating.training.guesser import train_guesser
from frustrating.training.recipe import Recipe
from frustrating.training.teacher import check_teacher, with_unlabelled, with_variations
from frustrating.training.words import WordExamples

log = logging.getLogger(__name__)

_MANY_ENCODED_TOKENS = 300_000  # from here on, memory matters more than a few seconds


def train_model(
    corpus: Corpus, recipe: Recipe, job: Job, sample_weight: Iterable[float] | None = None
) -> Model:
    with recipe.working(job.jobs, job.report):
        return _train(corpus, recipe, job, sample_weight)


def _train(
    corpus: Corpus, recipe: Recipe, job: Job, sample_weight: Iterable[float] | None
) -> Model:
    data = {
        "sentences": len(corpus),
        "tokens": len(corpus.tokens.ids),
        "hash": corpus.fingerprint(),
    }
    own_recipe, recipe = recipe, recipe.translated(corpus).with_gazetteers_of(corpus)
    templates = recipe.templates(corpus, lenient=job.source is not None)
    if not job.source:
        _check_resources(own_recipe, templates, corpus)
    used = {name: column for name, column in corpus.columns.items() if templates.use_column(name)}
    corpus, options = replace(corpus, columns=used), recipe.options
    _, sample_weight = usable_sentences(corpus.tokens.starts, sample_weight)
    if job.teacher:
        check_teacher(job.teacher, corpus)
        if recipe.uses_dev and not job.dev:
            raise SettingError(
                "A teacher has seen the train part, so --tune and LSTMs need a dev part."
            )
        if job.unlabelled is not None:
            corpus, sample_weight = with_unlabelled(
                corpus, sample_weight, job.teacher, job.unlabelled, job
            )
    elif job.unlabelled is not None:
        raise SettingError("--unlabelled needs a --teacher to label it.")
    is_blind = MODES[options.mode].sharing == "all" and options.labels is None
    examples = distinct(corpus, sample_weight, recipe, is_blind)
    if job.dev is not None and len(set(examples.domains)) == 1:  # then it is whatever dev calls it
        job = job._replace(dev=replace(job.dev, domains=examples.domains[:1] * len(job.dev)))

    groups = groups_of(options.mode, examples._replace(source=job.source))
    if job.teacher and job.unlabelled is None:
        groups = with_variations(groups, job.teacher, job)
    for group in groups:
        group.encode_ahead()
    is_tight = options.encoder and len(examples.corpus.tokens.ids) > _MANY_ENCODED_TOKENS
    if is_tight:
        recipe.lexicons["encoder"].unload()

    # Much of the tagger's training is on one core, which leaves room for the guesser's.
    with thread_map(1 if is_tight else min(2, count_threads(job.jobs))) as map_:
        to_guess = []
        if job.learns_to_guess and recipe.learns_to_guess:
            by_domain = distinct(corpus, sample_weight, recipe) if is_blind else examples
            to_guess = [by_domain] if len(set(by_domain.domains)) > 1 else []
        guessers = map_(train_guesser, to_guess)
        submodels = recipe.backend.trainer.train(groups, recipe, job)
        if is_tight:  # this frees what training has left, too
            recipe.lexicons["encoder"].unload()
        guesser = next(iter(guessers), None)

    about: dict[str, Any] = {"version": frustrating.__version__, **recipe.record(), "data": data}
    if job.teacher:
        about["teacher"] = "variations" if job.unlabelled is None else "unlabelled text"
    if tuned := [{"domains": each.space.domains, **each.tuned} for each in submodels if each.tuned]:
        about["tuned"] = tuned
    return Model(submodels, recipe.lexicons, about, guesser)


def _check_resources(recipe: Recipe, templates: Templates, corpus: Corpus) -> None:
    """A file that can have no effect is a mistake that would otherwise go unnoticed."""
    for name in recipe.unused_resources(templates):
        raise SettingError(
            f"No template in {recipe.features.source} uses what {recipe.options.flag(name)} gives. "
            f"Add one, such as {RESOURCES[name].example}, or leave the option out."
        )
    for name in recipe.resources:
        if warning := RESOURCES[name].warning(
            recipe.lexicons, corpus.tokens, recipe.options.language
        ):
            log.warning("%s", warning)


def distinct(
    corpus: Corpus, sample_weight: Iterable[float] | None, recipe: Recipe, is_blind: bool = False
) -> WordExamples:
    """The distinct sentences, weighted by their repeats, in an order that only their content
    decides. How the data was ordered or stored then can't change the model.

    If `is_blind`, a sentence's repeats in other domains count too.
    """
    usable, weights = usable_sentences(corpus.tokens.starts, sample_weight)
    corpus = replace(
        corpus,
        tokens=corpus.tokens.canonical(),
        tags=corpus.tags.canonical(),
        columns={name: column.canonical() for name, column in corpus.columns.items()},
    )
    tags = corpus.tags
    if UNKNOWN not in tags.types:
        tags = find_spans(tags, corpus.scheme).spell(Scheme("bio"))
    columns = [corpus.tokens, tags, *corpus.columns.values()]
    numbers = sentence_numbers(columns, None if is_blind else code(corpus.domains)[1])[usable]
    _, firsts, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    weights = np.bincount(numbers, weights[usable]).astype(float)
    return WordExamples(corpus.take(usable[firsts]), weights, recipe)
