"""Pages and tables for best answers and tournaments."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from econflow.files import staged, write_metrics, write_text
from econflow.games.answering import Answer
from econflow.games.diagram import draw_states
from econflow.games.explanation import Explanation
from econflow.games.game import Game
from econflow.games.incentives import in_words
from econflow.games.tables import csv_text
from econflow.games.tournament import Tournament
from econflow.pages import render_page
from econflow.pages.figures import GREY, figure_svg

_NAMED_LINES = 6
_NOISE_LABELS = {
    "error_d": "Chance that a cooperation is seen as a defection",
    "tremble": "Chance of a tremble",
}


def answers_page(answers: Sequence[Answer], game: Game, partner: str | None = None) -> str:
    sections = [
        answer._asdict() | answer.summary | {"diagram": _diagram(answer.explanation)} for answer in answers
    ]
    return render_page(
        __package__, "answers.html", sections=sections, game=game, partner=partner, in_words=in_words
    )


def tournament_page(result: Tournament) -> str:
    scores = result.matches.scores
    levels, means = list(result.sweep), np.array(list(result.sweep.values()))
    noise_labels = _NOISE_LABELS[result.noise], "Mean score (payoff a round)"

    def sweep(figure: Figure) -> None:
        places = means.argsort(axis=1).argsort(axis=1)
        _lines(figure.subplots(), levels, means, result.names, places.max(axis=0), *noise_labels, marker="o")

    def evolution(figure: Figure) -> None:
        shares, generations = 100 * result.shares, range(len(result.shares))
        peaks = shares.max(axis=0)
        _lines(
            figure.subplots(),
            generations,
            shares,
            result.names,
            peaks,
            "Generation",
            "Share of the population (%)",
        )

    return render_page(
        __package__,
        "tournament.html",
        game=result.game,
        ranking=result.ranking(),
        matches=result.matches,
        shades=(scores - np.nanmin(scores)) / (np.nanmax(scores) - np.nanmin(scores) or 1),
        sweep=figure_svg(sweep) if len(levels) > 1 else None,
        evolution=figure_svg(evolution),
    )


def write_tournament(folder: Path, result: Tournament) -> None:
    with staged(folder) as scratch:
        for name, rows in tournament_tables(result).items():
            write_text(scratch / name, csv_text(rows))
        write_metrics(scratch / "metrics.json", tournament_metrics(result))
        write_text(scratch / "report.html", tournament_page(result))


def tournament_metrics(result: Tournament) -> dict[str, Any]:
    kept = ("rank", "score", "exploitability")
    return {row["strategy"]: {key: row[key] for key in kept} for row in result.ranking()}


def tournament_tables(result: Tournament) -> dict[str, list[dict[str, Any]]]:
    names, matches = result.names, result.matches
    return {
        "ranking.csv": result.ranking(),
        "matches.csv": [
            {
                "strategy": names[pair[0]],
                "opponent": names[pair[1]],
                "score": matches.scores[pair],
                "standard_error": matches.errors[pair],
                "cooperation": matches.cooperation[pair],
                "exact": matches.exact[pair],
            }
            for pair in product(range(len(names)), repeat=2)
            if not np.isnan(matches.scores[pair])
        ],
        "noise.csv": [
            {result.noise: float(level), "strategy": name, "score": score}
            for level, means in result.sweep.items()
            for name, score in zip(names, means, strict=True)
        ],
        "evolution.csv": [
            {"generation": generation, "strategy": name, "share": share}
            for generation, shares in enumerate(result.shares)
            for name, share in zip(names, shares, strict=True)
        ],
    }


def _diagram(explanation: Explanation) -> str | None:
    if len(explanation.states) < 2:
        return None
    height = 4.9 if len(explanation.states) > 2 else 1.8
    return figure_svg(lambda figure: draw_states(figure, explanation.states), height=height)


def _lines(
    axes: Axes, x: Any, ys: np.ndarray, names: list[str], merit: np.ndarray, *labels: str, **style: Any
) -> None:
    """One line an entry, in colour and by name for those of the highest merit."""
    named = np.sort(np.argsort(-merit, kind="stable")[:_NAMED_LINES])
    others = axes.plot(x, np.delete(ys, named, axis=1), color=GREY, alpha=0.35, linewidth=0.8)[:1]
    lines = axes.plot(x, ys[:, named], markersize=4, **style)
    legend = [names[entry][-40:] for entry in named] + ["others"] * len(others)
    axes.legend(lines + others, legend, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xlabel=labels[0], ylabel=labels[1])
