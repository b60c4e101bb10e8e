"""The options of `compare`, besides those of training and reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from frustrating.options import Options, option, switch, whole_number

_option = partial(option, group="Comparison")


@dataclass(kw_only=True)
class CompareOptions(Options):
    modes: str | Iterable[str] | None = _option(
        "A,B,...",
        "What to train: any modes of fit, and the controls union-mask and daume-shuffled. "
        "By default noadapt,union,daume; all adds the controls.",
        flag_type=str,
    )
    neural: bool = switch("Train the Daume CRF and the five LSTM modes.", group="Comparison")
    baseline: str | None = _option(
        "NAME", "The column to test against. By default, noadapt or lstm."
    )
    target: str | None = _option("DOMAIN", "Add learning curves for this domain.")
    sizes: Iterable[int] | str | None = _option(
        "N,N,...", "The target's training sizes. By default, 10,30,100,300,...", flag_type=str
    )
    runs: int | None = _option("N", "Random samples of each size. By default, 3.")
    seed: int = _option(
        "N", "For every random choice.", unset=0, check=partial(whole_number, least=0)
    )
