"""Which part, of train, dev and test, each sentence or N-best list that is read belongs to."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Protocol

from frustrating.corpus.folders import DataFile
from frustrating.corpus.split import PARTS, UNSPLIT, part_named
from frustrating.errors import DataError, check_choice


class ReadItem(Protocol):
    part: Any  # the value of its `partition` or `split` field

    @property
    def place(self) -> str: ...


def parts_asked_for(part: str | None) -> list[str]:
    """From a caller's `part=`, where `None` means any."""
    if part is None:
        return list(PARTS)
    part = part_named(part) or part
    check_choice("part", part, PARTS)
    return [part]


class PartFinder:
    """A file's name gives the part or, failing that, the item's own field."""

    def __init__(self, noun: str, warn: Callable[[str], None]) -> None:
        self.found: set[str] = set()
        self._noun, self._warn = noun, warn  # the noun is for messages, as in "sentences"
        self._overruled: set[Path] = set()

    def files_to_read(self, files: list[DataFile], wanted: Collection[str]) -> list[DataFile]:
        self.found.update(file.part for file in files if file.part and file.part not in wanted)
        return [file for file in files if file.part is None or file.part in wanted]

    def part_of(self, item: ReadItem, file: DataFile) -> str:
        part = file.part or UNSPLIT
        if item.part not in (None, ""):
            named = part_named(item.part)
            if file.part is None:
                if named is None:
                    problem = f"The part {item.part!r:.40} is not train, dev or test."
                    raise DataError(f"{item.place}: {problem}")
                part = named
            elif named not in (None, part) and file.path not in self._overruled:
                self._overruled.add(file.path)
                self._warn(
                    f"{item.place}: A field says {named}, "
                    f"but the file's name says {part} and is followed."
                )
        self.found.add(part)
        if UNSPLIT in self.found and len(self.found) > 1:
            problem = f"Some {self._noun} have a 'partition' or 'split' and some don't."
            raise DataError(f"{item.place}: {problem}")
        return part

    def none_wanted(self, name: str, wanted: Collection[str]) -> DataError:
        """The error for data that has only other parts."""
        missing = " or ".join(part for part in PARTS if part in wanted)
        others = " and ".join(part for part in PARTS if part in self.found)
        return DataError(f"{name} has no {missing} {self._noun}, only {others}.")
