"""Daumé's feature augmentation for plain classifiers."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from frustrating.corpus.column import code
from frustrating.corpus.corpus import domain_names
from frustrating.errors import DataError, check_choice, suggest
from frustrating.features.augment import copy_name


class FeatureAugmenter(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Maps a row x of domain k to (x, 0, ..., x, ..., 0), with the second copy in block k.

    The result is always a sparse matrix, of (1 + domains) × features columns. Domains come as
    `domains=`, or as numbers in the column of X at `domain_column`, which suits pipelines. A
    domain that `fit` never saw is an error or, with `handle_unknown="ignore"`, gets the shared
    copy alone.
    """

    __metadata_request__fit: ClassVar = {"domains": True}
    __metadata_request__transform: ClassVar = {"domains": True}

    def __init__(self, *, domain_column: int | None = None, handle_unknown: str = "error") -> None:
        self.domain_column = domain_column
        self.handle_unknown = handle_unknown

    def fit(self, X: Any, y: Any = None, domains: Iterable[Any] | None = None) -> Self:
        check_choice("handle_unknown", self.handle_unknown, ("error", "ignore"))
        self.domains_ = sorted(set(self._split(X, domains, reset=True)[1]))
        return self

    def fit_transform(self, X: Any, y: Any = None, domains: Iterable[Any] | None = None) -> Any:
        domains = domains if domains is None or isinstance(domains, str) else list(domains)
        return self.fit(X, y, domains).transform(X, domains)

    def transform(self, X: Any, domains: Iterable[Any] | None = None) -> Any:
        check_is_fitted(self)
        shared, names = self._split(X, domains, reset=False)
        distinct, domain_ids = code(names)
        known = {name: block for block, name in enumerate(self.domains_)}
        for name in distinct:
            if name not in known and self.handle_unknown == "error":
                raise DataError(f"Unknown domain {name!r}. {suggest(name, self.domains_)}")
        entries = shared.tocoo()
        blocks = np.array([known.get(name, -1) for name in distinct])[domain_ids[entries.row]]
        kept, width = blocks >= 0, shared.shape[1]
        places = entries.row[kept], (blocks * width + entries.col)[kept]
        own = sparse.csr_matrix((entries.data[kept], places), (len(names), width * len(known)))
        return sparse.hstack([shared, own], format="csr")

    def _split(self, X: Any, domains: Iterable[Any] | None, reset: bool) -> tuple[Any, list[str]]:
        """The features, and each row's domain."""
        matrix = sparse.csr_matrix(validate_data(self, X, accept_sparse="csr", reset=reset))
        if self.domain_column is not None:
            if self.domain_column not in range(-matrix.shape[1], matrix.shape[1]):
                raise DataError(f"X has no column {self.domain_column!r} to take domains from.")
            numbers = matrix[:, self.domain_column].toarray().ravel().tolist()
            domains = [f"{number:.17g}" for number in numbers]
            matrix = matrix[:, self._feature_columns()]
        elif domains is None:
            raise DataError("FeatureAugmenter needs each row's domain: domains=, or domain_column.")
        return matrix, domain_names(domains, matrix.shape[0])

    def _feature_columns(self) -> NDArray[np.intp]:
        dropped = [] if self.domain_column is None else [self.domain_column]
        return np.delete(np.arange(self.n_features_in_), dropped)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[Any]:
        check_is_fitted(self)
        given = None if input_features is None else list(input_features)
        # This checks them against what `fit` saw, or makes them up, as every transformer does.
        names = OneToOneFeatureMixin.get_feature_names_out(self, given)[self._feature_columns()]
        return np.array(
            [copy_name(n, domain) for domain in [None, *self.domains_] for n in names], object
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
