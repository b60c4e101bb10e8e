"""Daumé's feature augmentation as plain preprocessing, for other sequence learners."""

from collections.abc import Iterable, Mapping
from typing import Any

from frustrating.corpus.corpus import domain_names
from frustrating.errors import DataError

_ESCAPES = str.maketrans({"%": "%25", "|": "%7C", "@": "%40", ":": "%3A"})


def copy_name(name: str, domain: str | None) -> str:
    """The name of a feature's copy for a domain, `@alarm|word`, or of its shared copy, `word`.

    A shared name that starts with @ gets a second one, so no two copies ever have one name.
    """
    if domain is None:
        return "@" + name if name.startswith("@") else name
    return f"@{domain.translate(_ESCAPES)}|{name}"


def augment(X: Iterable[Iterable[Any]], domains: Iterable[Any]) -> list[list[Any]]:
    """Each token's features twice: as they are, and under its sentence's domain.

    A token is a dict or a list of names, and comes back in the same form.
    """
    sentences = list(X)
    augmented = []
    for number, domain in enumerate(domain_names(domains, len(sentences))):
        prefix = copy_name("", domain)
        try:
            augmented.append([_both_copies(token, prefix) for token in sentences[number]])
        except TypeError, AttributeError:
            raise DataError(
                f"X[{number}] must be a list of tokens, each a dict or a list of feature names."
            ) from None
    return augmented


def _both_copies(token: Any, prefix: str) -> Any:
    if isinstance(token, str):
        raise TypeError
    names = sorted(token) if isinstance(token, set | frozenset) else list(token)
    copies = [copy_name(name, None) for name in names] + [prefix + name for name in names]
    if isinstance(token, Mapping):
        return dict(zip(copies, [*token.values()] * 2, strict=True))
    return copies
