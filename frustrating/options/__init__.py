"""Users' options. Each is written once, as a field of a dataclass in this package.

The commands' flags and help, the estimators' parameters, the checks and a model's record of how it
was made all come from those fields. Nothing here imports numpy, so that --help is quick.
"""

import math
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from frustrating.errors import SettingError, check_choice

Check = Callable[[str, Any], Any]
"""Takes an option's name and value. Gives the value in its usual type, or raises `SettingError`."""

FREE: Any = object()


class Option(NamedTuple):
    metavar: str | None  # `None` for a switch
    help: str
    group: str = ""  # its heading in --help
    check: Check | None = None
    default: Any = None  # what it comes to when it is not given
    modes: Collection[str] | None = None  # those that it applies to, if not all
    paper: Any = FREE  # what --paper fixes it at
    flag: str | None = None  # if that is not its name with dashes
    flag_type: Any = None  # if that is not the field's type
    recorded: bool = True  # in the model file and in signatures


def option(metavar: str | None, help: str, *, unset: Any = None, **more: Any) -> Any:
    """A dataclass field, with `Option`'s arguments. It holds `unset` when it is not given."""
    return field(default=unset, metadata={"option": Option(metavar, help, **more)})


def switch(help: str, **more: Any) -> Any:
    return option(None, help, unset=False, check=boolean, **more)


@dataclass(repr=False, eq=False)
class Options:
    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def flag(cls, name: str) -> str:
        return cls.declared()[name].flag or f"--{name.replace('_', '-')}"

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of the values that are its own."""
        return cls(**{name: values[name] for name in cls.declared() if name in values})

    def given(self) -> dict[str, Any]:
        """The options that are set, checked."""
        given = {}
        for name, declared in self.declared().items():
            value, unset = getattr(self, name), getattr(type(self), name)
            if value is not None and not (isinstance(value, type(unset)) and value == unset):
                given[name] = declared.check(name, value) if declared.check else value
        return given


def boolean(name: str, value: object) -> bool:
    if value not in (True, False):
        raise SettingError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def non_negative(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise SettingError(f"{name} must be a finite number, 0 or more, not {value!r}.")
    return float(value)


def whole_number(name: str, value: object, least: int = 1, most: float = math.inf) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    if int(value) > most:
        raise SettingError(f"{name} can be {most:,} at most, not {value:,}.")
    return int(value)


def a_path(name: str, value: object) -> str | os.PathLike[str]:
    if not isinstance(value, str | os.PathLike):
        raise SettingError(f"{name} must be a string or a path, not {value!r:.60}.")
    return value


def choice_of(choices: Collection[str]) -> Check:
    def check(name: str, value: object) -> object:
        check_choice(name, value, choices)
        return value

    return check
