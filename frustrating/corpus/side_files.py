"""Files that lie among the data and may not be data. What they hold decides, not their names."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from frustrating.corpus.readers.evidence import has_span_tag, mostly
from frustrating.corpus.readers.formats import format_by_name, plain_path, read_source
from frustrating.corpus.readers.record import SAMPLE_SIZE, InputFile, Reading, Record
from frustrating.errors import DataError
from frustrating.options.reading import ReadOptions

# Label lists and the like, which exports leave beside the data. A domain could have such a name.
_SIDE_FILE = re.compile(
    r"(?:dataset_\w+|metadata|state|config|stats)\.(?:json|ya?ml)"
    r"|(?:\w+_)?(?:labels?|tags|vocab|classes)(?:\.txt|\.json)?",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(r"(?:licen[cs]e|copying|notice|changelog|citation)\.txt", re.IGNORECASE)


class Contents(NamedTuple):
    sentences: list[Path]
    gazetteers: list[Path]  # and no sentences
    doubtful: list[Path]  # no spans, and a name that label lists have


def sort_out(paths: list[Path], options: ReadOptions, reading: Reading) -> Contents:
    assistants = {path for path in paths if _is_an_assistants(path)}
    contents = Contents([], [], [])
    for path in paths:
        trial = Reading(quiet=True)
        if path in assistants:
            is_data = any(read_source(InputFile.open(path, options, reading=trial)))
        elif _SIDE_FILE.fullmatch(path.name) or (assistants and path.suffix == ".txt"):
            is_data = _has_spans(InputFile.open(path, options, reading=trial))
        elif _PAPERWORK.fullmatch(path.name):
            if not (is_data := _has_spans(InputFile.open(path, options, reading=trial))):
                continue
        else:
            is_data = True
        if is_data:
            contents.sentences.append(path)
        elif trial.gazetteers:
            contents.gazetteers.append(path)
        elif not assistants:
            contents.doubtful.append(path)
        else:  # an assistant's stories, settings and the like
            reading.files_passed_over.append(path.name)
            for warning in trial.warnings if path in assistants else ():
                reading.warn(warning)
    return contents


def _is_an_assistants(path: Path) -> bool:
    if _SIDE_FILE.fullmatch(path.name):
        return False
    return format_by_name(path) == "rasa" or plain_path(path).suffix.lower() == ".md"


def _has_spans(source: InputFile) -> bool:
    """In more than a rare sentence, which could be prose with a link."""
    with suppress(DataError):
        return mostly(map(_has_span, islice(read_source(source), SAMPLE_SIZE)), 0.1)
    return False


def _has_span(record: Record) -> bool:
    """A list of labels with their numbers reads as words that are all digits."""
    has_words = not all(str(token).isdigit() for token in record.tokens or ())
    return bool(record.spans) or (has_words and has_span_tag(record.tags or ()))
