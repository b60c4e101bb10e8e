"""Rasa's and Snips's data, in YAML, JSON or Markdown.

Intents become domains. Lookup tables and entities' values become gazetteers.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from frustrating.corpus.readers.lines import read_lines
from frustrating.corpus.readers.markup import read_markup, read_snips_markup
from frustrating.corpus.readers.record import InputFile, Lines, Record

if TYPE_CHECKING:
    from yaml import Node

RASA_HEADING = re.compile(r"\s*##\s*(intent|synonym|regex|lookup)\s*:(.*)")
_RASA_SECTIONS = frozenset(
    {"nlu", "stories", "rules", "responses", "flows", "intents", "slots", "forms", "actions"}
    | {"entities", "test_cases", "language", "pipeline", "policies", "rest", "action_endpoint"}
)
"""The top-level keys of a Rasa project's files. Only `nlu` holds sentences."""

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NO_BULLET = "Lines that don't start with '- ' are left out, as Rasa leaves them."
_BULLET = re.compile(r"\s*[-*+]\s*(.*)")
_SLOT_WITHOUT_VALUE = re.compile(r"\[[^][]++\](?!\()")


def _intent_record(source: InputFile, line: int, intent: str) -> Record:
    record = source.record(line, {"intent": intent})
    record.domain = record.domain or record.intent  # however the files are named
    return record


def read_rasa_markdown(source: InputFile) -> Iterator[Record]:
    text = "\n".join(line for _, line in source.lines)
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    kind = name = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        bullet = _BULLET.fullmatch(line)
        if line.startswith("#"):
            heading = RASA_HEADING.fullmatch(line)
            if heading or line.startswith("## "):  # any other such heading starts a story
                kind, name = (heading[1], heading[2].strip()) if heading else ("", "")
        elif kind == "intent" and bullet:
            yield from _rasa_record(source, number, name, bullet[1])
        elif kind == "intent" and line:
            source.warn_once(number, _NO_BULLET)
        elif kind == "lookup" and line:
            source.add_gazetteer(name, [bullet[1]] if bullet else _listed_in(source, number, line))


def read_yaml(source: InputFile) -> Iterator[Record]:
    """A project's other YAML files, such as its stories, give nothing."""
    for node in _read_documents(source):
        document = _mapping(source, node) if _is_mapping(node) else {}
        if "name" in document and {"utterances", "values"} & document.keys():
            source.reading.formats[source.name] = "snips"
            yield from _snips_yaml(source, document)
        elif document.keys() & _RASA_SECTIONS:
            yield from _rasa_yaml(source, document)
        elif node.value:
            source.warn_once(_line_of(node), "This YAML is not Rasa's or Snips's, and is left out.")


def _rasa_yaml(source: InputFile, document: dict[str, Node]) -> Iterator[Record]:
    for node in _sequence(source, document.get("nlu")):
        block = _mapping(source, node)
        if "intent" in block:
            for line, text in _rasa_examples(source, block.get("examples")):
                yield from _rasa_record(source, line, _string(source, block["intent"]), text)
        elif "lookup" in block:
            entries = (text for _, text in _rasa_examples(source, block.get("examples")))
            source.add_gazetteer(_string(source, block["lookup"]), entries)
        elif not {"synonym", "regex"} & block.keys():
            raise source.error(_line_of(node), "Expected an intent, lookup, synonym or regex.")


