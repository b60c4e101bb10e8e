"""The options of the `rerank` commands, `Reranker` and `read_nbest`."""

import os
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from frustrating.adaptation import CRF_MODES, check_mode
from frustrating.errors import MAX_CLUSTERS
from frustrating.files import PathLike
from frustrating.options import (
    Options,
    a_path,
    choice_of,
    non_negative,
    option,
    switch,
    whole_number,
)
from frustrating.options.reading import encoding_option, reading_option

MARGINS = {"loss": 16.0, "plain": 0.0}
"""The perceptron's margin for each word error. On DSTC2's dev part, 8 to 32 do about as well."""

_MAX_SCORE_WEIGHT = 1e100  # so that its product with a score can't overflow

_training = partial(option, group="Training")
_features = partial(option, group="Features")
_resource = partial(option, group="Annotation", check=a_path, flag_type=Path)
_companion = partial(reading_option, "FILE", check=a_path, flag_type=Path)


class _WithFiles(Options):
    def files(self) -> dict[str, PathLike]:
        """The files that are named, by option."""
        names = [name for name, each in self.declared().items() if each.flag_type is Path]
        return {name: path for name in names if (path := getattr(self, name))}


@dataclass(repr=False, eq=False)
class RerankerOptions(_WithFiles):
    features: str = _features(
        "SET", "Any of W, M, R, IG, PoS, H2H, C_B, C_MED and M_LD, joined by +.", unset="W(1,2)"
    )
    _: KW_ONLY
    mode: str = _training(
        "|".join(CRF_MODES),
        "How domains share weights.",
        unset="union",
        check=lambda _, value: check_mode(value, CRF_MODES),
    )
    update: str = _training(
        "|".join(MARGINS), "Loss-sensitive, or the paper's.", unset="loss", check=choice_of(MARGINS)
    )
    score_weight: float | None = _training(
        "X",
        "The weight of the recogniser's score. By default, tuned.",
        check=lambda name, value: min(non_negative(name, value), _MAX_SCORE_WEIGHT),
    )
    passes: int | None = _training(
        "N",
        "Passes over the lists. By default, tuned from 0 to 10.",
        check=partial(whole_number, least=0, most=1_000),
    )
    marked_morphs: bool = switch(
        "The lists are in morphs, as in 'hizmet +leri'.", group="Annotation"
    )
    morfessor: PathLike | None = _resource("FILE", "Text or word counts to learn morphs from.")
    analyses: PathLike | None = _resource("FILE", "Words' Oflazer-style analyses, for R and IG.")
    udpipe: PathLike | None = _resource("MODEL", "A UDPipe 1 model, for R, IG, PoS and H2H.")
    clusters: PathLike | None = _resource("FILE", "Brown 'paths' for C_B. By default, learned.")
    n_classes: int = _features(
        "N",
        "How many C_B learns.",
        unset=50,
        flag="--classes",
        check=partial(whole_number, most=MAX_CLUSTERS),
    )
    n_triggers: int = _features(
        "N", "How many M_LD keeps.", unset=1000, flag="--triggers", check=whole_number
    )
    seed: int = _training(
        "N", "For every random choice.", unset=0, check=partial(whole_number, least=0)
    )

    def record(self) -> dict[str, Any]:
        """What a model keeps of them. Models get shared, so a file is named without its folder."""
        names = [name for name, each in self.declared().items() if each.group != "Annotation"]
        values = {name: getattr(self, name) for name in (*names, "marked_morphs")}
        return values | {name: os.path.basename(path) for name, path in self.files().items()}


@dataclass(kw_only=True)
class ListOptions(_WithFiles):
    """How to read N-best lists. A file that isn't named is looked for in their folder."""

    format: str | None = reading_option(
        "NAME",
        "jsonl, moses or kaldi. By default, told from the content.",
        check=choice_of(("jsonl", "moses", "kaldi")),
    )
    encoding: str | None = encoding_option()
    domain_field: str | None = reading_option(
        "NAME", "The field with the domain. By default: domain, then the file's or folder's name."
    )
    references: PathLike | None = _companion(
        "Kaldi's text, sclite's trn, or for Moses a line a list."
    )
    acoustic_costs: PathLike | None = _companion("Kaldi's ac_cost.")
    lm_costs: PathLike | None = _companion("Kaldi's lm_cost.")
    acoustic_scale: float | None = reading_option(
        "X", "The acoustic cost's weight. By default 0.1, or the model's.", check=non_negative
    )
    conllu: PathLike | None = _companion("A parse of each hypothesis.")
