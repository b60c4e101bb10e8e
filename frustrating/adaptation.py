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

from frustrating.errors import check_choice

CRF_MODES = {"noadapt": "NoAdapt", "union": "Union", "daume": "Daume"}
LSTM_MODES = {"lstm": "LSTM", "1d-e": "1D&E", "1d-l": "1D&L", "kd-e": "KD&E", "kd-l": "KD&L"}
MODES = CRF_MODES | LSTM_MODES
UNADAPTED = ("noadapt", "lstm")  # a separate model for each domain
SHARED = 0


def check_mode(mode: object, known: Collection[str] = MODES) -> str:
    """The mode's name, also from the way that the paper spells it."""
    name = str(mode).strip().lower().replace("é", "e").replace("&", "-")
    check_choice("mode", name, known)
    return name


def trained_together(mode: str, domains: Sequence[str]) -> list[list[str]]:
    """The groups of domains that share a model. No group sees anything of another."""
    return [[domain] for domain in domains] if mode in UNADAPTED else [list(domains)]


def blocks_seen(mode: str, n_domains: int) -> list[list[int]]:
    """The blocks that each domain of a group sees, or one list if they all see the same."""
    # For a lone domain, a second block would only halve the penalty and pass for adaptation.
    if mode != "union" and n_domains > 1:
        return [[SHARED, own_block(domain)] for domain in range(n_domains)]
    return [[SHARED]]


def own_block(domain: int) -> int:
    return 1 + domain
