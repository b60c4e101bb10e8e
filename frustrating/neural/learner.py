"""Adam's steps on a network, each from a batch of one domain's sentences."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam, SparseAdam

from frustrating.arrays import Floats, Ints, batches_of, group_by, positions_of
from frustrating.crf.layer import Targets, chain_loss
from frustrating.errors import SettingError
from frustrating.features.sources import Words
from frustrating.neural.devices import choose_device
from frustrating.neural.inputs import Inputs
from frustrating.neural.network import Network, Shape
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Coded

_MOST_BATCH_TOKENS = 20_000  # long sentences make for batches of fewer
_WIDTH_WITHOUT_VECTORS = 50


class Design(NamedTuple):
    """The settings that are no options. --paper chooses between two sets of them."""

    directions: int = 2
    crf_layer: bool = True  # or else a softmax at each token
    bias: bool = True  # of each domain, for each label
    extra_width: int = 78  # of an embedding, beyond the word's vector
    word_dropout: float = 0.2  # the chance that a token is blanked
    rarity: float = 1.0  # an attribute seen n times is hidden with chance rarity / (rarity + n)
    averaging: float = 0.8  # the share of the averaged weights that each check keeps
    patience: int = 5  # checks without a better dev score, before training stops


PAPER_DESIGN = Design(
    directions=1,
    crf_layer=False,
    bias=False,
    extra_width=0,
    word_dropout=0.0,
    rarity=0.0,
    averaging=0.0,
    patience=15,
)


class Learner:
    """A new network, and the steps that train it.

    Each domain has an optimiser of its own, and the embeddings' touches only the rows in use.
    A step therefore moves nothing of other domains, and costs the same however many there are.
    """

    def __init__(self, coded: Coded, options: TaggerOptions, design: Design) -> None:
        self._options = cast(Any, options)  # they are resolved, so the numbers are not `None`
        self._design, self._random = design, np.random.default_rng(options.seed)
        self._extractor, self._words, self._gold = (
            coded.extractor,
            cast(Words, coded.batch),
            coded.gold,
        )
        vectors, view_ids, weights = (
            self._extractor.lexicons.get("vector"),
            coded.view_ids,
            coded.weights,
        )
        width = (
            vectors.values.shape[1] if vectors else _WIDTH_WITHOUT_VECTORS
        ) + design.extra_width
        sizes = (width, self._options.hidden_size, design.directions, len(coded.gold.labels))
        shape = Shape(self._extractor.n_attributes, *sizes, design.bias)
        self.network = network = Network(options.mode, shape, coded.views)
        network.initialise(self._random)
        network.to(choose_device(options.device))
        self._view_ids, self._lengths = view_ids, self._words.tokens.lengths
        # A heavy sentence comes several times in an epoch, and not as one huge step.
        self._unit = float(np.sum(weights / len(weights)))
        copies = np.rint(weights / self._unit).astype(int).clip(1)
        self._weights = weights / copies
        self._by_view = [
            np.repeat(own, copies[own]) for own in group_by(view_ids, len(network.views))
        ]
        counts = self._count_attributes()
        self._kept = counts / (counts + self._design.rarity).clip(1)
        rate = self._options.learning_rate
        self.shared_optimisers = [
            SparseAdam([network.embeddings], rate),
            Adam(network.shared.parameters(), rate, fused=True),
        ]
        self.own_optimisers = [Adam(own.parameters(), rate, fused=True) for own in network.own]

    def epoch(self, report: Callable[[int, int], None]) -> tuple[float, int]:
        """The summed loss, and the number of steps. `report` is told of each."""
        batches, loss = self.batches(), 0.0
        for done, batch in enumerate(batches):
            report(done, len(batches))
            loss += self.step(batch)
        return loss, len(batches)

    def batches(self) -> list[Ints]:
        """An epoch's, at random."""
        batches = []
        for sentences in filter(len, self._by_view):
            count = math.ceil(len(sentences) / self._options.batch_size)
            for batch in np.array_split(self._random.permutation(sentences), count):
                batches += batches_of(batch, self._words.starts, _MOST_BATCH_TOKENS)
        return [batches[number] for number in self._random.permutation(len(batches))]

    def step(self, sentences: Ints) -> float:
        """Learn from sentences of one view. Gives their loss."""
        network, view = self.network, int(self._view_ids[sentences[0]])
        sentences = sentences[np.argsort(-self._lengths[sentences], kind="stable")]
        scores = network(self.noisy_inputs(sentences), view, self.dropout)
        transitions = network.transitions(view) if self._design.crf_layer else None
        loss, *gradients = chain_loss(
            scores.numpy(force=True),
            None if transitions is None else transitions.numpy(force=True),
            self.targets(sentences, view),
        )
        if not math.isfinite(loss):
            raise SettingError("Training diverged. Try a lower --learning-rate.")
        outputs = [scores] if transitions is None else [scores, transitions]
        scale = 1 / (self._unit * self._options.batch_size)
        torch.autograd.backward(
            outputs, [scores.new_tensor(each * scale) for each in gradients[: len(outputs)]]
        )
        for optimiser in (*self.shared_optimisers, self.own_optimisers[view]):
            optimiser.step()
            optimiser.zero_grad()
        return loss

    def noisy_inputs(self, sentences: Ints) -> Inputs:
        inputs = Inputs.of(self._words.take(sentences), self._extractor)
        return inputs.thinned(self._random, self._design.word_dropout, self._kept)

    def targets(self, sentences: Ints, view: int) -> Targets:
        tokens, starts = positions_of(self._words.starts, sentences)
        rows = np.ix_(self._gold.ids[tokens], self.network.views[view].labels)
        return Targets(starts, self._gold.allowed[rows], self._weights[sentences])

    def dropout(self, values: Tensor) -> Tensor:
        """Drawn by numpy, so a seed means the same on any device, and PyTorch's is untouched."""
        chance = self._options.dropout
        kept = self._random.random(values.shape, np.float32) >= chance
        return values * torch.as_tensor(kept / np.float32(1 - chance), device=values.device)

    def _count_attributes(self) -> Floats:
        counts, words = np.zeros(self._extractor.n_attributes), self._words
        for batch in batches_of(np.arange(len(self._lengths)), words.starts, _MOST_BATCH_TOKENS):
            attributes = Inputs.of(words.take(batch), self._extractor).attributes
            counts += np.bincount(attributes, minlength=len(counts))
        return counts
