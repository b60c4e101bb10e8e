"""What a domain borrows from the others while it has few sentences of its own."""

import numpy as np

from frustrating.arrays import Bools, Floats, Ints

_ENOUGH_SENTENCES = 100
# A slot is kept if it is this likely. Each one costs time, which a small domain hardly takes.
_LEAST_CHANCE, _LEAST_CHANCE_IF_SMALL = 0.5, 0.05
_UNLIKE_ANY = 0.1  # the prior weight, in domains, of lacking a slot that all the others have
_FULL_BOOST = 0.35


def plausible_slots(counts: Floats, sizes: Ints, n_sentences: Ints) -> Bools:
    """For each domain and slot, whether the domain may have it.

    `counts` (domains, slots) are the spans in training, and `sizes` the domains' tokens. A domain
    is taken to be like one of the others, with that one's rate of the slot. Having seen none is
    then weak evidence in three sentences, and strong evidence in a thousand.
    """
    rates, seen = counts / sizes.clip(1)[:, None], counts > 0
    usual_rates = counts.sum(axis=0) / (seen * sizes[:, None]).sum(axis=0).clip(1)
    # Another small domain that shows none of a slot says little, too.
    lacking = ~seen * -np.expm1(-sizes[:, None] * usual_rates)
    lacks = lacking.sum(axis=0) - lacking + _UNLIKE_ANY
    has = np.empty_like(rates)
    for size in np.unique(sizes).tolist():
        has[sizes == size] = (seen * np.exp(-size * rates)).sum(axis=0)
    least = np.where(n_sentences < _ENOUGH_SENTENCES, _LEAST_CHANCE_IF_SMALL, _LEAST_CHANCE)
    return np.asarray(seen | (has >= least[:, None] * (has + lacks)))


def shared_scale(n_sentences: int) -> float:
    """What a domain's shared weights are multiplied by, in tagging.

    Training splits what a feature is worth between the shared block and the domains' own. A small
    domain's own block is nearly empty, so without this it would get only a part of that worth.
    """
    return 1 + _FULL_BOOST * max(0.0, 1 - n_sentences / _ENOUGH_SENTENCES)
