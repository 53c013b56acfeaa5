"""Draw an answer's states."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from econflow.games.explanation import State
from econflow.pages.figures import BLUE, GREY, RED

_RADIUS = 0.17
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 14, "color": GREY}
_NAME: dict[str, Any] = {"color": "white", "ha": "center", "va": "center", "fontsize": 9, "weight": "bold"}


def draw_states(figure: Figure, states: list[State]) -> None:
    axes = figure.subplots()
    angles = np.pi - 2 * np.pi * np.arange(len(states)) / len(states)
    outwards = np.column_stack([np.cos(angles), np.sin(angles)])
    places = outwards * [1.4, 1] * (len(states) > 1)
    for number, (state, place) in enumerate(zip(states, places, strict=True)):
        colour = RED if state.action == "D" else BLUE
        axes.add_patch(Circle(place, _RADIUS, color=colour, zorder=2))
        name = f"{number + 1}: {state.action}" + "\nstart" * (number == 0)
        backing = {"boxstyle": "round", "color": colour} if len(state.action) > 2 else None  # it juts out
        axes.text(place[0], place[1], name, bbox=backing, **_NAME)
        for target, when in state.moves.items():
            if target == number:
                ends = [place + _RADIUS * _direction(angles[number] + turn) for turn in (0.6, -0.6)]
                bend, label_at = -1.7, place + outwards[number] * [0.75, 0.55]
            else:
                step = places[target] - place
                along = step / np.linalg.norm(step)
                ends = [place + _RADIUS * along, places[target] - _RADIUS * along]
                bend, label_at = 0.25, place + 0.42 * step + 0.11 * np.array([step[1], -step[0]])
            axes.add_patch(FancyArrowPatch(*ends, connectionstyle=f"arc3,rad={bend}", **_ARROW))
            x, y = label_at
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            axes.text(x, y, _short(when), ha="center", va="center", fontsize=9, bbox=box)
    height = 1.75 if len(states) > 2 else 0.6
    axes.set(xlim=(-2.6, 2.6), ylim=(-height, height), aspect="equal")
    axes.set_axis_off()


def _direction(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def _short(when: str) -> str:
    for long, short in (("if I am", "me"), ("if they are", "them"), ("if I and they are", "us")):
        when = when.replace(f"{long} seen as", f"{short}:")
    return when
