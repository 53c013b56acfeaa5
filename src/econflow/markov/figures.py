"""Draw the paper's Figures 1 and 2, the path from a cold start and the map, each from its table alone."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from econflow.pages.figures import BLUE, GREEN, GREY, PURPLE, RED

COLOURS = {"cc": BLUE, "cd": GREEN, "dc": PURPLE, "dd": RED}
MEMORY = "Memory (weight kept each round)"


def switching(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    outcomes = _outcomes(table)
    for name in outcomes:
        axes.plot(table["round"], table[name], color=COLOURS[name])
        axes.plot(table["round"], table[f"stationary_{name}"], ":", color=COLOURS[name])
    axes.set(xscale="log", xlabel="Round", ylabel="Chance of the outcome", ylim=(-0.02, 1.02), xmargin=0)
    axes.xaxis.set_major_formatter(
        lambda value, _: f"{value:,.0f}" if value < 1e6 else f"1e{np.log10(value):.0f}"
    )
    axes.xaxis.set_minor_formatter("")
    _legend(figure, outcomes, [Line2D([], [], color="black", linestyle=":", label="Stationary law")])


def over_memory(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    outcomes, method = _outcomes(table), dict(list(table.groupby("method")))
    longest = int(table["size"].max())
    for name in outcomes:
        colour = COLOURS[name]
        for _, part in method["shift"].groupby("size"):
            depth = 0.2 + 0.6 * part["size"].iloc[0] / longest
            axes.plot(part["memory"], part[name], color=colour, alpha=depth, linewidth=0.7)
        axes.plot(method["infinite"]["memory"], method["infinite"][name], color=colour, linewidth=2.4)
        axes.plot(1, method["cold_start_last"][name], "o", color=colour)
        axes.plot(1, method["stationary"][name], "D", color=colour, markerfacecolor="none")
    axes.set(xlabel=MEMORY, ylabel="Long-run share of rounds", xlim=(0, 1.02), ylim=(-0.03, 1.03))
    keys = [
        Line2D([], [], color=GREY, linewidth=0.7, label=f"m-shift, m = 1 (pale) to {longest}"),
        Line2D([], [], color="black", linewidth=2.4, label="Infinite order"),
        Line2D([], [], color="black", marker="o", linestyle="", label="Long window, cold start"),
        Line2D(
            [], [], color="black", marker="D", fillstyle="none", linestyle="", label="Long window, stationary"
        ),
    ]
    _legend(figure, outcomes, keys)


def errors(figure: Figure, table: pd.DataFrame) -> None:
    titles = {"cold_start_last": "Against the cold start", "stationary": "Against the stationary law"}
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (reference, title) in zip(panels, titles.items(), strict=True):
        for method, style, colour, label in (
            ("shift", "o-", BLUE, "m-shift estimate"),
            ("order", "s--", RED, "Exact order k"),
        ):
            part = table[table["method"] == method]
            sizes, values = part["size"].astype(int), part[f"error_against_{reference}"]
            axes.plot(sizes, values, style, color=colour, markersize=4, label=label)
        axes.set(title=title, xlabel="m or k (rounds)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set(ylabel="Sum of squared errors of the shares", ylim=(0, None))
    figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=2)


def cooperation_map(figure: Figure, table: pd.DataFrame) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (column, title) in zip(
        panels, {"cc": "Stationary law", "cold_start_cc": "Cold start"}.items(), strict=True
    ):
        grid = table.pivot(index="sensitivity", columns="memory", values=column)
        mesh = axes.pcolormesh(
            grid.columns, grid.index, grid, vmin=0, vmax=1, linewidth=0.2, edgecolors="face"
        )
        axes.set(title=title, xlabel=MEMORY)
    panels[0].set_ylabel("Sensitivity (per unit of payoff)")
    figure.colorbar(mesh, label="Share of mutual cooperation")


def _outcomes(table: pd.DataFrame) -> dict[str, str]:
    """The outcomes to draw, with their labels."""
    if np.allclose(table["cd"], table["dc"], atol=1e-5, equal_nan=True):
        return {"cc": "CC", "cd": "CD = DC", "dd": "DD"}
    return {name: name.upper() for name in COLOURS}


def _legend(figure: Figure, outcomes: dict[str, str], keys: list[Line2D]) -> None:
    colours = [
        Line2D([], [], color=COLOURS[name], linewidth=4, label=label) for name, label in outcomes.items()
    ]
    figure.legend(handles=colours + keys, loc="outside lower center", ncols=4, fontsize="small")
