import typer

app = typer.Typer(help="Sponsored data, investment and welfare.", no_args_is_help=True)
