"""Rasa's NLU data in YAML, Markdown or JSON. Intents are domains, and lookup tables gazetteers."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from frustrating.corpus.readers.fields import new_record
from frustrating.corpus.readers.lines import read_lines
from frustrating.corpus.readers.markup import read_markup
from frustrating.corpus.readers.record import InputFile, Lines, Record
from frustrating.corpus.readers.yaml_nodes import is_mapping, line_of, mapping, sequence, string

if TYPE_CHECKING:
    from yaml import Node

HEADING = re.compile(r"##\s*(intent|synonym|regex|lookup)\s*:(.*)")
SECTIONS = frozenset(
    {"nlu", "stories", "rules", "responses", "flows", "intents", "slots", "forms", "actions"}
    | {"entities", "test_cases", "language", "pipeline", "policies", "rest", "action_endpoint"}
)
"""The top-level keys of a project's files. Only `nlu` holds sentences."""

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BULLET = re.compile(r"\s*[-*+]\s*(.*)")


def intent_record(source: InputFile, line: int, intent: str) -> Record:
    record = new_record(source, line, {"intent": intent})
    record.domain = record.domain or record.intent  # however the files are named
    return record


def read_markdown(source: InputFile) -> Iterator[Record]:
    text = "\n".join(line for _, line in source.lines)
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    kind = name = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        bullet = _BULLET.fullmatch(line)
        if line.startswith("#"):
            heading = HEADING.fullmatch(line)
            if heading or line.startswith("## "):  # any other such heading starts a story
                kind, name = (heading[1], heading[2].strip()) if heading else ("", "")
        elif kind == "intent" and bullet:
            yield from _example(source, number, name, bullet[1])
        elif kind == "intent" and line:
            _warn_of_no_bullet(source, number)
        elif kind == "lookup" and line:
            source.add_gazetteer(name, [bullet[1]] if bullet else _listed_in(source, number, line))


def yaml_examples(source: InputFile, document: dict[str, "Node"]) -> Iterator[Record]:
    for node in sequence(source, document.get("nlu")):
        block = mapping(source, node)
        if "intent" in block:
            for line, text in _examples(source, block.get("examples")):
                yield from _example(source, line, string(source, block["intent"]), text)
        elif "lookup" in block:
            entries = (text for _, text in _examples(source, block.get("examples")))
            source.add_gazetteer(string(source, block["lookup"]), entries)
        elif not {"synonym", "regex"} & block.keys():
            raise source.error(line_of(node), "Expected an intent, lookup, synonym or regex.")


def json_examples(source: InputFile, line: int, data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        for table in data.get("lookup_tables") or ():
            entries = table["elements"]
            if isinstance(entries, str):
                entries = _listed_in(source, line, entries)
            source.add_gazetteer(table["name"], entries)
        for name in ("common_examples", "entity_examples"):
            for example in data.get(name) or ():
                yield {"domain": example.get("intent"), "entities": [], **example}
    except (LookupError, TypeError, AttributeError):
        raise source.error(line, "Expected Rasa's 'common_examples' and 'lookup_tables'.") from None


def _examples(source: InputFile, node: "Node | None") -> Lines:
    """A block of text with an example after each dash, or a list of `text` with its metadata."""
    if node is None or not isinstance(node.value, str):
        for item in sequence(source, node):
            text = mapping(source, item).get("text", item) if is_mapping(item) else item
            yield line_of(item), string(source, text)
        return
    if node.value.strip() and getattr(node, "style", None) not in ("|", '"'):
        raise source.error(line_of(node), "Write 'examples: |', so that each line is one example.")
    for number, line in enumerate(node.value.split("\n"), line_of(node) + 1):
        if (line := line.strip()).startswith("-"):
            yield number, line[1:]
        elif line and not line.startswith("#"):
            _warn_of_no_bullet(source, number)


def _example(source: InputFile, line: int, intent: str, text: str) -> Iterator[Record]:
    if text.strip():
        record = intent_record(source, line, intent)
        read_markup(source, record, text.strip())
        yield record


def _warn_of_no_bullet(source: InputFile, line: int) -> None:
    source.warn_once(line, "Lines that don't start with '- ' are left out, as Rasa leaves them.")


def _listed_in(source: InputFile, line: int, name: str) -> list[str]:
    """A lookup table may be a file, named from the project's folder. Only one inside it is read."""
    for folder in source.path.resolve().parents[:3]:
        path = (folder / name).resolve()
        if path.suffix == ".txt" and path.is_relative_to(folder) and path.is_file():
            return [entry for _, entry in read_lines(path, source.options.encoding)]
    source.warn_once(line, f"The lookup table {name!r:.80} is not a .txt file of this project.")
    return []
