import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from econflow.cli.games_options import OPPONENT_HELP, Reply, Seat, Seed, game_command, protect_inputs
from econflow.errors import InputError

if TYPE_CHECKING:
    from econflow.games.game import Game


@game_command
def learn(
    game: "Game",
    opponents: Annotated[list[str], typer.Argument(help=f"{OPPONENT_HELP} Several make a pool.")],
    games: Annotated[
        int | None, typer.Option(help="Games to learn from.  [default: 700, or the thesis's]")
    ] = None,
    method: Annotated[str, typer.Option(help="default, xgboost, lstm or q-learning.")] = "default",
    switch: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting of Q-learning.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Save the policy, to be played by this path.")] = None,
    checkpoints: Annotated[
        Path | None,
        typer.Option(help="Folder from which a stopped run resumes.  [default: ~/.cache/econflow]"),
    ] = None,
    seat: Seat = 2,
    seed: Seed = 0,
) -> Reply:
    """Learn an answer by playing, without a look at the opponent's states."""
    from econflow.games.learning import methods, results, training
    from econflow.games.opponents import expand_groups, load_opponent
    from econflow.games.storage import save_policy

    names, game = expand_groups(opponents), game.but(seat=3 - seat)
    protect_inputs(names, save)
    settings = methods.Training(method=method, games=games, seed=seed, switches=_switches(switch or []))
    checkpoints = checkpoints or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "econflow"
    learned = results.learn([load_opponent(name, game) for name in names], game, settings, checkpoints)
    if save:
        save_policy(save, learned.policy, game)
    training.discard_checkpoint(checkpoints, names, game, settings)
    summary = learned.summary()
    heading = f"{', '.join(names)}: {game.describe()}"
    return Reply(lambda: summary, lambda: [heading, *_lines(summary), *([f"Wrote {save}"] if save else [])])


def _switches(assignments: list[str]) -> dict[str, Any]:
    switches: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as replay=false, not '{assignment}'.")
        switches[name.replace("-", "_")] = value.split(",") if "," in value else value
    return switches


def _lines(summary: dict[str, Any]) -> list[str]:
    error, pool = summary["standard_error"], summary["opponents"][1:]
    lines = [
        f"Score           {summary['score']:z.4f} ({f'standard error {error:.4f}' if error else 'exact'})",
    ]
    if summary["self_play"] is not None:
        lines.append(f"Self-play       {summary['self_play']:z.4f}")
        lines.append(f"Exploitability  at least {summary['exploitability']:.4f}")
    if summary["gap"] is not None:
        whose = " of a player who is told whom it faces" if pool else ""
        lines.append(f"Gap             {summary['gap']:.4f}, to the optimum {summary['optimum']:z.4f}{whose}")
    if pool:
        lines += [f"  {row['score']:z7.4f} against {row['opponent']}" for row in summary["opponents"]]
    return [
        *lines,
        f"Learned from {summary['games']:,} games by the {summary['method']} method, seed {summary['seed']}.",
    ]
