"""Adam's steps on a network, each from a batch of one domain's sentences."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam, SparseAdam

from frustrating.arrays import Floats, Ints, batches_of, group_by, positions_of
from frustrating.crf.layer import Targets, chain_loss
from frustrating.errors import SettingError
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.model.gold import Gold
from frustrating.model.lstm_settings import LSTMSettings
from frustrating.neural.inputs import Inputs
from frustrating.neural.network import Network

_MOST_BATCH_TOKENS = 20_000  # long sentences make for batches of fewer


class Learner:
    """Each domain has an optimiser of its own, and the embeddings' touches only the rows in use.
    A step therefore moves nothing of other domains, and costs the same however many there are."""

    def __init__(
        self,
        network: Network,
        settings: LSTMSettings,
        random: np.random.Generator,
        data: tuple[Extractor, Words, Gold],
        view_ids: Ints,
        weights: Floats,
    ) -> None:
        self.network, self._settings, self._random = network, settings, random
        self._extractor, self._words, self._gold = data
        self._view_ids, self._lengths = view_ids, self._words.tokens.lengths
        # A heavy sentence comes several times in an epoch, and not as one huge step.
        self._unit = float(np.sum(weights / len(weights)))
        copies = np.rint(weights / self._unit).astype(int).clip(1)
        self._weights = weights / copies
        self._by_view = [
            np.repeat(own, copies[own]) for own in group_by(view_ids, len(network.views))
        ]
        counts = self._count_attributes()
        self._kept = counts / (counts + settings.rarity).clip(1)
        rate = settings.learning_rate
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
            count = math.ceil(len(sentences) / self._settings.batch_size)
            for batch in np.array_split(self._random.permutation(sentences), count):
                batches += batches_of(batch, self._words.starts, _MOST_BATCH_TOKENS)
        return [batches[number] for number in self._random.permutation(len(batches))]

    def step(self, sentences: Ints) -> float:
        """Learn from sentences of one view. Gives their loss."""
        network, settings, view = self.network, self._settings, int(self._view_ids[sentences[0]])
        sentences = sentences[np.argsort(-self._lengths[sentences], kind="stable")]
        scores = network(self.noisy_inputs(sentences), view, self.dropout)
        transitions = network.transitions(view) if settings.crf_layer else None
        loss, *gradients = chain_loss(
            scores.numpy(force=True),
            None if transitions is None else transitions.numpy(force=True),
            self.targets(sentences, view),
        )
        if not math.isfinite(loss):
            raise SettingError("Training diverged. Try a lower --learning-rate.")
        outputs = [scores] if transitions is None else [scores, transitions]
        scale = 1 / (self._unit * settings.batch_size)
        torch.autograd.backward(
            outputs, [scores.new_tensor(each * scale) for each in gradients[: len(outputs)]]
        )
        for optimiser in (*self.shared_optimisers, self.own_optimisers[view]):
            optimiser.step()
            optimiser.zero_grad()
        return loss

    def noisy_inputs(self, sentences: Ints) -> Inputs:
        inputs = Inputs.of(self._words.take(sentences), self._extractor)
        return inputs.thinned(self._random, self._settings.word_dropout, self._kept)

    def targets(self, sentences: Ints, view: int) -> Targets:
        tokens, starts = positions_of(self._words.starts, sentences)
        rows = np.ix_(self._gold.ids[tokens], self.network.views[view].labels)
        return Targets(starts, self._gold.allowed[rows], self._weights[sentences])

    def dropout(self, values: Tensor) -> Tensor:
        """Drawn by numpy, so a seed means the same on any device, and PyTorch's is untouched."""
        chance = self._settings.dropout
        kept = self._random.random(values.shape, np.float32) >= chance
        return values * torch.as_tensor(kept / np.float32(1 - chance), device=values.device)

    def _count_attributes(self) -> Floats:
        counts, words = np.zeros(self._extractor.n_attributes), self._words
        for batch in batches_of(np.arange(len(self._lengths)), words.starts, _MOST_BATCH_TOKENS):
            attributes = Inputs.of(words.take(batch), self._extractor).attributes
            counts += np.bincount(attributes, minlength=len(counts))
        return counts
