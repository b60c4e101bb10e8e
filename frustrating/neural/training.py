"""Trains a mode's networks for as long as their score on dev rises."""

import copy
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import cast

import numpy as np
import torch

from frustrating.adaptation import MODES
from frustrating.arrays import Floats, Ints
from frustrating.corpus.corpus import Corpus
from frustrating.crf.problem import Outcome, Weights
from frustrating.errors import DataError, SettingError
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.limits import MAX_LSTM_SENTENCE_TOKENS
from frustrating.model.groups import Group, Prepared, groups_of
from frustrating.model.held_out import dev_f1, set_aside
from frustrating.model.labeller import Labeller
from frustrating.model.lstm_settings import LSTMSettings
from frustrating.model.predictor import Part
from frustrating.model.recipe import Recipe
from frustrating.neural.devices import choose_device, torch_threads
from frustrating.neural.learner import Learner
from frustrating.neural.model import NeuralPredictor
from frustrating.neural.network import Network, Shape
from frustrating.progress import Report, no_report

log = logging.getLogger(__name__)

_HELD_OUT_SHARE = 0.1
_LEAST_STEPS = 30  # between checks: an epoch of little data is too short to tell anything
_WIDTH_WITHOUT_VECTORS = 50


@dataclass(frozen=True)
class LSTMTrainer:
    recipe: Recipe
    jobs: int | None = None
    report: Report | None = None

    @property
    def _settings(self) -> LSTMSettings:
        return cast(LSTMSettings, self.recipe.lstm)

    def train(
        self,
        corpus: Corpus,
        dev: Corpus | None,
        weights: Floats,
        prepare: Callable[[Ints], Prepared[Extractor]],
    ) -> tuple[list[Part[Extractor]], list[Network]]:
        """`prepare` codes the sentences with the given numbers, and must look at no others."""
        if corpus.tokens.lengths.max() > MAX_LSTM_SENTENCE_TOKENS:
            raise DataError(
                f"An LSTM trains on sentences of {MAX_LSTM_SENTENCE_TOKENS:,} tokens at most, and "
                f"one has {corpus.tokens.lengths.max():,}. Split it into several."
            )
        if not dev:
            log.info("There is no dev part, so a tenth of the sentences decides when to stop.")
        try:
            # The caller may have turned autograd off.
            with torch_threads(self.jobs), torch.inference_mode(False):
                return self._train_groups(corpus, dev or None, weights, prepare)
        except torch.cuda.OutOfMemoryError:
            raise SettingError(
                "The GPU is out of memory. Use a lower --hidden-size, or --device cpu."
            ) from None

    def _train_groups(
        self,
        corpus: Corpus,
        dev: Corpus | None,
        weights: Floats,
        prepare: Callable[[Ints], Prepared[Extractor]],
    ) -> tuple[list[Part[Extractor]], list[Network]]:
        groups, parts, networks = groups_of(self.recipe.mode, corpus.domains), [], []
        for number, group in enumerate(groups, 1):
            sentences, own_dev = set_aside(corpus, dev, group.sentences, _HELD_OUT_SHARE)
            prepared = prepare(sentences)
            learner = self.start(group, sentences, prepared, weights[sentences])
            part_of = partial(_part, prepared, group)
            stage = f", domain {number} of {len(groups)}" * (len(groups) > 1)
            # With too few sentences to spare one, they are all that there is to judge by.
            best, outcome = self._run(learner, part_of, own_dev or corpus.take(sentences), stage)
            parts.append(part_of(best, outcome))
            networks.append(best)
        return parts, networks

    def start(
        self, group: Group, sentences: Ints, prepared: Prepared[Extractor], weights: Floats
    ) -> Learner:
        settings, (extractor, words, gold) = self._settings, prepared[:3]
        views, view_ids = group.views(sentences, prepared, self.recipe.labels)
        vectors = extractor.lexicons.vector
        width = vectors.values.shape[1] if vectors else _WIDTH_WITHOUT_VECTORS
        sizes = (width + settings.extra_width, settings.hidden_size, settings.directions)
        shape = Shape(extractor.n_attributes, *sizes, len(gold.labels), settings.bias)
        network = Network(group.mode, shape, views)
        network.initialise(random := np.random.default_rng(settings.seed))
        network.to(choose_device(self.recipe.device))
        data = (extractor, cast(Words, words), gold)
        return Learner(network, settings, random, data, view_ids, prepared.weights(weights))

    def _run(
        self,
        learner: Learner,
        part_of: Callable[[Network, Outcome], Part[Extractor]],
        dev: Corpus,
        stage: str,
    ) -> tuple[Network, Outcome]:
        """The best of the running averages of the weights, which are steadier than the weights."""
        settings, averaged = self._settings, copy.deepcopy(learner.network)
        best_f1, checks, waited, steps, so_far = -1.0, 0, 0, 0, ""
        for epoch in count(1):
            text = f"Training {MODES[self.recipe.mode]}{stage}, epoch {epoch}{so_far}"
            loss, new_steps = learner.epoch(partial(self.report or no_report, text))
            steps += new_steps
            if steps < _LEAST_STEPS and epoch != settings.epochs:
                continue
            _blend(averaged, learner.network, min(settings.averaging, checks / (checks + 4)))
            outcome = Outcome(loss, epoch, "the limit of epochs was reached")
            f1 = dev_f1(NeuralPredictor([part_of(averaged, outcome)], [averaged]), dev)
            log.debug("Epoch %d: loss %.2f, dev F1 %.2f", epoch, loss, 100 * f1)
            checks, steps, waited = checks + 1, 0, 0 if f1 > best_f1 else waited + 1
            if f1 >= best_f1:
                best, best_f1, best_loss = copy.deepcopy(averaged), f1, loss
                so_far = f", best dev F1 {100 * f1:.2f}"
            # A network tags nothing at first, which says little of what it will do.
            if waited >= settings.patience * (1 if best_f1 else 10):
                outcome = outcome._replace(reason="the dev score stopped rising")
                break
            if epoch == settings.epochs:
                break
        return best, outcome._replace(loss=best_loss)


@torch.no_grad()
def _blend(averaged: Network, latest: Network, kept: float) -> None:
    for old, new in zip(averaged.parameters(), latest.parameters(), strict=True):
        old.lerp_(new, 1 - kept)


def _part(
    prepared: Prepared[Extractor], group: Group, network: Network, outcome: Outcome
) -> Part[Extractor]:
    """What a network needs around it to tag: a CRF with no weights but the transitions."""
    transitions, none = network.shared["transitions"].numpy(force=True), np.empty(0, np.int32)
    weights = Weights.sorted(
        prepared.encoder.n_attributes, none, none, none, np.empty(0), transitions.astype(float)
    )
    labeller = Labeller.of(prepared.gold, group.domains, network.views, weights, outcome)
    return Part(prepared.encoder, labeller)
