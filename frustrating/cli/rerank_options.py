"""The options of the `rerank` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from frustrating.arguments import arguments_for
from frustrating.cli import flags
from frustrating.cli.flags import flag as option
from frustrating.files import SAMPLE_LISTS

if TYPE_CHECKING:
    from frustrating.rerank.readers.options import ListOptions
    from frustrating.rerank.recipe import Recipe

Encoding = Annotated[str | None, option("--encoding", "NAME", "Of files that aren't UTF-8.")]
Mode = Annotated[
    str, option("--mode", "noadapt|union|daume", "How domains share weights. By default, union.")
]
Update = Annotated[
    str,
    option("--update", "loss|plain", "By default, loss-sensitive. plain is the paper's update."),
]
ScoreWeight = Annotated[
    float | None,
    option("--score-weight", "X", "The weight of the recogniser's score. By default, tuned."),
]
Passes = Annotated[
    int | None, option("--passes", "N", "Passes over the lists. By default, tuned from 0 to 10.")
]
MarkedMorphs = Annotated[
    bool, option("--marked-morphs", None, "The lists are in morphs, as in 'hizmet +leri'.")
]
Morfessor = Annotated[
    Path | None, option("--morfessor", "FILE", "Text or word counts to learn morphs from.")
]
Analyses = Annotated[
    Path | None, option("--analyses", "FILE", "Words with Oflazer-style analyses, for R and IG.")
]
UDPipe = Annotated[
    Path | None, option("--udpipe", "MODEL", "A UDPipe 1 model, for R, IG, PoS and H2H.")
]
Clusters = Annotated[
    Path | None, option("--clusters", "FILE", "A Brown 'paths' file for C_B. By default, learned.")
]
Classes = Annotated[int, option("--classes", "N", "How many C_B learns. By default, 50.")]
Triggers = Annotated[int, option("--triggers", "N", "How many M_LD keeps. By default, 1,000.")]
Seed = Annotated[int, option("--seed", "N", "For every random choice. By default, 0.")]

Format = Annotated[
    str | None,
    option("--format", "NAME", "jsonl, moses or kaldi. By default, told from the content."),
]
References = Annotated[
    Path | None,
    option("--references", "FILE", "Kaldi's text, sclite's trn, or for Moses a line a list."),
]
AcousticCosts = Annotated[Path | None, option("--acoustic-costs", "FILE", "Kaldi's ac_cost.")]
LMCosts = Annotated[Path | None, option("--lm-costs", "FILE", "Kaldi's lm_cost.")]
AcousticScale = Annotated[
    float | None,
    option("--acoustic-scale", "X", "The acoustic cost's weight. By default 0.1, or the model's."),
]
CoNLLU = Annotated[Path | None, option("--conllu", "FILE", "A parse of each hypothesis.")]
DomainField = Annotated[
    str | None,
    option(
        "--domain-field",
        "NAME",
        "The field that holds the domain. By default: domain, then the file's or folder's name.",
    ),
]


def list_options(arguments: dict[str, Any]) -> "ListOptions":
    """From a command's arguments, by name."""
    from frustrating.rerank.readers.options import ListOptions

    return ListOptions(**arguments_for(ListOptions, arguments))


def recipe_and_options(arguments: dict[str, Any]) -> tuple["Recipe", "ListOptions"]:
    from frustrating.rerank.recipe import Recipe

    return Recipe.of(**arguments_for(Recipe.of, arguments)), list_options(arguments)


def data_or_sample(data: Path | None) -> Path:
    return flags.data_or_sample(data, SAMPLE_LISTS, "simulated")
