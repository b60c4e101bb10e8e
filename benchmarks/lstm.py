"""`kd-l` with its default recipe and GloVe vectors: an epoch, and a whole `fit`."""

import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness import FRUSTRATING, NAMES, glove, median_seconds, micro_f1, run, table
from frustrating import Tagger, read_corpus
from frustrating.arrays import starts_of
from frustrating.options.tagger import TaggerOptions
from frustrating.training.recipe import Recipe
from frustrating.training.words import WordExamples

CORPORA = ("massive-en", "snips")


def started(corpus, recipe):
    """A learner that has taken a step in each domain, and what it learns from."""
    from frustrating.neural.learner import Design, Learner

    coded = WordExamples(corpus, np.ones(len(corpus)), recipe).coded()
    learner = Learner(coded, recipe.options, Design())
    for first in np.unique(coded.view_ids, return_index=True)[1]:
        learner.step(np.array([first]))
    return learner, coded


def our_seconds(learner):
    return median_seconds(lambda: learner.epoch(lambda *_: None), 1)


def plain_seconds(learner, coded, settings):
    import torch

    from benchmarks.plain_lstm import PlainNetwork, epoch, optimisers_of
    from frustrating.neural.inputs import Inputs

    shape, views = learner.network.shape, learner.network.views
    inputs = Inputs.of(coded.batch, coded.extractor)
    order = np.argsort(inputs.tokens, kind="stable")
    tokens = inputs.tokens[order]
    ranks = np.arange(len(tokens)) - np.searchsorted(tokens, tokens)
    attributes = np.zeros((len(inputs.vectors), ranks.max() + 1), int)
    attributes[tokens, ranks] = inputs.attributes[order] + 1
    vectors = np.pad(inputs.vectors, [(0, 0), (0, shape.width - inputs.vectors.shape[1])])
    columns = np.array([view.columns(shape.n_labels) for view in views], int)
    gold = columns[np.repeat(coded.view_ids, np.diff(inputs.starts)), coded.gold.ids]
    tables = list(map(torch.as_tensor, (attributes, vectors, gold)))
    sentences = [[each[a:b] for each in tables] for a, b in pairwise(inputs.starts)]
    batches = [(coded.view_ids[b[0]], [sentences[n] for n in b]) for b in learner.batches()]
    network = PlainNetwork(shape, [view.labels for view in views], settings.dropout)
    optimisers = optimisers_of(network, settings.learning_rate)
    epoch(network, optimisers, batches[:40])
    return median_seconds(lambda: epoch(network, optimisers, batches), 1)


def recurrence_seconds(learner, lengths):
    """`nn.LSTM`'s and ours: two LSTMs alone, forward and backward, over an epoch's batches."""
    import torch

    from benchmarks.plain_lstm import run_packed
    from frustrating.neural.recurrence import run_lstms

    network = learner.network
    width, hidden = network.shape.width, network.shape.hidden
    theirs = [torch.nn.LSTM(width, hidden, bidirectional=True) for _ in range(2)]
    ours = [each["lstm"].detach().requires_grad_() for each in (network.shared, network.own[0])]
    sides, seconds = [(run_packed, theirs), (run_lstms, ours)], np.zeros(2)
    for batch in learner.batches():
        starts = starts_of(np.sort(lengths[batch])[::-1])
        inputs = torch.randn(starts[-1], width, requires_grad=True)
        for side, (run_side, lstms) in enumerate(sides):
            begun = time.perf_counter()
            sum(run_side(inputs, starts, lstms)).sum().backward()
            seconds[side] += time.perf_counter() - begun
    return seconds


def epoch_rows(data):
    recipe = Recipe.of(TaggerOptions("kd-l", vectors=glove(data), device="cpu"))
    for name in CORPORA:
        corpus = read_corpus(data / "slots" / name, "train")
        learner, *rest = started(corpus, recipe)
        works = {
            "All of it": (plain_seconds(learner, *rest, recipe.options), our_seconds(learner)),
            "The LSTMs alone": recurrence_seconds(learner, corpus.tokens.lengths),
        }
        for work, (theirs, ours) in works.items():
            yield NAMES[name], work, f"{theirs:.1f} s", f"{ours:.1f} s", f"**{theirs / ours:.1f}x**"


def epochs(data):
    return table(["An epoch of", "Work", "Peer", "frustrating", "Ratio"], epoch_rows(data), 2)


def domain_rows(data):
    recipe = Recipe.of(TaggerOptions("kd-l", vectors=glove(data), device="cpu"))
    corpus = read_corpus(data / "slots" / "snips", "train")
    for pieces in (1, 4, 16, 64):
        domains = [f"{domain} {number % pieces}" for number, domain in enumerate(corpus.domains)]
        learner, coded = started(replace(corpus, domains=domains), recipe)
        yield len(coded.domains), len(learner.batches()), f"{our_seconds(learner):.1f} s"


def domains(data):
    return table(["Domains", "Batches", "An epoch"], domain_rows(data), text_columns=0)


def fitting_rows(data, model):
    for name in CORPORA:
        folder, options = data / "slots" / name, ["--vectors", glove(data), "--device", "cpu"]
        finished = run(*FRUSTRATING, "fit", folder, "--mode", "kd-l", "-o", model, *options)
        cost = f"{finished.seconds:.0f} s", f"{finished.megabytes:,.0f}"
        yield NAMES[name], Tagger.load(model).n_iter_, *cost, f"{micro_f1(model, folder):.2f}"


def fitting(data):
    with tempfile.TemporaryDirectory() as scratch:
        rows = fitting_rows(data, Path(scratch, "model"))
        return table(["Corpus", "Epochs", "`fit`", "Peak MB", "Micro F1"], rows)
