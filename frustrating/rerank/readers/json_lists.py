"""Lists as JSON or dicts: {"id", "domain", "reference", "hypotheses": [{"text", "score"}]}."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from frustrating.corpus.column import Column
from frustrating.corpus.corpus import domain_names
from frustrating.corpus.readers.fields import plain_name, roles_of
from frustrating.corpus.readers.json_values import read_values
from frustrating.corpus.readers.record import InputFile
from frustrating.errors import DataError, listing
from frustrating.options.reading import ReadOptions
from frustrating.rerank.annotation.conllu import Treebank
from frustrating.rerank.lists import ListsBuilder, NBestLists, Utterance

# The names that each field goes by.
_FIELDS = {
    **dict.fromkeys(("id", "utt_id", "utterance_id"), "id"),
    **dict.fromkeys(("reference", "ref"), "reference"),
    **dict.fromkeys(("hypotheses", "hyps", "nbest", "n_best"), "hypotheses"),
    **dict.fromkeys(("text", "hyp", "hypothesis"), "text"),
    **{"score": "score", "conllu": "conllu"},
}
# Numbers that come from the reference would give the answer away, and the rest aren't scores.
_NOT_A_SCORE = re.compile(
    r"(?:^|_)(?:[wcstp]er|err(?:or)?s?|edits?|dist(?:ance)?|sub(?:s|stitutions)?|ins(?:ertions)?"
    r"|del(?:s|etions)?|s?bleu|chrf|acc(?:uracy)?|oracle|correct|gold|ref(?:erence)?|label|target"
    r"|best|speaker|id|index|idx|rank|start|end)(?:_|$)"
)
_DEFAULTS = ReadOptions()
_HYPOTHESIS = '{"text": "call home", "score": -12.5}'


def read_json_lists(source: InputFile) -> Iterator[Utterance]:
    for number, (line, value) in enumerate(read_values(source)):
        yield _utterance_of(value, f"{source.name}:{line}", number, source.options)


def lists_of(
    X: Iterable[Any],
    references: Iterable[Any] | None = None,
    domains: Iterable[Any] | None = None,
    name: str = "X",
) -> NBestLists:
    """The lists that a caller passed. `references` and `domains` overrule the lists' own."""
    if isinstance(X, str | os.PathLike | Mapping) or not isinstance(X, Iterable):
        raise DataError(f"{name} must be N-best lists, as from read_nbest, not {X!r:.60}.")
    if isinstance(X, NBestLists):
        lists = X
    else:
        builder = ListsBuilder(Treebank())
        for number, value in enumerate(X):
            builder.add(_utterance_of(value, f"{name}[{number}]", number))
        lists = builder.build()
    if domains is not None:
        lists = replace(lists, domains=domain_names(domains, len(lists)))
    if references is not None:
        given = _references(lists, references)
        lists = replace(lists, references=given, referenced=np.ones(len(lists), bool))
    return lists


def _references(lists: NBestLists, references: Iterable[Any]) -> Column:
    texts = list(references) if isinstance(references, Iterable) else []
    if isinstance(references, str | Mapping | Set) or len(texts) != len(lists):
        raise DataError(f"y must be a list of {len(lists):,} references, one for each N-best list.")
    for number, (name, text) in enumerate(zip(lists.ids, texts, strict=True)):
        utterance = Utterance(f"y[{number}]", name)
        texts[number] = _text(utterance, text, "reference")
        utterance.check_lengths([texts[number]])
    return Column.of(map(str.split, texts), "y")


