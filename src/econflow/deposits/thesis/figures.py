"""The figures of the study's report."""

import calendar

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from statsmodels.tsa.stattools import pacf

from econflow.deposits.panel import Array
from econflow.deposits.thesis.design import POOLED, Run
from econflow.deposits.thesis.preparation import Prepared
from econflow.deposits.thesis.study import Study
from econflow.deposits.thesis.summary import ranked
from econflow.deposits.thesis.tuned import Tuned
from econflow.pages.figures import BLUE, GREEN, GREY, ORANGE

MONDAY, SUNDAY = 0, 6
NAMED_GROUPS = 10
SHOWN_SHARE = 0.95  # of the stores, as in the thesis: the few largest would squeeze the rest together
LAGS = 31
STORES_TO_CORRELATE = 2000


def draw_errors(figure: Figure, study: Study, unit: str) -> None:
    axes, runs = figure.subplots(), ranked(study)
    means = pd.DataFrame([study.errors[run][["test", "training"]].mean() for run in runs])
    axes.barh([run.label for run in runs], means["test"], color=BLUE, label="test days")
    axes.plot(means["training"], range(len(runs)), "D", color=ORANGE, label="training days")
    axes.set(xlabel=f"Mean RMSE, {unit}", ylim=(len(runs) - 0.4, -0.6))
    figure.legend(loc="outside upper center", ncols=2)


def draw_peers(figure: Figure, study: Study, unit: str) -> None:
    axes, everyone, counts = figure.subplots(), len(study.data.panel.stores) - 1, set()
    for (method, curve), marker in zip(study.curves.items(), "os^v" * len(study.curves), strict=False):
        means = curve.groupby("peers")["test"].mean()
        if (run := Run(method, "pure-nowcast")) in study.errors:
            means[everyone] = study.test_errors(run).mean()
        axes.plot(means, marker=marker, label=method)
        counts |= set(means.index)
    if Run(POOLED) in study.errors:
        error = study.test_errors(Run(POOLED)).mean()
        axes.axhline(error, color=GREEN, linestyle="--", label="pooled, with all peers")
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    ticks = sorted(count for count in counts if not everyone / 1.3 < count < everyone)
    axes.set_xticks(ticks, [f"{count:,}" for count in ticks])
    axes.minorticks_off()
    axes.set_xlim(-0.2, 1.2 * max(1, *counts))
    axes.set(xlabel="Peers, the most correlated first", ylabel=f"Mean test RMSE, {unit}")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    figure.legend(loc="outside upper center", ncols=4)


def draw_times(figure: Figure, tuned: Tuned, runs: list[Run]) -> None:
    timed = {run.label: tuned.runs[key] for run in runs if (key := ":".join(run)) in tuned.runs}
    axes = figure.subplots()
    axes.plot([1000 * run.fit_seconds for run in timed.values()], list(timed), "o", label="training")
    axes.plot(
        [1000 * run.predict_seconds for run in timed.values()],
        list(timed),
        "D",
        label="predicting the test days",
    )
    axes.set(xscale="log", xlabel="CPU milliseconds a store", ylim=(len(timed) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside upper center", ncols=2)


def draw_stores(figure: Figure, data: Prepared, unit: str) -> None:
    stores, amount = data.panel.stores.replace("", None), data.panel.amount
    groups = {
        name: stores[name].value_counts() for name in ("customer", "region", "country") if name in stores
    }
    groups = {name: counts[:NAMED_GROUPS] for name, counts in groups.items() if len(counts) > 1}
    *by_group, by_size = figure.subplots(1, len(groups) + 1, squeeze=False)[0]
    for axes, (name, counts) in zip(by_group, groups.items(), strict=True):
        axes.barh([str(label)[:20] for label in counts.index[::-1]], counts.to_numpy()[::-1])
        axes.set(xlabel=f"Stores by {name}")
    mondays = amount[data.panel.days.day_of_week == MONDAY].mean(axis=0)
    by_size.hist(mondays[mondays <= np.quantile(mondays, SHOWN_SHARE)], bins="sqrt")
    by_size.set(xlabel=f"Mean deposit on Mondays, {unit}", ylabel="Stores")


def draw_days(figure: Figure, data: Prepared, unit: str) -> None:
    over_time, by_weekday = figure.subplots(1, 2, width_ratios=[3, 2])
    days, amount = data.panel.days, data.panel.amount
    for average in (np.mean, np.median):
        over_time.plot(days, average(amount, axis=1), linewidth=0.4)
    over_time.axvspan(days[data.first_test_day], days[-1], color=GREY, alpha=0.15, linewidth=0)
    over_time.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))
    over_time.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    over_time.set(ylabel=f"Deposit a store, {unit}", xlabel="Day; the test is shaded")
    for offset, average in ((-0.2, np.mean), (0.2, np.median)):
        heights = [average(amount[days.day_of_week == weekday]) for weekday in range(7)]
        by_weekday.bar(np.arange(7) + offset, heights, 0.4, label=average.__name__)
    by_weekday.set_xticks(range(7), [name[:2] for name in calendar.day_abbr])
    by_weekday.set(xlabel="Weekday")
    figure.legend(loc="outside upper center", ncols=2)


def draw_autocorrelation(figure: Figure, data: Prepared) -> None:
    mean, open_day = data.panel.amount.mean(axis=1), data.panel.days.day_of_week != SUNDAY
    series = {"Lag, days": mean, "Lag, days without Sundays": mean[open_day]}
    for axes, (label, values) in zip(figure.subplots(1, 2, sharey=True), series.items(), strict=True):
        lags = min(LAGS, len(values) // 2 - 1)
        if np.ptp(values) > 0:
            axes.bar(range(1, lags + 1), pacf(values, lags, method="ywm")[1:])
        for side in (-1, 1):
            axes.axhline(side * 1.96 / np.sqrt(len(values)), color=GREY, linestyle="--", linewidth=1)
        axes.set(xlabel=label)
    figure.axes[0].set(ylabel="Partial autocorrelation")


def store_correlations(data: Prepared) -> Array:
    """Of each pair of stores whose amounts vary on the training days."""
    columns = data.amounts.standardised
    columns = columns[:, columns.any(axis=0)]
    columns = columns[:, :: 1 + (columns.shape[1] - 1) // STORES_TO_CORRELATE or 1]
    return (columns.T @ columns)[np.triu_indices(columns.shape[1], 1)]


def draw_correlations(figure: Figure, correlations: Array) -> None:
    axes = figure.subplots()
    axes.hist(correlations, bins=40, range=(min(0, correlations.min()), 1 + 1e-9))
    axes.axvline(correlations.mean(), color=GREY, linestyle="--")
    axes.set(xlabel="Correlation on the training days", ylabel="Pairs of stores")
