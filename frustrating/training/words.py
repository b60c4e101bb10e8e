"""A tagger's training sentences: the lexicons learned from them, and their coding."""

import logging
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, row_of_each
from frustrating.clusters.brown import brown_clusters
from frustrating.corpus.column import Column, code, joined
from frustrating.corpus.corpus import Corpus, sentence_numbers
from frustrating.corpus.normalize import lower_case
from frustrating.corpus.schemes import Spans, find_spans
from frustrating.corpus.split import hold_out_sentences
from frustrating.errors import DataError, listing
from frustrating.features import case
from frustrating.features.dense import as_encoded
from frustrating.features.extractor import Extractor
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.normalizer import Normalizer
from frustrating.features.sources import Spelling, Words
from frustrating.features.templates import Templates
from frustrating.features.vocabulary import Vocabulary
from frustrating.training.examples import Coded, SourceModel, choose_views
from frustrating.training.gold import Gold
from frustrating.training.recipe import Recipe
from frustrating.training.small_domains import shared_scale
from frustrating.training.warm_start import renumbered

log = logging.getLogger(__name__)

_FOLDS = 5
_CLUSTERS = 50
_MIN_COUNT = 2  # rarer words get no cluster, just as new words won't


class Variations(NamedTuple):
    """Made-up sentences. They train the weights, but say nothing of which words are common."""

    originals: Ints  # whose domains and folds they share
    tokens: Column
    tags: Column
    weights: Floats


class WordExamples(NamedTuple):
    corpus: Corpus
    weights: Floats
    recipe: Recipe
    variations: Variations | None = None
    source: SourceModel | None = None

    @property
    def domains(self) -> list[str]:
        return self.corpus.domains

    def take(self, sentences: Ints) -> WordExamples:
        corpus, weights = self.corpus.take(sentences), self.weights[sentences]
        return WordExamples(corpus, weights, self.recipe, source=self.source)

    def coded(self) -> Coded:
        corpus, options, source = self.corpus, self.recipe.options, self.source
        spans, language = find_spans(corpus.tags, corpus.scheme), options.language
        earlier: Extractor | None = source.submodel.extractor if source else None
        prior = source.submodel if source and source.is_prior else None
        templates, lowered, folds = self._templates(), self.lowered(), None
        lexicons = (earlier.lexicons if earlier else {}) | self.recipe.lexicons
        if templates.use("cluster") and "cluster" not in lexicons:
            lexicons["cluster"] = brown_clusters(lowered, _CLUSTERS, min_count=_MIN_COUNT)
        if templates.use("seen_as"):
            values, folds = induce_gazetteers(lowered, spans, language)
            is_added = prior and "seen_as" in lexicons
            lexicons["seen_as"] = lexicons["seen_as"].plus(values) if is_added else values

        words, tags, weights, rows, spelling = self._as_read(templates, lowered, folds)
        vocabulary = None if options.paper else Vocabulary.of(lowered)
        normalizer = Normalizer.learn(corpus, spans, vocabulary, options.tokenizer, language)
        normalizer = prior.extractor.normalizer.plus(normalizer) if prior else normalizer
        extractor = Extractor.fit(
            templates.templates, spelling, lexicons, words, normalizer, earlier
        )
        gold = Gold.from_spans(
            tags, corpus.scheme, templates.scheme, prior.space.labels if prior else ()
        )
        domains, views, view_ids = choose_views(
            options.mode, options.labels, gold, corpus.domains, corpus.tokens.lengths
        )
        unseen_scale = shared_scale(0) if options.labels == "auto" else 1.0
        coded = Coded(
            extractor, words, gold, weights, domains, views, view_ids[rows], None, unseen_scale
        )
        return _on_top_of(source, coded) if source else coded

    def _templates(self) -> Templates:
        # The whole corpus has passed the check, but one domain may lack a slot that is named.
        own = self.recipe.templates(self.corpus, lenient=True)
        earlier = self.source.submodel.extractor.templates if self.source else []
        return own._replace(templates=list(dict.fromkeys([*earlier, *own.templates])))

    def _as_read(
        self, templates: Templates, lowered: Column, folds: Ints | None = None
    ) -> tuple[Words, Column, Floats, Ints, Spelling]:
        """The sentences, any caseless copies and any variations, with their tags, their weights and
        their originals' numbers."""
        corpus, options = self.corpus, self.recipe.options
        ignore_case = options.ignore_case or case.has_one_case(corpus.tokens, options.paper)
        spelling = Spelling(
            options.language, ignore_case, templates.adapt_to_case and not ignore_case
        )
        spelling = self.source.submodel.extractor.spelling if self.source else spelling
        adapts = spelling.adapt_to_case
        words, tags, weights = Words(corpus.tokens, corpus.columns), corpus.tags, self.weights
        rows: Ints = np.arange(len(corpus))
        if adapts:
            rows, caseless, factors, common_words = case.with_copies(corpus.tokens, lowered)
            spelling = spelling if self.source else spelling._replace(common_words=common_words)
            words = words.take(rows)._replace(caseless=caseless)
            tags, weights = tags.take(rows), weights[rows] * factors
        if more := self.variations:
            words = words._replace(tokens=joined([words.tokens, more.tokens]))
            if adapts:
                words = words._replace(
                    caseless=np.append(caseless, case.caseless_sentences(more.tokens))
                )
            tags, weights = joined([tags, more.tags]), np.append(weights, more.weights)
            rows = np.append(rows, more.originals)
        words = words._replace(folds=None if folds is None else folds[rows])
        return words, tags, weights, rows, spelling

    def lowered(self) -> Column:
        tokens, language = self.corpus.tokens, self.recipe.options.language
        return tokens.renamed(lower_case(word, language) for word in tokens.types)

    def encode_ahead(self) -> None:
        """Run any encoder now. Threads that asked for vectors in turn would batch the sentences
        differently from run to run, which changes their last digits."""
        if encoder := self.recipe.lexicons.get("encoder"):
            words, *_, spelling = self._as_read(self._templates(), self.lowered())
            encoder.prepare(as_encoded(words, spelling, encoder))

    def set_aside(self, dev: Corpus | None, share: float) -> tuple[WordExamples, Corpus | None]:
        """The sentences to train on, and the part of `dev` that is in their domains.

        If there is none, that `share` of the sentences stands in for it, unless they are too few.
        """
        corpus, domains = self.corpus, set(self.domains)
        if dev is not None:
            dev = dev.in_domains(domains)
            if dev.scheme.has_spans != corpus.scheme.has_spans and len(dev.tags.types) > 1:
                raise DataError(
                    "Of the training and the dev sentences, only one set has span tags."
                )
            if dev:
                return self, dev
            log.warning(
                "Dev has no sentence in %s, so training sentences stand in for it.",
                listing(sorted(domains)),
            )
        try:
            held = hold_out_sentences(corpus.tokens, corpus.domains, 0, share)
        except DataError:
            return self, None
        # A sentence stays if its domain has one of its tags nowhere else.
        owners = row_of_each(corpus.tags.starts)
        pairs = code(corpus.domains)[1][owners] * len(corpus.tags.types) + corpus.tags.ids
        held[owners[~np.isin(pairs, pairs[~held[owners]])]] = False
        return self.take(np.flatnonzero(~held)), corpus.take(np.flatnonzero(held)) or None


