"""Distillation: more training sentences, labelled by another model."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from frustrating.arrays import Floats, Ints, batches_of, row_of_each
from frustrating.corpus.column import Column, code, joined
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.readers.record import Record
from frustrating.corpus.schemes import Spans, find_spans
from frustrating.errors import DataError, SettingError, listing
from frustrating.features.sources import Words
from frustrating.model.model import Model
from frustrating.model.stream import tag_records
from frustrating.text import counted
from frustrating.training.examples import Job
from frustrating.training.variations import vary
from frustrating.training.words import Variations, WordExamples, folds_of

log = logging.getLogger(__name__)

_TEXT_WEIGHT, _VARIATION_WEIGHT = 0.5, 0.25  # against 1 for a labelled sentence
_VARIATIONS = 8  # of each sentence
_MOST_VARIED_TOKENS = 1_000_000
_BATCH_TOKENS = 50_000


def check_teacher(teacher: Model, corpus: Corpus) -> None:
    if corpus.columns or teacher.submodels[0].extractor.columns:
        raise SettingError("--teacher labels plain text, so neither model can use extra columns.")
    theirs = find_spans(Column.of([teacher.tags], "tags"), teacher.scheme).slots
    ours = find_spans(corpus.tags, corpus.scheme).slots
    if teacher.scheme.has_spans != corpus.scheme.has_spans or not set(ours) & set(theirs):
        raise SettingError("The teacher gives none of this data's labels.")


def with_unlabelled(
    corpus: Corpus, weights: Floats, teacher: Model, records: Iterable[Record], job: Job
) -> tuple[Corpus, Floats]:
    """The corpus and its sentences' weights, then the records as the teacher tags them."""
    tokens, tags, domains, known = [], [], [], set(corpus.domains)
    only = corpus.domains[0] if len(known) == 1 else None
    told, n_foreign = only if only in teacher.domains else None, 0
    for batch in tag_records(teacher, records, told, jobs=job.jobs):
        for each in filter(lambda each: each.tokens, batch):
            domain = only or (each.guess.domain if each.guess else each.domain)
            if domain is None:
                raise DataError("The unlabelled text needs domains: this teacher can't guess them.")
            if domain not in known:
                n_foreign += 1
                continue
            tokens.append(each.tokens)
            tags.append(each.analysis.tags)
            domains.append(domain)
        job.report(f"The teacher has labelled {counted(len(tokens), 'sentence')}", 0, 0)
    if n_foreign:
        log.warning(
            "Passed over %s in domains that the data lacks.",
            counted(n_foreign, "unlabelled sentence"),
        )
    if not tokens:
        raise DataError("The unlabelled text has no sentences to learn from.")
    log.info("The teacher labelled %s.", counted(len(tokens), "sentence"))
    both = replace(
        corpus,
        tokens=joined([corpus.tokens, Column.of(tokens, "tokens")]),
        tags=joined([corpus.tags, _respelt(tags, teacher, corpus)]),
        domains=corpus.domains + domains,
    )
    return both, np.append(weights, np.full(len(tokens), _TEXT_WEIGHT))


def with_variations(groups: list[WordExamples], teacher: Model, job: Job) -> list[WordExamples]:
    """Each group's variations are made from its own sentences."""
    lacking = sorted({name for group in groups for name in group.domains} - {*teacher.domains})
    if lacking and teacher.needs_domain and not teacher.guesser:
        raise SettingError(f"The teacher lacks {listing(lacking)}, and can't guess domains.")
    n_tokens = sum(len(group.corpus.tokens.ids) for group in groups)
    each_gets, varied, done = min(_VARIATIONS, _MOST_VARIED_TOKENS / n_tokens), [], 0
    for group in groups:
        corpus = group.corpus
        originals = (np.arange(0, len(corpus), 1 / each_gets)).astype(int).clip(max=len(corpus) - 1)
        spans = find_spans(corpus.tags, corpus.scheme)
        tokens, tags = (
            vary(corpus.tokens, spans, folds_of(group.lowered()), originals),
            [],
        )
        for batch in batches_of(np.arange(len(tokens)), tokens.starts, _BATCH_TOKENS):
            job.report("The teacher is labelling variations", done, int(each_gets * n_tokens))
            domains = [corpus.domains[number] for number in originals[batch].tolist()]
            words = Words(tokens.take(batch), {})
            tags += teacher.predict(words, domains, jobs=job.jobs, unknown="guess")
            done += len(words.tokens.ids)
        spelt = _respelt(tags, teacher, corpus)
        kept = _within_slots(find_spans(spelt, corpus.scheme), spans, corpus.domains, originals)
        weights = group.weights[originals[kept]] * _VARIATION_WEIGHT
        variations = Variations(originals[kept], tokens.take(kept), spelt.take(kept), weights)
        varied.append(group._replace(variations=variations))
    return varied


def _within_slots(varied: Spans, spans: Spans, domains: list[str], originals: Ints) -> Ints:
    """The variations with no slot that their domain lacks. Made-up text is no evidence of one."""
    _, domain_ids = code(domains)
    has_slot = np.zeros((domain_ids.max() + 1, len(spans.slots) + 2), bool)  # then: new, outside
    has_slot[domain_ids[row_of_each(spans.sentence_starts)], spans.slot_ids] = True
    numbers = {slot: number for number, slot in enumerate(spans.slots)}
    columns = np.array([*(numbers.get(slot, -2) for slot in varied.slots), -1])[varied.slot_ids]
    owners = row_of_each(varied.sentence_starts)
    lacking = ~has_slot[domain_ids[originals[owners]], columns]
    return np.setdiff1d(np.arange(len(originals)), owners[lacking])


def _respelt(tags: list[list[str]], teacher: Model, corpus: Corpus) -> Column:
    return find_spans(Column.of(tags, "tags"), teacher.scheme).spell(corpus.scheme)
