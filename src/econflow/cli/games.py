import typer

app = typer.Typer(help="Best answers in noisy repeated games.", no_args_is_help=True)
