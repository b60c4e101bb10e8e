"""The options that `fit` and `compare` share."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from frustrating.sample import SAMPLE_DATA

log = logging.getLogger(__name__)


def option(name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Data = Annotated[
    Path | None,
    typer.Argument(metavar="DATA", help="A file or a folder. By default, the bundled sample."),
]
Features = Annotated[
    str | None, option("--features", "NAME_OR_FILE", "default, paper, plain, or a template file.")
]
Gazetteers = Annotated[
    list[Path] | None,
    option("--gazetteer", "PATH", "A list with an entry a line, or a folder of them. Repeatable."),
]
Clusters = Annotated[
    Path | None,
    option("--clusters", "FILE", "A Brown 'paths' file. By default, learned from the train part."),
]
Vectors = Annotated[Path | None, option("--vectors", "FILE", "GloVe or word2vec vectors, as text.")]
Language = Annotated[
    str | None, option("--language", "NAME", "For stems and lower-casing: english, turkish, ...")
]
IgnoreCase = Annotated[bool, option("--ignore-case", None, "Make no use of capitals.")]
Labels = Annotated[
    str | None,
    option(
        "--labels",
        "auto|domain|all",
        "When adapting, a domain's slots. By default, all that it isn't known to lack.",
    ),
]
Engine = Annotated[str, option("--engine", "native|crfsuite", "The trainer. By default, native.")]
Paper = Annotated[
    bool, option("--paper", None, "Use the features and settings of Kim et al. (2016).")
]
C1 = Annotated[float | None, option("--c1", "X", "The L1 penalty. By default, 0.")]
C2 = Annotated[float | None, option("--c2", "X", "The L2 penalty. By default, 1.")]
C2Domain = Annotated[
    float | None, option("--c2-domain", "X", "In Daume, the L2 penalty on domains' own weights.")
]
MaxIterations = Annotated[
    int | None,
    option("--max-iterations", "N", "By default 100, and more while the loss still falls fast."),
]
Tune = Annotated[bool, option("--tune", None, "Choose the L2 penalties on the dev part.")]
Epochs = Annotated[
    int | None, option("--epochs", "N", "LSTMs: at most this many. By default, dev decides.")
]
HiddenSize = Annotated[
    int | None, option("--hidden-size", "N", "LSTMs: units in each direction. By default, 100.")
]
Dropout = Annotated[float | None, option("--dropout", "X", "LSTMs: by default, 0.5.")]
LearningRate = Annotated[
    float | None, option("--learning-rate", "X", "LSTMs: Adam's. By default, 0.003.")
]
BatchSize = Annotated[
    int | None, option("--batch-size", "N", "LSTMs: sentences in a step. By default, 32.")
]
Device = Annotated[
    str | None, option("--device", "cpu|cuda|cuda:N", "LSTMs: by default, a GPU if there is one.")
]
Jobs = Annotated[int | None, option("--jobs", "N", "Threads to use. By default, one per core.")]
Scheduler = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Train on this Dask cluster: tcp://HOST:8786.")
]
Json = Annotated[bool, option("--json", None, "Print JSON.")]


def data_or_sample(
    data: Path | None, sample: Path = SAMPLE_DATA, origin: str = "model-labelled"
) -> Path:
    if data is None:
        log.info("No DATA was given, so this uses the bundled sample, which is %s.", origin)
    return data or sample


def name_of(data: Path | None) -> str:
    """What a model's default name starts with."""
    from frustrating.corpus.parts import part_named

    if data is None:
        return "bundled-sample"
    path = data.resolve()
    name = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    # Every corpus has a "train", so that alone would give different models one name.
    return f"{path.parent.name}-{name}" if part_named(name) else name.lstrip("-") or "data"
