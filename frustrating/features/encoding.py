"""The kernel that turns property values into each token's attributes, without making a string.

A *source* gives each token a type, and each type a row of property values: the words are one
source, and each extra column and each set of gazetteers is another. Value 0 stands for "before
the sentence" and 1 for "after it".

A template with one atom numbers its attributes base + value. All such templates that look at one
source and offset form a group, and a group's attributes for one type are a bundle. A conjunction
starts from its first atom's number, and follows a trie edge for each further atom's value.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.errors import MAX_OFFSET
from frustrating.features.trie import Trie, child
from frustrating.kernels import Fields, inlined, int64, portable_kernel

FIRST, LAST = -MAX_OFFSET - 1, MAX_OFFSET + 1
"""Offsets that stand for the sentence's first and last token."""

EDGES = ["<s>", "</s>"]
SOURCE, OFFSET, COLUMN, BASE = range(4)


class Program(NamedTuple):
    atoms: Ints  # (atoms, 4), with the columns named above: the groups', then the conjunctions'
    starts: Ints  # where each group's, then each conjunction's, atoms start
    n_groups: int
    widths: Ints  # (sources,): properties in a row of values


@inlined
def _type_at(offset: int, source: int, type_ids: Ints, token: int, first: int, end: int) -> int:
    """The row of values that an atom reads for a token of the sentence `first` to `end`."""
    position = first if offset == FIRST else end - 1 if offset == LAST else token + offset
    return 0 if position < first else 1 if position >= end else 2 + type_ids[source, position]


@portable_kernel
def encode(
    program_fields: Fields,
    trie_fields: Fields,
    starts: Ints,
    type_ids: Ints,
    values: Ints,
    sizes: Ints,
    strengths: Floats,
) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    """The starts and indices of the tokens' rows, then the bundles' starts, indices and values.

    `type_ids` is (sources, tokens). `values` is the sources' tables end to end, each of
    `sizes[source]` entries, with -1 for no value. `strengths` has a real number for each entry, or
    is empty if they are all 1.
    """
    program, trie = Program(*program_fields), Trie(*trie_fields)
    atoms, widths, n_groups = program.atoms, program.widths, program.n_groups
    table_starts = np.zeros(len(sizes) + 1, np.int64)
    for source in range(len(sizes)):
        table_starts[source + 1] = table_starts[source] + sizes[source]
    first_bundles, most = np.zeros(n_groups + 1, np.int64), 0
    for group in range(n_groups):
        source = atoms[program.starts[group], SOURCE]
        n_types = sizes[source] // widths[source]
        first_bundles[group + 1] = first_bundles[group] + n_types
        most += n_types * (program.starts[group + 1] - program.starts[group])

    bundle_starts = np.zeros(first_bundles[n_groups] + 1, np.int64)
    attributes, n_attributes = np.empty(most, np.int32), 0
    bundle_values = np.empty(most if len(strengths) else 0, np.float64)
    for group in range(n_groups):
        source = atoms[program.starts[group], SOURCE]
        for bundle in range(first_bundles[group], first_bundles[group + 1]):
            row = table_starts[source] + (bundle - first_bundles[group]) * widths[source]
            for atom in range(program.starts[group], program.starts[group + 1]):
                entry = row + atoms[atom, COLUMN]
                if values[entry] >= 0:
                    attributes[n_attributes] = atoms[atom, BASE] + values[entry]
                    if len(strengths):
                        bundle_values[n_attributes] = strengths[entry]
                    n_attributes += 1
            bundle_starts[bundle + 1] = n_attributes

    token_starts = np.zeros(starts[-1] + 1, np.int64)
    items, n_items = np.empty(starts[-1] * (len(program.starts) - 1), np.int32), 0
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        for token in range(first, end):
            for group in range(n_groups):
                atom = program.starts[group]
                row = _type_at(
                    atoms[atom, OFFSET], atoms[atom, SOURCE], type_ids, token, first, end
                )
                bundle = first_bundles[group] + row
                if bundle_starts[bundle + 1] > bundle_starts[bundle]:
                    items[n_items] = -1 - bundle  # the trie may yet grow, so numbered below
                    n_items += 1
            for conjunction in range(n_groups, len(program.starts) - 1):
                node = int64(-1)
                for atom in range(program.starts[conjunction], program.starts[conjunction + 1]):
                    source = atoms[atom, SOURCE]
                    row = (
                        _type_at(atoms[atom, OFFSET], source, type_ids, token, first, end)
                        * widths[source]
                    )
                    value = int64(values[table_starts[source] + row + atoms[atom, COLUMN]])
                    if atom > program.starts[conjunction]:
                        node = child(trie, node, value)
                    elif value >= 0:
                        node = atoms[atom, BASE] + value
                if node >= 0:
                    items[n_items] = node
                    n_items += 1
            token_starts[token + 1] = n_items
    for entry in range(n_items):
        if items[entry] < 0:
            items[entry] = trie.n_roots + trie.n_edges[0] - 1 - items[entry]
    attributes, bundle_values = attributes[:n_attributes], bundle_values[:n_attributes]
    return token_starts, items[:n_items], bundle_starts, attributes, bundle_values
