import typer

app = typer.Typer(help="Long-run play of two reinforcement learners.", no_args_is_help=True)
