"""Which files of a folder are data, and the part and domain that their names give."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from frustrating.corpus.normalize import compose
from frustrating.corpus.readers.fields import has_span_tag, mostly
from frustrating.corpus.readers.formats import READERS, format_by_name, plain_path, read_source
from frustrating.corpus.readers.lines import read_lines
from frustrating.corpus.readers.rasa_snips import RASA_HEADING
from frustrating.corpus.readers.record import SAMPLE_SIZE, InputFile, Reading, Record
from frustrating.corpus.readers.text import SEQ_NAMES, seq_files
from frustrating.corpus.split import part_named
from frustrating.errors import DataError, listing, suggest
from frustrating.files import PathLike
from frustrating.options.reading import ReadOptions

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHARD = re.compile(r"(?:\d|of|part|shard|batch|data|set|[\W_])*", re.IGNORECASE)
_NOT_DATA_NAME = re.compile(
    r"[.~#].*|__\w+|.*~|thumbs\.db|desktop\.ini|makefile|cache-\w+\.arrow|readme(?:[\W_].*)?"
    r"|(?:licen[cs]e|copying|notice|changelog|citation)(?:\.cff)?",
    re.IGNORECASE,
)
_NOT_DATA_SUFFIX = re.compile(
    r"\.(?:bak|bib|cfg|html|ini|ipynb|jpg|lock|log|md|model|orig|pdf|png|py|rst|sh|svg|templates"
    r"|tex|tmp|toml)",
    re.IGNORECASE,
)
_UNREADABLE_SUFFIX = re.compile(
    r"\.(?:7z|bz2|docx|numbers|ods|pickle|pkl|spacy|tar|tgz|xls|xz|zip|zst)",
    re.IGNORECASE,
)
_RASA_PROJECT_FILES = ("domain.yml", "credentials.yml", "endpoints.yml")
_MOST_WARNINGS = 5
# Label lists and the like, which exports leave beside the data. A domain could have such a name.
_SIDE_FILE = re.compile(
    r"(?:dataset_\w+|metadata|state|config|stats)\.(?:json|ya?ml)"
    r"|(?:\w+_)?(?:labels?|tags|vocab|classes)(?:\.txt|\.json)?",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(r"(?:licen[cs]e|copying|notice|changelog|citation)\.txt", re.IGNORECASE)


class DataFile(NamedTuple):
    path: Path
    part: str | None = None
    domain: str | None = None


class _Name(NamedTuple):
    """A parsed path. `music/train.txt` has the part "train" and the rest ("music", "")."""

    part: str | None
    rest: tuple[str, ...]
    position: tuple[int, bool] = (0, False)  # of the part's word: its depth, and if it comes first


def candidate_files(path: Path) -> list[Path]:
    """The files that may be data. `seq.in` stands for the files beside it."""
    if os.path.isdir(path):
        is_rasa_project = any(os.path.isfile(path / name) for name in _RASA_PROJECT_FILES)
        folder = path / "data" if is_rasa_project and os.path.isdir(path / "data") else path
        return list(_walk(folder, set()))
    if plain_path(path).name in SEQ_NAMES:
        return [seq_files(path.parent).get("seq.in", path)]
    return [path]


def list_data(
    data: PathLike, options: ReadOptions, reading: Reading, skipped: Collection[Path] = ()
) -> list[DataFile]:
    """The files to read, with a warning about any that might be data and are left out."""
    if not isinstance(data, str | os.PathLike) or data == "":
        raise DataError(f"Expected the path of a file or a folder, not {data!r:.60}.")
    if not os.path.isdir(path := Path(data)):
        _check_is_readable(path)
        return [DataFile(candidate_files(path)[0])]
    paths = [file for file in candidate_files(path) if file not in skipped]
    left_out = {file: _advice(file) for file in paths if _is_unreadable(file)}
    seq_folders = {file.parent for file in paths if format_by_name(file) == "seq"}
    for file in paths:
        if file.parent in seq_folders and format_by_name(file) != "seq":
            left_out[file] = "A folder with a seq.in holds only that data."
    paths, gazetteers, label_lists = _sort_out(sorted({*paths} - {*left_out}), options, reading)
    names = _read_names(path, _without_twins(paths, options.format))
    parted = {file: name for file, name in names.items() if name.part}
    if 0 < len(parted) < len(names):
        strays = [file for file in names if file not in parted]
        _check_strays(path, strays, parted)
        left_out |= dict.fromkeys(strays, "Its name has no train, dev or test in it.")
        names = parted
    # Beside the parts, a list of labels is only to be expected.
    for file, name in _read_names(path, label_lists).items():
        if name.part or not parted:
            left_out[file] = "It has no spans, and by its name it is a list of labels or the like."
    for file, name in _read_names(path, gazetteers).items():
        if parted and name.part in ("dev", "test"):
            left_out[file] = f"Nothing is learned from the lists of the {name.part} part."
    if not names:
        reasons = "".join(f" {file.name}: {why}" for file, why in list(left_out.items())[:1])
        raise DataError(f"{path} holds no data files.{reasons}")
    reading.files_passed_over += [file.name for file in dict.fromkeys([*left_out, *label_lists])]
    for file, reason in list(left_out.items())[:_MOST_WARNINGS]:
        reading.warn(f"Left out {file}. {reason}")
    if len(left_out) > _MOST_WARNINGS:
        reading.warn(f"Left out {len(left_out) - _MOST_WARNINGS} more files.")
    domains = _domains(names)
    files = [DataFile(file, names[file].part, domains.get(file)) for file in names]
    return files + [DataFile(file) for file in gazetteers if file not in left_out]


def parts_by_name(folder: Path, paths: list[Path]) -> dict[Path, str | None]:
    return {path: name.part for path, name in _read_names(folder, paths).items()}


def _is_unreadable(path: Path) -> bool:
    return _UNREADABLE_SUFFIX.fullmatch(plain_path(path).suffix) is not None


def _advice(path: Path) -> str:
    return f"{plain_path(path).suffix} files can't be read. Unpack it, or save it as CSV or JSON."


def _check_is_readable(path: Path) -> None:
    if str(path) != "-" and not os.path.exists(path):
        beside = glob.glob("*", root_dir=path.parent)
        advice = suggest(path.name, beside)
        advice = f" {advice}" if advice.startswith("Did") else ""
        raise DataError(f"{path} does not exist.{advice}")
    if _is_unreadable(path):
        raise DataError(f"{path}: {_advice(path)}")


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:  # by a link
        return
    visited.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
        words = seq_files(folder).get("seq.in")
    except OSError as error:
        raise DataError(f"Can't read {folder}: {error.strerror}.") from None
    for entry in entries:
        plain = plain_path(entry)
        if entry.is_dir():
            if not entry.name.startswith((".", "__")):
                yield from _walk(entry, visited)
        elif words and plain.name in SEQ_NAMES:
            if entry == words:
                yield entry
        elif not _NOT_DATA_NAME.fullmatch(plain.name) and (
            not _NOT_DATA_SUFFIX.fullmatch(plain.suffix) or _is_rasa_markdown(entry)
        ):
            yield entry


def _is_rasa_markdown(path: Path) -> bool:
    """Other Markdown is notes, reports or Rasa's stories."""
    if plain_path(path).name == "nlu.md":
        return True
    if plain_path(path).suffix.lower() == ".md":
        for encoding in ("utf-8", "latin-1", "utf-16"):  # the heading is ASCII, so one will show it
            with suppress(DataError):
                return any(RASA_HEADING.match(line) for _, line in read_lines(path, encoding))
    return False


