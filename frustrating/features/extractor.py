"""Templates applied to sentences: the one way from words to attributes, in training and tagging."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from frustrating.arrays import Bools, Ints, batches_of, starts_of
from frustrating.corpus.normalize import LANGUAGES, compose, lower_case
from frustrating.features.dense import UNIT, DenseSource, at_offset
from frustrating.features.encoding import FIRST, LAST, Program, encode
from frustrating.features.matrix import DenseFeatures, TokenFeatures
from frustrating.features.normalizer import Normalized, Normalizer
from frustrating.features.properties import Property
from frustrating.features.registry import SOURCES
from frustrating.features.sources import (
    CASELESS,
    Context,
    Lexicons,
    Source,
    Spelling,
    Words,
    WordSource,
)
from frustrating.features.templates import Atom, Template
from frustrating.features.trie import Trie, grow
from frustrating.kernels.sparse import ALL_ONES, Rows
from frustrating.stored import between, check_form, names, one_of, require

_BATCH_TOKENS = 500_000
_FORM = {
    "templates": [(str, [([str], between(FIRST, LAST))])],
    "spelling": {"language": one_of([*LANGUAGES, None]), "ignore_case": bool},
    "vocabularies": {str: names},
}


class Extractor:
    """Knows the attributes seen in training, by number. Any others are skipped."""

    def __init__(
        self,
        templates: list[Template],
        spelling: Spelling,
        lexicons: Lexicons,
        vocabularies: dict[str, list[str]],
        normalizer: Normalizer,
    ) -> None:
        self.templates, self.spelling, self.lexicons = templates, spelling, lexicons
        self.normalizer, self._vocabularies = normalizer, vocabularies
        properties = list(dict.fromkeys(atom.property for each in templates for atom in each.atoms))
        self.columns = list(
            dict.fromkeys(filter(None, (asked.source_column for asked in properties)))
        )
        typos = normalizer.vocabulary if Property("nearest") in properties else None
        context = Context(spelling, lexicons, vocabularies, typos)
        by_source: defaultdict[tuple[type[Source], object], list[Property]] = defaultdict(list)
        for asked in properties:
            name = "column" if asked.column else asked.name
            source = SOURCES[name].source if name in SOURCES else WordSource
            by_source[source, source.key(asked)].append(asked)
        self._sources = [source(own, context) for (source, _), own in by_source.items()]
        self._dense_sources = {
            n: source for n, source in enumerate(self._sources) if isinstance(source, DenseSource)
        }
        self._is_real_valued = any(
            s.is_real_valued and not isinstance(s, DenseSource) for s in self._sources
        )
        self._widths = np.array(list(map(len, by_source.values())), np.int64)
        self._places = {
            asked: (number, index)
            for number, own in enumerate(by_source.values())
            for index, asked in enumerate(own)
        }
        self._trie: Trie

    @staticmethod
    def fit(
        templates: list[Template],
        spelling: Spelling,
        lexicons: Lexicons,
        words: Words,
        normalizer: Normalizer,
        earlier: Extractor | None = None,
    ) -> Extractor:
        """An extractor that knows the attributes of `words`, and all of an `earlier` one's. That
        one's templates must be among these."""
        known = dict(earlier._vocabularies) if earlier else {}
        self = Extractor(templates, spelling, lexicons, known, normalizer)
        for source in self._sources:
            self._vocabularies |= source.learn(words)

        def add_conjunctions(trie: Trie) -> None:
            for batch in batches_of(np.arange(len(words.tokens)), words.starts, _BATCH_TOKENS):
                self._encode(trie, words.take(batch))

        most = sum(len(template.atoms) - 1 for template in templates) * len(words.tokens.ids)
        edges = np.empty(0, np.int64)
        if earlier:
            parents, symbols = np.divmod(earlier._trie.keys, 1 << 32)
            edges = self.numbers_of(earlier)[parents] << 32 | symbols
        trie, _ = grow(self._bases[None], min(most, 1 << 21), add_conjunctions, edges)
        self._trie = Trie.of(trie.n_roots, trie.edges())
        return self

    def numbers_of(self, earlier: Extractor) -> Ints:
        """This one's number for each attribute of the extractor that it was fitted on."""
        moves = np.array([self._bases[name] - base for name, base in earlier._bases.items()])
        sizes = np.diff([*earlier._bases.values(), earlier.n_attributes])
        return np.asarray(np.arange(earlier.n_attributes) + np.repeat(moves, sizes))

    def normalize(self, words: Words, kept: Bools | None) -> Normalized:
        return self.normalizer.normalize(words, kept)

    def encode(self, words: Words) -> TokenFeatures:
        features = self.sparse_features(words)
        return (
            features._replace(dense=self.dense_features(words)) if self._dense_sources else features
        )

    def sparse_features(self, words: Words) -> TokenFeatures:
        return self._encode(self._trie, words)

    @cached_property
    def dense_attributes(self) -> Ints:
        runs = (
            self._bases[name] + np.arange(len(self._values[atoms[0].property]))
            for name, atoms in filter(self._is_dense, self.templates)
        )
        return np.concatenate([np.empty(0, int), *runs])

    def _is_dense(self, template: Template) -> bool:
        return self._places[template.atoms[0].property][0] in self._dense_sources

    def dense_features(self, words: Words) -> DenseFeatures:
        projected = {
            number: source.project(words) for number, source in self._dense_sources.items()
        }
        parts = []
        for _, ((asked, offset), *_) in filter(self._is_dense, self.templates):
            values = projected[self._places[asked][0]][:, : len(self._values[asked])]
            parts.append(at_offset(values, offset, words.starts))
        return DenseFeatures(self.dense_attributes, np.hstack(parts), UNIT)

    @property
    def n_attributes(self) -> int:
        return self._trie.n_roots + len(self._trie.keys)

    def describe(self, attribute: int, whole: bool = False) -> str:
        """An attribute's name, such as `lower[-1] & lower[0] = call | home`. With `whole`, a
        dimension gets the name of its vector."""
        root, symbols = self._trie.path(attribute)
        base, template = self._roots[bisect_right(self._roots, root, key=lambda pair: pair[0]) - 1]
        if whole and self._is_dense(template):
            return template.name
        values = [
            self._values[atom.property][value].replace("|", "||")
            for atom, value in zip(template.atoms, [root - base, *symbols], strict=False)
        ]
        return f"{template.name} = {' | '.join(values)}" if any(values) else template.name

    def attributes_with_value(self, word: str) -> list[int]:
        """The attributes that say only that the token itself is this word."""
        lower = lower_case(word, self.spelling.language)
        forms = {"word": compose(word), "lower": lower, "nearest": lower}
        return [
            self._bases[name] + self._values[asked].index(value)
            for name, ((asked, offset), *others) in self.templates
            if not (offset or others or asked.column) and asked.name in forms
            for value in (forms[asked.name], lower + CASELESS)
            if value in self._values[asked]
        ]

    def _encode(self, trie: Trie, words: Words) -> TokenFeatures:
        type_ids, tables, reals = zip(*[s.read(words) for s in self._sources], strict=True)
        values = np.frombuffer(bytearray().join(tables), np.int32)
        sizes = [len(table) // 4 for table in tables]
        strengths = ALL_ONES
        if self._is_real_valued:
            parts = zip(reals, sizes, strict=True)
            strengths = np.concatenate([np.ones(n) if each is None else each for each, n in parts])
        rows = encode(
            self._program[:],
            trie[:],
            words.starts,
            np.array(type_ids),
            values,
            np.array(sizes),
            strengths,
        )
        return TokenFeatures(trie.n_roots + int(trie.n_edges[0]), Rows(*rows[:2]), Rows(*rows[2:]))

    @cached_property
    def _values(self) -> dict[Property, list[str]]:
        places = self._places.items()
        return {asked: self._sources[source].values(index) for asked, (source, index) in places}

    @cached_property
    def _bases(self) -> dict[str | None, int]:
        """Each template's first attribute and, under `None`, the end of the last one's."""
        sizes = {each.name: len(self._values[each.atoms[0].property]) for each in self.templates}
        return dict(zip([*sizes, None], starts_of(list(sizes.values())).tolist(), strict=True))

    @cached_property
    def _roots(self) -> list[tuple[int, Template]]:
        return sorted((self._bases[template.name], template) for template in self.templates)

    @cached_property
    def _program(self) -> Program:
        groups: defaultdict[tuple[int, int], list[list[int]]] = defaultdict(list)
        conjunctions = []
        for template in self.templates:
            atoms = []
            for asked, offset in template.atoms:
                source, column = self._places[asked]
                atoms.append([source, offset, column, self._bases[template.name]])
            if len(atoms) == 1:
                groups[source, offset] += atoms
            else:
                conjunctions.append(atoms)
        runs = [*groups.values(), *conjunctions]
        table = np.array([atom for run in runs for atom in run], np.int64)
        return Program(table, starts_of(list(map(len, runs))), len(groups), self._widths)

    def state(self) -> dict[str, Any]:
        return {
            "templates": self.templates,
            "spelling": self.spelling._asdict(),
            "vocabularies": self._vocabularies,
            "conjunctions": self._trie.keys,
        }

    @staticmethod
    def from_state(state: dict[str, Any], lexicons: Lexicons, normalizer: Normalizer) -> Extractor:
        check_form(state, _FORM, "the extractor")
        templates = [
            Template(name, tuple(Atom(Property(*asked), offset) for asked, offset in atoms))
            for name, atoms in state["templates"]
        ]
        spelling = Spelling(**state["spelling"])
        self = Extractor(templates, spelling, lexicons, state["vocabularies"], normalizer)
        self._trie = Trie.checked(self._bases[None], state["conjunctions"])
        self._check_numbering()
        return self

    def _check_numbering(self) -> None:
        """Templates of one name share their attributes, so they must read the same properties.
        And each edge of the trie must be a value of the atom that its depth stands for."""
        reads = {each.name: [atom.property for atom in each.atoms] for each in self.templates}
        alike = all([a.property for a in atoms] == reads[name] for name, atoms in self.templates)
        dense = list(filter(self._is_dense, self.templates))
        alike &= len({each.name for each in dense}) == len(dense)
        require(reads and alike, "the templates don't fit their names")
        n_values = np.zeros((len(reads), 1 + max(map(len, reads.values()))), np.int64)
        for row, properties in zip(n_values, reads.values(), strict=True):
            row[: len(properties)] = [len(self._values[asked]) for asked in properties]
        parents, symbols = np.divmod(self._trie.keys, 1 << 32)
        nodes, n_roots, ends = parents, self._trie.n_roots, n_values[:, 0].cumsum()
        for depth in range(1, n_values.shape[1]):
            is_root = nodes < n_roots
            limits = n_values[np.searchsorted(ends, nodes[is_root], side="right"), depth]
            require(np.all(symbols[is_root] < limits), "a conjunction has an unknown value")
            nodes, symbols = parents[nodes[~is_root] - n_roots], symbols[~is_root]
        require(not len(nodes), "a conjunction is too long")
