"""The sources of features that need more than the word itself.

Each is registered here under the template property that reads it, with what it needs, how it is
read from a user's file, and how it is stored. What it knows of words is its *lexicon*.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from frustrating.clusters.paths import read_paths
from frustrating.corpus.column import Column
from frustrating.corpus.normalize import STEMMED_LANGUAGES, lower_case
from frustrating.errors import SettingError, listing
from frustrating.features.dense import EncoderSource, Projections, VectorColumnSource
from frustrating.features.gazetteer_files import gazetteer_files, read_gazetteers
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.pretrained import TextEncoder
from frustrating.features.sources import (
    ColumnSource,
    GazetteerSource,
    Lexicons,
    SlotValueSource,
    Source,
    VectorSource,
    WordSource,
)
from frustrating.features.vectors import Vectors, read_vectors
from frustrating.files import PathLike
from frustrating.stored import check_form, string_table


class Offer(NamedTuple):
    """What templates can draw on."""

    lexicons: Lexicons
    language: str | None = None
    columns: Collection[str] = ()
    slots: Collection[str] = ()
    vector_columns: Collection[str] = ()


class SourceKind(NamedTuple):
    needs: str  # for the message when it is missing
    arguments: Callable[[Offer], Collection[str] | None]  # the names that it takes. `None`: missing
    source: type[Source] = WordSource
    load: Callable[[Any], Any] | None = None  # its lexicon, from the model file


def _from_lexicon(name: str, names_in: Callable[[Any], Collection[str]]) -> Any:
    return lambda offer: names_in(offer.lexicons[name]) if name in offer.lexicons else None


def _load_paths(state: Any) -> Any:
    check_form(state, string_table, "clusters")
    return state


SOURCES = {
    "column": SourceKind("a column in the data", lambda offer: offer.columns or None, ColumnSource),
    "stem": SourceKind(
        "--language, with a language that has a Snowball stemmer",
        lambda offer: () if offer.language in STEMMED_LANGUAGES else None,
    ),
    "gazetteer": SourceKind(
        "--gazetteer",
        _from_lexicon("gazetteer", lambda lists: lists.names),
        GazetteerSource,
        Gazetteers.from_state,
    ),
    "seen_as": SourceKind(
        "spans in the training data",
        lambda offer: offer.slots,
        SlotValueSource,
        Gazetteers.from_state,
    ),
    "cluster": SourceKind("training text", lambda offer: (), load=_load_paths),
    "vector_cluster": SourceKind(
        "--vectors", _from_lexicon("vector_cluster", lambda paths: ()), load=_load_paths
    ),
    "vector": SourceKind(
        "--vectors",
        _from_lexicon("vector", lambda vectors: list(map(str, range(vectors.values.shape[1])))),
        VectorSource,
        Vectors.from_state,
    ),
    "dense": SourceKind(
        "a column of vectors",
        lambda offer: offer.vector_columns or None,
        VectorColumnSource,
        Projections.from_state,
    ),
    "encoder": SourceKind(
        "--encoder",
        _from_lexicon("encoder", lambda encoder: ()),
        EncoderSource,
        TextEncoder.from_state,
    ),
}


def lexicon_states(lexicons: Lexicons) -> dict[str, Any]:
    return {name: each if type(each) is dict else each.state() for name, each in lexicons.items()}


def load_lexicons(states: dict[str, Any]) -> Lexicons:
    loaders = {name: kind.load for name, kind in SOURCES.items() if kind.load}
    return {name: loaders[name](state) for name, state in states.items()}


class FileSettings(NamedTuple):
    language: str | None
    encoding: str | None
    vector_dimensions: int
    device: str | None = None
    cache: PathLike | None = None


class Resource(NamedTuple):
    """An option by which users give lexicons."""

    properties: tuple[str, ...]
    example: str  # a template that uses it
    read: Callable[[Any, FileSettings], Lexicons]
    warning: Callable[[Lexicons, Column, str | None], str | None]  # if it fits no training word
    files: Callable[[Any], list[Any]] = lambda value: [value]


def _is_strings(values: object) -> bool:
    is_collection = isinstance(values, Collection) and not isinstance(values, str)
    return is_collection and all(isinstance(value, str) for value in values)  # type: ignore[attr-defined]


def _gazetteer_paths(value: Any) -> list[Any]:
    if isinstance(value, Mapping | Gazetteers):
        return []
    return gazetteer_files([value] if isinstance(value, str | os.PathLike) else value)


def gazetteer_lists(value: Any, encoding: str | None) -> Mapping[str, Iterable[str]]:
    lists = (
        value if isinstance(value, Mapping) else read_gazetteers(_gazetteer_paths(value), encoding)
    )
    for name, entries in lists.items():
        if not _is_strings([name]) or not _is_strings(entries):
            raise SettingError(f"The gazetteer {name!r} must be a list of strings.")
    return lists


def _read_gazetteers(value: Any, settings: FileSettings) -> Lexicons:
    if not isinstance(value, Gazetteers):
        value = Gazetteers.build(gazetteer_lists(value, settings.encoding), settings.language)
    return {"gazetteer": value}


def _read_clusters(value: Any, settings: FileSettings) -> Lexicons:
    """Of "Bush" and "bush", the earlier one wins."""
    paths = value if isinstance(value, Mapping) else read_paths(value, settings.encoding)
    if not _is_strings([*paths, *paths.values()]):
        raise SettingError("clusters must map each word to a string of bits, such as '0110'.")
    lowered: dict[str, str] = {}
    for word, path in paths.items():
        lowered.setdefault(lower_case(word, settings.language), path)
    return {"cluster": lowered}


def _read_vectors(value: Any, settings: FileSettings) -> Lexicons:
    if not isinstance(value, str | os.PathLike | Vectors):
        raise SettingError(f"vectors must be a string or a path, not {value!r:.60}.")
    vectors = value if isinstance(value, Vectors) else read_vectors(value, *settings[:3])
    return {"vector": vectors, "vector_cluster": vectors.cluster_paths()}


def _read_encoder(value: Any, settings: FileSettings) -> Lexicons:
    if not isinstance(value, str | os.PathLike | TextEncoder):
        raise SettingError(f"encoder must be a name or a folder, not {value!r:.60}.")
    return {"encoder": TextEncoder.of(value, settings.device, settings.cache)}


def _idle_gazetteers(lexicons: Lexicons, tokens: Column, language: str | None) -> str | None:
    idle = lexicons["gazetteer"].unmatched(tokens)
    return (
        f"These gazetteers match nothing in the training data: {listing(idle)}." if idle else None
    )


def _no_word_in(name: str, title: str) -> Callable[[Lexicons, Column, str | None], str | None]:
    def warning(lexicons: Lexicons, tokens: Column, language: str | None) -> str | None:
        fits = any(lower_case(word, language) in lexicons[name] for word in tokens.types)
        return None if fits else f"No word of the training data is in the {title}."

    return warning


RESOURCES = {
    "gazetteers": Resource(
        ("gazetteer",), "gazetteer[-1..1]", _read_gazetteers, _idle_gazetteers, _gazetteer_paths
    ),
    "clusters": Resource(
        ("cluster",), "cluster(4,8,12)[0]", _read_clusters, _no_word_in("cluster", "clusters")
    ),
    "vectors": Resource(
        ("vector", "vector_cluster"),
        "vector[-1..1]",
        _read_vectors,
        _no_word_in("vector_cluster", "vectors"),
    ),
    "encoder": Resource(
        ("encoder",),
        "encoder[0]",
        _read_encoder,
        lambda *training_data: None,
        lambda value: list(Path(value).glob("*")) if isinstance(value, str | os.PathLike) else [],
    ),
}
"""By the option's name. The first property's lexicon can stand for the option's value."""
