"""The econflow command. Each command imports its libraries when it runs, so that --help stays quick."""

import typer

from econflow.cli import deposits, games, markov, sponsored
from econflow.errors import plain_errors

app = typer.Typer(
    help="Check store deposits, and run studies of repeated games, learners and sponsored data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(deposits.app, name="deposits")
app.add_typer(games.app, name="games")
app.add_typer(markov.app, name="markov")
app.add_typer(sponsored.app, name="sponsored")


def main() -> None:
    with plain_errors():
        app(prog_name="econflow")
