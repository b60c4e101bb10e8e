"""The options of the `rerank` commands."""

import logging
from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from frustrating.rerank.readers.reading import ListOptions
    from frustrating.rerank.recipe import Recipe

log = logging.getLogger(__name__)


def _option(name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Mode = Annotated[
    str, _option("--mode", "noadapt|union|daume", "How domains share weights. By default, union.")
]
Update = Annotated[
    str,
    _option("--update", "loss|plain", "By default, loss-sensitive. plain is the paper's update."),
]
ScoreWeight = Annotated[
    float | None,
    _option("--score-weight", "X", "The weight of the recogniser's score. By default, tuned."),
]
Passes = Annotated[
    int | None, _option("--passes", "N", "Passes over the lists. By default, tuned from 0 to 10.")
]
MarkedMorphs = Annotated[
    bool, _option("--marked-morphs", None, "The lists are in morphs, as in 'hizmet +leri'.")
]
Morfessor = Annotated[
    Path | None, _option("--morfessor", "FILE", "Text or word counts to learn morphs from.")
]
Analyses = Annotated[
    Path | None, _option("--analyses", "FILE", "Words with Oflazer-style analyses, for R and IG.")
]
UDPipe = Annotated[
    Path | None, _option("--udpipe", "MODEL", "A UDPipe 1 model, for R, IG, PoS and H2H.")
]
Clusters = Annotated[
    Path | None, _option("--clusters", "FILE", "A Brown 'paths' file for C_B. By default, learned.")
]
Classes = Annotated[int, _option("--classes", "N", "How many C_B learns. By default, 50.")]
Triggers = Annotated[int, _option("--triggers", "N", "How many M_LD keeps. By default, 1,000.")]
Seed = Annotated[int, _option("--seed", "N", "For every random choice.")]

Format = Annotated[
    str | None,
    _option("--format", "NAME", "jsonl, moses or kaldi. By default, told from the content."),
]
References = Annotated[
    Path | None,
    _option("--references", "FILE", "Kaldi's text, sclite's trn, or for Moses a line a list."),
]
AcousticCosts = Annotated[Path | None, _option("--acoustic-costs", "FILE", "Kaldi's ac_cost.")]
LMCosts = Annotated[Path | None, _option("--lm-costs", "FILE", "Kaldi's lm_cost.")]
AcousticScale = Annotated[
    float | None,
    _option("--acoustic-scale", "X", "The acoustic cost's weight. By default 0.1, or the model's."),
]
CoNLLU = Annotated[Path | None, _option("--conllu", "FILE", "A parse of each hypothesis.")]
DomainField = Annotated[
    str | None,
    _option(
        "--domain-field",
        "NAME",
        "The field that holds the domain. By default: domain, then the file's or folder's name.",
    ),
]


def list_options(arguments: dict[str, Any]) -> "ListOptions":
    """From a command's arguments, by name."""
    from frustrating.rerank.readers.reading import ListOptions

    return ListOptions(**_taken_by(ListOptions, arguments))


def recipe_and_options(arguments: dict[str, Any]) -> tuple["Recipe", "ListOptions"]:
    from frustrating.rerank.recipe import Recipe

    return Recipe.of(**_taken_by(Recipe.of, arguments)), list_options(arguments)


def _taken_by(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in signature(function).parameters if name in arguments}


def data_or_sample(data: Path | None) -> Path:
    from frustrating.sample import SAMPLES

    if data is None:
        log.info("No DATA was given, so this uses the bundled sample, which is simulated.")
    return data or SAMPLES / "nbest"
