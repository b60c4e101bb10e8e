"""Tagging the records of a file or a pipe, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN, code_columns
from frustrating.corpus.readers.record import Record
from frustrating.corpus.tokenizers import Offsets
from frustrating.errors import DataError
from frustrating.features.sources import Words
from frustrating.model.decoding import Analysis, SentenceError
from frustrating.model.model import Model, Span, spans_in_text

_BATCH_TOKENS = 50_000


class Input(NamedTuple):
    record: Record
    domain: str | None
    text: str
    tokens: list[str]
    offsets: Offsets


class Extras(NamedTuple):
    """What to report besides the best tags."""

    confidence: bool = False
    marginals: bool = False
    n_best: int | None = None


class Tagged(NamedTuple):
    sentence: Input
    analysis: Analysis

    def spans(self, confidence: bool) -> list[Span]:
        return spans_in_text(self.analysis, self.sentence.text, self.sentence.offsets, confidence)

    def to_dict(self, extras: Extras) -> dict[str, Any]:
        """The input's own fields, then ours. One that we would replace is kept as input_NAME."""
        (record, domain, text, tokens, _), analysis = self
        found: dict[str, Any] = {} if domain is None else {"domain": domain}
        found |= {"text": text, "tokens": tokens, "tags": analysis.tags}
        found["spans"] = [span.to_dict() for span in self.spans(extras.confidence)]
        if extras.confidence:
            found["confidence"] = analysis.n_best(1)[0][1]
        if extras.marginals:
            found["marginals"] = analysis.marginals()
        if extras.n_best is not None:
            paths = analysis.n_best(extras.n_best)
            found["n_best"] = [{"tags": tags, "probability": chance} for tags, chance in paths]
        own = dict(record.fields)
        for name, values in ({"tags": record.tags or []} | record.columns).items():
            if values and values not in own.values():  # from a file that has a row a token
                own.setdefault(name, values)
        for name in found:
            if name in own and (name in ("tags", "spans") or own[name] != found[name]):
                kept = f"input_{name}"
                while kept in own:
                    kept = f"input_{kept}"
                own[kept] = own[name]
        return own | found


def tag_records(
    model: Model,
    records: Iterable[Record],
    domain: str | None = None,
    more_is_ready: Callable[[], bool] = lambda: True,
    jobs: int | None = None,
) -> Iterator[list[Tagged]]:
    """Batches of results, in order. A bad record stops it, after all that came before."""
    batch: list[Input] = []
    size = 0
    try:
        for record in records:
            batch.append(_split(model, record, domain or record.domain))
            size += 1 + len(batch[-1].tokens)
            if size >= _BATCH_TOKENS or not more_is_ready():
                full, batch, size = batch, [], 0
                yield from _tag_batch(model, full, jobs)
    except DataError:
        yield from _tag_batch(model, batch, jobs)
        raise
    yield from _tag_batch(model, batch, jobs)


def _split(model: Model, record: Record, domain: str | None) -> Input:
    text, tokens = record.text, record.tokens
    if tokens is not None:
        offsets = None if text is None else _find_tokens(tokens, text)
        if text is None or offsets is None:
            text = " ".join(tokens)
            offsets = _find_tokens(tokens, text)
        return Input(record, domain, text, tokens, offsets or [])
    text = text or ""
    try:
        offsets = model.split(text, domain) if text.strip() else []
    except SentenceError as error:
        raise _located(record, error) from None
    return Input(record, domain, text, [text[start:end] for start, end in offsets], offsets)


def _find_tokens(tokens: list[str], text: str) -> Offsets | None:
    offsets, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return None
        end = start + len(token)
        offsets.append((start, end))
    return offsets


def _tag_batch(model: Model, batch: list[Input], jobs: int | None) -> Iterator[list[Tagged]]:
    try:
        analyses = _analyse(model, batch, jobs) if batch else []
    except DataError as error:
        if len(batch) == 1:
            raise _located(batch[0].record, error) from None
        # Halving finds the first bad record, and tags all before it.
        yield from _tag_batch(model, batch[: len(batch) // 2], jobs)
        yield from _tag_batch(model, batch[len(batch) // 2 :], jobs)
    else:
        yield list(map(Tagged, batch, analyses))


def _analyse(model: Model, batch: list[Input], jobs: int | None) -> list[Analysis]:
    tokens = Column.of([sentence.tokens for sentence in batch], "tokens")
    columns = {
        name: [sentence.record.columns.get(name, []) for sentence in batch]
        for name in model.submodels[0].encoder.columns
        if all(name in sentence.record.columns or not sentence.tokens for sentence in batch)
    }
    pins = [sentence.record.fields.get("pinned") for sentence in batch]
    pinned = (
        [own or [None] * len(s.tokens) for own, s in zip(pins, batch, strict=True)]
        if any(pins)
        else None
    )
    # An empty line has nothing to tag, so any domain will do for it.
    domains = [(s.domain or DEFAULT_DOMAIN) if s.tokens else model.domains[0] for s in batch]
    return model.analyse(Words(tokens, code_columns(columns, tokens)), domains, pinned, jobs)


def _located(record: Record, error: DataError) -> DataError:
    error = error.alone() if isinstance(error, SentenceError) else error
    return record.error(str(error)) if record.line else error
