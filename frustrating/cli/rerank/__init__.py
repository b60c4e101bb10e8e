"""frustrating rerank"""

import typer

from frustrating.cli.flags import add_command
from frustrating.cli.rerank import apply, compare, fit

_HELP = "Improve a recogniser's output by reranking its N-best lists."

app = typer.Typer(
    name="rerank", help=_HELP, short_help=_HELP, no_args_is_help=True, rich_markup_mode=None
)
for _command in (fit.fit, apply.apply, compare.compare):
    add_command(app, _command)
