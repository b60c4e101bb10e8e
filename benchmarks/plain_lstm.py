"""The peer for `kd-l`: the same network and data in a straightforward padded PyTorch loop.

It is given its sentences ready coded, and it lets the backward direction read the padding, which
is wrong but keeps `nn.LSTM` on its fastest code. It has our sparse embeddings and fused Adam.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_sequence
from torch.optim import Adam, SparseAdam


class PlainNetwork(nn.Module):
    def __init__(self, shape, label_sets, dropout):
        super().__init__()
        self.label_sets = [torch.as_tensor(labels).long() for labels in label_sets]
        self.embeddings = nn.Embedding(
            shape.n_attributes + 1, shape.width, padding_idx=0, sparse=True
        )
        self.dropout = nn.Dropout(dropout)
        self.shared, *own = (
            nn.LSTM(shape.width, shape.hidden, batch_first=True, bidirectional=True)
            for _ in range(1 + len(label_sets))
        )
        self.own = nn.ModuleList(own)
        self.top = nn.Linear(2 * shape.hidden, shape.n_labels)
        self.own_tops = nn.ModuleList(nn.Linear(2 * shape.hidden, len(each)) for each in label_sets)
        self.transitions = nn.Parameter(torch.zeros(shape.n_labels, shape.n_labels))

    def loss(self, domain, attributes, vectors, gold, mask):
        labels = self.label_sets[domain]
        x = self.dropout(vectors + self.embeddings(attributes).sum(2))
        scores = self.top(self.dropout(self.shared(x)[0]))[..., labels]
        scores = scores + self.own_tops[domain](self.dropout(self.own[domain](x)[0]))
        transitions = self.transitions[labels][:, labels]
        alpha = scores[:, 0]
        for t in range(1, scores.shape[1]):
            step = torch.logsumexp(alpha[:, :, None] + transitions, 1) + scores[:, t]
            alpha = torch.where(mask[:, t, None], step, alpha)
        reached = (scores.gather(2, gold[..., None])[..., 0] * mask).sum()
        reached += (transitions[gold[:, :-1], gold[:, 1:]] * mask[:, 1:]).sum()
        return (torch.logsumexp(alpha, 1).sum() - reached) / len(gold)


def optimisers_of(network, rate):
    dense = [each for each in network.parameters() if each is not network.embeddings.weight]
    return SparseAdam([network.embeddings.weight], rate), Adam(dense, rate, fused=True)


def epoch(network, optimisers, batches):
    """A batch is a domain and its sentences, each of which is (attributes, vectors, gold)."""
    for domain, sentences in batches:
        padded = [pad_sequence(each, batch_first=True) for each in zip(*sentences, strict=True)]
        lengths = torch.tensor([len(gold) for *_, gold in sentences])
        mask = torch.arange(lengths.max()) < lengths[:, None]
        network.loss(domain, *padded, mask).backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()


def run_packed(inputs, starts, lstms):
    """The peer for `run_lstms`: `nn.LSTM`s on packed sequences. The longest sentence is first."""
    places = pack_sequence(torch.arange(len(inputs)).split(np.diff(starts).tolist()))
    packed = places._replace(data=inputs.index_select(0, places.data))
    return [lstm(packed)[0].data.index_select(0, places.data.argsort()) for lstm in lstms]
