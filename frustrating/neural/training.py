"""The LSTM back end's training: each network learns for as long as its score on dev rises."""

import copy
import logging
from functools import partial
from itertools import count
from typing import Any

import torch

from frustrating.adaptation import MODES
from frustrating.crf.problem import Outcome
from frustrating.errors import MAX_LSTM_SENTENCE_TOKENS, DataError, SettingError
from frustrating.evaluation.evaluate import micro_f1
from frustrating.model.submodel import Submodel
from frustrating.neural.devices import torch_threads
from frustrating.neural.learner import PAPER_DESIGN, Design, Learner
from frustrating.neural.network import Network
from frustrating.neural.scorer import NetworkScorer
from frustrating.training.examples import Coded, Job
from frustrating.training.recipe import Recipe
from frustrating.training.words import WordExamples

log = logging.getLogger(__name__)

_HELD_OUT_SHARE = 0.1
_LEAST_STEPS = 30  # between checks: an epoch of little data is too short to tell anything


def train(groups: list[WordExamples], recipe: Recipe, job: Job) -> list[Submodel[Any]]:
    if (
        longest := max(each.corpus.tokens.lengths.max() for each in groups)
    ) > MAX_LSTM_SENTENCE_TOKENS:
        raise DataError(
            f"An LSTM trains on sentences of {MAX_LSTM_SENTENCE_TOKENS:,} tokens at most, and "
            f"one has {longest:,}. Split it into several."
        )
    if not job.dev:
        log.info("There is no dev part, so a tenth of the sentences decides when to stop.")
    design, submodels = PAPER_DESIGN if recipe.options.paper else Design(), []
    title = job.title or MODES[recipe.options.mode].title
    try:
        # The caller may have turned autograd off.
        with torch_threads(job.jobs), torch.inference_mode(False):
            for number, group in enumerate(groups, 1):
                stage = f"{title}, domain {number} of {len(groups)}" if len(groups) > 1 else title
                submodels.append(train_group(group, design, job._replace(title=stage)))
    except torch.cuda.OutOfMemoryError:
        raise SettingError(
            "The GPU is out of memory. Use a lower --hidden-size, or --device cpu."
        ) from None
    return submodels


def train_group(examples: WordExamples, design: Design, job: Job) -> Submodel[Any]:
    """The best of the running averages of the weights, which are steadier than the weights."""
    examples, dev = examples.set_aside(job.dev or None, _HELD_OUT_SHARE)
    dev = dev or examples.corpus  # with too few sentences to spare one, there is nothing else
    coded, options = examples.coded(), examples.recipe.options
    learner = Learner(coded, options, design)
    averaged = copy.deepcopy(learner.network)
    best_f1, checks, waited, steps, so_far = -1.0, 0, 0, 0, ""
    for epoch in count(1):
        text = f"Training {job.title}, epoch {epoch}{so_far}"
        loss, new_steps = learner.epoch(partial(job.report, text))
        steps += new_steps
        if steps < _LEAST_STEPS and epoch != options.epochs:
            continue
        _blend(averaged, learner.network, min(design.averaging, checks / (checks + 4)))
        outcome = Outcome(loss, epoch, "the limit of epochs was reached")
        f1 = micro_f1(_submodel(coded, averaged, outcome), dev)
        log.debug("Epoch %d: loss %.2f, dev F1 %.2f", epoch, loss, 100 * f1)
        checks, steps, waited = checks + 1, 0, 0 if f1 > best_f1 else waited + 1
        if f1 >= best_f1:
            best, best_f1, best_loss = copy.deepcopy(averaged), f1, loss
            so_far = f", best dev F1 {100 * f1:.2f}"
        # A network tags nothing at first, which says little of what it will do.
        if waited >= design.patience * (1 if best_f1 else 10):
            outcome = outcome._replace(reason="the dev score stopped rising")
            break
        if epoch == options.epochs:
            break
    return _submodel(coded, best, outcome._replace(loss=best_loss))


@torch.no_grad()
def _blend(averaged: Network, latest: Network, kept: float) -> None:
    for old, new in zip(averaged.parameters(), latest.parameters(), strict=True):
        old.lerp_(new, 1 - kept)


def _submodel(coded: Coded, network: Network, outcome: Outcome) -> Submodel[Any]:
    transitions = network.shared["transitions"].numpy(force=True).astype(float)
    scorer = NetworkScorer(coded.extractor, network)
    return Submodel(coded.extractor, coded.space(transitions), scorer, outcome)
