"""A backtest as a page."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from econflow.deposits.backtesting import Backtest
from econflow.deposits.reports.series import packed_series
from econflow.pages import render_page
from econflow.pages.figures import GREY, figure_svg

WORST = 10


def backtest_page(result: Backtest, title: str = "") -> str:
    metrics, stores = result.metrics, result.stores
    unit = metrics["currency"] or "units"
    baselines = {
        name: scores["mean_rmse"] for name, scores in metrics["baselines"].items() if scores["mean_rmse"]
    }
    best = min(baselines, key=baselines.__getitem__, default=None)
    decimals = 0 if metrics["mean_rmse"] >= 100 else 2
    days = pd.date_range(metrics["first_test_day"], metrics["last_test_day"])
    names = pd.Index(stores["store"])
    grids = np.full((4, len(days), len(names)), np.nan, dtype=np.float32)
    rows = result.predictions.drop_duplicates(["store", "date"], keep="last")
    grids[:, days.get_indexer(rows["date"]), names.get_indexer(rows["store"])] = rows[
        ["actual", "predicted", "lower", "upper"]
    ].T
    notes = [
        f"RMSE {row.rmse:,.{decimals}f} {unit}. "
        + (f"Coverage {row.coverage:.1%}. " if pd.notna(row.coverage) else "No deposit on the test days. ")
        + (
            f"Smallest shortfall caught: {row.smallest_shortfall:.0%}."
            if pd.notna(getattr(row, "smallest_shortfall", None))
            else ""
        )
        for row in stores.itertuples()
    ]
    return render_page(
        __package__,
        "backtest.html",
        title=title,
        metrics=metrics,
        unit=unit,
        decimals=decimals,
        best_baseline=best,
        saving=1 - metrics["mean_rmse"] / baselines[best] if best else 0,
        models=(models := {metrics["model"]: metrics, **metrics["baselines"]}),
        weekly_figure=figure_svg(lambda figure: _draw_weeks(figure, result.weeks, unit), height=3),
        stores_figure=figure_svg(
            lambda figure: _draw_stores(figure, stores, metrics["nominal_coverage"]), height=2.5
        ),
        leads_figure=figure_svg(lambda figure: _draw_leads(figure, models, unit), height=3)
        if "days_ahead" in metrics
        else "",
        worst=stores.head(WORST).to_dict("records"),
        series=packed_series(days, names, *grids),
        notes=notes,
    )


def _draw_weeks(figure: Figure, weeks: pd.DataFrame, unit: str) -> None:
    axes = figure.subplots()
    for index, name in enumerate(weeks.columns[1:]):
        style = ["-", "--", "-.", ":"][index % 4]
        axes.plot(
            weeks["week"],
            weeks[name],
            style,
            marker="o" if len(weeks) < 10 else "",
            label=name,
            linewidth=1.2 if index else 2,
        )
    axes.set(ylabel=f"Mean RMSE in the week, {unit}", ylim=0)
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    figure.legend(loc="outside upper center", ncols=4)


def _draw_leads(figure: Figure, models: dict[str, Any], unit: str) -> None:
    axes = figure.subplots()
    for name, scores in models.items():
        errors = scores["rmse_by_days_ahead"]
        axes.plot([*map(int, errors)], [*errors.values()], marker=".", label=name)
    axes.set(xlabel="Days ahead", ylabel=f"Mean RMSE, {unit}", ylim=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper center", ncols=2)


def _draw_stores(figure: Figure, stores: pd.DataFrame, nominal: float) -> None:
    labels = {"coverage": "Deposits inside the interval", "smallest_shortfall": "Smallest shortfall caught"}
    labels = {column: label for column, label in labels.items() if column in stores}
    left, *others = figure.subplots(1, len(labels), squeeze=False)[0]
    left.axvline(nominal, color=GREY, linestyle="--")
    for axes, (column, label) in zip((left, *others), labels.items(), strict=True):
        axes.hist(
            stores[column].dropna(), bins=20, range=(min(0.8, stores[column].min()) if axes is left else 0, 1)
        )
        axes.set(xlabel=label, ylabel="Stores")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.get_major_locator().set_params(integer=True)
