"""How far from the optimum default training stops, on the largest corpus."""

import tempfile
from pathlib import Path

from benchmarks.fitting import cache_kernels
from benchmarks.harness import FRUSTRATING, micro_f1, run, table
from frustrating import Tagger
from frustrating.adaptation import CRF_MODES, MODES

HEADER = ["Mode", "Default `fit`", "Peak MB", "Iterations", "Loss", "Dev F1", "Test F1"]


def rows(data, scratch):
    cache_kernels(data)
    folder = data / "slots" / "sgd"

    def fit(mode, model, *options):
        return run(*FRUSTRATING, "fit", folder, "--mode", mode, "-o", model, *options)

    timed = {mode: fit(mode, scratch / mode) for mode in CRF_MODES}
    print(timed, flush=True)
    for mode in CRF_MODES:
        models = scratch / mode, scratch / f"{mode}-longer"
        first = Tagger.load(models[0])
        fit(mode, models[1], "--warm-start", models[0], "--max-iterations", 9 * first.n_iter_)
        longer = Tagger.load(models[1])
        yield [
            MODES[mode].title,
            f"{timed[mode].seconds:.0f} s",
            f"{timed[mode].megabytes:,.0f}",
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
