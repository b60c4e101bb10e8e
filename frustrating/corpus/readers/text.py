"""A sentence a line: plain, or with inline slots."""

import re
from collections.abc import Iterator

from frustrating.corpus.readers.fields import new_record, roles_of
from frustrating.corpus.readers.markup import read_markup
from frustrating.corpus.readers.record import Record, Source

_RASA_HEADING = re.compile(r"(?:##|-)\s*(intent|synonym|regex|lookup)\s*:\s*+([^#]*+).*")


def read_text(source: Source) -> Iterator[Record]:
    for number, line in source.lines:
        if source.labelled and line.strip():
            raise source.error(
                number,
                "This looks like plain text, with no tags or slots to learn from. "
                "If it isn't, name its format with --format.",
            )
        if not source.labelled:
            yield Record(source.name, number, text=line)


def read_inline(source: Source) -> Iterator[Record]:
    for number, line in source.lines:
        if line.strip() or not source.labelled:
            yield _marked_record(source, number, line, {})


def read_rasa(source: Source) -> Iterator[Record]:
    """Rasa's training data, in YAML or Markdown: bulleted examples under each intent."""
    intent = None
    for number, line in source.lines:
        content = line.strip()
        if heading := _RASA_HEADING.fullmatch(content):
            intent = heading[2].strip("\"' \t") if heading[1] == "intent" else None
        elif line[:1].isalpha():  # another section of the YAML file
            intent = None
        elif intent and content.startswith("- text: |"):
            raise source.error(number, "Write each example on one line, after '- '.")
        elif intent and content[:2] in ("- ", "* ", "+ "):
            yield _marked_record(source, number, content[2:], {"intent": intent})


def _marked_record(source: Source, number: int, line: str, fields: dict[str, str]) -> Record:
    record = new_record(source, number, fields, roles_of(tuple(fields), source.domain_field))
    read_markup(source, record, line)
    return record
