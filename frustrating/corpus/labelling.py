"""Raw text with spans in characters, turned into tokens with tags."""

from bisect import bisect_left
from itertools import pairwise

from frustrating.corpus.readers.record import CharacterSpan, Record
from frustrating.corpus.tokenizers import CHARACTER, Offsets, Tokenizer


def tag_text(record: Record, tokenizer: Tokenizer) -> tuple[list[str], list[str], list[int]]:
    """The tokens, their BIO tags, and the offsets at which a span cut a word.

    The text is split without a look at the spans, or the tokens would give the labels away.
    """
    text = record.text or ""
    spans = _checked_spans(record, text)
    whole = tokenizer.offsets(text)
    offsets = _cut(text, whole, sorted({edge for span in spans for edge in span[:2]}))
    starts = [start for start, _ in offsets]
    tags = ["O"] * len(offsets)
    for span in spans:
        first, last = bisect_left(starts, span.start), bisect_left(starts, span.end)
        if first == last:
            raise record.error(f"The {span.slot!r} span {span.start}-{span.end} holds no word.")
        slot = span.slot.strip()
        tags[first:last] = [f"B-{slot}"] + [f"I-{slot}"] * (last - first - 1)
    uncut = {start for start, _ in whole}
    cuts = [start for start in starts if start not in uncut]
    return [text[start:end] for start, end in offsets], tags, cuts


def _checked_spans(record: Record, text: str) -> list[CharacterSpan]:
    spans = sorted({span._replace(quoted=None) for span in record.spans or ()})
    for start, end, slot, _ in spans:
        if not 0 <= start <= end <= len(text):
            raise record.error(
                f"The {slot!r} span {start}-{end} isn't within the text's {len(text)} characters."
            )
        if not slot.strip():
            raise record.error(f"The span {start}-{end} has no label.")
    for left, right in pairwise(spans):
        if text[right.start : left.end].strip():
            raise record.error(
                f"The spans {text[left.start : left.end]!r:.40} ({left.slot}) and "
                f"{text[right.start : right.end]!r:.40} ({right.slot}) overlap. "
                "A token can be in only one: remove the other."
            )
    return spans


def _cut(text: str, offsets: Offsets, edges: list[int]) -> Offsets:
    """Split tokens at the edges. An edge between a letter and its accent moves past the accent."""
    result: Offsets = []
    edge = 0
    for start, end in offsets:
        while edge < len(edges) and edges[edge] <= start:
            edge += 1
        if edge < len(edges) and edges[edge] < end:
            for character in CHARACTER.finditer(text, start, end):
                if edge < len(edges) and edges[edge] <= character.start():
                    result.append((start, character.start()))
                    start = character.start()
                    edge = bisect_left(edges, start + 1)
        result.append((start, end))
    return result
