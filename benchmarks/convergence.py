"""How far from the optimum default training stops, on the largest corpus."""

import tempfile
from pathlib import Path

from benchmarks.harness import FRUSTRATING, micro_f1, run, table
from frustrating import Tagger
from frustrating.adaptation import CRF_MODES, MODES

HEADER = ["Mode", "Iterations", "Loss", "Dev F1", "Test F1"]


def rows(data, scratch):
    folder = data / "slots" / "sgd"

    def fit(mode, model, *options):
        run(*FRUSTRATING, "fit", folder, "--mode", mode, "-o", model, *options)

    for mode in CRF_MODES:
        models = scratch / mode, scratch / f"{mode}-longer"
        fit(mode, models[0])
        first = Tagger.load(models[0])
        fit(mode, models[1], "--warm-start", models[0], "--max-iterations", 9 * first.n_iter_)
        longer = Tagger.load(models[1])
        yield [
            MODES[mode].title,
            f"{first.n_iter_:,} → {first.n_iter_ + longer.n_iter_:,}",
            f"{first.loss_:,.0f} → {longer.loss_:,.0f}",
            *(
                " → ".join(f"{micro_f1(model, folder, part):.2f}" for model in models)
                for part in ("dev", "test")
            ),
        ]


def convergence(data):
    with tempfile.TemporaryDirectory() as scratch:
        return table(HEADER, rows(data, Path(scratch)))
