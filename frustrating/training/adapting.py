"""Adding domains to a trained model, with none of its data (Chelba and Acero, 2004).

Each new domain gets a submodel of its own. That starts as a copy of the shared weights, and its
penalty pulls toward them rather than toward 0. The old submodels are not touched.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from frustrating.adaptation import MODES
from frustrating.arrays import group_by
from frustrating.corpus.column import code
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Corpus
from frustrating.errors import DataError, SettingError, listing
from frustrating.model.model import Model
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job, SourceModel, usable_sentences
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import train_model

_OPTIMISER_OPTIONS = ("c1", "c2", "max_iterations", "tune")
OWN_OPTIONS = (*_OPTIMISER_OPTIONS, "encoder", "cache", "device")
"""What may differ from the model's own settings."""


def adapt_model(
    model: Model,
    corpus: Corpus,
    options: TaggerOptions,
    job: Job,
    sample_weight: Iterable[float] | None = None,
) -> Model:
    """Of the `options`, only those in `OWN_OPTIONS` are read."""
    (names, domain_ids), source = code(corpus.domains), model.submodels[0]
    if not model.has_shared_weights:
        title = MODES[model.about["mode"]].title
        raise SettingError(f"Only Union and Daume have shared weights to adapt, not {title}.")
    if DEFAULT_DOMAIN in names:
        raise DataError("The new data names no domain. Give it one, with --domain or domains=.")
    if taken := sorted(set(names).intersection(model.domains)):
        raise DataError(
            f"The model has {listing(taken)} already, and adapting only adds domains. "
            "Give the new data another, or train anew on all of the data."
        )
    if corpus.scheme.has_spans != model.scheme.has_spans:
        raise DataError("Of the model's tags and the new data's, only one set is spans.")
    _, weights = usable_sentences(corpus.tokens.starts, sample_weight)
    model.run_with(options)
    given = {name: value for name, value in options.given().items() if name in _OPTIMISER_OPTIONS}
    recipe = Recipe.of_model(model).changed(
        mode="union", labels=None, c2_domain=None, engine="native", **{"tune": False} | given
    )
    job = job._replace(source=SourceModel(source, is_prior=True), learns_to_guess=False)
    corpus, added = replace(corpus, gazetteers={}), list[Model]()
    for name, own in zip(names, group_by(domain_ids, len(names)), strict=True):
        if np.any(weights[own] * corpus.tokens.lengths[own]):
            own_job = job._replace(
                title=job.title or name, dev=(job.dev and job.dev.in_domains({name})) or None
            )
            added.append(train_model(corpus.take(own), recipe, own_job, weights[own]))
    submodels = [each.submodels[0] for each in added]
    added_names = [each.space.domains[0] for each in submodels]
    about = model.about | {"adapted": [*model.about.get("adapted", []), *added_names]}
    if tuned := [chosen for each in added for chosen in each.about.get("tuned", [])]:
        about["tuned"] = [*about.get("tuned", []), *tuned]
    return Model([*model.submodels, *submodels], model.given, about, model.guesser)
