"""NoAdapt, Union and Daume side by side, as in Table 2 of Kim, Stratos and Sarikaya (2016)."""

import logging
from dataclasses import dataclass
from typing import Any

from frustrating.adaptation import MODES
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.parts import UNSPLIT
from frustrating.corpus.reading import ReadOptions, read_parts
from frustrating.corpus.split import split_corpus
from frustrating.errors import DataError, suggest
from frustrating.evaluation.evaluate import evaluate
from frustrating.evaluation.scores import Scores
from frustrating.evaluation.table import Row, Table, percent, unscored_note
from frustrating.files import PathLike
from frustrating.model.recipe import Recipe
from frustrating.model.trainer import Report
from frustrating.model.training import train_model
from frustrating.sample import SAMPLE_DATA
from frustrating.text import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Comparison:
    modes: dict[str, Scores]
    settings: dict[str, Any]
    notes: list[str]

    def __getitem__(self, mode: str) -> Scores:
        return self.modes[mode]

    def to_dict(self) -> dict[str, Any]:
        modes = {mode: scores.to_dict() for mode, scores in self.modes.items()}
        return {"modes": modes, "settings": self.settings, "notes": self.notes}

    def table(self) -> Table:
        def row(name: str, support: str, scores: list[float | None]) -> Row:
            cells = list(map(percent, scores))
            best = percent(max((score for score in scores if score is not None), default=None))
            marked = tuple(
                n for n, cell in enumerate(cells) if cell == best and len(set(cells)) > 1
            )
            return Row(name, [*cells, support], marked)

        columns = list(self.modes.values())
        first = columns[0]
        return Table(
            ["Domain", *(MODES[mode] for mode in self.modes), "Support"],
            [
                row(name, f"{counts.support:,}", [scores.domains[name].f1 for scores in columns])
                for name, counts in first.domains.items()
            ],
            [
                row("Average", "", [scores.average for scores in columns]),
                row("Micro", f"{first.total.support:,}", [scores.micro for scores in columns]),
            ],
            [*self.notes, *unscored_note(first)],
        )

    def __repr__(self) -> str:
        return self.table().to_markdown()

    _repr_markdown_ = __repr__


def compare(
    data: PathLike | Corpus | None = None,
    test: PathLike | Corpus | None = None,
    *,
    seed: int = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Train each mode on the train part of `data`, and score it on the test part, or on `test`.

    Data without parts is split with `seed`. With no data, the bundled sample is used. The other
    options are those of `Tagger`.
    """
    recipe = Recipe.of("daume", **options)
    if data is None:
        log.warning("No data was given, so this is the bundled sample.")
    parts = (
        {UNSPLIT: data}
        if isinstance(data, Corpus)
        else read_parts(SAMPLE_DATA if data is None else data)
    )
    if test is not None:
        [held_out] = (
            [test]
            if isinstance(test, Corpus)
            else read_parts(test, ReadOptions(), ["test"]).values()
        )
        parts = {"train" if name == UNSPLIT else name: part for name, part in parts.items()}
        parts["test"] = held_out
    return compare_parts(parts, recipe, seed, n_jobs)


def compare_parts(
    parts: dict[str, Corpus],
    recipe: Recipe,
    seed: int = 0,
    jobs: int | None = None,
    report: Report | None = None,
) -> Comparison:
    """`recipe` is Daume's. The other modes get the same, less Daume's own options."""
    train, test, origin = _train_and_test(parts, seed)
    domains = set(train.domains)
    for domain in sorted(set(test.domains) - domains) if len(domains) > 1 else []:
        raise DataError(
            f"The domain {domain!r} is tested but has no training sentences, so NoAdapt and Daume "
            f"can't tag it. {suggest(domain, sorted(domains))}"
        )
    modes: dict[str, Scores] = {}
    for mode in MODES:
        if len(domains) == 1 and modes:
            modes[mode] = modes["noadapt"]
            continue
        model = train_model(train, recipe.for_mode(mode), jobs=jobs, report=report)
        modes[mode] = evaluate(model, test, jobs)
    metric = "Exact-span F1" if modes["daume"].has_spans else "Accuracy"
    notes = [f"{metric} in per cent, after training on {counted(len(train), 'sentence')}. {origin}"]
    if len(domains) == 1:
        notes.append("With one domain there is nothing to adapt, so all three modes are one model.")
    summary = {
        key: value for key, value in recipe.summary().items() if key not in ("mode", "templates")
    }
    return Comparison(modes, summary | {"seed": seed}, notes)


def _train_and_test(parts: dict[str, Corpus], seed: int) -> tuple[Corpus, Corpus, str]:
    """And a sentence that says where the second came from."""
    train = parts.get("train", parts.get(UNSPLIT))
    if train is None:
        raise DataError(f"The data has no train part, only {' and '.join(parts)}.")
    for name in ("test", "dev"):
        if name in parts:
            return train, parts[name], f"Scored on the {len(parts[name]):,} of the {name} part."
    train, test = split_corpus(train, seed)
    origin = (
        f"The data has no test part, so it was split: {len(test):,} were held out at random "
        f"(seed {seed}), with repeated sentences kept on one side."
    )
    return train, test, origin
