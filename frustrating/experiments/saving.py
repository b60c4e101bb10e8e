"""`compare --save`: each system's models and predictions, in a folder."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path

from frustrating.corpus.corpus import Corpus
from frustrating.errors import SettingError
from frustrating.evaluation.scores import Scores
from frustrating.files import PathLike, check_output, write_atomically
from frustrating.model.model import Model
from frustrating.reports.conll import scores_as_conll


class SavedFolder:
    def __init__(
        self,
        folder: PathLike,
        systems: Collection[str],
        rounds: list[str],
        inputs: Sequence[PathLike],
    ) -> None:
        """Any file that couldn't be written is refused now, before training."""
        self._folder = Path(folder)
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise SettingError(f"Can't make the folder {folder}: {error.strerror}.") from None
        paths = [self._path(*each, "model") for each in product(systems, rounds)]
        paths += [self._path(system, "", "conll") for system in systems]
        if len({str(path).casefold() for path in paths}) < len(paths):
            raise SettingError("--save needs systems and domains whose names differ in letters.")
        for path in paths:
            check_output(path, inputs)

    def _path(self, system: str, turn: str, ending: str) -> Path:
        name = re.sub(r"[^\w+-]+", "-", f"{system} {turn}".strip())
        return self._folder / f"{name}.{ending}"

    def keep_model(self, system: str, turn: str, model: Model) -> None:
        model.save(self._path(system, turn, "model"))

    def keep_predictions(self, test: Corpus, systems: dict[str, Scores]) -> None:
        for system, scores in systems.items():
            text = scores_as_conll(test, scores)
            write_atomically(self._path(system, "", "conll"), [text.encode()])
