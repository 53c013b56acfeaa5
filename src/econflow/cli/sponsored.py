import json
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(help="Sponsored data, investment and welfare.", no_args_is_help=True)

AFFINITY = typer.Option(help="Alpha: the traffic at which the consumer is sated. Above 0.")
PREFERENCE = typer.Option(help="Beta: the share of it that she wants from the sponsor. Between 0 and 1.")
COST = typer.Option(help="The cost of a unit of capacity. Between 0 and 1.")
PROFITABILITY = typer.Option(help="What a content provider earns on a unit of traffic. Above 0.")
Offer = Annotated[str, typer.Option(metavar="isp|provider", help="Who makes the sponsoring offer.")]


@app.command()
def solve(
    affinity: Annotated[float, AFFINITY],
    preference: Annotated[float, PREFERENCE],
    cost: Annotated[float, COST],
    profitability: Annotated[float, PROFITABILITY],
    offer: Offer = "isp",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say what allowing sponsored data does to capacity, welfare and each party."""
    from econflow.sponsored import Market, compare
    from econflow.sponsored.summary import as_text

    result = compare(Market(affinity, preference, cost, profitability), offer).as_dict()  # type: ignore[arg-type]
    print(json.dumps(result) if as_json else as_text(result))


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The folder for report.html, the figures and their tables.")],
    affinity: Annotated[float | None, AFFINITY] = None,
    preference: Annotated[float | None, PREFERENCE] = None,
    cost: Annotated[float | None, COST] = None,
    profitability: Annotated[float | None, PROFITABILITY] = None,
    offer: Offer = "isp",
    second_cost: Annotated[float | None, typer.Option(help="The cost in Figure 5.")] = None,
    maps: Annotated[
        list[str] | None, typer.Option("--map", metavar="X,Y", help="Two parameters to map. Repeatable.")
    ] = None,
    ranges: Annotated[
        list[str] | None, typer.Option("--range", metavar="NAME,LOW,HIGH", help="An axis. Repeatable.")
    ] = None,
    points: Annotated[int | None, typer.Option(help="Points along each axis.")] = None,
) -> None:
    """Draw Figures 2 to 5 and maps of regime and welfare. What you leave out is as in the paper."""
    from econflow.errors import InputError
    from econflow.files import staged, write_text
    from econflow.progress import working
    from econflow.sponsored.report import save_figures
    from econflow.sponsored.saving import save_tables
    from econflow.sponsored.study import Study, tables

    pairs, axes = ([text.replace(" ", "").split(",") for text in texts or []] for texts in (maps, ranges))
    if any(len(pair) != 2 for pair in pairs) or any(len(axis) != 3 for axis in axes):
        raise InputError("Write a map as --map cost,profitability and a range as --range cost,0.5,1.")
    given: dict[str, Any] = {
        "affinity": affinity,
        "preference": preference,
        "cost": cost,
        "profitability": profitability,
        "offer": offer,
        "second_cost": second_cost,
        "maps": pairs or None,
        "ranges": {name: ends for name, *ends in axes},
        "points": points,
    }
    study = Study(**{name: value for name, value in given.items() if value is not None})
    with working("Drawing"), staged(out) as folder:
        numbers = tables(study)
        save_tables(numbers, folder)
        write_text(folder / "report.html", save_figures(study, numbers, folder))
    print(f"Wrote {out / 'report.html'}, with each figure and its table beside it.")
