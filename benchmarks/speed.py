"""Regenerate the tables of docs/benchmarks.md:  python -m benchmarks.speed DATA [SECTION]..."""

from benchmarks import clustering, fitting, library, remote, sizes
from benchmarks.harness import main

SECTIONS = {
    "fitting": fitting.fitting,
    "estimator": library.estimator,
    "tagging": library.tagging,
    "shapes": sizes.shapes,
    "commands": sizes.commands,
    "dask": remote.dask,
    "clustering": clustering.clustering,
}

if __name__ == "__main__":
    main("benchmarks.md", __doc__, SECTIONS)
