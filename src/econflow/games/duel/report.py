"""The page and the files of a duel."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from econflow.files import staged, write_metrics, write_text
from econflow.games.duel.running import Duel, has_numbers, profit_range
from econflow.games.tables import csv_text
from econflow.pages import render_page
from econflow.pages.figures import BLUE, GREY, ORANGE, figure_svg

_PLAYERS = ("First player, who deviates", "Second player")
_MAPPED = {"profit_gain": "Profit gain", "exploitability": "Exploitability (payoff a round)"}


def duel_metrics(duel: Duel) -> dict[str, Any]:
    return {name: value for name, value in duel.summary().items() if isinstance(value, int | float)}


def map_rows(duels: Sequence[Duel]) -> list[dict[str, Any]]:
    return [
        duel.settings.model_dump(include={"learning_rate", "decay"}) | duel_metrics(duel) for duel in duels
    ]


def duel_page(duel: Duel, others: Sequence[Duel] = ()) -> str:
    """`others` make a map, with every pair of some learning rates and decays."""
    return render_page(
        __package__,
        "duel.html",
        game=duel.game,
        settings=duel.settings,
        summary=duel.summary(),
        profit_range=profit_range(duel.game),
        profits=figure_svg(partial(_draw_profits, rows=duel.rows()), height=3),
        response=figure_svg(partial(_draw_response, duel=duel), height=3),
        map=others and figure_svg(partial(_draw_map, rows=map_rows(others)), height=3.2),
        map_runs=others and others[0].settings.runs,
    )


def write_duel(folder: Path, duel: Duel) -> None:
    with staged(folder) as scratch:
        write_text(scratch / "runs.csv", csv_text(duel.rows()))
        write_metrics(scratch / "metrics.json", duel_metrics(duel))
        write_text(scratch / "report.html", duel_page(duel))


def _draw_profits(figure: Figure, rows: list[dict[str, Any]]) -> None:
    spread, against = figure.subplots(1, 2, sharex=True)
    name, label = ("first_profit", "First player's profit")
    if rows[0]["profit_gain"] is not None:
        name, label = "profit_gain", "Profit gain"
    spread.hist([round(row[name], 9) for row in rows], bins=20)
    spread.set(xlabel=label, ylabel="Runs")
    for passes, colour, words in ((True, BLUE, "No single deviation pays"), (False, ORANGE, "One does")):
        some = [row for row in rows if passes != bool(row["one_deviation_gain"])]
        x, y = ([row[column] for row in some] for column in (name, "exploitability"))
        against.scatter(x, y, s=10, color=colour, alpha=0.7, linewidths=0, label=words)
    against.set(xlabel=label, ylabel=_MAPPED["exploitability"], ylim=(0, None))
    against.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, columnspacing=0.5, handletextpad=0)


def _draw_response(figure: Figure, duel: Duel) -> None:
    labels = "Mean action" if has_numbers(duel.game.own) else "Share that cooperates", "Mean profit"
    for axes, paths, label in zip(figure.subplots(1, 2), duel.response().values(), labels, strict=True):
        axes.axhline(paths[0][0], color=GREY, linewidth=0.8, linestyle=":")
        lines = axes.plot(np.transpose(paths), marker="o", markersize=3)
        axes.set(xlabel="Round; the deviation is in round 1", ylabel=label, xticks=[0, 1, 5, 10, 15])
    figure.legend(lines, _PLAYERS, loc="outside upper center", ncols=2)


def _draw_map(figure: Figure, rows: list[dict[str, Any]]) -> None:
    rates, decays = (sorted({row[name] for row in rows}) for name in ("learning_rate", "decay"))
    shown = {name: title for name, title in _MAPPED.items() if name in rows[0]}
    for axes, (name, title) in zip(
        figure.subplots(1, len(shown), squeeze=False)[0], shown.items(), strict=True
    ):
        cells = {(row["learning_rate"], row["decay"]): row[name] for row in rows}
        values = np.array([[cells[rate, decay] for decay in decays] for rate in rates])
        image = axes.imshow(values, origin="lower", aspect="auto")
        for (y, x), value in np.ndenumerate(values):
            colour = "black" if image.norm(value) > 0.5 else "white"
            axes.text(x, y, f"{value:.2g}", ha="center", va="center", color=colour, fontsize=9)
        axes.set_xticks(range(len(decays)), [f"{decay * 1e6:g}" for decay in decays])
        axes.set_yticks(range(len(rates)), [f"{rate:g}" for rate in rates])
        axes.set(title=title, xlabel="Decay of exploration, in millionths", ylabel="Learning rate")
