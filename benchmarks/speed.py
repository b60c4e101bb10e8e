"""Regenerate docs/results/speed.md and its chart:  python -m benchmarks.speed DATA [SECTION]..."""

from benchmarks import (
    chart,
    clustering,
    convergence,
    fitting,
    library,
    lstm,
    release,
    remote,
    serving,
    sizes,
)
from benchmarks.harness import main

SECTIONS = {
    "fitting": fitting.fitting,
    "large": fitting.large,
    "convergence": convergence.convergence,
    "estimator": library.estimator,
    "tagging": library.tagging,
    "shapes": sizes.shapes,
    "commands": sizes.commands,
    "release": release.release,
    "serving": serving.serving,
    "dask": remote.dask,
    "clustering": clustering.clustering,
    "lstm-epochs": lstm.epochs,
    "lstm-domains": lstm.domains,
    "lstm-fitting": lstm.fitting,
}

if __name__ == "__main__":
    main("speed.md", __doc__, SECTIONS)
    chart.draw()
