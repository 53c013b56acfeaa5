import json
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(help="Long-run play of two reinforcement learners.", no_args_is_help=True)

MEMORY = typer.Option(
    metavar="A[,A2]", help="The weight kept each round, from 0 to 1. One for both, or one each."
)
Sensitivity = Annotated[
    str | None,
    typer.Option(metavar="B[,B2]", help="How sharply the better action is favoured. [default: 0.5]"),
]
Payoffs = Annotated[
    str | None,
    typer.Option(metavar="R,S,T,P", help="After CC, CD, DC and DD, own action first. [default: 1,-2,2,0]"),
]
SecondPayoffs = Annotated[
    str | None, typer.Option(metavar="R,S,T,P", help="The second player's, if they differ.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def _given(**options: Any) -> dict[str, Any]:
    """The options that were set, with lists split at commas. The settings hold the defaults."""
    values = {name: value for name, value in options.items() if value is not None}
    return {name: value.split(",") if isinstance(value, str) else value for name, value in values.items()}


def _players(*options: str | None) -> dict[str, Any]:
    return _given(**dict(zip(("memory", "sensitivity", "payoffs", "second_payoffs"), options, strict=True)))


@app.command()
def solve(
    memory: Annotated[str, MEMORY],
    sensitivity: Sensitivity = None,
    payoffs: Payoffs = None,
    second_payoffs: SecondPayoffs = None,
    order: Annotated[
        int | None, typer.Option(metavar="K", help="The exact chain that recalls K rounds.")
    ] = None,
    shift: Annotated[int | None, typer.Option(metavar="M", help="The paper's m-shift estimate.")] = None,
    base_order: Annotated[int | None, typer.Option(help="The order under --shift. [default: 1]")] = None,
    counts: Annotated[int | None, typer.Option(metavar="K", help="The reduced chain for memory 1.")] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="The error that the limit aims for. [default: 1e-8]")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="The length of play from a cold start.")] = 1000,
    as_json: Json = False,
) -> None:
    """Give the long-run shares of CC, CD, DC and DD, by default in the limit of infinite order."""
    from econflow import markov
    from econflow.markov.summary import as_text
    from econflow.progress import working

    learners = markov.Learners(**_players(memory, sensitivity, payoffs, second_payoffs))
    method = markov.Method(
        **_given(order=order, shift=shift, base_order=base_order, counts=counts, tolerance=tolerance)
    )
    with working(f"Solving the {method.description}"):
        result = markov.solve(learners, method).as_dict(rounds)
    print(json.dumps(result) if as_json else as_text(result))


@app.command()
def simulate(
    memory: Annotated[str, MEMORY],
    sensitivity: Sensitivity = None,
    payoffs: Payoffs = None,
    second_payoffs: SecondPayoffs = None,
    order: Annotated[int | None, typer.Option(metavar="K", help="Recall only the last K rounds.")] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds counted in each play. [default: 1000]")] = None,
    plays: Annotated[int | None, typer.Option(help="Independent plays. [default: 2000]")] = None,
    burn_in: Annotated[int | None, typer.Option(help="Rounds played first, and not counted.")] = None,
    seed: Annotated[int | None, typer.Option(help="[default: 0]")] = None,
    as_json: Json = False,
) -> None:
    """Simulate play from a cold start, as a check or past the solvers' limits."""
    from econflow import markov
    from econflow.markov.solving import named
    from econflow.markov.summary import as_table

    learners = markov.Learners(**_players(memory, sensitivity, payoffs, second_payoffs))
    settings = markov.Simulation(
        **_given(order=order, rounds=rounds, plays=plays, burn_in=burn_in, seed=seed)
    )
    played = markov.simulate(learners, settings)
    if as_json:
        spread = {"standard_error": named(played.standard_error), "last_round": named(played.last)}
        print(json.dumps(named(played.mean) | spread | dict(settings)))
        return
    rows = {"Mean share": played.mean, "Standard error": played.standard_error, "Last round": played.last}
    print(f"Simulated: {settings.plays:,} plays of {settings.rounds:,} rounds from a cold start.\n")
    print(as_table([[label, *(f"{share:.5f}" for share in shares)] for label, shares in rows.items()]))


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The folder for report.html, the figures and their tables.")],
    memory: Annotated[str, MEMORY] = "0.93",
    sensitivity: Sensitivity = None,
    payoffs: Payoffs = None,
    second_payoffs: SecondPayoffs = None,
    rounds: Annotated[int | None, typer.Option(help="The length of a cold start. [default: 10000]")] = None,
    longest_order: Annotated[int | None, typer.Option(help="The largest k and m in Figures 1 and 2.")] = None,
    long_window: Annotated[
        int | None, typer.Option(help="The order that stands for very long memory.")
    ] = None,
    map_memory: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH,N", help="The map's first axis.")
    ] = None,
    map_sensitivity: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH,N", help="Its second axis.")
    ] = None,
) -> None:
    """Draw Figures 1 and 2, the path from a cold start, and a map over memory and sensitivity."""
    from econflow import markov
    from econflow.files import staged, write_text
    from econflow.markov import tables
    from econflow.markov.report import save_figures
    from econflow.markov.study import Study
    from econflow.progress import working

    settings = _given(
        learners=_players(memory, sensitivity, payoffs, second_payoffs),
        map=_given(memory=map_memory, sensitivity=map_sensitivity),
        rounds=rounds,
        longest_order=longest_order,
        long_window=long_window,
    )
    study = Study(**settings)
    with staged(out) as folder:
        with working("Solving the limit of infinite order"):
            solution = markov.solve(study.learners)
            solved = {"switching": tables.switching(study, solution)}
        solved["long-window"] = tables.long_window(study)
        solved |= {"estimates": tables.estimates(study), "map": tables.memory_map(study)}
        write_text(
            folder / "report.html", save_figures(study, solution.as_dict(study.rounds), solved, folder)
        )
    print(f"Wrote {out / 'report.html'}, with each figure and its table beside it.")
