"""frustrating rerank"""

import typer

from frustrating.cli import rerank_apply, rerank_compare, rerank_fit

_HELP = "Improve a recogniser's output by reranking its N-best lists."

app = typer.Typer(
    name="rerank", help=_HELP, short_help=_HELP, no_args_is_help=True, rich_markup_mode=None
)
for _command in (rerank_fit.fit, rerank_apply.apply, rerank_compare.compare):
    app.command(short_help=_command.__doc__)(_command)
