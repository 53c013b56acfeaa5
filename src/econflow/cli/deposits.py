import typer

app = typer.Typer(help="What each store should have deposited, and what needs a look.", no_args_is_help=True)
