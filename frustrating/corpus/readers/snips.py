"""Snips NLU's data, in YAML or JSON. Intents are domains, and entities' values gazetteers."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from frustrating.corpus.readers.markup import read_snips_markup
from frustrating.corpus.readers.rasa import intent_record
from frustrating.corpus.readers.record import InputFile, Record
from frustrating.corpus.readers.yaml_nodes import line_of, sequence, string

if TYPE_CHECKING:
    from yaml import Node

_SLOT_WITHOUT_VALUE = re.compile(r"\[[^][]++\](?!\()")


def yaml_examples(source: InputFile, document: dict[str, "Node"]) -> Iterator[Record]:
    name = string(source, document["name"])
    for node in sequence(source, document.get("values")):
        spellings = [node] if isinstance(node.value, str) else sequence(source, node)
        source.add_gazetteer(name, (string(source, each) for each in spellings))
    for node in sequence(source, document.get("utterances")):
        line, text = line_of(node), string(source, node).strip()
        if _SLOT_WITHOUT_VALUE.search(text):
            source.pass_over("unfilled utterance")
            source.warn_once(
                line,
                "Utterances with a slot that has no value are left out. "
                "Write [slot](value), or run snips-nlu generate-dataset to fill them in.",
            )
        else:
            record = intent_record(source, line, name)
            read_snips_markup(source, record, text)
            yield record


def json_examples(
    source: InputFile, line: int, dataset: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    try:
        for name, entity in dataset["entities"].items():
            for item in entity.get("data", ()):
                source.add_gazetteer(name, [item["value"], *item.get("synonyms", ())])
        for name, intent in dataset["intents"].items():
            for utterance in intent["utterances"]:
                yield {"domain": name, **join_chunks(utterance["data"])}
    except (LookupError, TypeError, AttributeError):
        raise source.error(
            line, "Expected Snips's 'intents' with 'utterances', and 'entities' with 'data'."
        ) from None


def are_chunks(items: list[Any], expected: bool) -> bool:
    """Whether the items are the pieces of one utterance, rather than sentences."""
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
