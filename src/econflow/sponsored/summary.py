"""One market's results as rows of text."""

from typing import Any

from econflow.sponsored.labels import QUANTITIES, THRESHOLDS

HEADINGS = ("", "First best", "Forbidden", "Allowed")


def outcome_rows(result: dict[str, Any]) -> list[list[str]]:
    outcomes = result["first_best"], result["forbidden"], result
    return [[label, *(_text(outcome[name]) for outcome in outcomes)] for name, label in QUANTITIES.items()]


def threshold_rows(result: dict[str, Any]) -> list[list[str]]:
    return [[label, _text(result["thresholds"][name])] for name, label in THRESHOLDS.items()]


def as_text(result: dict[str, Any]) -> str:
    outcomes = [
        f"{label:26}" + "".join(f"{cell:>13}" for cell in cells)
        for label, *cells in [HEADINGS, *outcome_rows(result)]
    ]
    limits = [f"{label:62}{value:>9}" for label, value in threshold_rows(result)]
    return "\n".join([result["verdict"], "", *outcomes, "", *limits])


def _text(value: float | str | None) -> str:
    return "never" if value is None else value if isinstance(value, str) else f"{value:z.5g}"
