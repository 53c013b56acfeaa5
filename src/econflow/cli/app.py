"""The econflow command. Each command imports its libraries when it runs, so that --help stays quick."""

from pathlib import Path
from typing import Annotated

import typer

from econflow.cli import deposits, games, markov, sponsored
from econflow.errors import plain_errors
from econflow.startup import collect_less_often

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


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    studies: Annotated[bool, typer.Option(help="Include the studies beside the deposits job.")] = True,
) -> None:
    """Make a project of your own, with git, DVC and the examples."""
    from econflow.project.making import init_project

    init_project(folder, studies)
    print(f"Made {folder}. Run `dvc repro` there, and add your exports to its params.yaml.")


@app.command()
def upgrade(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Bring a project that an earlier `init` made up to date. Its settings and data stay."""
    from econflow.project.upgrading import upgrade_project

    print(upgrade_project(folder))


def main() -> None:
    collect_less_often()
    with plain_errors():
        app(prog_name="econflow")
