"""The gazetteers, clusters and vectors that users give, from paths or from Python."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from frustrating.clusters.paths import read_paths
from frustrating.corpus.normalize import check_language
from frustrating.errors import SettingError
from frustrating.features.gazetteer_files import gazetteer_files, read_gazetteers
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.lexicons import Lexicons, by_lower_case
from frustrating.features.vectors import CRF_DIMENSIONS, Vectors, read_vectors
from frustrating.files import PathLike

GazetteerOption = PathLike | Iterable[PathLike] | Mapping[str, Iterable[str]] | Gazetteers | None


def _is_collection_of(kind: type, values: object) -> bool:
    is_collection = isinstance(values, Collection) and not isinstance(values, str)
    return is_collection and all(isinstance(value, kind) for value in cast(Iterable[Any], values))


@dataclass(frozen=True)
class Resources:
    """The files that features draw on. They are read once, however many models use them."""

    gazetteers: GazetteerOption = None
    clusters: PathLike | Mapping[str, str] | None = None
    vectors: PathLike | Vectors | None = None
    language: str | None = None
    encoding: str | None = None
    most_dimensions: int = CRF_DIMENSIONS  # of the vectors
    data_lists: Mapping[str, list[str]] | None = None  # gazetteers that came with the data

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", check_language(self.language))

    @cached_property
    def lexicons(self) -> Lexicons:
        clusters = self.clusters or {}
        if not isinstance(clusters, Mapping):
            clusters = read_paths(clusters, self.encoding)
        if not _is_collection_of(str, [*clusters, *clusters.values()]):
            raise SettingError("clusters must map each word to a string of bits, such as '0110'.")
        vectors = self.vectors
        if vectors is not None and not isinstance(vectors, Vectors):
            vectors = read_vectors(vectors, self.language, self.encoding, self.most_dimensions)
        return Lexicons(
            gazetteer=self._gazetteers(),
            cluster=by_lower_case(clusters, self.language),
            vector=vectors,
            vector_cluster=vectors.cluster_paths() if vectors else {},
        )

    def with_lists(self, lists: Mapping[str, list[str]]) -> "Resources":
        """With these gazetteers too. One that the user gave under the same name wins."""
        given = self.lexicons
        return replace(self, clusters=given.cluster, vectors=given.vector, data_lists=lists)

    def files(self) -> list[PathLike]:
        """The files that it reads, if its gazetteers are a list of paths."""
        lists = self.gazetteers if isinstance(self.gazetteers, list | tuple) else []
        paths = [self.clusters, self.vectors, *gazetteer_files(lists)]
        return [path for path in paths if isinstance(path, str | os.PathLike)]

    def _gazetteers(self) -> Gazetteers | None:
        lists = self.gazetteers or {}
        if isinstance(lists, Gazetteers):
            return lists
        if not isinstance(lists, Mapping):
            paths = [lists] if isinstance(lists, str | os.PathLike) else lists
            lists = read_gazetteers(paths, self.encoding)
        for name, entries in lists.items():
            if not _is_collection_of(str, [name]) or not _is_collection_of(str, entries):
                raise SettingError(f"The gazetteer {name!r} must be a list of strings.")
        lists = {**(self.data_lists or {}), **lists}
        return Gazetteers.build(lists, self.language) if lists else None
