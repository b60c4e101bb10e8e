"""frustrating rerank compare"""

from pathlib import Path
from typing import Annotated

from frustrating.cli.flags import Data, Flags, Jobs, Json, data_or_sample, flag
from frustrating.cli.terminal import print_table, progress_bar, write_json
from frustrating.files import SAMPLE_LISTS
from frustrating.options.reranker import ListOptions, RerankerOptions

_SETS = "A row, such as 'W(1)+PoS(1,2)'. Repeatable. By default, the paper's rows."
_OUTPUT = "Also save as .md, .tex, .csv or .json. Repeatable."


def compare(
    data: Data = None,
    *,
    feature_sets: Annotated[list[str] | None, flag("--features", "SET", _SETS, "Features")] = None,
    json: Json = False,
    output: Annotated[list[Path] | None, flag("--output -o", "FILE", _OUTPUT)] = None,
    jobs: Jobs = None,
    options: Annotated[RerankerOptions, Flags(without="features")],
    reading: ListOptions,
) -> None:
    """Train on each of several feature sets, and show their word error rates side by side."""
    from frustrating.rerank.comparison import compare

    data = data_or_sample(data, SAMPLE_LISTS, "simulated")
    with progress_bar() as report:
        results = compare(data, feature_sets or [], options, reading, output or [], jobs, report)
    if json:
        write_json(results.to_dict())
    else:
        print_table(results.tables()[0])
