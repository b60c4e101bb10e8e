"""Reading N-best lists from a file or a folder. docs/rerank.md describes what is taken."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

from frustrating.corpus.folders import candidate_files
from frustrating.corpus.parts import PartFinder, parts_asked_for
from frustrating.corpus.readers.lines import name_of
from frustrating.corpus.split import PARTS, UNSPLIT, part_named
from frustrating.errors import DataError, SettingError, listing
from frustrating.files import PathLike
from frustrating.options.reranker import ListOptions
from frustrating.rerank.lists import NBestLists
from frustrating.rerank.readers.joining import ListReader

log = logging.getLogger(__name__)


def read_nbest(path: PathLike, part: str | None = None, **options: Any) -> NBestLists:
    """Read N-best lists from a file or a folder.

    Data that has parts needs `part`: "train", "dev" or "test". The `options` are those of
    `ListOptions` and of the command line.
    """
    parts = read_parts(path, ListOptions(**options), parts_asked_for(part))
    if len(parts) > 1:
        raise SettingError(f"{path} has the parts {listing(parts)}. Choose one with part=.")
    return next(iter(parts.values()))


def read_parts(
    path: PathLike, options: ListOptions, wanted: Collection[str] = PARTS
) -> dict[str, NBestLists]:
    """The `wanted` ones of "train", "dev" and "test" that the data has, or "all" if it has none."""
    reader = ListReader(path, options, finds_references=True)
    builders = {part: reader.builder() for part in (*wanted, UNSPLIT)}
    finder = PartFinder("lists", log.warning)
    for file in finder.files_to_read(reader.files, wanted):
        for utterance in reader.utterances(file):
            if (part := finder.part_of(utterance, file)) in builders:
                builders[part].add(utterance)
    if not finder.found:
        raise DataError(f"{name_of(path)} has no N-best lists.")
    if not any(builders.values()):
        raise finder.none_wanted(name_of(path), wanted)
    return {part: reader.build(builder) for part, builder in builders.items() if builder}


def read_training_parts(
    path: PathLike, options: ListOptions, wanted: Collection[str] = PARTS
) -> tuple[NBestLists, NBestLists | None, NBestLists | None]:
    """Train, dev and test, all with references. Data without parts is all train."""
    parts = read_parts(path, options, wanted)
    for lists in parts.values():
        lists.check_references()
    if not (train := parts.get("train") or parts.get(UNSPLIT)):
        raise DataError(f"{name_of(path)} has no train lists, only {' and '.join(parts)}.")
    return train, parts.get("dev"), parts.get("test")


def read_to_rerank(
    path: PathLike, options: ListOptions, trained_scale: float | None = None
) -> NBestLists:
    """All the lists of a file, in order. Of a folder with several parts, the test part."""
    reader = ListReader(path, options, finds_references=False, usual_scale=trained_scale)
    files, builder = reader.files, reader.builder()
    if len({file.part for file in files}) > 1:
        files = [file for file in files if file.part == "test"]
        if not files:
            raise DataError(f"{path} has no test part. Name the file or the folder to rerank.")
        log.info("%s has several parts, so this reranks its test part.", path)
    finder, parts = PartFinder("lists", log.warning), set()
    for file in files:
        for utterance in reader.utterances(file):
            if file.part:
                finder.part_of(utterance, file)  # warns of a field that disagrees
            parts.add(part_named(utterance.part))
            builder.add(utterance)
    if "train" in parts and len(parts) > 1:
        log.warning("%s has several parts, and its train part is reranked too.", name_of(path))
    if not len(builder):
        raise DataError(f"{name_of(path)} has no N-best lists.")
    return reader.build(builder)


def input_files(path: PathLike, options: ListOptions) -> list[PathLike]:
    """Every file that reading `path` could take, which no output may replace."""
    return [*candidate_files(Path(path)), *options.files().values()]
