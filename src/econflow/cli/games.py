from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from econflow.cli.games_duel import duel
from econflow.cli.games_learn import learn
from econflow.cli.games_options import (
    OPPONENT_HELP,
    MaxStates,
    Reply,
    Seed,
    game_command,
    given,
    refuse_file,
)
from econflow.cli.games_solve import solve

if TYPE_CHECKING:
    from econflow.games.game import Game

app = typer.Typer(help="Best answers in noisy repeated games.", no_args_is_help=True)


@app.command("list")
def list_strategies() -> None:
    """Name the built-in strategies, and the groups that stand for several."""
    from econflow.games.strategies.registry import BUILT_IN, FAMILIES, GROUPS

    grouped = {name for names in GROUPS.values() for name in names}
    for group, names in GROUPS.items():
        print(f"{group}: {' '.join(names)}")
    print(f"in no group: {' '.join(name for name in BUILT_IN if name not in grouped)}")
    print(f"with parameters: {' '.join(f'{family}:...' for family in FAMILIES)}")


app.command()(solve)


@app.command()
@game_command
def tournament(
    game: "Game",
    opponents: Annotated[list[str], typer.Argument(help=f"{OPPONENT_HELP} Or a group.")],
    out: Annotated[Path, typer.Option(help="Folder for the tables and the report.")],
    games: Annotated[int | None, typer.Option(help="Games of a simulated match.  [default: 20000]")] = None,
    noise: Annotated[
        list[float] | None,
        typer.Option(help="A level of noise to sweep over; repeat it.  [default: 0 to 0.3 in six steps]"),
    ] = None,
    generations: Annotated[int | None, typer.Option(help="Of replicator dynamics.  [default: 1000]")] = None,
    max_states: MaxStates = None,
    seed: Seed = 0,
) -> Reply:
    """Play every entry against every other, and rank them beside their exploitability."""
    from econflow.games.reports import write_tournament
    from econflow.games.tournament import TournamentSettings, run_tournament

    refuse_file(out)
    options = given(games=games, noise_levels=noise or None, generations=generations, max_states=max_states)
    result = run_tournament(opponents, game, TournamentSettings(seed=seed, **options))
    write_tournament(out, result)
    width = max(map(len, [*result.names, "Strategy"]))
    lines = [
        f"{row['rank']:>4}  {row['strategy']:<{width}}  {row['score']:z7.4f}  {row['cooperation']:10.1%}  "
        + _exploitability(row)
        for row in result.ranking()
    ]
    heading = f"Rank  {'Strategy':<{width}}    Score  Cooperates   Exploitability"
    return Reply(
        lambda: {"ranking": result.ranking()}, lambda: [heading, *lines, f"Wrote {out / 'report.html'}"]
    )


def _exploitability(row: dict[str, Any]) -> str:
    if row["exploitability"] is None:
        return ""
    return f"{'' if row['exact'] else 'at least':>8} {row['exploitability']:.4f}"


app.command()(learn)
app.command()(duel)
