from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from econflow.cli.games_options import (
    OPPONENT_HELP,
    MaxStates,
    Reply,
    Seat,
    Seed,
    game_command,
    given,
    protect_inputs,
)

if TYPE_CHECKING:
    from econflow.games.answering import Answer
    from econflow.games.game import Game


@game_command
def solve(
    game: "Game",
    opponents: Annotated[list[str], typer.Argument(help=f"{OPPONENT_HELP} Several make a mix.")],
    weight: Annotated[
        list[float] | None, typer.Option(help="An opponent's weight in a mix; repeat it.  [default: equal]")
    ] = None,
    partner: Annotated[
        str | None, typer.Option(help="The strategy that the answer replaces.  [default: the opponent's]")
    ] = None,
    seat: Seat = 2,
    save: Annotated[Path | None, typer.Option(help="Save the answer, to be played by this path.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page that explains it.")] = None,
    max_states: MaxStates = None,
    seed: Seed = 0,
) -> Reply:
    """Find the best answer to a strategy, and how exploitable the strategy is."""
    from econflow.files import write_text
    from econflow.games import answering, mixes, solving, storage
    from econflow.games.opponents import expand_groups, load_opponent
    from econflow.progress import working

    names, game, budget = expand_groups(opponents), game.but(seat=3 - seat), given(max_states=max_states)
    protect_inputs([*names, partner or ""], save, report)
    with working(f"Solving {', '.join(opponents)}"):
        opponent = mixes.mix([load_opponent(name, game, **budget) for name in names], game, weight or None)
        beside = load_opponent(partner, game.swapped(), **budget) if partner else None
        solution = solving.solve(opponent, game, seed, beside)
    answer = cache(lambda: answering.described(opponent, game, solution, seed, beside))
    if save:
        storage.save_policy(save, solution.answer, game)
    if report:
        from econflow.games.reports import answers_page

        write_text(report, answers_page([answer()], game, partner))
    return Reply(
        lambda: {"opponent": opponent.name, **answering.judged(opponent, game, solution, beside)},
        lambda: [
            *_lines(answer(), game, partner, is_black_box=opponent.listing is None),
            *(f"Wrote {path}" for path in (save, report) if path),
        ],
    )


def _lines(answer: "Answer", game: "Game", partner: str | None, is_black_box: bool) -> list[str]:
    from econflow.games.incentives import in_words

    name, summary, explained, endless = answer
    lines = [f"{name}: {game.describe()}", *_scores(summary, partner), _method(summary, is_black_box)]
    lines += in_words(summary, game)
    if endless:
        lines += [_endless_line(endless), *(f"  {line}" for line in in_words(endless, game.but(rounds=None)))]
    return [
        *lines,
        "\nHow to play:",
        *(f"  {line}" for line in explained.lines()),
        f"  {explained.caveat}",
        f"\nA simulated game ({explained.legend}):",
        *(f"  {who:<9} {moves}" for who, moves in explained.sample.items()),
    ]


def _endless_line(summary: dict[str, Any]) -> str:
    if summary["equilibrium"]:
        return "With no last round it cannot be exploited."
    return f"With no last round its exploitability is {summary['exploitability']:.6f}."


def _scores(summary: dict[str, Any], partner: str | None) -> list[str]:
    def score(name: str, error: float) -> str:
        value = summary[name]
        return f"{value:z.4f} (simulated, standard error {error:.4f})" if error else f"{value:z.6f}"

    at_least, digits = ("", 6) if summary["exact"] else ("at least ", 4)
    lines = [f"Best answer     {at_least}{score('best_answer', summary['standard_error'])}"]
    if summary["self_play"] is None:
        return [*lines, "For its exploitability, name the other player's strategy with --partner."]
    lines.append(
        f"{'The partner' if partner else 'Self-play':<16}{score('self_play', summary['self_play_error'])}"
    )
    lines.append(f"Exploitability  {at_least}{summary['exploitability']:.{digits}f}")
    if (reverse := summary["partner_exploitability"]) != summary["exploitability"]:
        lines.append(f"The opponent's own best answer would gain {reverse:.{digits}f}.")
    return lines


def _method(summary: dict[str, Any], is_black_box: bool) -> str:
    if summary["exact"]:
        return (
            f"Exact, by {summary['method']} over {summary['states']:,} state{'s' * (summary['states'] > 1)}."
        )
    remedy = "`econflow games learn`" if is_black_box else "A higher --max-states, or `econflow games learn`,"
    return (
        f"Not exact: its states cannot all be listed. The answer comes from {summary['method']}.\n"
        f"No answer can score more than {summary['upper_bound']:.4f}. {remedy} may find a better one."
    )
