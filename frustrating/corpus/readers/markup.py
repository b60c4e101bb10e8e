"""Slots written inside the text: `[time : nine am]` or `[nine am](time)`."""

import re

from frustrating.corpus.readers.record import CharacterSpan, Record

_SLOT = re.compile(
    r"""\[(?P<value>[^][]++)\](?:
            \((?P<slot>[^():/]++)(?::(?!//)[^()]*+)?\)  # Rasa may add a synonym: (city:NYC)
          | \{[^{}]*?"entity"\s*:\s*"(?P<entity>[^"]++)"[^{}]*+\}
        )
      | \[\s*+(?P<label>[^\W\d][^][:\s]*+(?:\ [^][:\s]++){0,3}+)\s*+:(?!//)(?P<words>[^][]*+)\]""",
    re.VERBOSE,
)
_BROKEN_SLOT = re.compile(r"\[[^\W\d]\w*+ : |\]\([^\W\d]\w*+(?!://)|\]\{\s*\"entity")


def has_markup(text: str) -> bool:
    return "[" in text and _SLOT.search(text) is not None


def read_markup(record: Record, marked: str, labelled: bool) -> None:
    """Give the record the text without its markup, and the spans if there are any."""
    parts, spans, length, done = [], [], 0, 0
    for match in _SLOT.finditer(marked):
        value = match["value"] or match["words"].strip()
        slot = match["slot"] or match["entity"] or match["label"]
        parts += [marked[done : match.start()], value]
        start = length + match.start() - done
        length, done = start + len(value), match.end()
        spans.append(CharacterSpan(start, length, slot))
    record.text = "".join([*parts, marked[done:]])
    record.spans = spans or None
    if labelled and (broken := _BROKEN_SLOT.search(record.text)):
        raise record.error(
            f"The slot at {record.text[broken.start() :][:40]!r} is unclosed or nested. "
            "Write it as [time : nine am] or [nine am](time)."
        )