def _on_top_of(source: SourceModel, coded: Coded) -> Coded:
    old = source.submodel
    weights = renumbered(old, coded.extractor.numbers_of(old.extractor), coded)
    if not source.is_prior:
        return coded._replace(start=weights)
    prior = weights._replace(values=weights.values * old.space.unseen_scale)
    return coded._replace(prior=prior, gold=coded.gold._replace(scheme=old.space.scheme))


def folds_of(lowered: Column) -> Ints:
    return (sentence_numbers([lowered]) % _FOLDS).astype(np.int32)


def induce_gazetteers(words: Column, spans: Spans, language: str | None) -> tuple[Gazetteers, Ints]:
    """A list of each slot's values, and each sentence's fold.

    Every training span is in its own slot's list, so a model trained on plain matches would trust
    them blindly. A value therefore matches in a fold only if some other fold has it, which is how
    new text meets the lists. Repeats of a sentence share a fold.
    """
    folds = folds_of(words)
    starts, ends, slot_ids = spans.table()
    span_folds = folds[np.searchsorted(words.starts, starts, side="right") - 1]
    packed = words.ids.tobytes()
    only_fold: dict[tuple[int, bytes], int] = {}
    for start, end, slot, fold in np.stack(
        [4 * starts, 4 * ends, slot_ids, span_folds], 1
    ).tolist():
        value = (slot, packed[start:end])
        if only_fold.setdefault(value, fold) != fold:
            only_fold[value] = -1
    lists = defaultdict(list)
    values = sorted(only_fold)
    for slot, ids in values:
        lists[spans.slots[slot]].append(" ".join(words.types[i] for i in memoryview(ids).cast("i")))
    entry_folds = np.array([only_fold[value] for value in values], np.int32)
    return Gazetteers.build(lists, language, entry_folds), folds
