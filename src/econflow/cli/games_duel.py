from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from econflow.cli.games_options import Reply, Seed, endless_game_command, refuse_file
from econflow.errors import InputError

if TYPE_CHECKING:
    from econflow.games.game import Game


@endless_game_command
def duel(
    game: "Game",
    runs: Annotated[int | None, typer.Option(help="Independent runs.  [default: 100]")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Of both learners.  [default: 0.15]")] = None,
    decay: Annotated[
        float | None, typer.Option(help="They explore in round t with chance exp(-decay t).  [default: 4e-6]")
    ] = None,
    stable_rounds: Annotated[
        int | None, typer.Option(help="Rounds without a change that end a run.  [default: 100000]")
    ] = None,
    max_rounds: Annotated[int | None, typer.Option(help="Of one run.  [default: 50000000]")] = None,
    out: Annotated[Path | None, typer.Option(help="Folder for the table of runs and the report.")] = None,
    save: Annotated[
        Path | None, typer.Option(help="Save the second player's policy, as an opponent.")
    ] = None,
    save_first: Annotated[Path | None, typer.Option(help="Save the first player's policy.")] = None,
    saved_run: Annotated[int, typer.Option(min=0, help="The run whose policies are saved.")] = 0,
    seed: Seed = 0,
) -> Reply:
    """Let two Q-learners play each other, and test what they end with."""
    from econflow.games.duel.running import run_duel
    from econflow.games.duel.settings import DuelSettings
    from econflow.games.storage import save_policy

    refuse_file(out)
    lengths = {"stable_rounds": stable_rounds, "max_rounds": max_rounds}
    settings = DuelSettings.given(runs=runs, learning_rate=learning_rate, decay=decay, seed=seed, **lengths)
    if saved_run >= settings.runs:
        raise InputError(f"--saved-run must be from 0 to {settings.runs - 1}, since runs count from 0.")
    result = run_duel(game, settings)
    if save or save_first:
        policies = result.policies(saved_run)
        for path, policy, side in zip((save_first, save), policies, (game, game.swapped()), strict=True):
            if path:
                save_policy(path, policy, side)
    if out:
        from econflow.games.duel.report import write_duel

        write_duel(out, result)
    summary = result.summary()
    written = [f"Wrote {path}" for path in (save_first, save, out and out / "report.html") if path]
    return Reply(lambda: summary, lambda: [f"Simulated runs: {game.describe()}", *_lines(summary), *written])


def _lines(summary: dict[str, Any]) -> list[str]:
    gain, error, share = (summary[name] for name in ("profit_gain", "standard_error", "exploitability_share"))
    actions = [" ".join(f"{level:.3g}" for level in path[:8]) for path in summary["response"]["actions"]]
    rows = {
        "Runs": f"{summary['runs']:,} of {summary['rounds']:,.0f} rounds",
        "Converged": f"{summary['converged']:.0%}",
        "Profits": " and ".join(f"{profit:z.4f}" for profit in summary["profits"]),
        "Profit gain": "none is possible"
        if gain is None
        else f"{gain:z.3f}" + (f" (standard error {error:.3f})" if error else ""),
        "Cycles": ", ".join(f"{part:.0%} of length {length}" for length, part in summary["cycles"].items()),
        "Exploitability": f"{summary['exploitability']:.4f}"
        + (f", or {share:.0%} of profit" if share else ""),
    }
    return [
        *(f"{name:<16}{value}" for name, value in rows.items()),
        f"No single deviation pays in {summary['survives_one_deviation']:.1%} of the runs.",
        f"No exact best answer pays in {summary['survives_best_answer']:.1%}.",
        f"After a forced deviation, {summary['returns']:.0%} return to their cycle. Their mean actions:",
        *(f"  {who:<9} {path}" for who, path in zip(("deviator", "rival"), actions, strict=True)),
    ]
