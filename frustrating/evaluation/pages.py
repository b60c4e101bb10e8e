"""HTML from the templates beside this file. Every value in them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from frustrating.experiments.systems import title_of
from frustrating.text import printable

_TEMPLATES = Environment(
    loader=PackageLoader("frustrating.evaluation", "."),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: printable(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["title_of"] = title_of


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html.jinja").render(values)
