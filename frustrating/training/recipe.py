"""A tagger's options, with the templates and lexicons that they name."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from frustrating.adaptation import CRF_MODES
from frustrating.backends import Backend, backend_of
from frustrating.corpus.column import VectorColumn
from frustrating.corpus.corpus import Corpus
from frustrating.corpus.normalize import check_language
from frustrating.corpus.schemes import find_spans
from frustrating.errors import SettingError, import_extra
from frustrating.features.crfpp import is_crfpp, translate
from frustrating.features.gazetteers import Gazetteers
from frustrating.features.registry import RESOURCES, FileSettings, Offer, gazetteer_lists
from frustrating.features.sources import Lexicons
from frustrating.features.templates import BUILT_IN, FeatureSet, Templates, parse_templates
from frustrating.files import PathLike
from frustrating.jobs import Report
from frustrating.model.model import Model
from frustrating.options.tagger import TaggerOptions


@dataclass(frozen=True)
class Recipe:
    options: TaggerOptions  # with their defaults filled in
    features: FeatureSet
    encoding: str | None = None
    # Copies of a recipe share this, so a file is read once however many models use it.
    _read: dict[str, Lexicons] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(options: TaggerOptions, encoding: str | None = None) -> Recipe:
        """A mistake in the options shows here, before any data is read."""
        options = options.resolved()
        backend = backend_of(options.mode)
        check_language(options.language)
        if options.device is not None:
            import_extra("torch")
            import_module("frustrating.neural.devices").choose_device(options.device)
        features = FeatureSet.load(options.features or "", encoding, backend.templates_prefix)
        return Recipe(options, features, encoding)

    @staticmethod
    def of_model(model: Model) -> Recipe:
        """It shares the model's lexicons."""
        recipe = Recipe.of(TaggerOptions(**options_of(model)))
        for name in recipe.resources:
            recipe._read[name] = {each: model.given[each] for each in RESOURCES[name].properties}
        return recipe

    def changed(self, **options: Any) -> Recipe:
        """With other values for some options, which are not checked again."""
        read = {name: each for name, each in self._read.items() if name not in options}
        shared = read if RESOURCES.keys() & options else self._read
        return replace(self, options=replace(self.options, **options), _read=shared)

    def check_job(self, scheduler: object, warm_start: object) -> None:
        for name, value in (("--scheduler", scheduler), ("--warm-start", warm_start)):
            if value and self.options.mode not in CRF_MODES:
                raise SettingError(f"{name} is an option of the CRF modes alone.")

    @property
    def backend(self) -> Backend:
        return backend_of(self.options.mode)

    @property
    def uses_dev(self) -> bool:
        return self.options.tune or self.backend.stops_on_dev

    @property
    def learns_to_guess(self) -> bool:
        """Not with --paper or the plain features, which reproduce other people's systems."""
        return not self.options.paper and self.features.source != "plain"

    @property
    def resources(self) -> dict[str, Any]:
        """The lexicon options that are given."""
        return {name: value for name in RESOURCES if (value := getattr(self.options, name))}

    @property
    def lexicons(self) -> Lexicons:
        options, dimensions = self.options, self.backend.vector_dimensions
        settings = FileSettings(
            options.language, self.encoding, dimensions, options.device, options.cache
        )
        lexicons: Lexicons = {}
        for name, value in self.resources.items():
            if name not in self._read:
                self._read[name] = RESOURCES[name].read(value, settings)
            lexicons |= self._read[name]
        return lexicons

    def working(self, jobs: int | None, report: Report) -> AbstractContextManager[None]:
        """Within it, an encoder reads each sentence only once."""
        return (
            self.lexicons["encoder"].working(jobs, report)
            if self.options.encoder
            else nullcontext()
        )

    def files(self) -> list[PathLike]:
        paths = [
            path for name, value in self.resources.items() for path in RESOURCES[name].files(value)
        ]
        return [
            self.features.source,
            *(each for each in paths if isinstance(each, str | os.PathLike)),
        ]

    def translated(self, corpus: Corpus) -> Recipe:
        """With any CRF++ templates put in our syntax, which names the columns that they number."""
        if not is_crfpp(self.features.text):
            return self
        text = translate(self.features.text, self.features.source, list(corpus.columns))
        return replace(self, features=self.features._replace(text=text))

    def templates(self, corpus: Corpus, lenient: bool = False) -> Templates:
        slots = find_spans(corpus.tags, corpus.scheme).slots
        vectors = [name for name, each in corpus.columns.items() if isinstance(each, VectorColumn)]
        columns = [name for name in corpus.columns if name not in vectors]
        offer = Offer(self.lexicons, self.options.language, columns, slots, vectors)
        return parse_templates(self.translated(corpus).features, offer, lenient)

    def unused_resources(self, templates: Templates) -> list[str]:
        return [
            name
            for name in self.resources
            if name not in self.backend.reads and not templates.use(*RESOURCES[name].properties)
        ]

    def with_gazetteers_of(self, corpus: Corpus) -> Recipe:
        """With the lists that came with the data, if a template reads them. One that the user gave
        under the same name wins."""
        given = self.options.gazetteers
        if not corpus.gazetteers or isinstance(given, Gazetteers):
            return self
        recipe = self.changed(
            gazetteers={**corpus.gazetteers, **gazetteer_lists(given or {}, self.encoding)}
        )
        return recipe if recipe.templates(corpus).use("gazetteer") else self

    def record(self) -> dict[str, Any]:
        """What a model keeps of how it was made."""
        record = self.options.record()
        if self.options.encoder:
            record["encoder"] = str(self.lexicons["encoder"])
        return record | {
            "features": os.path.basename(self.features.source),
            "templates": self.features.text,
        }


def options_of(model: Model) -> Mapping[str, Any]:
    """The options that would train the model again."""
    options, text = TaggerOptions.among(model.about), model.about["templates"]
    name, prefix = str(options.features), backend_of(options.mode).templates_prefix
    if not (
        options.paper or (name in BUILT_IN and FeatureSet.load(name, None, prefix).text == text)
    ):
        options.features = text + "\n"
    return vars(options) | {
        name: model.given.get(each.properties[0]) for name, each in RESOURCES.items()
    }
