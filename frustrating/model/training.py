"""From a corpus and a recipe to a tagger."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np

import frustrating
from frustrating.adaptation import LSTM_MODES
from frustrating.arrays import Floats, Ints
from frustrating.corpus.column import UNKNOWN, Column, code
from frustrating.corpus.corpus import Corpus, sentence_numbers
from frustrating.corpus.normalize import STEMMED_LANGUAGES, lower_case
from frustrating.corpus.schemes import Scheme, Spans, find_spans
from frustrating.crf.settings import CRFSettings
from frustrating.errors import SettingError, listing
from frustrating.extras import neural
from frustrating.features.case import caseless_sentences, choose_copies, common_words
from frustrating.features.extractor import Extractor
from frustrating.features.normalizer import Normalizer
from frustrating.features.sources import Spelling, Words
from frustrating.features.templates import Templates, parse_templates
from frustrating.features.vocabulary import Vocabulary
from frustrating.model.gold import Gold
from frustrating.model.groups import Prepared
from frustrating.model.induction import induce_clusters, induce_gazetteers
from frustrating.model.model import Model
from frustrating.model.predictor import Part
from frustrating.model.recipe import Recipe
from frustrating.model.trainer import Run, Trainer, usable_sentences
from frustrating.model.tuning import choose_penalties
from frustrating.progress import Report

log = logging.getLogger(__name__)

_SAMPLED_COPY_WEIGHT = 0.3  # heavier copies would blunt the weights that cased text shares
_LEAST_CASED_SHARE = 0.02  # of the sentences, for a model to use capitals


def train_model(
    corpus: Corpus,
    recipe: Recipe,
    *,
    dev: Corpus | None = None,
    sample_weight: Iterable[float] | None = None,
    previous: Model | None = None,
    jobs: int | None = None,
    report: Report | None = None,
) -> Model:
    if previous is not None and (recipe.lstm or previous.about["mode"] in LSTM_MODES):
        raise SettingError("A warm start goes from a CRF to a CRF. It is not for the LSTM modes.")
    data = {
        "sentences": len(corpus),
        "tokens": len(corpus.tokens.ids),
        "hash": corpus.fingerprint(),
    }
    spans = find_spans(corpus.tags, corpus.scheme)
    _check_resources(recipe, _templates(recipe, corpus.columns, spans.slots), corpus.tokens)
    if corpus.gazetteers:
        with_lists = replace(recipe, resources=recipe.resources.with_lists(corpus.gazetteers))
        if _templates(with_lists, corpus.columns, spans.slots).use("gazetteer"):
            recipe = with_lists
    templates = _templates(recipe, corpus.columns, spans.slots)
    used = {name: column for name, column in corpus.columns.items() if templates.use_column(name)}
    is_blind = recipe.mode == "union" and recipe.labels == "all"
    corpus, weights = _canonical(replace(corpus, columns=used), spans, sample_weight, is_blind)
    del spans
    tuned: dict[str, dict[str, Any]] = {}  # by the first domain of a group

    def prepare(sentences: Ints) -> Prepared[Extractor]:
        group = corpus if len(sentences) == len(corpus) else corpus.take(sentences)
        return prepare_sentences(group, recipe)

    def tune(sentences: Ints, start_run: Callable[[Ints], Run[Any]]) -> CRFSettings:
        chosen = choose_penalties(corpus, dev, sentences, start_run, recipe.settings)
        domains = sorted({corpus.domains[sentence] for sentence in sentences.tolist()})
        tuned[domains[0]] = {"domains": domains, "c2": chosen.c2, "c2_domain": chosen.c2_domain}
        return chosen

    def model_of(parts: list[Part[Extractor]]) -> Model:
        about = {"version": frustrating.__version__, **recipe.summary(), "data": data}
        if recipe.tune:
            about["tuned"] = [tuned[domain] for domain in sorted(tuned)]
        return Model(parts, recipe.resources.lexicons, about)

    if recipe.lstm:
        lstm_trainer = neural("training").LSTMTrainer(recipe, jobs, report)
        parts, networks = lstm_trainer.train(corpus, dev, weights, prepare)
        return cast(Model, neural("model").NeuralModel(model_of(parts), networks))
    trainer = Trainer(
        recipe.mode,
        recipe.settings,
        labels=recipe.labels,
        crfsuite={} if recipe.engine == "crfsuite" else None,
        jobs=jobs,
        scheduler=recipe.scheduler,
        report=report,
        previous=previous,
    )
    return model_of(trainer.train(corpus.domains, weights, prepare, tune if recipe.tune else None))


def _canonical(
    corpus: Corpus, spans: Spans, sample_weight: Iterable[float] | None, is_blind: bool
) -> tuple[Corpus, Floats]:
    """The distinct sentences, weighted by their repeats, in an order that only their content
    decides. How the data was ordered or stored then can't change the model."""
    usable, weights = usable_sentences(corpus.tokens.starts, sample_weight)
    corpus = replace(
        corpus,
        tokens=corpus.tokens.renamed(corpus.tokens.types),
        tags=corpus.tags.renamed(corpus.tags.types),
        columns={name: column.renamed(column.types) for name, column in corpus.columns.items()},
    )
    tags = corpus.tags if UNKNOWN in corpus.tags.types else spans.spell(Scheme("bio"))
    columns = [corpus.tokens, tags, *corpus.columns.values()]
    numbers = sentence_numbers(columns, None if is_blind else code(corpus.domains)[1])[usable]
    _, firsts, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    return corpus.take(usable[firsts]), np.bincount(numbers, weights[usable]).astype(float)


