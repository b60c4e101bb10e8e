"""Slots written inside the text: `[time : nine am]` or `[nine am](time)`."""

import re
from collections.abc import Iterator

from frustrating.corpus.readers.record import CharacterSpan, Record, Source

_SLOT = re.compile(
    r"""\[(?P<value>[^][]++)\](?:
            \((?P<slot>[^():]++)(?::(?!//)[^()]*+)?\)  # Rasa may add a synonym: (city:NYC)
          | \{[^{}]*?"entity"\s*:\s*"(?P<entity>[^"]++)"[^{}]*+\}
        )
      | \[\s*+(?P<label>[^\W\d][^][:\s]*+(?:\ [^][:\s]++){0,3}+)
        (?P<gap>\s*+):(?!//)(?P<words>[^][]*+)\]""",
    re.VERBOSE,
)
_BROKEN_SLOT = re.compile(r"\[[^\W\d]\w*+ : |\]\([^\W\d]\w*+(?!://)|\]\{\s*\"entity")


def _slots(text: str, labelled: bool) -> Iterator[re.Match[str]]:
    # In text to be tagged, "[urgent: call home]" is more likely the user's words than a slot.
    return (match for match in _SLOT.finditer(text) if labelled or match["gap"] != "")


def has_markup(text: str, labelled: bool) -> bool:
    return "[" in text and any(_slots(text, labelled))


def read_markup(source: Source, record: Record, marked: str) -> None:
    """Give the record the text without its markup, and the spans if there are any."""
    parts, spans, length, done = [], [], 0, 0
    for match in _slots(marked, source.labelled):
        value = match["value"] or match["words"].strip()
        slot = match["slot"] or match["entity"] or match["label"]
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