def read_rasa_json(source: InputFile, line: int, data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        for table in data.get("lookup_tables") or ():
            entries = table["elements"]
            if isinstance(entries, str):
                entries = _listed_in(source, line, entries)
            source.add_gazetteer(table["name"], entries)
        for name in ("common_examples", "entity_examples"):
            for example in data.get(name) or ():
                yield {"domain": example.get("intent"), "entities": [], **example}
    except LookupError, TypeError, AttributeError:
        raise source.error(line, "Expected Rasa's 'common_examples' and 'lookup_tables'.") from None


def _rasa_examples(source: InputFile, node: Node | None) -> Lines:
    """A block of text with an example after each dash, or a list of `text` with its metadata."""
    if node is None or not isinstance(node.value, str):
        for item in _sequence(source, node):
            text = _mapping(source, item).get("text", item) if _is_mapping(item) else item
            yield _line_of(item), _string(source, text)
        return
    if node.value.strip() and getattr(node, "style", None) not in ("|", '"'):
        raise source.error(_line_of(node), "Write 'examples: |', so that each line is one example.")
    for number, line in enumerate(node.value.split("\n"), _line_of(node) + 1):
        if (line := line.strip()).startswith("-"):
            yield number, line[1:]
        elif line and not line.startswith("#"):
            source.warn_once(number, _NO_BULLET)


def _rasa_record(source: InputFile, line: int, intent: str, text: str) -> Iterator[Record]:
    if text.strip():
        record = _intent_record(source, line, intent)
        read_markup(source, record, text.strip())
        yield record


def _listed_in(source: InputFile, line: int, name: str) -> list[str]:
    """The entries of a lookup table that is a file's name. It must be inside the project."""
    for folder in source.path.resolve().parents[:3]:
        path = (folder / name).resolve()
        if path.suffix == ".txt" and path.is_relative_to(folder) and path.is_file():
            return [entry for _, entry in read_lines(path, source.options.encoding)]
    source.warn_once(line, f"The lookup table {name!r:.80} is not a .txt file of this project.")
    return []


def _snips_yaml(source: InputFile, document: dict[str, Node]) -> Iterator[Record]:
    name = _string(source, document["name"])
    for node in _sequence(source, document.get("values")):
        spellings = [node] if isinstance(node.value, str) else _sequence(source, node)
        source.add_gazetteer(name, (_string(source, each) for each in spellings))
    for node in _sequence(source, document.get("utterances")):
        line, text = _line_of(node), _string(source, node).strip()
        if _SLOT_WITHOUT_VALUE.search(text):
            source.pass_over("unfilled utterance")
            source.warn_once(
                line,
                "Utterances with a slot that has no value are left out. "
                "Write [slot](value), or run snips-nlu generate-dataset to fill them in.",
            )
        else:
            record = _intent_record(source, line, name)
            read_snips_markup(source, record, text)
            yield record


def read_snips_json(
    source: InputFile, line: int, dataset: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    try:
        for name, entity in dataset["entities"].items():
            for item in entity.get("data", ()):
                source.add_gazetteer(name, [item["value"], *item.get("synonyms", ())])
        for name, intent in dataset["intents"].items():
            for utterance in intent["utterances"]:
                yield {"domain": name, **join_chunks(utterance["data"])}
    except LookupError, TypeError, AttributeError:
        raise source.error(
            line, "Expected Snips's 'intents' with 'utterances', and 'entities' with 'data'."
        ) from None


def are_chunks(items: list[Any], expected: bool) -> bool:
    """Whether the items are the pieces of one Snips utterance, rather than sentences. Unless
    pieces are `expected`, one must have a slot."""
    pieces = all(
        isinstance(item, dict)
        and isinstance(item.get("text"), str)
        and item.keys() <= {"text", "entity", "slot_name"}
        for item in items
    )
    return bool(items) and pieces and (expected or any(len(item) > 1 for item in items))


def is_utterance(item: Any) -> bool:
    chunks = item.get("data") if isinstance(item, dict) else None
    return isinstance(chunks, list) and are_chunks(chunks, True)


def join_chunks(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    text, spans = "", []
    for chunk in chunks:
        if slot := chunk.get("slot_name") or chunk.get("entity"):
            span = {"start": len(text), "end": len(text + chunk["text"]), "label": slot}
            spans.append(span | {"text": chunk["text"]})
        text += chunk["text"]
    return {"text": text, "spans": spans}


def _read_documents(source: InputFile) -> list[Node]:
    """As the safe loader's nodes, which know their lines and keep `no` and `1.0` as strings."""
    import yaml

    text = "".join(f"{line}\n" for _, line in source.lines)
    try:
        return list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, error.reason
    except RecursionError:
        line, problem = 1, "it is too deeply nested"
    raise source.error(line, f"This is not valid YAML: {problem}.")


def _line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _is_mapping(node: Node) -> bool:
    return node.tag.endswith(":map") and isinstance(node.value, list)


def _mapping(source: InputFile, node: Node) -> dict[str, Node]:
    if not _is_mapping(node):
        raise source.error(_line_of(node), "Expected 'name: value' here.")
    entries: dict[str, Node] = {}
    for key, value in node.value:
        if entries.setdefault(_string(source, key), value) is not value:
            raise source.error(_line_of(key), f"{key.value!r} is given twice.")
    return entries


def _sequence(source: InputFile, node: Node | None) -> list[Node]:
    """A key that is absent, or has nothing after it, has no items."""
    if node is None or node.tag.endswith(":null"):
        return []
    if not node.tag.endswith(":seq"):
        raise source.error(_line_of(node), "Expected a list here, with '- ' before each item.")
    return list(node.value)


def _string(source: InputFile, node: Node) -> str:
    if not isinstance(node.value, str):
        raise source.error(_line_of(node), "Expected text here. Put it in quotation marks.")
    return node.value
