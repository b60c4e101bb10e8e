"""Numbers the features. A feature is a path in a trie: template and block, then its values.

A block is a set of weights (see `adaptation.py`): in Daume, each feature has a shared copy
and one for its domain.
"""

from typing import Any

import numpy as np

from frustrating.adaptation import blocks_seen
from frustrating.arrays import Floats, Ints, starts_of
from frustrating.corpus.column import Column
from frustrating.features.encoding import EDGES, Program, encode
from frustrating.features.templates import Template
from frustrating.features.trie import Trie
from frustrating.kernels.sparse import ALL_ONES, Rows
from frustrating.rerank.columns import HypothesisColumns
from frustrating.rerank.notation import columns_of
from frustrating.stored import check_form, names, require

_END = -1  # as a type id, it reads the row of the second of the `EDGES`


class FeatureIndex:
    """Numbers every feature that it meets until `stop_growing`, and then skips unknown ones."""

    def __init__(self, templates: list[Template], mode: str, domains: list[str]) -> None:
        self.templates, self.mode, self.domains = templates, mode, domains
        self._grows = True
        self._blocks = np.array(blocks_seen(mode, len(domains)), np.int32)  # (views, blocks seen)
        self.n_blocks = int(self._blocks.max()) + 1
        self._views = {domain: view % len(self._blocks) for view, domain in enumerate(domains)}
        self._symbols: dict[str, int] = {}
        self._trie = Trie.of(len(templates) * self.n_blocks, np.empty(0, np.int64))

    @property
    def adapts(self) -> bool:
        return self.n_blocks > 1

    @property
    def size(self) -> int:
        """One more than the highest number. Not every number below it is a feature."""
        return self._trie.n_roots + len(self._trie.edges())

    def stop_growing(self) -> None:
        self._grows, self._trie = False, self._trie._replace(keys=self._trie.edges())

    def count_features(self) -> int:
        is_leaf = np.ones(self.size, bool)
        is_leaf[self._trie.edges() >> 32] = False
        return int(is_leaf[self._trie.n_roots :].sum())

    def encode(
        self, columns: HypothesisColumns, domains: list[str], list_starts: Ints
    ) -> list[Rows]:
        """For each template, the features of each hypothesis, as often as they occur."""
        views = self._views_of(domains).repeat(np.diff(list_starts))
        symbols: dict[str, Ints] = {}
        tables = []
        for number, template in enumerate(self.templates):
            read = {name: getattr(columns, name) for name in columns_of([template])}
            symbols |= {name: self._symbols_of(read[name]) for name in read if name not in symbols}
            tables.append(self._encode(number, read, [symbols[name] for name in read], views))
        return tables

    def blocks_seen_by(self, domains: list[str]) -> Ints:
        """(lists, blocks seen), from each list's domain."""
        return self._blocks[self._views_of(domains)]

    def _views_of(self, domains: list[str]) -> Ints:
        return np.array([self._views.get(domain, 0) for domain in domains], np.int32)

    def _symbols_of(self, column: Column) -> Ints:
        known = self._symbols
        if self._grows:
            found = [known.setdefault(value, len(known) + len(EDGES)) for value in column.types]
        else:
            found = [known.get(value, -1) for value in column.types]
        return np.array([*range(len(EDGES)), *found], np.int32)

    def _encode(
        self, number: int, read: dict[str, Column], symbols: list[Ints], views: Ints
    ) -> Rows:
        """One template. The tagger's kernel reads the blocks as source 0, and then the columns."""
        atoms, n_seen = self.templates[number].atoms, self._blocks.shape[1]
        starts, ids = next(iter(read.values())).starts, [column.ids for column in read.values()]
        if any(atom.offset for atom in atoms):  # an n-gram may end at the sentence's end
            ids = [np.insert(each, starts[1:], _END) for each in ids]
            starts = starts + np.arange(len(starts))
        sources = [1 + list(read).index(atom.property.argument) for atom in atoms]
        values = [[source, atom.offset, 0, 0] for source, atom in zip(sources, atoms, strict=True)]
        paths = [[[0, 0, seen, number * self.n_blocks], *values] for seen in range(n_seen)]
        program = Program(
            np.concatenate(paths),
            starts_of(list(map(len, paths))),
            0,
            np.array([n_seen] + [1] * len(read)),
        )
        tables = [np.pad(self._blocks, ((len(EDGES), 0), (0, 0))).ravel(), *symbols]
        if self._grows:
            self._trie = self._trie.with_room(int(starts[-1]) * n_seen * len(atoms))
        row_starts, features, *_ = encode(
            program[:],
            self._trie[:],
            starts,
            np.array([views.repeat(np.diff(starts)), *ids], np.int32),
            np.concatenate(tables),
            np.array(list(map(len, tables))),
            ALL_ONES,
        )
        return Rows(row_starts[starts], features)

    def describe(self, features: Ints) -> list[str]:
        """Names such as `W(2) call home`. A domain's own copy starts with the domain."""
        values, described = [*EDGES, *self._symbols], []
        for root, symbols in map(self._trie.path, features.tolist()):
            template, block = divmod(root, self.n_blocks)
            spelled = " ".join(values[symbol] for symbol in symbols)
            described.append(self.in_block(f"{self.templates[template].name} {spelled}", block))
        return described

    def in_block(self, name: str, block: int) -> str:
        return f"{self.domains[block - 1]}: {name}" if block else name

    def pruned(self, weights: Floats) -> tuple[FeatureIndex, Floats]:
        """An index that no longer grows, of only the features with weights, and their weights."""
        n_roots, edges = self._trie.n_roots, self._trie.edges()
        kept = weights != 0
        kept[:n_roots] = True
        for _ in range(max(len(template.atoms) for template in self.templates)):
            kept[edges[kept[n_roots:]] >> 32] = True
        edges = edges[kept[n_roots:]]
        parents = np.searchsorted(np.flatnonzero(kept), edges >> 32)
        used = np.union1d(edges & 0xFFFFFFFF, np.arange(len(EDGES)))
        values = [*EDGES, *self._symbols]
        state = self.state() | {
            "values": [values[symbol] for symbol in used[len(EDGES) :].tolist()],
            "edges": parents << 32 | np.searchsorted(used, edges & 0xFFFFFFFF),
        }
        return FeatureIndex.from_state(state, self.templates, self.mode), weights[kept]

    def state(self) -> dict[str, Any]:
        return {"domains": self.domains, "values": list(self._symbols), "edges": self._trie.edges()}

    @staticmethod
    def from_state(state: dict[str, Any], templates: list[Template], mode: str) -> FeatureIndex:
        check_form(state, {"domains": names, "values": names})
        require(state["domains"], "there are no domains")
        self = FeatureIndex(templates, mode, state["domains"])
        self._grows = False
        self._symbols = {value: n for n, value in enumerate(state["values"], len(EDGES))}
        self._trie = Trie.checked(self._trie.n_roots, state["edges"])
        if np.any(self._trie.edges() & 0xFFFFFFFF >= len(EDGES) + len(self._symbols)):
            raise ValueError("a feature has an unknown value")
        return self
