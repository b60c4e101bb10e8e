"""The options of `compare`, besides those of training and reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from frustrating.errors import SettingError
from frustrating.files import PathLike
from frustrating.options import Options, a_path, option, switch, whole_number

_option = partial(option, group="Comparison")


@dataclass(kw_only=True)
class CompareOptions(Options):
    modes: str | Iterable[str] | None = _option(
        "A,B,...",
        "What to train. By default noadapt,union,daume. Also: any mode of fit; the controls "
        "union-mask and daume-shuffled, which all adds; srconly, weighted, pred, linint and prior, "
        "which daume-2007 adds; or none.",
        flag_type=str,
    )
    neural: bool = switch("Train the Daume CRF and the five LSTM modes.", group="Comparison")
    baseline: str | None = _option(
        "NAME", "The column to test against. By default, noadapt or lstm."
    )
    target: str | None = _option("DOMAIN", "Score only this domain, and add its learning curves.")
    source: Iterable[str] | str | None = _option(
        "A,B,...", "The other domains to learn from. By default, all.", flag_type=str
    )
    sizes: Iterable[int] | str | None = _option(
        "N,N,...", "The target's training sizes. By default, 10,30,100,300,...", flag_type=str
    )
    runs: int | None = _option("N", "Random samples of each size. By default, 3; 0 for no curves.")
    folds: int | None = _option(
        "N", "Cross-validate on the train part.", check=partial(whole_number, least=2, most=100)
    )
    leave_one_out: bool = switch(
        "Train without each domain in turn, and test on it.", group="Comparison"
    )
    save: PathLike | None = _option(
        "DIR", "Keep each system's model and predictions here.", check=a_path, flag_type=Path
    )
    seed: int = _option(
        "N", "For every random choice.", unset=0, check=partial(whole_number, least=0)
    )

    def check(self) -> None:
        given = self.given()
        for name in given.keys() & {"sizes", "runs", "source"} if self.target is None else ():
            raise SettingError(f"{self.flag(name)} needs --target.")
        for pair in ("leave_one_out folds", "leave_one_out target", "folds sizes", "folds runs"):
            if given.keys() >= set(names := pair.split()):
                raise SettingError(f"{' and '.join(map(self.flag, names))} don't go together.")
