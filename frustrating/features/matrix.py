"""The attributes of each token, which is all that a CRF learns of the text."""

from typing import Any, NamedTuple

import numpy as np

from frustrating.arrays import Ints, starts_of
from frustrating.kernels.sparse import Rows, multiply, side_by_side, single_entries, stack

NO_BUNDLES = Rows(np.zeros(1, np.int64), np.empty(0, np.int32))


class DenseFeatures(NamedTuple):
    """Real-valued attributes that nearly every token has. A row of zeros has none of them."""

    attributes: Ints  # (dimensions,), all different
    values: np.ndarray[Any, Any]  # (tokens, dimensions): floats, or small integers to save memory
    unit: float = 1.0  # what the values are multiplied by

    def as_rows(self) -> Rows:
        present = self.values.any(axis=1)
        return Rows(
            starts_of(present * len(self.attributes)),
            np.tile(self.attributes.astype(np.int32), present.sum()),
            self.values[present].ravel().astype(float) * self.unit,
        )


class TokenFeatures(NamedTuple):
    """A sparse (tokens, attributes) matrix, in two levels.

    Attributes that always come together, such as all those of "the word two to the left is
    *home*", are stored once, as a bundle. Their weights then need summing only once, however
    often the word occurs and however rich the templates are.
    """

    n_attributes: int
    tokens: Rows  # each token's items: attribute a is item a, and bundle b is item n_attributes + b
    bundles: Rows = NO_BUNDLES  # each bundle's attributes
    dense: DenseFeatures | None = None  # these go through matrix products

    def item_attributes(self) -> Rows:
        """The attributes that each item stands for."""
        return stack(single_entries(np.arange(self.n_attributes)), self.bundles)

    def sums(self, groups: Rows) -> Rows:
        """(groups, attributes): the sparse features, summed over each group's weighted tokens."""
        expansion = self.item_attributes()
        items = multiply(groups, self.tokens, len(expansion.starts))
        return multiply(items, expansion, self.n_attributes + 1)

    def all_sparse(self) -> TokenFeatures:
        """With the dense features among the others, for code that need not be fast."""
        if self.dense is None:
            return self
        return self._replace(tokens=side_by_side(self.tokens, self.dense.as_rows()), dense=None)

    def attribute_rows(self, merged: bool = False) -> Rows:
        """The plain (tokens, attributes) matrix. If `merged`, no attribute repeats in a row."""
        merge_among = self.n_attributes if merged else 0
        return multiply(self.all_sparse().tokens, self.item_attributes(), merge_among)