def _templates(
    recipe: Recipe, columns: Iterable[str], slots: list[str], lenient: bool = False
) -> Templates:
    resources, given = recipe.resources, recipe.resources.lexicons
    available = {"seen_as": slots}
    if columns:
        available["column"] = list(columns)
    if resources.language in STEMMED_LANGUAGES:
        available["stem"] = []
    if given.gazetteer:
        available["gazetteer"] = given.gazetteer.names
    if given.vector:
        available["vector"] = list(map(str, range(given.vector.values.shape[1])))
        available["vector_cluster"] = []
    return parse_templates(recipe.features, available, lenient)


def _check_resources(recipe: Recipe, templates: Templates, tokens: Column) -> None:
    """A file that can have no effect is a mistake that would otherwise go unnoticed."""
    given = recipe.resources.lexicons
    uses = {
        "--gazetteer": (given.gazetteer, "gazetteer[-1..1]", ["gazetteer"]),
        "--clusters": (given.cluster, "cluster(4,8,12)[0]", ["cluster"]),
        "--vectors": (given.vector, "vector[-1..1]", ["vector", "vector_cluster"]),
    }
    if recipe.lstm:  # its embeddings start from the vectors
        del uses["--vectors"]
    for option, (lexicon, example, properties) in uses.items():
        if lexicon and not templates.use(*properties):
            raise SettingError(
                f"No template in {recipe.features.source} uses what {option} gives. "
                f"Add one, such as {example}, or leave the option out."
            )
    if given.gazetteer and (idle := given.gazetteer.unmatched(tokens)):
        log.warning("These gazetteers match nothing in the training data: %s.", listing(idle))
    language = recipe.resources.language
    for name, known in (("clusters", given.cluster), ("vectors", given.vector_cluster)):
        if known and not any(lower_case(word, language) in known for word in tokens.types):
            log.warning("No word of the training data is in the %s.", name)


def prepare_sentences(corpus: Corpus, recipe: Recipe) -> Prepared[Extractor]:
    language, lexicons = recipe.resources.language, recipe.resources.lexicons
    spans = find_spans(corpus.tags, corpus.scheme)
    # The whole corpus has passed the check, but one domain may lack a slot that is named.
    templates = _templates(recipe, corpus.columns, spans.slots, lenient=True)
    lowered = corpus.tokens.renamed(lower_case(word, language) for word in corpus.tokens.types)
    words, tags = Words(corpus.tokens, corpus.columns), corpus.tags
    if templates.use("cluster") and not lexicons.cluster:
        lexicons = replace(lexicons, cluster=induce_clusters(lowered))
    if templates.use("seen_as"):
        slot_values, folds = induce_gazetteers(lowered, spans, language)
        lexicons, words = replace(lexicons, seen_as=slot_values), words._replace(folds=folds)

    ignore_case = recipe.ignore_case or _has_one_case(corpus.tokens, strictly=recipe.paper)
    spelling = Spelling(language, ignore_case, templates.adapt_to_case and not ignore_case)
    copied: Ints = np.empty(0, np.int64)
    copy_weight = 1.0
    if spelling.adapt_to_case:
        caseless = caseless_sentences(corpus.tokens)
        copied = choose_copies(lowered, caseless)
        if len(copied) < np.sum(~caseless):
            spelling = spelling._replace(common_words=common_words(lowered))
            copy_weight = _SAMPLED_COPY_WEIGHT
        rows = np.append(np.arange(len(corpus)), copied)
        words = words.take(rows)._replace(caseless=np.append(caseless, ~caseless[copied]))
        tags = tags.take(rows)

    known_words = None if recipe.paper else Vocabulary.of(lowered)
    normalizer = Normalizer.learn(corpus, spans, known_words, recipe.tokenizer, language)
    extractor = Extractor.fit(templates.templates, spelling, lexicons, words, normalizer)
    gold = Gold.from_spans(tags, corpus.scheme, templates.scheme)
    return Prepared(extractor, words, gold, None, copied, copy_weight)


def _has_one_case(tokens: Column, strictly: bool) -> bool:
    """Unless `strictly`, a few stray capitals don't count."""
    text = "".join(tokens.types)
    if text in (text.lower(), text.upper()):
        return True
    enough = max(_LEAST_CASED_SHARE * len(tokens), min(2, len(tokens) / 10))
    return not strictly and int(np.sum(~caseless_sentences(tokens))) < enough
