"""The study as pages: one for each panel, and one with the findings on all."""

from collections import Counter
from typing import Any

import numpy as np

from econflow.deposits.thesis import figures
from econflow.deposits.thesis.design import POOLED, Run
from econflow.deposits.thesis.findings import FINDINGS, MIN_STORES, paired_tests
from econflow.deposits.thesis.study import Study
from econflow.deposits.thesis.summary import ranked, study_metrics
from econflow.deposits.thesis.tuned import Tuned
from econflow.pages import render_page
from econflow.pages.figures import figure_svg


def study_page(study: Study, title: str, tuned: Tuned | None = None) -> str:
    data, metrics, runs = study.data, study_metrics(study), ranked(study)
    unit, days = data.panel.currency or "units", data.panel.days.date
    correlations = figures.store_correlations(data)
    return render_page(
        __package__,
        "study.html",
        **_findings({title: metrics}),
        title=title,
        metrics=metrics,
        unit=unit,
        decimals=0 if study.test_errors(runs[0]).mean() >= 100 else 2,
        runs=runs,
        best=next((run for run in runs if not run.method.startswith(POOLED)), None),
        pooled=metrics["rmse"].get(Run(POOLED).label),
        p_values=paired_tests(study, runs),
        changed=study.profile.settings,
        training=(days[0], days[data.training_days - 1]),
        test=(days[data.first_test_day], days[-1]),
        left_out=data.left_out,
        correlation=(correlations.mean(), np.median(correlations)) if len(correlations) else None,
        errors_figure=figure_svg(
            lambda figure: figures.draw_errors(figure, study, unit), height=1 + 0.25 * len(runs)
        ),
        peers_figure=study.curves and figure_svg(lambda figure: figures.draw_peers(figure, study, unit)),
        tuned=tuned,
        times_figure=tuned
        and figure_svg(
            lambda figure: figures.draw_times(figure, tuned, runs), height=1 + 0.25 * len(tuned.runs)
        ),
        stores_figure=figure_svg(lambda figure: figures.draw_stores(figure, data, unit), height=2.8),
        days_figure=figure_svg(lambda figure: figures.draw_days(figure, data, unit), height=3),
        autocorrelation_figure=figure_svg(
            lambda figure: figures.draw_autocorrelation(figure, data), height=2.6
        ),
        correlation_figure=len(correlations)
        and figure_svg(lambda figure: figures.draw_correlations(figure, correlations), height=2.4),
    )


def findings_page(panels: dict[str, dict[str, Any]], changed: dict[str, dict[str, Any]]) -> str:
    """From each panel's `study_metrics`, and the settings that differ from the methods' defaults."""
    return render_page(__package__, "overview.html", **_findings(panels), changed=changed)


def _findings(panels: dict[str, dict[str, Any]]) -> dict[str, Any]:
    counts = Counter(each["verdict"] for metrics in panels.values() for each in metrics["findings"].values())
    return {"findings": FINDINGS, "panels": panels, "counts": counts, "min_stores": MIN_STORES}
