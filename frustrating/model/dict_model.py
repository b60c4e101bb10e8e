"""A CRF over the user's own feature dicts."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import Any

import numpy as np

from frustrating.adaptation import SHARED
from frustrating.corpus.column import Column
from frustrating.corpus.corpus import DEFAULT_DOMAIN, Sentences, domain_names
from frustrating.corpus.schemes import Scheme, TagError, detect_scheme
from frustrating.crf.crfsuite_file import read_crfsuite
from frustrating.crf.decoder import Posterior
from frustrating.crf.problem import Outcome, View, Weights
from frustrating.features.augment import copy_name
from frustrating.features.dicts import AttributeIndex, FeatureDicts
from frustrating.files import PathLike
from frustrating.model.archive import FORMAT_VERSION, pack, read_archive, write_archive
from frustrating.model.migrations import dict_model_from_version_1
from frustrating.model.predictor import Predictor
from frustrating.model.submodel import FeatureWeights, LabelSpace, Submodel
from frustrating.stored import NUMBER, check_form, names, require


class DictModel(Predictor[AttributeIndex]):
    @staticmethod
    def from_crfsuite(path: PathLike) -> DictModel:
        """The file doesn't say which tags may follow which, so all may."""
        found = read_crfsuite(path)
        labels, attributes = found.label_names, found.attribute_names
        blocks = np.full_like(found.labels, SHARED)
        weights = Weights.sorted(
            len(attributes), found.attributes, blocks, found.labels, found.values, found.transitions
        )
        view = View(np.array([SHARED], np.int32), np.arange(len(labels), dtype=np.int32))
        scheme = scheme_if_any(code_labels([labels], "labels"))
        outcome = Outcome(math.nan, 0, "CRFsuite trained it")
        anything = np.ones((len(labels) + 1,) * 2, bool)
        space = LabelSpace(
            labels, [DEFAULT_DOMAIN], [view], weights.transitions, scheme, scheme, anything
        )
        index = AttributeIndex(attributes)
        return DictModel([Submodel(index, space, FeatureWeights(index, weights, space), outcome)])

    @cached_property
    def labels(self) -> list[str]:
        """In the order that training met them."""
        return list(
            dict.fromkeys(label for submodel in self.submodels for label in submodel.space.labels)
        )

    def probability(self, sentence: FeatureDicts, domain: str | None, labels: list[str]) -> float:
        """Of one sentence's having those labels."""
        route = self.route(domain_names(domain, 1)[0])
        decoder = self.decoder(route)
        states = {label: state for state, label in enumerate(decoder.states.tags)}
        if not labels or not states.keys() >= set(labels):
            return float(not labels)
        scores = self.submodels[route.submodel].scorer.scores(route.view, sentence)[
            :, : len(states)
        ]
        posterior = Posterior(scores, decoder.chain, decoder.reversed_chain)
        return posterior.path_probability(np.array([states[label] for label in labels]))

    def state_weights(self) -> Iterator[tuple[tuple[str, str], float]]:
        """By attribute and label. A domain's own attributes are named as `augment` names them."""
        for submodel in self.submodels:
            index, space, weights = submodel.extractor, submodel.space, submodel.weights
            owners = self.block_owners(space)
            columns = (weights.attributes(), weights.blocks, weights.labels, weights.values)
            for attribute, block, label, value in zip(*(c.tolist() for c in columns), strict=True):
                name = index.names[attribute]
                yield (
                    (
                        copy_name(name, owners[block]) if self.needs_domain else name,
                        space.labels[label],
                    ),
                    value,
                )

    def transition_weights(self) -> Iterator[tuple[tuple[str, str], float]]:
        """By label and next label. In NoAdapt, both are named as their domain's."""
        for space in (submodel.space for submodel in self.submodels):
            labels = space.labels
            if len(self.submodels) > 1:
                labels = [copy_name(label, space.domains[0]) for label in labels]
            transitions = space.transitions
            for before, after in np.argwhere(transitions).tolist():
                yield (labels[before], labels[after]), float(transitions[before, after])

    def save(self, path: PathLike, settings: dict[str, Any]) -> None:
        write_archive(path, self.to_bytes(settings))

    def to_bytes(self, settings: dict[str, Any]) -> list[bytes]:
        return pack("crf", {"settings": settings, "parts": self._state()})

    @staticmethod
    def load(path: PathLike, known: Iterable[str]) -> tuple[DictModel, dict[str, Any]]:
        """And the settings that were saved with it, whose names must be `known`."""

        def build(tree: dict[str, Any], version: int) -> tuple[DictModel, dict[str, Any]]:
            check_form(tree, {"settings": {str: str | NUMBER}})
            require(set(known).issuperset(tree["settings"]), "a setting is unknown")
            return DictModel._from_state(tree["parts"], version), tree["settings"]

        return read_archive(path, "crf", build)

    def __reduce__(self) -> tuple[Any, ...]:
        return DictModel._from_state, (self._state(), FORMAT_VERSION)

    def _state(self) -> list[dict[str, Any]]:
        return [{"attributes": each.extractor.names, **each.state()} for each in self.submodels]

    @staticmethod
    def _from_state(states: list[dict[str, Any]], version: int = 1) -> DictModel:
        """Pickles name this method, and those of version 1 give no version."""
        if version == 1:
            states = dict_model_from_version_1(states)
        check_form(states, [{"attributes": names}])
        return DictModel(
            [Submodel.from_state(own, AttributeIndex(own["attributes"]), "daume") for own in states]
        )


def code_labels(y: Sentences, name: str) -> Column:
    """A column spells an unknown label "", which to CRFsuite is a label like any other. So here a
    label that is empty, or all NULs, gets one more NUL. A string is a label for each character."""

    def escaped(labels: Any) -> Any:
        if isinstance(labels, bytes | Mapping | Set):  # `Column.of` says what is wrong
            return labels
        return (f"{x}\0" if isinstance(x, str) and not x.strip("\0") else x for x in labels)

    is_lists = isinstance(y, Iterable) and not isinstance(y, str | Column)
    return Column.of(map(escaped, y) if is_lists else y, name, unknown=True)


def unescaped(label: str) -> str:
    return label if label.strip("\0") else label[1:]


def scheme_if_any(tags: Column) -> Scheme:
    """Labels that follow no scheme are simply classes. An empty one is outside every span."""
    tags = Column(list(map(unescaped, tags.types)), tags.ids, tags.starts)
    try:
        return detect_scheme(tags)
    except TagError:
        return Scheme("token")
