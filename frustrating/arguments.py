"""Handing options on. typer and scikit-learn need each one in a signature, but once is enough."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any


def arguments_for(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `arguments` that the function takes, and that are not just its defaults."""
    return {
        name: value
        for name, parameter in signature(function).parameters.items()
        if (value := arguments.get(name, parameter.default)) is not parameter.default
        and not (type(value) is type(parameter.default) and value == parameter.default)
    }
