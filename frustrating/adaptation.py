"""Domain adaptation as a choice of weight blocks.

Daumé III (2007) gives each feature a shared copy and one copy per domain. A token of domain k
with features x becomes

    x_aug = (x, 0, ..., 0, x, 0, ..., 0),   so that   w · x_aug = (w_shared + w_k) · x.

The right-hand side is what this package computes: the features stay as they are, and each domain
is scored with the sum of the blocks that it sees.

    NoAdapt  {its own}          a separate model for each domain
    Union    {shared}           one model, blind to the domain
    Daume    {shared, its own}  one model, with shared transitions

Kim, Stratos and Sarikaya (2016) carry the same sum of a shared and an own part over to LSTMs.
`neural/network.py` has their modes.
"""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from frustrating.errors import check_choice

SHARED = 0


class Mode(NamedTuple):
    title: str
    backend: str  # its kind of model, as in `backends.py`
    sharing: Literal["none", "all", "adapted"]  # of weights, between domains


MODES = {
    "noadapt": Mode("NoAdapt", "crf", "none"),
    "union": Mode("Union", "crf", "all"),
    "daume": Mode("Daume", "crf", "adapted"),
    "lstm": Mode("LSTM", "lstm", "none"),
    "1d-e": Mode("1D&E", "lstm", "adapted"),
    "1d-l": Mode("1D&L", "lstm", "adapted"),
    "kd-e": Mode("KD&E", "lstm", "adapted"),
    "kd-l": Mode("KD&L", "lstm", "adapted"),
}


def modes_with(**traits: str) -> list[str]:
    return [name for name, mode in MODES.items() if traits.items() <= mode._asdict().items()]


CRF_MODES = modes_with(backend="crf")


def check_mode(mode: object, known: Collection[str] = MODES) -> str:
    """The mode's name, also from the way that the paper spells it."""
    name = str(mode).strip().lower().replace("é", "e").replace("&", "-")
    check_choice("mode", name, known)
    return name


def trained_together(mode: str, domains: Sequence[str]) -> list[list[str]]:
    """The groups of domains that share a model. No group sees anything of another."""
    return [[each] for each in domains] if MODES[mode].sharing == "none" else [list(domains)]


def blocks_seen(mode: str, n_domains: int) -> list[list[int]]:
    """The blocks that each domain of a group sees, or one list if they all see the same."""
    # For a lone domain, a second block would only halve the penalty and pass for adaptation.
    if MODES[mode].sharing == "adapted" and n_domains > 1:
        return [[SHARED, own_block(domain)] for domain in range(n_domains)]
    return [[SHARED]]


def own_block(domain: int) -> int:
    return 1 + domain