def _stem(path: Path) -> Path:
    """The path without what only tells its format. `eng.train` keeps its suffix."""
    plain = plain_path(path)
    if plain.name == "seq.in":
        return plain.parent
    return plain if part_named(plain.suffix[1:]) else plain.with_suffix("")


def _without_twins(paths: list[Path], format: str | None) -> list[Path]:
    """Reading both `train.csv` and `train.jsonl` would count each sentence twice."""
    groups = defaultdict(list)
    for path in paths:
        groups[tuple(name for name in _stem(path).parts if name not in READERS)].append(path)
    for twins in groups.values():
        if len(twins) > 1:
            chosen = [path for path in twins if format and format_by_name(path) == format]
            if len(chosen) != 1:
                raise DataError(
                    f"{twins[0]} and {twins[1]} look like the same data twice. "
                    "Move one away, or choose by their suffix with --format."
                )
            twins[:] = chosen
    return [twins[0] for twins in groups.values()]


def _parses(components: tuple[str, ...]) -> list[_Name]:
    """One for each word of the path that could name a part."""
    parses = []
    for depth, component in enumerate(components):
        for word in _WORD.finditer(component):
            before, after = component[: word.start()], component[word.end() :]
            # In "BookTrainTicket" and "étest", the word is only a piece of the name.
            inside = before[-1:].isalpha() and (after[:1].isalpha() or word[0].islower())
            if (part := part_named(word[0])) and not inside and not after[:1].islower():
                rest = (before.rstrip(" ._-") + after).strip(" ._-")
                rests = (*components[:depth], rest, *components[depth + 1 :])
                parses.append(_Name(part, rests, (depth, not before)))
    return parses


