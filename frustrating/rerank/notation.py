"""The paper's Table 1: from names such as `M(1)+PoS(1,2)` to templates over the columns."""

import re
from collections.abc import Iterable

from frustrating.errors import TemplateError, suggest
from frustrating.features.properties import Property
from frustrating.features.templates import Atom, Template

_LONGEST_N_GRAM = 9


def _template(name: str, atoms: Iterable[tuple[str, int]]) -> Template:
    return Template(name, tuple(Atom(Property("column", column), at) for column, at in atoms))


def _n_grams(family: str, column: str) -> list[Template]:
    return [
        _template(f"{family}({n})", [(column, offset) for offset in range(1 - n, 1)])
        for n in range(1, _LONGEST_N_GRAM + 1)
    ]


def _together(name: str, *columns: str) -> Template:
    return _template(name, [(column, 0) for column in columns])


# Each column is an attribute of `columns.HypothesisColumns`.
TEMPLATES = {
    template.name: template
    for template in [
        *_n_grams("W", "words"),
        *_n_grams("M", "morphs"),
        *_n_grams("R", "roots"),
        _together("IG(1)", "groups"),
        _together("IG(2)", "groups_before", "groups"),
        *_n_grams("PoS", "tags"),
        _together("H2H(ww)", "relations", "words", "head_words"),
        _together("H2H(tw)", "relations", "tags", "head_words"),
        _together("H2H(wt)", "relations", "words", "head_tags"),
        _together("H2H(tt)", "relations", "tags", "head_tags"),
        *_n_grams("C_B", "brown_classes"),
        *_n_grams("C_MED", "edit_classes"),
        _together("M_LD(2)", "triggers", "triggered"),
    ]
}

# The layer of annotation that a column is made from.
_LAYERS = {
    **dict.fromkeys(("morphs", "edit_classes", "triggers"), "morphs"),
    **dict.fromkeys(("tags", "head_tags"), "tag"),
    **{"roots": "root", "groups": "groups", "relations": "relation"},
}


def _by_family(templates: Iterable[Template]) -> dict[str, list[str]]:
    arguments: dict[str, list[str]] = {}
    for template in templates:
        family, argument = template.name.rstrip(")").split("(")
        arguments.setdefault(family, []).append(argument)
    return arguments


_ARGUMENTS = _by_family(TEMPLATES.values())
_FAMILIES = {family.replace("_", "").lower(): family for family in _ARGUMENTS}
_TERM = re.compile(r"([\w{}]+)(?:\(([^()]*)\))?")
_RANGE = re.compile(r"(\d)(?:-|\.\.)(\d)")


def parse_features(text: object) -> list[Template]:
    """The templates, in Table 1's order. Letter case, spaces and underscores are ignored."""
    if not isinstance(text, str):
        raise TemplateError(f"The features are a string such as 'W(1,2)', not {text!r:.60}.")
    names = {name for term in "".join(text.split()).split("+") for name in _names(term)}
    return [template for name, template in TEMPLATES.items() if name in names]


def _names(term: str) -> list[str]:
    if not (match := _TERM.fullmatch(term)):
        raise TemplateError(
            f"Can't read the feature {term!r:.60}. Join features with +, as in 'W(1,2)+PoS(1)'."
        )
    family = _FAMILIES.get(re.sub("[_{}]", "", match[1]).lower())
    if family is None:
        raise TemplateError(f"Unknown feature {match[1]!r:.60}. {suggest(match[1], _ARGUMENTS)}")
    known, written = _ARGUMENTS[family], (match[2] or "").lower()
    if (family, written) in (("H2H", "all"), ("M_LD", "")):
        written = ",".join(known)
    written = _RANGE.sub(_spell_out, written)
    if not set(arguments := written.split(",")) <= set(known):
        choices = f"1 to {known[-1]}" if len(known) == _LONGEST_N_GRAM else ", ".join(known)
        choices += " or all" if family == "H2H" else ""
        example = f"{family}({','.join(known[:2])})"
        raise TemplateError(f"Can't read {term!r:.60}. {family} takes {choices}, as in {example}.")
    return [f"{family}({argument})" for argument in arguments]


def _spell_out(ends: re.Match[str]) -> str:
    return ",".join(map(str, range(int(ends[1]), int(ends[2]) + 1)))


def name_of_set(templates: Iterable[Template]) -> str:
    """The set's name in the paper's notation, such as `W(1,2)+PoS(1)`."""
    name = "+".join(f"{family}({','.join(own)})" for family, own in _by_family(templates).items())
    return name.replace(",".join(_ARGUMENTS["H2H"]), "all")


def columns_of(templates: Iterable[Template]) -> dict[str, str]:
    """The columns that they read, each with a template that reads it."""
    return {atom.property.argument: each.name for each in templates for atom in each.atoms}


def layers_of(templates: Iterable[Template]) -> dict[str, str]:
    """The layers of annotation that they need, each with a template that needs it."""
    columns = columns_of(templates)
    return {_LAYERS[column]: name for column, name in columns.items() if column in _LAYERS}