def _utterance_of(
    value: Any, place: str, number: int, options: ReadOptions = _DEFAULTS
) -> Utterance:
    """Read an object, or just its list of hypotheses. Without an id, it gets `number`."""
    given = value if isinstance(value, Mapping) else {"hypotheses": value}
    fields, roles = _known_fields(given), roles_of(tuple(map(str, given)), options)
    utterance = Utterance(place, fields.get("id", number))
    if type(utterance.id) not in (str, int):
        utterance.id = _name(utterance, utterance.id, "id")
    if roles.domain and given[roles.domain] is not None:
        utterance.domain = _name(utterance, given[roles.domain], "domain").strip()
    elif options.domain_field:
        raise utterance.error(f"has no field {options.domain_field!r}, only {listing(given)}.")
    utterance.part = given.get(roles.part)
    if "reference" in fields:
        utterance.reference = _text(utterance, fields["reference"], "reference")
    hypotheses = fields.get("hypotheses")
    if not isinstance(hypotheses, list | tuple):
        raise DataError(
            f'{place}: Expected an N-best list like {{"id": "a", "hypotheses": [{_HYPOTHESIS}]}}, '
            f"not {value!r:.60}."
        )
    if not _add_plain_hypotheses(utterance, hypotheses):
        for hypothesis in hypotheses:
            _add_hypothesis(utterance, hypothesis)
    return utterance


def _add_plain_hypotheses(utterance: Utterance, hypotheses: Iterable[Any]) -> bool:
    """A fast path for hypotheses with just a text and a score. Tells whether it applied."""
    try:
        texts = [hypothesis["text"] for hypothesis in hypotheses if len(hypothesis) == 2]
        scores = [hypothesis["score"] for hypothesis in hypotheses]
    except LookupError, TypeError:
        return False
    is_plain = {*map(type, texts)} == {str} and {*map(type, scores)} == {float}
    if not (is_plain and len(texts) == len(scores) and math.isfinite(sum(scores))):
        return False
    utterance.texts, utterance.scores = texts, scores
    return True


def _add_hypothesis(utterance: Utterance, hypothesis: Any) -> None:
    match _known_fields(hypothesis) if isinstance(hypothesis, Mapping) else hypothesis:
        case {"text": text, "score": score, "conllu": conllu}:
            utterance.conllu.append(_text(utterance, conllu, "CoNLL-U", "\n"))
        case {"text": text, "score": score} | [text, score]:
            pass
        case _:
            raise utterance.error(
                f"has the hypothesis {hypothesis!r:.80}. It needs a text and a finite score, "
                f"like {_HYPOTHESIS}."
            )
    utterance.texts.append(_text(utterance, text, "hypothesis"))
    utterance.scores.append(utterance.finite(score))
    utterance.other_scores.append(
        _other_scores(hypothesis) if isinstance(hypothesis, Mapping) else {}
    )


def _other_scores(hypothesis: Mapping[Any, Any]) -> dict[str, float]:
    """Its other numbers, and those in an object like ESPnet's `"scores": {"ctc": -3.1}`."""
    inner = hypothesis.get("scores")
    given = {**hypothesis, **inner} if isinstance(inner, Mapping) else hypothesis
    scores = {}
    for key, name in _score_names(tuple(given)):
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(score := float(given[key])) and not isinstance(given[key], bool):
                scores[name] = score
    return scores


@lru_cache(maxsize=256)
def _score_names(keys: tuple[Any, ...]) -> list[tuple[Any, str]]:
    names = [(key, plain_name(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(key)))) for key in keys]
    return [
        (key, name) for key, name in names if not (name in _FIELDS or _NOT_A_SCORE.search(name))
    ]


def _known_fields(given: Mapping[Any, Any]) -> dict[str, Any]:
    spellings = _spellings(tuple(given))
    return {field: given[key] for field, key in spellings.items() if given[key] is not None}


@lru_cache(maxsize=256)
def _spellings(keys: tuple[Any, ...]) -> dict[str, Any]:
    plain = {plain_name(str(key)): key for key in keys}
    return {field: plain[name] for name, field in reversed(_FIELDS.items()) if name in plain}


def _text(utterance: Utterance, value: Any, what: str, separator: str = " ") -> str:
    pieces = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(piece, str) for piece in pieces):
        raise utterance.error(f"has the {what} {value!r:.60}, which is not a string.")
    return separator.join(pieces)


def _name(utterance: Utterance, value: object, what: str) -> str:
    if not isinstance(value, str | Integral):
        raise utterance.error(f"has the {what} {value!r:.60}, which is not a name or an integer.")
    return str(value)
