"""A command's flags, made from the dataclasses in `frustrating.options`."""

import functools
import inspect
import logging
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

import typer
from typer.core import TyperCommand

from frustrating.errors import SettingError
from frustrating.files import SAMPLE_DATA
from frustrating.options import Options
from frustrating.options.tagger import TaggerOptions

if TYPE_CHECKING:
    from frustrating.model.model import Model

log = logging.getLogger(__name__)


def flag(name: str, metavar: str | None, text: str, group: str | None = None) -> Any:
    """For an option that only a command has."""
    return typer.Option(
        *name.split(), metavar=metavar, help=text, show_default=False, rich_help_panel=group
    )


Data = Annotated[
    Path | None,
    typer.Argument(metavar="DATA", help="A file or a folder. By default, the bundled sample."),
]
LabelledData = Annotated[Path, typer.Argument(metavar="DATA", help="A file or a folder.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that fit saved.")]
Domain = Annotated[str | None, flag("--domain", "NAME", "The domain of all the sentences.")]
Json = Annotated[bool, flag("--json", None, "Print JSON.")]
Jobs = Annotated[int | None, flag("--jobs", "N", "Threads to use. By default, one per core.")]
Scheduler = Annotated[
    str | None,
    flag("--scheduler", "ADDRESS", "Train on this Dask cluster: tcp://HOST:8786.", "CRFs"),
]


class Flags(NamedTuple):
    """Narrows a parameter's flags, as in `Annotated[ReadOptions, Flags(without="scheme")]`."""

    only: str = ""  # names, with spaces between
    without: str = ""

    def has(self, name: str) -> bool:
        return name in self.only.split() if self.only else name not in self.without.split()


Running = Annotated[TaggerOptions, Flags(only="device encoder cache")]


def open_model(path: Path, running: TaggerOptions) -> Model:
    from frustrating.model.model import Model

    model = Model.load(path)
    if (running.encoder or running.cache) and "encoder" not in model.given:
        raise SettingError(
            f"{path} was trained with no encoder, so it takes no --encoder or --cache."
        )
    model.run_with(running)
    return model


def add_command(app: typer.Typer, function: Callable[..., None]) -> None:
    """A keyword-only parameter whose type is an `Options` class becomes a flag for each option."""
    parameters: dict[str, inspect.Parameter] = {}
    groups = {}
    for name, parameter in inspect.signature(function).parameters.items():
        kind, flags = (*get_args(parameter.annotation), None, None)[:2]
        if not isinstance(flags, Flags):
            kind, flags = parameter.annotation, Flags()
        if isinstance(kind, type) and issubclass(kind, Options):
            own = {each.name: each for each in _parameters(kind) if flags.has(each.name)}
            parameters |= own
            groups[name] = kind, own
        else:
            parameters[name] = parameter

    @functools.wraps(function)
    def command(**values: Any) -> None:
        options = {
            name: kind(**{n: values[n] for n in own}) for name, (kind, own) in groups.items()
        }
        grouped = {name for _, own in groups.values() for name in own}
        function(**{name: values[name] for name in values.keys() - grouped}, **options)

    command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    app.command(cls=_GroupedHelp, short_help=function.__doc__)(command)


def _parameters(kind: type[Options]) -> list[inspect.Parameter]:
    parameters = []
    for field in fields(kind):
        option, text = field.metadata["option"], field.metadata["option"].help
        default = field.default if option.default is None else option.default
        if option.metavar and default not in (None, "default"):
            text += f" By default, {default:{'g' if isinstance(default, float) else ''}}."
        info = flag(kind.flag(field.name), option.metavar, text, option.group or None)
        annotation = Annotated[option.flag_type or field.type, info]  # type: ignore[valid-type]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(
            inspect.Parameter(field.name, keyword, default=field.default, annotation=annotation)
        )
    return parameters


class _GroupedHelp(TyperCommand):
    """typer groups options only when it draws its help with rich, which is slow to import."""

    def collect_usage_pieces(self, context: Any) -> list[str]:
        """Without the braces that typer puts round arguments."""
        return [re.sub(r"^{|}\.*$", "", piece) for piece in super().collect_usage_pieces(context)]

    def format_options(self, context: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(context):
            if record := parameter.get_help_record(context):
                usual = f"{parameter.param_type_name.title()}s"
                group = getattr(parameter, "rich_help_panel", None) or usual
                if group == "Arguments":  # typer would add their Python types
                    record = parameter.metavar or "", getattr(parameter, "help", None) or ""
                groups.setdefault(group, []).append(record)
        for group, records in groups.items():
            if records:
                with formatter.section(group):
                    formatter.write_dl(records)


def data_or_sample(
    data: Path | None, sample: Path = SAMPLE_DATA, origin: str = "model-labelled"
) -> Path:
    if data is None:
        log.info("No DATA was given, so this uses the bundled sample, which is %s.", origin)
    return data or sample


def name_of(data: Path | None) -> str:
    """What a model's default name starts with."""
    from frustrating.corpus.split import part_named

    if data is None:
        return "bundled-sample"
    path = data.resolve()
    name = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    # Every corpus has a "train", so that alone would give different models one name.
    return f"{path.parent.name}-{name}" if part_named(name) else name.lstrip("-") or "data"
