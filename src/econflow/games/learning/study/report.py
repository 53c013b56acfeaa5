"""The study's page and metrics."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from econflow.games.game import Game
from econflow.games.learning.methods import METHODS
from econflow.games.learning.study.design import Profile
from econflow.games.learning.study.findings import (
    ALIKE,
    FAILED,
    HELD,
    UNDECIDED,
    Interval,
    Runs,
    distinct,
    findings,
    mean_gaps,
    select,
)
from econflow.pages import render_page
from econflow.pages.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, figure_svg

_STYLES = dict(zip(METHODS, zip((BLUE, ORANGE, GREEN, PURPLE), "os^D", strict=True), strict=True))
_GAP = "Gap to the optimum (payoff a round)"


def study_metrics(runs: Runs, profile: Profile) -> dict[str, Any]:
    gaps = {
        part: {label: round(gap.mean, 4) + 0.0 for label, gap in mean_gaps(runs, part).items()}
        for part in distinct(runs, "part")
    }
    verdicts = Counter(finding["verdict"] for finding in findings(runs, profile.has_thesis_budgets))
    return {"gap": gaps, "findings": {name: verdicts[name] for name in (HELD, FAILED, UNDECIDED)}}


def study_page(
    runs: Runs, game: Game, name: str, profile: Profile, seconds_a_run: Mapping[str, float]
) -> str:
    parts = {part: select(runs, part=part) for part in ("classics", "pool", "switches", "exploration")}
    figures = {
        part: figure_svg(
            partial(_scores, parts[part]), height=1.4 + 0.36 * len(distinct(parts[part], "opponent"))
        )
        for part in ("classics", "pool")
        if parts[part]
    }
    for part in ("switches", "exploration"):
        if gaps := mean_gaps(runs, part):
            figures[part] = figure_svg(partial(_gaps, gaps), height=0.9 + 0.27 * len(gaps))
    if parts["pool"]:
        figures["curves"] = figure_svg(partial(_curves, parts["pool"], seconds_a_run))
    return render_page(
        __package__,
        "study.html",
        game=game,
        name=name,
        profile=profile,
        alike=ALIKE,
        findings=findings(runs, profile.has_thesis_budgets),
        gaps={part: mean_gaps(runs, part) for part in ("classics", "pool")},
        inexact=distinct(select(runs, exact=False), "opponent"),
        figures=figures,
    )


def _scores(runs: Runs, figure: Figure) -> None:
    axes, opponents, methods = figure.subplots(), distinct(runs, "opponent"), distinct(runs, "label")
    rows, firsts = np.arange(len(opponents)), [select(runs, opponent=name)[0] for name in opponents]
    axes.barh(rows, [run["optimum"] for run in firsts], 0.8, color="#dde1e6", label="optimum")
    axes.plot([run["self_play"] for run in firsts], rows, "|", color=GREY, markersize=14, label="self-play")
    for number, method in enumerate(methods):
        cells = (select(runs, label=method, opponent=name) for name in opponents)
        scores = [np.mean([run["curve"][-1][1] for run in cell]) for cell in cells]
        colour, marker = _STYLES[method]
        shift = 0.18 * (number - (len(methods) - 1) / 2)
        axes.plot(scores, rows + shift, marker, color=colour, markersize=5, label=method)
    axes.set_yticks(rows, opponents)
    axes.set(xlabel="Score (payoff a round)", ylim=(len(rows) - 0.5, -0.5))
    axes.use_sticky_edges = False
    figure.legend(loc="outside upper center", ncols=6, columnspacing=1)


def _gaps(gaps: dict[str, Interval], figure: Figure) -> None:
    axes, (means, margins) = figure.subplots(), np.array(list(gaps.values())).T
    axes.axvline(means[0], color=GREY, linewidth=0.8, linestyle=":")
    axes.errorbar(means, list(gaps), xerr=np.where(np.isfinite(margins), margins, 0), fmt="o", capsize=3)
    axes.set(xlabel=_GAP, ylim=(len(gaps) - 0.5, -0.5))
    axes.set_xlim(left=0)


def _curves(runs: Runs, seconds_a_run: Mapping[str, float], figure: Figure) -> None:
    by_games, by_time = figure.subplots(1, 2, sharey=True)
    for method in distinct(runs, "label"):
        same = select(runs, label=method)
        games, scores = np.mean([run["curve"] for run in same], axis=0).T
        gaps = np.mean([run["optimum"] for run in same]) - scores
        style = dict(zip(("color", "marker"), _STYLES[method], strict=True), markersize=4)
        by_games.plot(games, gaps, label=method, **style)
        if seconds := seconds_a_run.get(f"{method}:{games[-1]:.0f}"):
            by_time.plot(games / games[-1] * seconds, gaps, **style)
    by_games.set(xlabel="Games played", ylabel=_GAP)
    by_time.set(xlabel="CPU seconds, at each method's mean pace", xscale="log")
    by_time.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    by_time.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    by_time.tick_params(which="minor", labelbottom=False)
    figure.legend(loc="outside upper center", ncols=4)
