"""The study's page and metrics."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from econflow.games.game import Game
from econflow.games.learning.study import figures
from econflow.games.learning.study.design import Arm, Profile
from econflow.games.learning.study.exhibits import EXHIBITS
from econflow.games.learning.study.findings import (
    ALIKE,
    END,
    ERROR_RATE,
    FAILED,
    HELD,
    LOOKS,
    NEGLIGIBLE,
    UNDECIDED,
    Finding,
    Interval,
    by_opponent,
    findings,
    interval,
)
from econflow.games.learning.study.running import SECONDS, Results
from econflow.pages import render_page
from econflow.pages.figures import figure_svg

_DRAWINGS = {"curves": figures.draw_curves, "ends": figures.draw_ends, "boxes": figures.draw_boxes}


class Study(NamedTuple):
    results: Results
    game: Game
    profile: Profile
    origin: dict[str, str] | None = None  # of the code, for a result that was kept

    @property
    def arms(self) -> dict[str, Arm]:
        return {arm.name: arm for arm in self.profile.arms(self.game)}

    @property
    def is_long(self) -> bool:
        return all(arm.is_long for arm in self.arms.values())

    def findings(self) -> list[Finding]:
        return findings(self.results.runs, list(self.arms.values()))

    def gaps(self) -> dict[str, Interval]:
        by_arm = self.results.runs.groupby("arm", sort=False)
        return {str(name): interval(by_opponent(runs, END)) for name, runs in by_arm}


def study_metrics(own: Study, kept: Study) -> dict[str, Any]:
    """The gaps of the pipeline's own runs, and the count of the verdicts that the page shows."""
    gaps: dict[str, dict[str, float]] = {}
    for name, gap in own.gaps().items():
        part, _, label = name.rpartition(": ")
        gaps.setdefault(part or "switches", {})[label] = round(gap.mean, 4) + 0.0
    verdicts = Counter(finding.verdict for finding in _deciding(own, kept).findings())
    return {"gap": gaps, "findings": {name: verdicts[name] for name in (HELD, FAILED, UNDECIDED)}}


def study_page(own: Study, kept: Study) -> str:
    study = _deciding(own, kept)
    results, arms = study.results, study.arms
    parts = {part: getattr(study.profile, part).arms(part, study.game) for part in ("classics", "pool")}
    return render_page(
        __package__,
        "study.html",
        study=study,
        own=own,
        findings=study.findings(),
        rule={"alike": ALIKE, "negligible": NEGLIGIBLE, "looks": LOOKS, "error_rate": ERROR_RATE},
        gaps=study.gaps(),
        seeds=results.runs.groupby("arm")["seed"].nunique().to_dict(),
        seconds=results.times.groupby("arm")[SECONDS[-1]].mean().to_dict(),
        inexact=list(results.opponents.query("not exact")["opponent"]),
        parts=parts,
        scores={
            part: figure_svg(
                partial(figures.draw_scores, results=results, arms=some),
                height=1.4 + 0.36 * len(some[0].opponents),
            )
            for part, some in parts.items()
            if some
        },
        methods=parts["pool"]
        and figure_svg(partial(figures.draw_methods, results=results, arms=parts["pool"])),
        exhibits={title: list(_exhibits(study, arms, title)) for title in EXHIBITS},
    )


def _deciding(own: Study, kept: Study) -> Study:
    return own if own.is_long else kept


def _exhibits(study: Study, arms: dict[str, Arm], title: str) -> Iterator[tuple[str, str]]:
    for caption, kind, names, opponent in EXHIBITS[title]:
        runs = study.results.runs
        shown = [arms[name] for name in names if name in arms and opponent in (None, *arms[name].opponents)]
        if shown:
            draw = partial(
                _DRAWINGS[kind], runs=runs[runs["opponent"] == opponent] if opponent else runs, arms=shown
            )
            yield figure_svg(draw, height=2.8 if kind == "curves" else 0.8 + 0.3 * len(shown)), caption
    if title == "Kinds of exploration":
        caption = "Figure 33. Normal shocks and Boltzmann exploration choose much alike. Simulated choices."
        yield figure_svg(figures.draw_shocks, height=2.8), caption
    if title == "Approximators" and not study.results.times.empty:
        variants = study.profile.switches.arms(study.game)
        usual = [arm for arm in variants if arm.game == study.game]
        caption = (
            "Figure 30. The best result of any variant for a budget of time. Taking the best flatters each."
        )
        yield (
            figure_svg(partial(figures.draw_budgets, results=study.results, arms=usual), height=2.8),
            caption,
        )
