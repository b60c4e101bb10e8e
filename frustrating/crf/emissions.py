"""Token scores from weights, and weight gradients from marginals, for training.

Both are linear maps, so an `EmissionPlan` is worked out once and run at every iteration:

1. Sum a view's blocks into one table. An attribute with weights for many labels gets a dense row
   there; any other gets one cell for each label that it has.
2. Sum each frequent bundle of attributes into a dense row of its own.
3. Score each token as the sum of a few dense rows and a few cells.

Dense features have a run of rows to themselves, which `products.py` multiplies by their values.
The gradient runs the same three steps backwards. A *bundle* is the attributes that one word gives
at one offset, and a *link* is a weight that the view sees.
"""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, row_of_each, starts_of
from frustrating.crf.problem import View, Weights
from frustrating.crf.products import tiled
from frustrating.features.matrix import TokenFeatures
from frustrating.kernels import int64, kernel, subroutine, uint64
from frustrating.kernels.simd import LANES, filled, load, padded, store
from frustrating.kernels.sparse import Rows, multiply, single_entries, stack, take, value_at


class WeightTable(NamedTuple):
    rows: Floats  # (rows, labels padded)
    flat: Floats  # the same memory


class Sums(NamedTuple):
    """Rows of scores, each a sum of dense rows and of single cells of the table."""

    dense: Rows
    cells: Rows
    cell_rows: Ints  # the row of each entry of `cells`, so that one loop can run over them all

    @staticmethod
    def of(dense: Rows, cells: Rows) -> Sums:
        return Sums(dense.compact(), cells.compact(), row_of_each(cells.starts).view(np.uint32))


class EmissionPlan(NamedTuple):
    """The table is (n_rows, labels padded): cells, dense features, attributes, then bundles."""

    n_rows: int
    first_dense: int  # the row of the first dense feature
    places: Ints  # (links,): where in the flattened table a weight is added
    cell_labels: Ints  # (cells,)
    bundles: Sums  # the table's last rows
    tokens: Sums


