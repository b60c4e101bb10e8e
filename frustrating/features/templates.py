"""The template language (docs/templates.md), from text to templates.

lower[-2..2]                 a property at each of some offsets
suffix(2,3)[0]               with arguments
lower[-1] & shape[0]         a conjunction
pos.prefix(2)[0]             a property of an extra column
any lower[-5..-1]            a bag: the offset is forgotten
optional gazetteer[0]        left out if what it needs was not given
@scheme bilou                how the CRF spells spans
@case literal                take capitals as they come, even where they tell nothing
"""

import math
import os
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from frustrating.corpus.readers.lines import read_lines
from frustrating.errors import (
    MAX_OFFSET,
    MAX_TEMPLATES,
    SettingError,
    TemplateError,
    listing,
    suggest,
)
from frustrating.features.dense import DenseSource
from frustrating.features.encoding import FIRST, LAST
from frustrating.features.properties import NUMBERED, PLAIN, REGISTERED, Property
from frustrating.features.registry import SOURCES, Offer
from frustrating.files import PathLike

BUILT_IN = ("default", "paper", "plain")
_ENDS = {"first": FIRST, "last": LAST}
_ATOM = re.compile(r"((?:\w+\.)?\w+)\s*(?:\(([^()]*)\))?\s*(?:\[([^\[\]]*)\])?")
_RANGE = re.compile(r"([+-]?\d{1,9})(?:\s*\.\.\s*([+-]?\d{1,9}))?")
_SETTINGS = {"@scheme": ("bio", "bilou"), "@case": ("adapt", "literal")}  # the default is first
_ENCODER_LINES = ("encoder[0]", "encoder(64)[-1,1]")
_OF_COLUMNS = ("lower", "prefix", "suffix", "shape", "long_shape", "digits", "length")
_NAMED = tuple(name for name in SOURCES if name not in PLAIN + NUMBERED)  # these take names
_BUILT_IN_PROPERTIES = PLAIN + NUMBERED + _NAMED


class Atom(NamedTuple):
    property: Property
    offset: int

    def __str__(self) -> str:
        offset = {FIRST: "first", LAST: "last"}.get(self.offset, self.offset)
        return "bias" if self.property.name == "bias" else f"{self.property}[{offset}]"


class Template(NamedTuple):
    name: str  # the members of a bag have one name, and so share their attributes
    atoms: tuple[Atom, ...]


class FeatureSet(NamedTuple):
    """The text of a template file."""

    source: str
    text: str

    @staticmethod
    def built_in(name: str, prefix: str = "") -> FeatureSet:
        paths = (Path(__file__).with_name(f"{each}{name}.templates") for each in (prefix, ""))
        return FeatureSet(name, next(filter(Path.exists, paths)).read_text("utf-8"))

    @staticmethod
    def load(features: PathLike, encoding: str | None = None, prefix: str = "") -> FeatureSet:
        """From a built-in name, a path, or the text itself if that has a line break or a `[`.

        A built-in set's version with that `prefix` is taken, if it has one.
        """
        source = os.fspath(features)
        if source in BUILT_IN:
            return FeatureSet.built_in(source, prefix)
        if os.path.exists(source):
            text = "\n".join(line for _, line in read_lines(Path(source), encoding))
            return FeatureSet(source, text)
        if isinstance(features, str) and ("\n" in source or "[" in source):
            return FeatureSet("templates", source)
        raise SettingError(
            f"The features {source!r} are neither a file nor a built-in set. "
            + suggest(source, BUILT_IN)
        )


class Templates(NamedTuple):
    templates: list[Template]
    scheme: str
    adapt_to_case: bool

    def use(self, *names: str) -> bool:
        return any(atom.property.name in names for each in self.templates for atom in each.atoms)

    def use_column(self, name: str) -> bool:
        return any(a.property.source_column == name for t in self.templates for a in t.atoms)


def register_property[WordFunction: Callable[[str], Any]](
    name: str, function: WordFunction
) -> WordFunction:
    """Let templates use `name`. The function maps a word to a value, or to `None` for no value.

    A model file stores only the name, so register it again before loading the model.
    """
    is_taken = name.lower() in (*_BUILT_IN_PROPERTIES, "any", "optional")
    if is_taken or not re.fullmatch(r"[^\W\d]\w*", name):
        raise SettingError(f"{name!r} is built in or is not a plain name. Choose another.")
    if not callable(function):
        raise SettingError(f"The property {name!r} needs a function, not {function!r}.")
    REGISTERED[name] = function
    return function


class _Unavailable(TemplateError):
    """What an optional template may lack."""


def parse_templates(features: FeatureSet, offer: Offer, lenient: bool = False) -> Templates:
    """If `lenient`, every line is optional."""
    templates: dict[Template, None] = {}
    settings = {name: values[0] for name, values in _SETTINGS.items()}
    for number, full_line in enumerate(features.text.split("\n"), 1):
        line = full_line.partition("#")[0].strip()
        optional, line = _keyword("optional", line)
        try:
            if line.startswith("@"):
                settings |= _setting(line)
            elif line:
                templates.update(dict.fromkeys(_expand(line, offer)))
                _check_count(len(templates))
        except TemplateError as error:
            if not ((optional or lenient) and isinstance(error, _Unavailable)):
                raise TemplateError(f"{features.source}, line {number}: {error}") from None
    if not templates:
        raise TemplateError(f"{features.source} has no templates. One looks like lower[-2..2].")
    parsed = Templates(list(templates), settings["@scheme"], settings["@case"] == "adapt")
    # Dense features are given only to be used, so they need no template of their own.
    for name in offer.vector_columns:
        if not parsed.use_column(name):
            atom = Atom(Property("dense", name), 0)
            parsed.templates.append(Template(str(atom), (atom,)))
    if "encoder" in offer.lexicons and not parsed.use("encoder"):
        parsed.templates.extend(each for line in _ENCODER_LINES for each in _expand(line, offer))
    return parsed


