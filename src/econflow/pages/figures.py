"""Draw figures that a page holds inline, in colours that the colour-blind can tell apart."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

# The palette of Okabe and Ito, "Color Universal Design".
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
GREY = "#6b7280"

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "econflow",
    # Labels hold users' names, in which a dollar sign is no formula.
    "text.parse_math": False,
}


def figure_svg(draw: Callable[[Figure], object], width: float = 7.5, height: float = 3.6) -> Markup:
    """Let `draw` fill a figure of this size in inches, and return it as SVG, the same bytes each time."""
    buffer = io.StringIO()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = buffer.getvalue()
    return Markup(svg[svg.index("<svg") :])
