"""Rows from JSON and from Python's own objects, in the shapes that tools give them."""

from collections.abc import Iterable, Iterator
from typing import Any

from frustrating.corpus.readers import rasa_snips
from frustrating.corpus.readers.json_values import read_values
from frustrating.corpus.readers.record import InputFile, Record, Row
from frustrating.corpus.readers.rows import read_rows
from frustrating.corpus.readers.spans import is_span
from frustrating.corpus.split import part_named

_DEEPEST_WRAPPING = 3


def read_json(source: InputFile) -> Iterator[Record]:
    return read_objects(source, read_values(source))


def read_objects(source: InputFile, values: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    def rows() -> Iterator[Row]:
        for line, value in values:
            if type(value) is dict and "tokens" in value:  # the usual case, which must be quick
                yield line, value
            else:
                yield from ((line, fields) for fields in _sentences(source, line, value, 0))

    return read_rows(source, rows())


def _sentences(source: InputFile, line: int, value: Any, depth: int) -> Iterator[dict[str, Any]]:
    """The fields of each sentence in a value."""
    match value:
        case None:
            source.pass_over("null item")
        case {"paragraphs": [{"sentences": [{"tokens": [dict(), *_]}, *_]}, *_]}:
            raise source.error(
                line,
                "This is spaCy v2's JSON, which can't be read. Use the file that it was converted "
                "from, or write each doc's text with its entities as [start, end, label].",
            )
        case {"rasa_nlu_data": dict(data)}:
            yield from rasa_snips.read_rasa_json(source, line, data)
        case {"intents": dict(), "entities": dict()}:
            yield from rasa_snips.read_snips_json(source, line, value)
        case {"data": list(chunks)} if rasa_snips.are_chunks(chunks, depth > 0):
            yield {k: v for k, v in value.items() if k != "data"} | rasa_snips.join_chunks(chunks)
        case {"data": dict(data)} if {"annotations", "completions", "id"} & value.keys():
            yield from _label_studio_task(source, line, value, data)
        case dict() if depth < _DEEPEST_WRAPPING and (lists := _wrapped_lists(source, value)):
            roles = source.roles(value)
            for name, items in lists.items():
                shared = {field: value[field] for field in (roles.domain, roles.part) if field}
                if part_named(name):
                    shared["split"] = name
                elif rasa_snips.is_utterance(items[0]) and name not in ("data", "utterances"):
                    shared["domain"] = name
                elif len(lists) > 1:
                    shared["intent"] = name
                for item in items:
                    for fields in _sentences(source, line, item, depth + 1):
                        yield shared | fields
        case dict() if value:
            yield value
        case [str(text), dict(annotations)]:  # spaCy's training data
            yield {"text": text, **annotations}
        case [list(tokens), list(tags)]:
            yield {"tokens": tokens, "tags": tags}
        case str() if not source.labelled:
            yield {"text": value}
        case [str(), *_] if not source.labelled and depth == 0:
            are_texts = any(" " in str(item) for item in value)
            yield from [{"text": item} for item in value] if are_texts else [{"tokens": value}]
        case _:
            raise source.error(
                line, f'Expected an object like {{"tokens": [], "tags": []}}, not {value!r:.60}.'
            )


def _wrapped_lists(source: InputFile, value: dict[str, Any]) -> dict[str, list[Any]]:
    """The lists of sentences in an object that isn't one itself: `{"train": [...], ...}`."""
    roles = source.roles(value)
    if roles.tokens or any(isinstance(value[name], str | None) for name in roles.text):
        return {}
    firsts: dict[str, Any] = {}
    for name, items in value.items():
        first = next(filter(None, items), None) if isinstance(items, list) else None
        is_pair = isinstance(first, list) and len(first) == 2
        if is_pair or (isinstance(first, dict) and not is_span(first)):
            firsts[name] = first
    # Beside the sentences there may be a list of labels or the like.
    with_words = [
        name
        for name, first in firsts.items()
        if isinstance(first, list) or source.roles(first).words
    ]
    return {name: value[name] for name in with_words or firsts}


def _label_studio_task(
    source: InputFile, line: int, task: dict[str, Any], data: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """A task of the full export. Predictions and drafts are not annotation."""
    roles = source.roles(data)
    if not roles.words and len(data) == 1 and not source.options.named_fields:
        data = {"text": next(iter(data.values()))}  # a project may call it anything
    if not source.labelled:
        yield {"id": task.get("id"), **data}
        return
    try:
        given = task.get("annotations") or task.get("completions") or []
        done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
        done = [each for each in done if each.get("ground_truth")] or done
        spans = [
            # Other results are choices, relations and notes.
            [
                item["value"]
                for item in each["result"]
                if item.get("type", "labels").endswith("labels")
            ]
            for each in done
        ]
    except LookupError, TypeError, AttributeError:
        raise source.error(
            line, "Expected Label Studio's 'annotations', each with a 'result' list of values."
        ) from None
    if not spans:
        source.pass_over("unannotated task")
        return
    if any(sorted(map(str, each)) != sorted(map(str, spans[-1])) for each in spans):
        source.warn_once(
            line,
            "Where a task's annotations differ, the last is taken. "
            "Mark another as the ground truth to have that one.",
        )
    # The imported data may have labels of its own, which the annotators were there to correct.
    yield {name: data[name] for name in data if name not in roles.annotations} | {
        "spans": spans[-1]
    }
