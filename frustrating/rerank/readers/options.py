"""How to read N-best lists: their format, and the files that go with them."""

import os
from dataclasses import dataclass
from pathlib import Path

from frustrating.corpus.folders import candidate_files
from frustrating.errors import SettingError, check_choice
from frustrating.files import PathLike
from frustrating.options import non_negative

FORMATS = ("jsonl", "moses", "kaldi")


def check_paths(**paths: object) -> None:
    for name, path in paths.items():
        if not isinstance(path, str | os.PathLike | None):
            raise SettingError(f"{name} must be the path of a file, not {path!r:.60}.")


@dataclass(frozen=True)
class ListOptions:
    """A file that is `None` is looked for in the folder, by its name."""

    format: str | None = None
    encoding: str | None = None
    domain_field: str | None = None
    references: PathLike | None = None
    acoustic_costs: PathLike | None = None
    lm_costs: PathLike | None = None
    acoustic_scale: float | None = None
    conllu: PathLike | None = None

    def __post_init__(self) -> None:
        check_paths(references=self.references, conllu=self.conllu)
        check_paths(acoustic_costs=self.acoustic_costs, lm_costs=self.lm_costs)
        if self.format is not None:
            check_choice("format of N-best lists", self.format, FORMATS)
        if self.acoustic_scale is not None:
            non_negative("The acoustic scale", self.acoustic_scale)

    @property
    def named(self) -> list[PathLike]:
        paths = (self.references, self.acoustic_costs, self.lm_costs, self.conllu)
        return [path for path in paths if path]

    def files(self, data: PathLike) -> list[PathLike]:
        """Every file that reading `data` could take."""
        return [*candidate_files(Path(data)), *self.named]
