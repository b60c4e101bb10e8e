"""References: Kaldi's `id words`, sclite's `words (id)`, or a line for each numbered list."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from frustrating.corpus.readers.formats import plain_path
from frustrating.corpus.readers.record import InputFile
from frustrating.text import counted

_TRN = re.compile(r"(.*)\(\s*([^()\s][^()]*)\)\s*")
_TRN_COMMENT = ";;"

Entry = tuple[int, str, str]  # line, id, text


class References(NamedTuple):
    name: str
    texts: dict[str, str]  # by id
    by_line: bool  # the ids are only line numbers, from 0

    def describe(self) -> str:
        """For the message about an id that it lacks."""
        if self.by_line:
            return f"{self.name}, which has {counted(len(self.texts), 'line')} for lists from 0 on"
        example = next(iter(self.texts), None)
        return f"{self.name}, " + (
            f"whose first id is {example!r:.80}" if example else "which is empty"
        )


def read_references(sources: Iterable[InputFile], numbered: bool) -> References:
    """`numbered` says that the lists' ids are numbers from 0, so the lines may have none."""
    names: list[str] = []
    texts: dict[str, str] = {}
    by_line = False
    for source in sources:
        lines = list(source.lines)
        filled = [(number, line) for number, line in lines if line.strip()]
        if _is_trn(source, filled):
            entries = _trn_entries(source, filled)
        else:
            entries = [(number, *_id_and_text(line)) for number, line in filled]
            if numbered and entries and not _start_with_ids(entries):
                by_line = True
                entries = [(n, str(n - 1), line) for n, line in lines[: filled[-1][0]]]
        for number, name, text in entries:
            if texts.setdefault(name, text).split() != text.split():
                raise source.error(
                    number,
                    f"The utterance {name!r:.80} already has another reference"
                    f"{' in ' + names[-1] if names else ''}. Only one can be used.",
                )
        names.append(source.name)
    return References(" and ".join(names), texts, by_line)


def _is_trn(source: InputFile, lines: list[tuple[int, str]]) -> bool:
    # Kaldi's text may end in "(laughs)" too, but an id never repeats.
    ids = {match[2] for _, line in lines if (match := _match_trn(line))}
    return plain_path(source.path).suffix.lower() == ".trn" or 2 * len(ids) > len(lines)


def _start_with_ids(entries: list[Entry]) -> bool:
    """Ids have digits and differ. Those that match no list mustn't be taken for first words."""
    ids = {name for _, name, _ in entries if any(map(str.isdecimal, name))}
    return 2 * len(ids) > len({entry[1:] for entry in entries})


def _match_trn(line: str) -> re.Match[str] | None:
    return _TRN.fullmatch(line) if line.rstrip().endswith(")") else None


def _trn_entries(source: InputFile, lines: list[tuple[int, str]]) -> list[Entry]:
    entries = []
    for number, line in lines:
        if line.startswith(_TRN_COMMENT):
            continue
        if not (match := _match_trn(line)):
            raise source.error(number, f"Expected 'words (id)', as in sclite, not {line!r:.60}.")
        if {"{", "/", "}"} <= set(line.split()):
            source.warn_once(number, "Alternatives in braces are counted as ordinary words.")
        entries.append((number, match[2].strip(), match[1]))
    return entries


def _id_and_text(line: str) -> tuple[str, str]:
    name, *rest = line.split(maxsplit=1)
    return name, "".join(rest)
