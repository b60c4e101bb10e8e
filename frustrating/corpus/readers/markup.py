"""Slots written inside the text: `[time : nine am]`, `[nine am](time)`, or Snips's way round."""

import json
import re
from collections.abc import Callable, Iterable

from frustrating.corpus.readers.fields import mostly
from frustrating.corpus.readers.record import CharacterSpan, InputFile, Record
from frustrating.corpus.readers.spans import only_label, with_role

_SLOT = re.compile(
    r"""\[(?P<value>[^][]++)\](?:
            \((?![./\#]|www\.)(?P<slot>[^():]++)  # not a link's address
              (?::(?!//)[^()]*+)?\)  # Rasa may add a synonym: (city:NYC)
          | (?P<entities>\{[^{}]*+\}|\[\s*+\{[^][]*+\])
        )
      | \[\s*+(?P<label>[^\W\d][^][:\s]*+(?:\ [^][:\s]++){0,3}+)\s*+:(?!//)(?P<words>[^][]*+)\]""",
    re.VERBOSE,
)
_SNIPS_SLOT = re.compile(r"\[(?P<slot>[^][:]++)(?::[^][]*+)?\]\((?P<value>[^()]*+)\)")
_SNIPS_SLOT_AND_TYPE = re.compile(r"[^\W\d]\w*+:[^\W\d][\w/]*+")
_BROKEN_SLOT = re.compile(r"\[[^\W\d]\w*+ : |\]\([^\W\d]\w*+(?![:.])|\]\{\s*\"entity")

MarkupReader = Callable[[InputFile, Record, str], None]
"""Gives the record the text without its markup, and the spans if there are any."""


def has_markup(text: str) -> bool:
    return "[" in text and _SLOT.search(text) is not None


def choose_markup(source: InputFile, line: int, texts: Iterable[str]) -> MarkupReader:
    """Snips's `[slot:type](value)` would pass for `[value](slot)`, so the file must show which."""
    found = [match for text in texts for match in _SLOT.finditer(text) if match["slot"]]
    typed = [_SNIPS_SLOT_AND_TYPE.fullmatch(match["value"]) for match in found]
    if mostly(typed, 0.2):  # only a slot's first use needs its type
        source.take("spans", ["[slot:type](value)"])
        return read_snips_markup
    values, slots = ({match[group] for match in found} for group in ("value", "slot"))
    if any(typed) or len(slots) > max(2 * len(values), 3):
        source.warn_once(line, "Markup is read as [value](slot), but some of it looks reversed.")
    return read_markup


def read_markup(source: InputFile, record: Record, marked: str) -> None:
    def read(match: re.Match[str]) -> tuple[str, str]:
        if match["label"]:
            return match["words"].strip(), match["label"]
        return match["value"], match["slot"] or _rasa_slot(record, match["entities"])

    _unmark(source, record, marked, _SLOT, read)


def read_snips_markup(source: InputFile, record: Record, marked: str) -> None:
    _unmark(source, record, marked, _SNIPS_SLOT, lambda match: (match["value"], match["slot"]))


def _rasa_slot(record: Record, annotation: str) -> str:
    try:
        entities = json.loads(annotation)
        slots = [
            with_role(entity["entity"], entity.get("role"))
            for entity in (entities if isinstance(entities, list) else [entities])
        ]
    except ValueError, LookupError, TypeError, RecursionError:
        raise record.error(
            f'Expected JSON like {{"entity": "city"}} after a value, not {annotation!r:.60}.'
        ) from None
    return str(only_label(record, slots))


def _unmark(
    source: InputFile,
    record: Record,
    marked: str,
    pattern: re.Pattern[str],
    value_and_slot: Callable[[re.Match[str]], tuple[str, str]],
) -> None:
    parts, spans, length, done = [], [], 0, 0
    for match in pattern.finditer(marked):
        value, slot = value_and_slot(match)
        parts += [marked[done : match.start()], value]
        start = length + match.start() - done
        length, done = start + len(value), match.end()
        spans.append(CharacterSpan(start, length, slot))
    record.text = "".join([*parts, marked[done:]])
    record.spans = spans or None
    if source.labelled and ("[" in record.text or "]" in record.text):
        advice = "Write a slot as [time : nine am] or [nine am](time)."
        if broken := _BROKEN_SLOT.search(record.text):
            shown = record.text[broken.start() :][:40]
            raise record.error(f"The slot at {shown!r} is unclosed or nested. {advice}")
        source.warn_once(record.line, f"Brackets that mark no slot are read as words. {advice}")
