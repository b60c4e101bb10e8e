"""The options of `fit`, `compare` and `Tagger`."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from frustrating.adaptation import CRF_MODES, MODES, check_mode, modes_with
from frustrating.errors import MAX_HIDDEN_SIZE, SettingError
from frustrating.files import PathLike
from frustrating.options import (
    FREE,
    Options,
    a_path,
    choice_of,
    non_negative,
    option,
    switch,
    whole_number,
)
from frustrating.options.reading import tokenizer_option

if TYPE_CHECKING:
    from frustrating.features.gazetteers import Gazetteers
    from frustrating.features.pretrained import TextEncoder
    from frustrating.features.vectors import Vectors

Lists = Iterable[PathLike] | Mapping[str, Iterable[str]]  # files, or each list's entries

_LSTMS = modes_with(backend="lstm")
_model = partial(option, group="Model")
_lexicon = partial(option, group="Features", flag_type=Path, recorded=False)
_crf = partial(option, group="CRFs", modes=CRF_MODES)
_lstm = partial(option, group="LSTMs", modes=_LSTMS)


def _check_dropout(name: str, value: object) -> float:
    if (share := non_negative(name, value)) >= 1:
        raise SettingError(f"{name} must be below 1, not {share:g}.")
    return share


def _check_rate(name: str, value: object) -> float:
    if not 0 < (rate := non_negative(name, value)) <= 1:
        raise SettingError(f"{name} must be above 0 and at most 1, not {rate:g}.")
    return rate


@dataclass(repr=False, eq=False)
class TaggerOptions(Options):
    mode: str = _model(
        "NAME",
        f"A CRF: {', '.join(CRF_MODES)}. Or an LSTM: {', '.join(_LSTMS)}.",
        unset="daume",
        check=lambda _, value: check_mode(value),
    )
    _: KW_ONLY
    features: PathLike | None = option(
        "NAME_OR_FILE",
        "A template file, or a built-in set: default, paper or plain.",
        group="Features",
        check=a_path,
        default="default",
        paper="paper",
        flag_type=str,
    )
    gazetteers: "PathLike | Lists | Gazetteers | None" = _lexicon(
        "PATH",
        "A list with an entry a line, or a folder of them. Repeatable.",
        flag="--gazetteer",
        flag_type=list[Path],
    )
    clusters: PathLike | Mapping[str, str] | None = _lexicon(
        "FILE", "A Brown 'paths' file. By default, learned from the train part."
    )
    vectors: "PathLike | Vectors | None" = _lexicon("FILE", "GloVe or word2vec vectors, as text.")
    encoder: "PathLike | TextEncoder | None" = option(
        "NAME_OR_FOLDER",
        "A Hugging Face encoder, whose vectors become features. For a saved model, "
        "a folder to load it from.",
        group="Encoders",
        flag_type=str,
        modes=CRF_MODES,
    )
    cache: PathLike | None = option(
        "DIR",
        "Keep the encoder's vectors here, between runs.",
        group="Encoders",
        check=a_path,
        flag_type=Path,
        modes=CRF_MODES,
        recorded=False,
    )
    language: str | None = option(
        "NAME", "For stems and lower-casing: english, turkish, ...", group="Features"
    )
    ignore_case: bool = switch("Make no use of capitals.", group="Features")
    labels: str | None = _model(
        "auto|domain|all",
        "The slots that a domain can give: all that it isn't known to lack, its own, or all.",
        check=choice_of(("auto", "domain", "all")),
        default="auto",
        paper="all",
        modes=modes_with(sharing="adapted"),
    )
    engine: str = _crf(
        "native|crfsuite", "The trainer.", unset="native", check=choice_of(("native", "crfsuite"))
    )
    tokenizer: str | None = tokenizer_option()
    tune: bool = switch(
        "Choose the L2 penalties on the dev part.", group="CRFs", modes=CRF_MODES, paper=False
    )
    paper: bool = switch("Use the features and settings of Kim et al. (2016).", group="Model")
    c1: float | None = _crf("X", "The L1 penalty.", check=non_negative, default=0.0, paper=0.0)
    c2: float | None = _crf("X", "The L2 penalty.", check=non_negative, default=1.0, paper=1.0)
    c2_domain: float | None = _crf(
        "X",
        "The L2 penalty on domains' own weights.",
        check=non_negative,
        paper=None,
        modes=["daume"],
    )
    max_iterations: int | None = _crf(
        "N",
        "By default 100, and more while the loss still falls fast.",
        check=whole_number,
        paper=100,
    )
    epochs: int | None = _lstm(
        "N", "At most this many. By default, dev decides.", check=whole_number
    )
    hidden_size: int | None = _lstm(
        "N",
        "Units in each direction.",
        check=partial(whole_number, most=MAX_HIDDEN_SIZE),
        default=100,
        paper=100,
    )
    dropout: float | None = _lstm(
        "X", "Of embeddings and outputs.", check=_check_dropout, default=0.5, paper=0.5
    )
    learning_rate: float | None = _lstm("X", "Adam's.", check=_check_rate, default=3e-3, paper=2e-4)
    batch_size: int | None = _lstm(
        "N", "Sentences in a step.", check=whole_number, default=32, paper=128
    )
    seed: int | None = _lstm(
        "N", "For every random choice.", check=partial(whole_number, least=0), default=0
    )
    device: str | None = option(
        "cpu|cuda|cuda:N",
        "For an encoder or an LSTM. By default, a GPU if there is one.",
        recorded=False,
    )

    def check_used_by(self, modes: Mapping[str, str]) -> None:
        """An option that none of the modes has would be ignored in silence. They come by title."""
        for name in self.given():
            if name in self.idle_without_encoder(modes.values()):
                raise SettingError(
                    f"{self.flag(name)} has no use in {', '.join(modes)} without --encoder."
                )
            users = self.declared()[name].modes
            if users is not None and not set(users).intersection(modes.values()):
                titles = ", ".join(MODES[mode].title for mode in users)
                raise SettingError(
                    f"{self.flag(name)} is an option of {titles}, not of {', '.join(modes)}."
                )

    def idle_without_encoder(self, modes: Iterable[str]) -> list[str]:
        if self.encoder is not None:
            return []
        return ["cache", "device"] if set(modes) <= set(CRF_MODES) else ["cache"]

    def for_mode(self, mode: str) -> Self:
        """Less the options that the mode doesn't have."""
        foreign = [
            name for name, each in self.declared().items() if mode not in (each.modes or MODES)
        ]
        foreign += self.idle_without_encoder([mode])
        return replace(self, mode=mode, **{name: getattr(type(self), name) for name in foreign})

    def resolved(self) -> Self:
        """Checked, and with the defaults filled in."""
        given = self.given()
        mode = given.get("mode", self.mode)
        self.check_used_by({MODES[mode].title: mode})
        values = {}
        for name, declared in self.declared().items():
            if mode not in (declared.modes or MODES):
                continue
            values[name] = given.get(name, getattr(type(self), name))
            if self.paper and declared.paper is not FREE:
                if given.get(name, declared.paper) != declared.paper:
                    raise SettingError(
                        f"--paper fixes {self.flag(name)}. To change it, leave --paper out. "
                        "--features paper --labels all keeps the paper's features and labels."
                    )
                values[name] = declared.paper
            elif values[name] is None:
                values[name] = declared.default
        if self.engine == "crfsuite":
            if self.tune or given.get("labels", "all") != "all":
                raise SettingError("--engine crfsuite implies --labels all, and can't --tune.")
            values["labels"] = values.get("labels") and "all"
        elif mode == "daume" and self.encoder and self.c2_domain is None and not self.paper:
            # Each domain has a weight for every dimension and label, which overfit sooner.
            values["c2_domain"] = 3 * values["c2"]
        values["language"] = self.language and str(self.language).lower()
        return type(self)(**values)

    def record(self) -> dict[str, Any]:
        """What a model keeps of its options: those that its kind of model has."""
        kin = modes_with(backend=MODES[self.mode].backend)
        return {
            name: getattr(self, name)
            for name, declared in self.declared().items()
            if declared.recorded and set(kin).intersection(declared.modes or MODES)
        }
