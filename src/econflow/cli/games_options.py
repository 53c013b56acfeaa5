"""The options that all games commands share."""

import functools
import inspect
import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from econflow.errors import InputError

if TYPE_CHECKING:
    from econflow.games.game import Game

OPPONENT_HELP = "A built-in name (see `econflow games list`), file.py:Name, axelrod:Name or a saved policy."
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Seed of the random numbers.")]
MaxStates = Annotated[int | None, typer.Option(help="States to list for one strategy.  [default: 200000]")]


class Reply(NamedTuple):
    values: dict[str, Any]
    text: Callable[[], list[str]]  # only worked out if it is shown


def given(**options: Any) -> dict[str, Any]:
    """The options that were set. The library holds the defaults of the others."""
    return {name: value for name, value in options.items() if value is not None}


def protect_inputs(opponents: list[str], *outputs: Path | None) -> None:
    """Refuse, before any work, an output that is a folder or an opponent's own file."""
    inputs = {Path(path).resolve() for name in opponents for path in (name, name.rpartition(":")[0])}
    for output in filter(None, outputs):
        if output.is_dir():
            raise InputError(f"{output} is a folder. Give the name of a file.")
        if output.is_file() and output.resolve() in inputs:
            raise InputError(f"{output} holds an opponent, and would be overwritten. Choose another path.")


def _game(
    rounds: Annotated[str | None, typer.Option(metavar="N", help="Rounds, or 'inf'.  [default: 60]")] = None,
    discount: Annotated[float | None, typer.Option(help="Weight of the next round.  [default: 0.95]")] = None,
    error_d: Annotated[
        float | None, typer.Option(help="Chance that C is seen as D.  [default: 0.15]")
    ] = None,
    error_c: Annotated[float | None, typer.Option(help="Chance that D is seen as C.  [default: 0]")] = None,
    reward: Annotated[float | None, typer.Option(help="Payoff of C against C.  [default: 1]")] = None,
    sucker: Annotated[float | None, typer.Option(help="Payoff of C against D.  [default: -1]")] = None,
    temptation: Annotated[float | None, typer.Option(help="Payoff of D against C.  [default: 2]")] = None,
    punishment: Annotated[float | None, typer.Option(help="Payoff of D against D.  [default: 0]")] = None,
) -> "Game":
    from econflow.games.game import Game

    settings = given(discount=discount, error_d=error_d, error_c=error_c)
    settings |= given(reward=reward, sucker=sucker, temptation=temptation, punishment=punishment)
    if rounds is not None:
        endless = rounds.lower() in ("inf", "infinite", "none")
        if not endless and not rounds.isdecimal():
            raise InputError(f"--rounds takes a whole number, or 'inf' for no last round, not '{rounds}'.")
        settings["rounds"] = None if endless else int(rounds)
    return Game(**settings)


def game_command(command: Callable[..., Reply]) -> Callable[..., None]:
    """Give a command the game's options in place of its argument `game`, and `--json`."""
    game_options = inspect.signature(_game).parameters

    @functools.wraps(command)
    def run(as_json: bool, **options: Any) -> None:
        asked = _game(**{name: options.pop(name) for name in game_options})
        game = asked.without_distant_end()
        if game != asked:
            print("Remark: The last round is too far off to matter, so it is left out.", file=sys.stderr)
        if remark := game.remark():
            print(f"Remark: {remark}", file=sys.stderr)
        # What a user's strategy prints must not spoil the answer.
        with redirect_stdout(sys.stderr):
            reply = command(game=game, **options)
            text = (
                json.dumps({**reply.values, "game": game.model_dump()})
                if as_json
                else "\n".join(reply.text())
            )
        print(text)

    own = [option for name, option in inspect.signature(command).parameters.items() if name != "game"]
    flag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
    as_json = inspect.Parameter("as_json", own[0].kind, default=False, annotation=flag)
    parameters = [*own, *game_options.values(), as_json]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
