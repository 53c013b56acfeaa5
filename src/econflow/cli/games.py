from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from econflow.cli.games_learn import learn
from econflow.cli.games_options import (
    OPPONENT_HELP,
    MaxStates,
    Reply,
    Seed,
    game_command,
    given,
    protect_inputs,
)
from econflow.errors import InputError

if TYPE_CHECKING:
    from econflow.games.game import Game

app = typer.Typer(help="Best answers in noisy repeated games.", no_args_is_help=True)


@app.command("list")
def list_strategies() -> None:
    """Name the built-in strategies, and the groups that stand for several."""
    from econflow.games.strategies.registry import BUILT_IN, GROUPS

    grouped = {name for names in GROUPS.values() for name in names}
    for group, names in GROUPS.items():
        print(f"{group}: {' '.join(names)}")
    print(f"in no group: {' '.join(name for name in BUILT_IN if name not in grouped)}")


@app.command()
@game_command
def solve(
    game: "Game",
    opponent: Annotated[str, typer.Argument(help=OPPONENT_HELP)],
    save: Annotated[Path | None, typer.Option(help="Save the answer, to be played by this path.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page that explains it.")] = None,
    max_states: MaxStates = None,
    seed: Seed = 0,
) -> Reply:
    """Find the best answer to a strategy, and how exploitable the strategy is."""
    from econflow.files import write_text
    from econflow.games import answering, opponents, solving, storage
    from econflow.progress import working

    protect_inputs([opponent], save, report)
    with working(f"Solving {opponent}"):
        loaded = opponents.load_opponent(opponent, game, **given(max_states=max_states))
        solution = solving.solve(loaded, game, seed)
    summary = solution.summary()
    answer = cache(lambda: answering.described(loaded, game, solution, seed))
    if save:
        storage.save_policy(save, solution.answer)
    if report:
        from econflow.games.reports import answers_page

        write_text(report, answers_page([answer()], game))

    def text() -> list[str]:
        _, _, explained, endless = answer()
        return [
            f"{opponent}: {game.describe()}",
            *_solution_lines(summary, is_black_box=loaded.listing is None),
            *([_endless_line(endless)] if endless else []),
            "\nHow to play:",
            *(f"  {line}" for line in explained.lines()),
            f"  {explained.caveat}",
            "\nA simulated game (a small letter was seen as its opposite):",
            *(f"  {who:<9} {moves}" for who, moves in explained.sample.items()),
            *(f"Wrote {path}" for path in (save, report) if path),
        ]

    return Reply({"opponent": opponent, **summary}, text)


def _endless_line(summary: dict[str, Any]) -> str:
    if summary["equilibrium"]:
        return "With no last round it cannot be exploited: it is an equilibrium."
    return f"With no last round its exploitability is {summary['exploitability']:.6f}."


def _solution_lines(summary: dict[str, Any], is_black_box: bool) -> list[str]:
    def score(name: str, error: float) -> str:
        return (
            f"{summary[name]:z.4f} (simulated, standard error {error:.4f})"
            if error
            else f"{summary[name]:z.6f}"
        )

    at_least = "" if summary["exact"] else "at least "
    states = f"{summary['states']:,} state{'s' * (summary['states'] > 1)}"
    remedy = "`econflow games learn`" if is_black_box else "A higher --max-states, or `econflow games learn`,"
    found = (
        f"Exact, by {summary['method']} over {states}."
        if summary["exact"]
        else f"Not exact: its states cannot all be listed. The answer comes from {summary['method']}.\n"
        f"No answer can score more than {summary['upper_bound']:.4f}. {remedy} may find a better one."
    )
    return [
        f"Best answer     {at_least}{score('best_answer', summary['standard_error'])}",
        f"Self-play       {score('self_play', summary['self_play_error'])}",
        f"Exploitability  {at_least}{summary['exploitability']:.{6 if summary['exact'] else 4}f}",
        found,
    ]


@app.command()
@game_command
def tournament(
    game: "Game",
    opponents: Annotated[list[str], typer.Argument(help=f"{OPPONENT_HELP} Or a group.")],
    out: Annotated[Path, typer.Option(help="Folder for the tables and the report.")],
    games: Annotated[int | None, typer.Option(help="Games of a simulated match.  [default: 20000]")] = None,
    noise: Annotated[
        list[float] | None,
        typer.Option(help="An --error-d to sweep over; repeat it.  [default: 0 to 0.3 in six steps]"),
    ] = None,
    generations: Annotated[int | None, typer.Option(help="Of replicator dynamics.  [default: 1000]")] = None,
    max_states: MaxStates = None,
    seed: Seed = 0,
) -> Reply:
    """Play every entry against every other, and rank them beside their exploitability."""
    from econflow.games.reports import write_tournament
    from econflow.games.tournament import TournamentSettings, run_tournament

    if out.is_file():
        raise InputError(f"{out} is a file. Give --out the name of a folder.")
    options = given(games=games, noise_levels=noise or None, generations=generations, max_states=max_states)
    result = run_tournament(opponents, game, TournamentSettings(seed=seed, **options))
    write_tournament(out, result)
    width = max(map(len, [*result.names, "Strategy"]))
    lines = [
        f"{row['rank']:>4}  {row['strategy']:<{width}}  {row['score']:z7.4f}  {row['cooperation']:10.1%}  "
        f"{'' if row['exact'] else 'at least':>8} {row['exploitability']:.4f}"
        for row in result.ranking()
    ]
    heading = f"Rank  {'Strategy':<{width}}    Score  Cooperates   Exploitability"
    return Reply({"ranking": result.ranking()}, lambda: [heading, *lines, f"Wrote {out / 'report.html'}"])


app.command()(learn)
