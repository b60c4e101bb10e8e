"""Tagging the records of a file or a pipe, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from frustrating.corpus.corpus import code_columns
from frustrating.corpus.readers.record import Record
from frustrating.corpus.tokenizers import Offsets
from frustrating.errors import DataError
from frustrating.features.sources import Words
from frustrating.model.decoding import Analysis, SentenceError
from frustrating.model.guesser import Guess
from frustrating.model.model import Model, Span, spans_in_text

_BATCH_TOKENS = 50_000


class Extras(NamedTuple):
    """What to report besides the best tags."""

    confidence: bool = False
    marginals: bool = False
    n_best: int | None = None


class Tagged(NamedTuple):
    record: Record
    domain: str | None  # as it was given
    guess: Guess | None
    text: str
    tokens: list[str]
    offsets: Offsets | None  # `None` if the text is just the tokens, with spaces between
    analysis: Analysis

    def spans(self, confidence: bool) -> list[Span]:
        offsets = self.offsets or _find_tokens(self.tokens, self.text) or []
        return spans_in_text(self.analysis, self.text, offsets, confidence)

    def columns(self) -> list[list[str]]:
        """The tokens, the input's tags if it has one for each, and ours."""
        theirs = self.record.tags or self.record.fields.get("tags")
        fits = isinstance(theirs, list) and len(theirs) == len(self.tokens)
        given = [["" if tag is None else str(tag) for tag in theirs or ()]] if fits else []
        return [self.tokens, *given, self.analysis.tags]

    def to_dict(self, extras: Extras) -> dict[str, Any]:
        """The input's own fields, then ours. One that we would replace is kept as input_NAME."""
        record, domain, guess, text, tokens, _, analysis = self
        found: dict[str, Any] = {} if domain is None else {"domain": domain}
        if guess:
            found = {"domain": guess.domain, "domain_confidence": guess.confidence}
        found |= {"text": text, "tokens": tokens, "tags": analysis.tags}
        found["spans"] = [span.to_dict() for span in self.spans(extras.confidence)]
        if extras.confidence:
            found["confidence"] = analysis.probability
        if extras.marginals:
            found["marginals"] = analysis.marginals()
        if extras.n_best is not None:
            paths = analysis.n_best(extras.n_best)
            found["n_best"] = [{"tags": tags, "probability": chance} for tags, chance in paths]
        own = dict(record.fields)
        for name, values in ({"tags": record.tags or []} | record.columns).items():
            if name not in own and values and values not in own.values():
                own[name] = values  # from a file that has a row a token
        for name in found:
            if name in own and (name in ("tags", "spans") or own[name] != found[name]):
                kept = f"input_{name}"
                while kept in own:
                    kept = f"input_{kept}"
                own[kept] = own[name]
        own.update(found)
        return own


def tag_records(
    model: Model,
    records: Iterable[Record],
    domain: str | None = None,
    more_is_ready: Callable[[], bool] = lambda: True,
    jobs: int | None = None,
    unknown: str = "error",
) -> Iterator[list[Tagged]]:
    """Batches of results, in order. A bad record stops it, after all that came before."""

    def tag_batch(batch: list[Record]) -> Iterator[list[Tagged]]:
        try:
            tagged = _tag(model, batch, domain, jobs, unknown) if batch else []
        except DataError as error:
            if len(batch) == 1:
                raise _located(batch[0], error) from None
            # Halving finds the first bad record, and tags all before it.
            yield from tag_batch(batch[: len(batch) // 2])
            yield from tag_batch(batch[len(batch) // 2 :])
        else:
            yield tagged

    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            batch.append(record)
            size += 1 + (len(record.tokens) if record.tokens else len(record.text or "") // 5)
            if size >= _BATCH_TOKENS or not more_is_ready():
                full, batch, size = batch, [], 0
                yield from tag_batch(full)
    except DataError:
        yield from tag_batch(batch)
        raise
    yield from tag_batch(batch)


def _tag(
    model: Model, records: list[Record], domain: str | None, jobs: int | None, unknown: str
) -> list[Tagged]:
    given = [domain or record.domain for record in records]
    sentences = [
        (record.text or "") if record.tokens is None else record.tokens for record in records
    ]
    # An empty line has nothing to tag, so any domain will do for it.
    told = [
        name if (each.strip() if isinstance(each, str) else each) else model.domains[0]
        for name, each in zip(given, sentences, strict=True)
    ]
    choice, tokens, offsets = model.read(sentences, told, unknown, always=True)
    pairs = list(zip(records, tokens, strict=True))
    columns = {
        name: [record.columns.get(name, []) for record in records]
        for name in model.submodels[0].extractor.columns
        if all(name in record.columns or not words for record, words in pairs)
    }
    pinned = None
    if any(record.fields.get("pinned") for record in records):
        pinned = [record.fields.get("pinned") or [None] * len(words) for record, words in pairs]
    analyses = model.analyse(Words(tokens, code_columns(columns, tokens)), choice, pinned, jobs)
    tagged = []
    for number, (record, words) in enumerate(pairs):
        text, own = record.text or "", offsets[number]
        if own is None and (record.text is None or (own := _find_tokens(words, text)) is None):
            text = " ".join(words)
        guess = choice.guesses.get(number)
        tagged.append(Tagged(record, given[number], guess, text, words, own, analyses[number]))
    return tagged


def _find_tokens(tokens: list[str], text: str) -> Offsets | None:
    offsets, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return None
        end = start + len(token)
        offsets.append((start, end))
    return offsets


def _located(record: Record, error: DataError) -> DataError:
    error = error.alone() if isinstance(error, SentenceError) else error
    return record.error(str(error)) if record.line else error
