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
GAME_HELP = "dilemma, stag-hunt, chicken, bertrand, cournot or a YAML file."
Seat = Annotated[int, typer.Option(min=1, max=2, help="The player that the opponent is, in an unequal game.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Seed of the random numbers.")]
MaxStates = Annotated[int | None, typer.Option(help="States to list for one strategy.  [default: 200000]")]


class Reply(NamedTuple):
    """Only the one that is shown is worked out."""

    values: Callable[[], dict[str, Any]]
    text: Callable[[], list[str]]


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
            raise InputError(
                f"{output} holds an opponent or the game, and would be overwritten. Choose another path."
            )


def refuse_file(folder: Path | None) -> None:
    if folder and folder.is_file():
        raise InputError(f"{folder} is a file. Give --out the name of a folder.")


def _game(
    stage: Annotated[str, typer.Option("--game", metavar="NAME|FILE", help=GAME_HELP)] = "dilemma",
    rounds: Annotated[str | None, typer.Option(metavar="N", help="Rounds, or 'inf'.  [default: 60]")] = None,
    discount: Annotated[float | None, typer.Option(help="Weight of the next round.  [default: 0.95]")] = None,
    tremble: Annotated[
        float | None, typer.Option(help="Chance that a player plays another action.  [default: 0]")
    ] = None,
    error_d: Annotated[
        float | None, typer.Option(help="Chance that C is seen as D.  [default: 0.15 in the dilemma]")
    ] = None,
    error_c: Annotated[float | None, typer.Option(help="Chance that D is seen as C.  [default: 0]")] = None,
    reward: Annotated[float | None, typer.Option(help="Payoff of C against C.  [default: 1]")] = None,
    sucker: Annotated[float | None, typer.Option(help="Payoff of C against D.  [default: -1]")] = None,
    temptation: Annotated[float | None, typer.Option(help="Payoff of D against C.  [default: 2]")] = None,
    punishment: Annotated[float | None, typer.Option(help="Payoff of D against D.  [default: 0]")] = None,
) -> "Game":
    from econflow.games.game import Game

    settings = given(stage=stage, discount=discount, tremble=tremble, error_d=error_d, error_c=error_c)
    settings |= given(reward=reward, sucker=sucker, temptation=temptation, punishment=punishment)
    if rounds is not None:
        endless = rounds.lower() in ("inf", "infinite", "none")
        if not endless and not rounds.isdecimal():
            raise InputError(f"--rounds takes a whole number, or 'inf' for no last round, not '{rounds}'.")
        settings["rounds"] = None if endless else int(rounds)
    return Game(**settings)


def game_command(command: Callable[..., Reply]) -> Callable[..., None]:
    """Give a command the game's options in place of its argument `game`, and `--json`."""
    return _with_options(command, dict(inspect.signature(_game).parameters), _game)


def endless_game_command(command: Callable[..., Reply]) -> Callable[..., None]:
    """Likewise, but the stage game is an argument, and there is no last round."""
    options = dict(inspect.signature(_game).parameters)
    argument = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP)]
    options["stage"] = options["stage"].replace(annotation=argument, default=inspect.Parameter.empty)
    del options["rounds"]
    return _with_options(command, options, functools.partial(_game, rounds="inf"))


def _with_options(
    command: Callable[..., Reply], game_options: dict[str, inspect.Parameter], make: Callable[..., "Game"]
) -> Callable[..., None]:
    @functools.wraps(command)
    def run(as_json: bool, **options: Any) -> None:
        protect_inputs([options["stage"]], *(options.get(name) for name in ("save", "save_first", "report")))
        asked = make(**{name: options.pop(name) for name in game_options})
        game = asked.without_distant_end()
        if game != asked:
            print("Remark: The last round is too far off to matter, so it is left out.", file=sys.stderr)
        if remark := game.remark():
            print(f"Remark: {remark}", file=sys.stderr)
        # What a user's strategy prints must not spoil the answer.
        with redirect_stdout(sys.stderr):
            reply = command(game=game, **options)
            text = (
                json.dumps({**reply.values(), "game": game.model_dump()})
                if as_json
                else "\n".join(reply.text())
            )
        print(text)

    own = [option for name, option in inspect.signature(command).parameters.items() if name != "game"]
    flag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
    as_json = inspect.Parameter("as_json", own[0].kind, default=False, annotation=flag)
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *game_options.values(), as_json)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
