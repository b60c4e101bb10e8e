"""Token scores from a trained model's weights, for one view."""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, group_by, positions_of, row_of_each
from frustrating.crf.emissions import block_range
from frustrating.crf.problem import View, Weights
from frustrating.features.matrix import TokenFeatures
from frustrating.kernels import Fields, inlined, int64, portable_kernel
from frustrating.kernels.simd import LANES, load, padded, store
from frustrating.kernels.sparse import Rows, single_entries, value_at

_MOST_DENSE = (2000, 30_000)  # for a small model and for a large one
_MOST_DENSE_SUMS = 8_000_000  # over all views, at 8 bytes each
_LEAST_DENSE_WEIGHTS = 8


class BusyAttributes(NamedTuple):
    """The attributes with the most weights. Each view keeps their sums ready, as dense rows."""

    size: int
    rows: Ints  # (all attributes,): the number among the busy ones, or -1
    by_block: list[tuple[Ints, Ints, Floats]]  # their weights' rows, labels and values

    @staticmethod
    def of(weights: Weights, views: list[View]) -> BusyAttributes:
        width = sum(padded(len(view.labels)) for view in views)
        most = np.clip(len(weights.values) // 100, *_MOST_DENSE)
        most = min(most, _MOST_DENSE_SUMS // max(width, 1))
        sizes = np.diff(weights.starts)
        candidates = np.flatnonzero(sizes >= _LEAST_DENSE_WEIGHTS)
        attributes = candidates[np.argsort(-sizes[candidates], kind="stable")[:most]]
        rows = np.full(len(sizes), -1, np.int16)
        rows[attributes] = np.arange(len(attributes))
        own, starts = positions_of(weights.starts, attributes)
        fields = row_of_each(starts), weights.labels[own], weights.values[own]
        blocks = group_by(weights.blocks[own], 1 + max(int(view.blocks[-1]) for view in views))
        by_block = [(fields[0][each], fields[1][each], fields[2][each]) for each in blocks]
        return BusyAttributes(len(attributes), rows, by_block)


class ViewScorer(NamedTuple):
    """A model's weights, with what it takes to score tokens in one view."""

    weights: Weights
    blocks: Ints
    shared_scale: float
    columns: Ints  # (the model's labels,): the place in the view, or -1
    dense_rows: Ints
    dense_sums: Floats  # (busy attributes, the view's labels padded)

    @staticmethod
    def of(weights: Weights, view: View, busy: BusyAttributes) -> ViewScorer:
        columns = view.columns(len(weights.transitions))
        width = padded(len(view.labels))
        places, terms = [], []
        for block in view.blocks.tolist():
            rows, labels, values = busy.by_block[block]
            seen = np.flatnonzero((columns >= 0).take(labels))
            places.append(rows.take(seen) * width + columns.take(labels.take(seen)))
            terms.append(values.take(seen) * (1 if block else view.shared_scale))
        flat = np.bincount(np.concatenate(places), np.concatenate(terms), busy.size * width)
        sums = flat.astype(float, copy=False).reshape(-1, width)
        return ViewScorer(weights, view.blocks, view.shared_scale, columns, busy.rows, sums)


def score_tokens(scorer: ViewScorer, features: TokenFeatures) -> Floats:
    """(tokens, the view's labels padded)."""
    n_attributes, tokens, bundles, dense = features
    scores = _score_tokens(scorer.weights[:], scorer[1:], n_attributes, tokens[:], bundles[:])
    if dense is not None:
        table = score_tokens(scorer, TokenFeatures(n_attributes, single_entries(dense.attributes)))
        scores += dense.values @ (table * dense.unit)
    return scores


@portable_kernel
def _score_tokens(
    weights: Fields, view: Fields, n_attributes: int, token_rows: Fields, bundle_rows: Fields
) -> Floats:
    """Each bundle is summed when it is first met."""
    scorer = ViewScorer(Weights(*weights), *view)
    tokens, bundles, width = Rows(*token_rows), Rows(*bundle_rows), scorer.dense_sums.shape[1]
    scores = np.zeros((len(tokens.starts) - 1, width), np.float64)
    summed = np.empty((len(bundles.starts) - 1, width), np.float64)
    is_summed = np.zeros(len(summed), np.int32)
    for token in range(len(scores)):
        for entry in range(tokens.starts[token], tokens.starts[token + 1]):
            bundle = tokens.indices[entry] - n_attributes
            if bundle < 0:
                _add_entry(scorer, tokens, entry, scores, token)
                continue
            first = bundles.starts[bundle]
            if bundles.starts[bundle + 1] == first + 1 and not len(tokens.values):
                _add_entry(scorer, bundles, first, scores, token)  # there is nothing to sum
                continue
            if not is_summed[bundle]:
                is_summed[bundle] = 1
                for column in range(width):
                    summed[bundle, column] = 0.0
                for member in range(first, bundles.starts[bundle + 1]):
                    _add_entry(scorer, bundles, member, summed, bundle)
            _add_row(summed, bundle, value_at(tokens, entry), scores, token)
    return scores


@inlined
def _add_entry(scorer: ViewScorer, attributes: Rows, entry: int, scores: Floats, row: int) -> None:
    attribute, value = int64(attributes.indices[entry]), value_at(attributes, entry)
    if scorer.dense_rows[attribute] >= 0:
        _add_row(scorer.dense_sums, int64(scorer.dense_rows[attribute]), value, scores, row)
        return
    for block in scorer.blocks:
        first, end = block_range(scorer.weights, attribute, block)
        scaled = value if block else value * scorer.shared_scale
        for index in range(first, end):
            column = scorer.columns[scorer.weights.labels[index]]
            if column >= 0:
                scores[row, column] += scaled * scorer.weights.values[index]


@inlined
def _add_row(source: Floats, source_row: int, value: float, scores: Floats, row: int) -> None:
    for column in range(0, scores.shape[1], LANES):
        store(
            scores,
            (row, column),
            load(scores, (row, column)) + load(source, (source_row, column)) * value,
        )
