"""The chosen hypotheses, as lines for the tool that reads them next."""

import json
from collections.abc import Callable

from frustrating.errors import DataError


def _json(name: str | int, text: str) -> str:
    return json.dumps({"id": name, "text": text}, ensure_ascii=False)


def _trn(name: str | int, text: str) -> str:
    return f"{text} ({_checked(name, 'trn', '()')})".lstrip()


def _kaldi(name: str | int, text: str) -> str:
    return f"{_checked(name, 'kaldi')} {text}".rstrip()


def _checked(name: str | int, format: str, forbidden: str = "") -> str:
    if str(name).split() != [str(name)] or set(str(name)) & set(forbidden):
        raise DataError(f"The id {name!r:.80} can't be written as {format}. Use --to jsonl.")
    return str(name)


WRITERS: dict[str, Callable[[str | int, str], str]] = {
    "jsonl": _json,
    "trn": _trn,
    "kaldi": _kaldi,
    "text": lambda name, text: text,
}