def _read_names(folder: Path, paths: list[Path]) -> dict[Path, _Name]:
    components = {path: _stem(path).relative_to(folder).parts for path in paths}
    parses = {path: _parses(components[path]) for path in paths}
    # A domain may be called "train". Its files follow the pattern of the others.
    votes = Counter(found[0].position for found in parses.values() if len(found) == 1)
    return {
        path: max(found, key=lambda name: votes[name.position])
        if found
        else _Name(None, components[path])
        for path, found in parses.items()
    }


def _check_strays(folder: Path, strays: list[Path], parted: dict[Path, _Name]) -> None:
    """Refuse `hotel.txt`, `taxi.txt` and `train.txt`, where "train" may well be a domain."""
    first = next(iter(parted))
    alike = [path for path in strays if path.suffix == first.suffix]
    one_part = len({name.part for name in parted.values()}) == 1
    # Real parts share the rest of their names. `train_times.txt` and `test_drive.txt` don't.
    unrelated = len({name.rest for name in parted.values()}) == len(parted)
    if alike and (one_part or unrelated):
        names = listing(str(path.relative_to(folder)) for path in alike)
        raise DataError(
            f"{first} is named as a {parted[first].part} part, but {names} as no part. Name every "
            "file's part, or put all the files in a folder called train."
        )


def _domains(names: dict[Path, _Name]) -> dict[Path, str]:
    """Each file's domain: the first folder or file name that tells apart a part's files."""
    for depth in range(max(len(name.rest) for name in names.values())):
        spelled = {path: "".join(name.rest[depth : depth + 1]) for path, name in names.items()}
        labels = {path: "" if _SHARD.fullmatch(label) else label for path, label in spelled.items()}
        by_part = defaultdict(set)
        for path, label in labels.items():
            by_part[names[path].part].add(label)
        if any(len(found) > 1 for found in by_part.values()):
            _check_no_copies(labels, names)
            return {path: compose(label) for path, label in spelled.items() if label}
    return {}


def _check_no_copies(labels: dict[Path, str], names: dict[Path, _Name]) -> None:
    unnamed = {names[path].part: path for path, label in labels.items() if not label}
    for path, label in labels.items():
        if label and (part := names[path].part) and part in unnamed:
            raise DataError(
                f"Both {unnamed[part]} and {path} are named as the {part} part. "
                "Move one away, or name each after its domain."
            )


def _sort_out(
    paths: list[Path], options: ReadOptions, reading: Reading
) -> tuple[list[Path], list[Path], list[Path]]:
    """The files with sentences, those with only gazetteers, and those that seem to be label lists.

    A file whose name suggests that it is not data is read on trial, and what it holds decides.
    """
    rasa_or_snips = set(filter(_is_rasa_or_snips, paths))
    sentences, gazetteers, label_lists = [], [], []
    for path in paths:
        trial = InputFile.open(path, options, reading=Reading(quiet=True))
        is_side_file = _SIDE_FILE.fullmatch(path.name) or (rasa_or_snips and path.suffix == ".txt")
        if path in rasa_or_snips:
            is_data = any(read_source(trial))
        else:
            is_data = not (is_side_file or _PAPERWORK.fullmatch(path.name)) or _has_spans(trial)
        if is_data:
            sentences.append(path)
        elif not is_side_file and _PAPERWORK.fullmatch(path.name):
            continue
        elif trial.reading.gazetteers:
            gazetteers.append(path)
        elif not rasa_or_snips:
            label_lists.append(path)
        else:  # the project's stories, settings and the like
            reading.files_passed_over.append(path.name)
            for warning in trial.reading.warnings if path in rasa_or_snips else ():
                reading.warn(warning)
    return sentences, gazetteers, label_lists


def _is_rasa_or_snips(path: Path) -> bool:
    if _SIDE_FILE.fullmatch(path.name):
        return False
    return format_by_name(path) == "rasa" or plain_path(path).suffix.lower() == ".md"


def _has_spans(source: InputFile) -> bool:
    """Whether over a tenth of the sentences do. A rare one could be prose with a link."""
    with suppress(DataError):
        return mostly(map(_has_span, islice(read_source(source), SAMPLE_SIZE)), 0.1)
    return False


def _has_span(record: Record) -> bool:
    """A numbered label list (`1 B-city`) doesn't count: its words are all digits."""
    has_words = not all(str(token).isdigit() for token in record.tokens or ())
    return bool(record.spans) or (has_words and has_span_tag(record.tags or ()))