def plan_emissions(
    features: TokenFeatures, tokens: Ints, view: View, weights: Weights
) -> tuple[EmissionPlan, Ints]:
    """A plan that scores `tokens` (-1 is padding), and the index in `weights` of each link."""
    width = padded(len(view.labels))
    row_cost = 1 + width // 16  # in cells: adding a dense row takes as long as this many

    # Number the attributes and bundles in use from 0, so the work is in proportion to the tokens.
    token_items = take(features.tokens, tokens)
    uses = np.bincount(token_items.indices, minlength=features.n_attributes)
    used_bundles = np.flatnonzero(uses[features.n_attributes :])
    bundle_uses = uses[features.n_attributes + used_bundles]
    bundles = take(features.bundles, used_bundles)
    uses[bundles.indices] += 1
    dense_features = np.empty(0, int) if features.dense is None else features.dense.attributes
    uses[dense_features] += 1
    items = np.flatnonzero(uses)
    uses[items] = np.arange(len(items))
    token_items.indices[:] = uses[token_items.indices]
    bundles.indices[:] = uses[bundles.indices]
    attributes = items[: len(items) - len(used_bundles)]

    owners, labels, parameters, ranks, sizes = _find_links(attributes, view, weights)
    is_dense, dense_features = sizes > row_cost, uses[dense_features]
    is_dense[dense_features] = False
    others = np.flatnonzero(is_dense)
    is_dense[dense_features] = True
    cell_starts = starts_of(sizes * ~is_dense)
    n_cells = int(cell_starts[-1])
    first_dense = -(-n_cells // width)
    in_order = np.append(dense_features, others)
    row_of = np.zeros(len(attributes), np.int64)
    row_of[in_order] = first_dense + np.arange(len(in_order))
    n_rows = first_dense + max(len(in_order), tiled(len(dense_features)))
    in_row = is_dense[owners]
    places = np.where(in_row, row_of[owners] * width + labels, cell_starts[owners] + ranks)
    cell_labels = np.empty(n_cells, np.uint16)
    cell_labels[places[~in_row]] = labels[~in_row]
    attribute_rows = single_entries(row_of, is_dense)
    attribute_cells = Rows(cell_starts, np.arange(n_cells, dtype=np.int32))

    bundle_rows, bundle_cells = (
        multiply(bundles, attribute_rows),
        multiply(bundles, attribute_cells),
    )
    cost = np.diff(bundle_rows.starts) * row_cost + np.diff(bundle_cells.starts)
    is_summed = cost * bundle_uses > cost + row_cost * (bundle_uses + 2)
    summed = np.flatnonzero(is_summed)
    numbers = np.arange(len(is_summed))
    dense = stack(bundle_rows, single_entries(n_rows + np.arange(len(summed))))
    dense = take(dense, np.where(is_summed, len(numbers) + is_summed.cumsum() - 1, numbers))
    cells = take(bundle_cells, np.where(is_summed, -1, numbers))
    plan = EmissionPlan(
        n_rows + len(summed),
        first_dense,
        places.astype(np.uint32),
        cell_labels,
        Sums.of(take(bundle_rows, summed), take(bundle_cells, summed)),
        Sums.of(
            multiply(token_items, stack(attribute_rows, dense)),
            multiply(token_items, stack(attribute_cells, cells)),
        ),
    )
    return plan, parameters


def _find_links(attributes: Ints, view: View, weights: Weights) -> tuple[Ints, ...]:
    """For each weight that the view sees: its attribute, its label, its own index, and the
    label's rank among the attribute's. Then, for each attribute, how many labels it has."""
    most = int(np.sum(weights.starts[attributes + 1] - weights.starts[attributes]))
    links = np.empty((4, most), np.int32)
    sizes = np.zeros(len(attributes), np.int64)
    columns = view.columns(len(weights.transitions))
    ranks = np.full((2, len(view.labels)), -1, np.int32)
    count = _fill_links(attributes, view.blocks, columns, weights, ranks, links, sizes)
    return (*(row[:count].copy() for row in links), sizes)


@kernel
def _fill_links(
    attributes: Ints,
    blocks: Ints,
    columns: Ints,
    weights: Weights,
    ranks: Ints,
    links: Ints,
    sizes: Ints,
) -> int:
    """`ranks` (2, labels) has each label's latest attribute, and the label's rank there."""
    count = 0
    for owner in range(len(attributes)):
        for block in blocks:
            first, end = block_range(weights, attributes[owner], block)
            for parameter in range(first, end):
                label = columns[weights.labels[parameter]]
                if label < 0:
                    continue
                if ranks[0, label] != owner:
                    ranks[0, label], ranks[1, label] = owner, sizes[owner]
                    sizes[owner] += 1
                links[0, count], links[1, count] = owner, label
                links[2, count], links[3, count] = parameter, ranks[1, label]
                count += 1
    return count


@subroutine
def block_range(weights: Weights, attribute: int, block: int) -> tuple[int, int]:
    """Where an attribute's weights in one block start and end."""
    first, high = weights.starts[attribute], weights.starts[attribute + 1]
    last = high
    while first < high and weights.blocks[first] < block:
        middle = (first + high) // 2
        if weights.blocks[middle] < block:
            first = middle + 1
        else:
            high = middle
    end = first
    while end < last and weights.blocks[end] == block:
        end += 1
    return first, end


@subroutine
def fill_table(
    plan: EmissionPlan, links: Ints, vector: Floats, table: WeightTable, gradients: WeightTable
) -> None:
    """Steps 1 and 2, from each link's weight in `vector`. It clears the gradients' table too."""
    first_bundle = plan.n_rows - (len(plan.bundles.dense.starts) - 1)
    for place in range(first_bundle * table.rows.shape[1]):
        table.flat[place] = 0.0
    for place in range(len(gradients.flat)):
        gradients.flat[place] = 0.0
    for link in range(len(plan.places)):
        table.flat[plan.places[link]] += vector[links[link]]
    sum_scores(plan.bundles, int64(0), plan.cell_labels, table, table.rows[first_bundle:])


@subroutine
def read_gradient(plan: EmissionPlan, table: WeightTable, gradient: Floats) -> None:
    """The reverse of `fill_table`: each link's gradient."""
    first_bundle = plan.n_rows - (len(plan.bundles.dense.starts) - 1)
    scatter_gradient(plan.bundles, int64(0), plan.cell_labels, table, table.rows[first_bundle:])
    for link in range(len(plan.places)):
        gradient[link] = table.flat[plan.places[link]]


@subroutine
def sum_scores(
    sums: Sums, first: int, cell_labels: Ints, table: WeightTable, scores: Floats
) -> None:
    """Fill the rows of `scores` with the sums from `first` on."""
    (dense, cells, cell_rows), (rows, flat), first = sums, table, uint64(first)
    for row in range(uint64(len(scores))):
        start, end = dense.starts[first + row], dense.starts[first + row + uint64(1)]
        for column in range(0, rows.shape[1], LANES):
            score = filled(rows, 0.0)
            for entry in range(start, end):
                score += load(rows, (dense.indices[entry], column)) * value_at(dense, entry)
            store(scores, (row, column), score)
    for entry in range(cells.starts[first], cells.starts[first + uint64(len(scores))]):
        cell, value = cells.indices[entry], flat.dtype.type(value_at(cells, entry))
        scores[cell_rows[entry] - first, cell_labels[cell]] += flat[cell] * value


@subroutine
def scatter_gradient(
    sums: Sums, first: int, cell_labels: Ints, table: WeightTable, marginals: Floats
) -> None:
    """The reverse of `sum_scores`: add each row of `marginals` to its terms in the table."""
    (dense, cells, cell_rows), (rows, flat), first = sums, table, uint64(first)
    for row in range(uint64(len(marginals))):
        start, end = dense.starts[first + row], dense.starts[first + row + uint64(1)]
        for column in range(0, rows.shape[1], LANES):
            marginal = load(marginals, (row, column))
            for entry in range(start, end):
                place = (dense.indices[entry], column)
                store(rows, place, load(rows, place) + marginal * value_at(dense, entry))
    for entry in range(cells.starts[first], cells.starts[first + uint64(len(marginals))]):
        cell, value = cells.indices[entry], flat.dtype.type(value_at(cells, entry))
        flat[cell] += marginals[cell_rows[entry] - first, cell_labels[cell]] * value
