"""The figures of the study's report."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from econflow.games.learning.q.exploration import explore
from econflow.games.learning.study.design import Arm
from econflow.games.learning.study.findings import END, GAPS, Interval, by_opponent, interval
from econflow.games.learning.study.running import SECONDS, Results
from econflow.pages.figures import GREY

GAP = "Gap to the optimum (payoff a round)"
_MARKERS = "os^Dv"
_APPROXIMATORS = {"xgboost": "boosting", "network": "network", "lstm": "LSTM"}
_CHOICES = 20_000  # simulated at each strength


def draw_scores(figure: Figure, results: Results, arms: list[Arm]) -> None:
    axes, names = figure.subplots(), arms[0].opponents
    rows, known = np.arange(len(names)), results.opponents.set_index("opponent").loc[names]
    axes.barh(rows, known["optimum"], 0.8, color="#dde1e6", label="optimum")
    axes.plot(known["self_play"], rows, "|", color=GREY, markersize=14, label="self-play")
    for number, (arm, marker) in enumerate(zip(arms, cycle(_MARKERS))):
        scores = known["optimum"] - by_opponent(runs_of(results.runs, arm), END)["mean"].loc[names]
        shift = 0.18 * (number - (len(arms) - 1) / 2)
        axes.plot(scores, rows + shift, marker, markersize=5, label=arm.training.method)
    axes.set_yticks(rows, names)
    axes.set(xlabel="Score (payoff a round)", ylim=(len(rows) - 0.5, -0.5))
    axes.use_sticky_edges = False
    figure.legend(loc="outside upper center", ncols=6, columnspacing=1)


def draw_methods(figure: Figure, results: Results, arms: list[Arm]) -> None:
    panels = figure.subplots(1, 1 if results.times.empty else 2, sharey=True, squeeze=False)[0]
    for arm, marker in zip(arms, cycle(_MARKERS)):
        gaps = runs_of(results.runs, arm)[GAPS].mean().to_numpy()
        games, known = arm.training.recorded_games + _middles(arm), ~np.isnan(gaps)
        panels[0].plot(games[known], gaps[known], marker=marker, markersize=4, label=arm.training.method)
        for by_time in panels[1:]:
            by_time.plot(_seconds(results, arm)[known], gaps[known], marker=marker, markersize=4)
            _time_axis(by_time)
    panels[0].set(xlabel="Games played", ylabel=GAP)
    figure.legend(loc="outside upper center", ncols=4)


def draw_curves(figure: Figure, runs: pd.DataFrame, arms: list[Arm]) -> None:
    axes = figure.subplots()
    for arm, marker in zip(arms, cycle(_MARKERS)):
        means, margins = _finite([interval(by_opponent(runs_of(runs, arm), [tenth])) for tenth in GAPS])
        axes.plot(_middles(arm), means, marker=marker, markersize=4, label=arm.name)
        axes.fill_between(_middles(arm), means - margins, means + margins, alpha=0.15, linewidth=0)
    axes.set(xlabel="Games played", ylabel="Gap to the optimum", ylim=(0, None), xlim=(0, None))
    figure.legend(loc="outside upper center", ncols=4)


def draw_ends(figure: Figure, runs: pd.DataFrame, arms: list[Arm]) -> None:
    axes = figure.subplots()
    means, margins = _finite([interval(by_opponent(runs_of(runs, arm), END)) for arm in arms])
    axes.errorbar(means, [arm.name for arm in arms], xerr=margins, fmt="o", capsize=3)
    axes.set(xlabel=GAP, ylim=(len(arms) - 0.5, -0.5), xlim=(0, None))


def draw_boxes(figure: Figure, runs: pd.DataFrame, arms: list[Arm]) -> None:
    axes, gaps = figure.subplots(), [runs_of(runs, arm)[END].mean(axis=1) for arm in arms]
    axes.boxplot(gaps, tick_labels=[arm.name for arm in arms], orientation="horizontal", widths=0.6)
    axes.set(xlabel=GAP, ylim=(len(arms) + 0.5, 0.5))


def draw_budgets(figure: Figure, results: Results, arms: list[Arm]) -> None:
    """The least mean gap that any of these arms had reached within each time, by approximator."""
    axes = figure.subplots()
    for kind, label in _APPROXIMATORS.items():
        curves = [
            pd.Series(runs_of(results.runs, arm)[GAPS].mean().to_numpy(), _seconds(results, arm))
            for arm in arms
            if arm.training.q_settings().approximator == kind
        ]
        if curves:
            axes.step(*_best_so_far(pd.concat(curves)), where="post", label=label)
    axes.set(ylabel="Least gap to the optimum", ylim=(0, None))
    _time_axis(axes)
    figure.legend(loc="outside upper center", ncols=3)


def draw_shocks(figure: Figure) -> None:
    strengths, rng = np.linspace(0.05, 5, 40), np.random.default_rng(0)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, name in zip(
        panels, ("Noisy actions: the shocks' deviation", "Boltzmann: the temperature"), strict=True
    ):
        for lead in (0.2, 1, 3):
            values = np.broadcast_to([0, lead], (len(strengths), _CHOICES, 2))
            chosen, _ = explore(values, {}, {"noisy": strengths}, axes is panels[1], rng)
            axes.plot(strengths, chosen.mean(axis=1), label=f"better by {lead}")
        axes.set(xlabel=name)
    panels[0].set(ylabel="Chance of the better action")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)


def runs_of(table: pd.DataFrame, arm: Arm) -> pd.DataFrame:
    return table[table["arm"] == arm.name]


def _finite(intervals: list[Interval]) -> np.ndarray:
    return np.nan_to_num(np.array(intervals).T, nan=np.nan, posinf=0)


def _middles(arm: Arm) -> np.ndarray:
    """Of the stops in each tenth, in games since any of self-play."""
    return (np.arange(len(GAPS)) + 2 / 3) / len(GAPS) * (arm.training.budget - arm.training.recorded_games)


def _seconds(results: Results, arm: Arm) -> np.ndarray:
    return runs_of(results.times, arm)[SECONDS].mean().to_numpy()


def _best_so_far(gaps: pd.Series) -> tuple[pd.Index, pd.Series]:
    best = gaps.dropna().sort_index().cummin()
    return best.index, best


def _time_axis(axes: Axes) -> None:
    axes.set(xlabel="CPU seconds a run, as measured", xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.tick_params(which="minor", labelbottom=False)