def _keyword(keyword: str, line: str) -> tuple[bool, str]:
    words = line.split(maxsplit=1)
    found = len(words) == 2 and words[0].lower() == keyword
    return found, words[1] if found else line


def _setting(line: str) -> dict[str, str]:
    match line.lower().split():
        case [name, value] if value in _SETTINGS.get(name, ()):
            return {name: value}
    known = listing(f"{name} {value}" for name, values in _SETTINGS.items() for value in values)
    raise TemplateError(f"can't read {line!r}. The settings are {known}.")


def _check_count(count: int) -> None:
    if count > MAX_TEMPLATES:
        raise TemplateError(f"this makes over {MAX_TEMPLATES:,} templates, which is the limit.")


def _expand(line: str, offer: Offer) -> list[Template]:
    is_bag, line = _keyword("any", line)
    terms = [_term(text.strip(), offer) for text in line.split("&")]
    _check_count(math.prod(len(properties) * len(offsets) for properties, offsets, _ in terms))
    for name in {each.name for term in terms for each in term[0]}.intersection(SOURCES):
        if len(terms) > 1 and SOURCES[name].source.is_real_valued:
            raise TemplateError(f"{name} has real values, so it can't be part of a conjunction.")
        if is_bag and issubclass(SOURCES[name].source, DenseSource):
            raise TemplateError(f"{name} is dense, so it can't be in a bag.")
    choices = [[Atom(*pair) for pair in product(*term[:2])] for term in terms]
    templates = []
    for atoms in product(*choices):
        names = list(map(str, atoms))
        if is_bag:
            names = [f"{atom.property}[{term[2]}]" for atom, term in zip(atoms, terms, strict=True)]
        templates.append(Template(("any " if is_bag else "") + " & ".join(names), atoms))
    return templates


def _term(text: str, offer: Offer) -> tuple[list[Property], list[int], str]:
    """The properties and offsets of `name(arguments)[offsets]`, and the offsets as written."""
    match = _ATOM.fullmatch(text)
    if not match:
        raise TemplateError(
            f"can't read {text!r}. Write one template a line, like lower[-2..2], suffix(3)[0] "
            "or lower[-1] & lower[0]."
        )
    written = "0" if match[3] is None else "".join(match[3].split())
    offsets: list[int] = []
    for part in written.lower().split(","):
        offsets += [_ENDS[part]] if part in _ENDS else _numbers(part, -MAX_OFFSET, "an offset")
    arguments = [part.strip() for part in match[2].split(",")] if match[2] else []
    return list(_properties(match[1], arguments, offer)), offsets, written


def _numbers(text: str, least: int, what: str, most: int = MAX_OFFSET) -> range:
    match = _RANGE.fullmatch(text.replace("−", "-"))
    if not match:
        raise TemplateError(f"{what} is a number or a range like 1..3, not {text!r}.")
    low, high = int(match[1]), int(match[2] or match[1])
    if low > high:
        raise TemplateError(f"the range {text} is empty. Write {high}..{low}.")
    if low < least or high > most:
        raise TemplateError(f"{what} must be from {least} to {most}, not {text}.")
    return range(low, high + 1)


def _properties(name: str, arguments: list[str], offer: Offer) -> Iterator[Property]:
    columns = [*offer.columns, *offer.vector_columns]
    if "." in name:
        column, name = name.split(".")
        if column not in offer.columns:
            raise _Unavailable(
                f"{column!r} is not a column of the data. {suggest(column, columns)}"
            )
        if name.lower() not in _OF_COLUMNS and name not in REGISTERED:
            raise TemplateError(f"a column has no {name!r}, only {listing(_OF_COLUMNS)}.")
        yield from (each._replace(column=column) for each in _properties(name, arguments, offer))
        return
    if name.lower() in _BUILT_IN_PROPERTIES:
        name = name.lower()
    elif name not in REGISTERED:
        if name not in columns or arguments:
            known = [*_BUILT_IN_PROPERTIES, *REGISTERED, *columns]
            raise _Unavailable(
                f"{name!r} is neither a word property nor a column of the data. "
                + suggest(name, known)
            )
        name, arguments = "column" if name in offer.columns else "dense", [name]
    choices = SOURCES[name].arguments(offer) if name in SOURCES else ()
    if choices is None:
        raise _Unavailable(f"{name} needs {SOURCES[name].needs}.")

    if name in NUMBERED and (arguments or name != "encoder"):
        if not arguments:
            raise TemplateError(f"{name} needs a length, like {name}(3).")
        most = MAX_TEMPLATES if name == "encoder" else MAX_OFFSET
        for argument in arguments:
            yield from (Property(name, str(n)) for n in _numbers(argument, 1, "a length", most))
    elif name in _NAMED:
        for argument in arguments or choices:
            if argument not in choices:
                raise _Unavailable(f"there is no {name} {argument!r}, only {listing(choices)}.")
            yield Property(name, argument)
    elif arguments:
        raise TemplateError(f"{name} takes no arguments. Offsets go in brackets, like {name}[-1].")
    else:
        yield Property(name)
