"""The ways to go from data to predictions: the modes of `fit`, a control, and the baselines of
Daumé III (2007). Those need a target domain, and share a Union model of the other domains."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from frustrating.adaptation import MODES
from frustrating.arrays import Floats
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.split import hold_out_sentences
from frustrating.errors import DataError
from frustrating.evaluation.evaluate import Predictions, evaluate, predict
from frustrating.experiments.experiment import Experiment
from frustrating.features.sources import Words
from frustrating.model.interpolation import interpolated
from frustrating.model.model import Model
from frustrating.options.tagger import TaggerOptions
from frustrating.training.adapting import adapt_model
from frustrating.training.examples import Job, SourceModel
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import train_model

# What dev chooses from. The first is taken when there is nothing to choose on, and wins ties.
_SOURCE_WEIGHTS = (1.0, 0.3, 0.1, 0.03, 0.01)
_SOURCE_SHARES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0)
_HELD_OUT_SHARE = 0.2
_SOURCE_TAG = "source_tag"


class Output(NamedTuple):
    predictions: Predictions
    model: Model | None = None  # if a model file can hold the system
    tuned: list[dict[str, Any]] | None = None  # the settings that were chosen on dev


def _tagged(model: Model, data: Experiment, job: Job) -> Output:
    return Output(
        predict(model, data.test, job.jobs, data.routing), model, model.about.get("tuned")
    )


def _train(data: Experiment, recipe: Recipe, job: Job, weights: Floats | None = None) -> Model:
    return train_model(data.train, recipe, job._replace(dev=data.dev), weights)


def train_and_tag(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    is_apart = MODES[recipe.options.mode].sharing == "none" and not data.routing.guess_domain
    if is_apart and data.target is not None:  # the target's model owes nothing to other domains
        data = data.trained_on(data.target_sentences()[0])
    return _tagged(_train(data, recipe, job), data, job)


def with_shuffled_domains(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    """Training domains keep their sizes, and other sentences get one in those proportions."""
    random, names = np.random.default_rng(seed), np.array(data.train.domains, object)

    def dealt(corpus: Corpus) -> Corpus:
        return replace(corpus, domains=random.choice(names, len(corpus)).tolist())

    train = replace(data.train, domains=random.permutation(names).tolist())
    data = replace(data, train=train, test=dealt(data.test), dev=data.dev and dealt(data.dev))
    return train_and_tag(data, recipe, job, seed)._replace(model=None)


def source_model(data: Experiment, recipe: Recipe, job: Job) -> Model:
    """The recipe's model of all but the target."""
    job = job._replace(title=f"{MODES[recipe.options.mode].title} on the sources", source=None)
    return data.source_models.get(
        (recipe.options.mode, recipe.options.labels, recipe.features),
        lambda: _train(data.trained_on(data.target_sentences()[1]), recipe, job),
    )


def from_source_model(data: Experiment, recipe: Recipe, job: Job) -> Job:
    """A job that starts from the source model's features and weights, where the engine can."""
    if recipe.options.engine != "native":
        return job
    return job._replace(source=SourceModel(source_model(data, recipe, job).submodels[0]))


def source_only(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    if data.routing.unknown_domain == "error":
        data = replace(data, routing=replace(data.routing, unknown_domain=None))
    output = _tagged(source_model(data, recipe, job), data, job)
    is_scored = output.predictions.has_unseen_tags
    return (
        output._replace(predictions=output.predictions._replace(unseen=set()))
        if is_scored
        else output
    )


def weighted(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    """Union, with the source's sentences made lighter."""
    job = from_source_model(data, recipe, job)

    def models_of(data: Experiment) -> Callable[[float], Model]:
        is_source = np.array(data.train.domains) != data.target
        return lambda weight: _train(data, recipe, job, np.where(is_source, weight, 1.0))

    return _chosen_on_dev("source_weight", _SOURCE_WEIGHTS, models_of, data, job, seed)


def linear_interpolation(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    source = source_model(data, recipe, job).submodels[0]

    def models_of(data: Experiment) -> Callable[[float], Model]:
        [target] = _train(data.trained_on(data.target_sentences()[0]), recipe, job).submodels
        return lambda share: Model([interpolated(source, target, share)], {}, {})

    output = _chosen_on_dev("source_share", _SOURCE_SHARES, models_of, data, job, seed)
    return output._replace(model=None)


def _chosen_on_dev(
    name: str,
    values: tuple[float, ...],
    models_of: Callable[[Experiment], Callable[[float], Model]],
    data: Experiment,
    job: Job,
    seed: int,
) -> Output:
    """With no dev sentences of the target, some of its training sentences stand in for them."""
    trial, dev = data, data.dev and data.dev.in_domains({cast(str, data.target)})
    if not dev:
        own, others = data.target_sentences()
        try:
            sample = data.train.take(own)
            held = hold_out_sentences(sample.tokens, sample.domains, seed, _HELD_OUT_SHARE)
            trial, dev = data.trained_on(np.append(others, own[~held])), data.train.take(own[held])
        except DataError:
            values = values[:1]
    model_for = models_of(trial)
    value, model = max(
        ((value, model_for(value)) for value in values),
        key=lambda pair: (evaluate(pair[1], dev, job.jobs).micro or 0.0) if dev else 0.0,
    )
    model = model if trial is data else models_of(data)(value)
    output = _tagged(model, data, job)
    [penalties] = output.tuned or [{}]
    return output._replace(tuned=[penalties | {"domains": [data.target], name: value}])


def with_source_predictions(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    """A model of the target, with the source model's tag as one more feature."""
    source, own = source_model(data, recipe, job), data.trained_on(data.target_sentences()[0])

    def with_tags(words: Words) -> Words:
        tags = Column.of(source.predict(words, None, jobs=job.jobs), "tags")
        return words._replace(columns=words.columns | {_SOURCE_TAG: tags})

    def tagged(corpus: Corpus) -> Corpus:
        """As tokens, since the new column would not fit raw text that was split anew."""
        words = Words(
            corpus.tokens.with_ids(corpus.tokens.ids, corpus.tokens.starts), corpus.columns
        )
        return replace(corpus, tokens=words.tokens, columns=with_tags(words).columns)

    features = recipe.translated(own.train).features
    recipe = replace(recipe, features=features._replace(text=f"{features.text}\n{_SOURCE_TAG}[0]"))
    own = replace(own, train=tagged(own.train), dev=own.dev and tagged(own.dev))
    model = _train(own, recipe, job)
    predictions = predict(model, data.test, job.jobs, data.routing, with_tags)
    return Output(predictions, None, model.about.get("tuned"))


def with_source_prior(data: Experiment, recipe: Recipe, job: Job, seed: int) -> Output:
    own = data.train.take(data.target_sentences()[0])
    source, own_options = source_model(data, recipe, job), recipe.options
    options = TaggerOptions(
        tune=own_options.tune, device=own_options.device, cache=own_options.cache
    )
    output = _tagged(adapt_model(source, own, options, job._replace(dev=data.dev)), data, job)
    return output._replace(tuned=output.tuned and output.tuned[-1:])
