"""Draw the paper's Figures 2 to 5 and the maps, each from its table alone."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from econflow.pages.figures import BLUE, GREY, RED
from econflow.sponsored.labels import PARAMETERS
from econflow.sponsored.outcome import Regime
from econflow.sponsored.study import Parameter, Study

SHADES = {"NSC": "#eceff2", "SC": "#bfe0f5", "ESC": "#fbdca0"}
MEANINGS = {"NSC": "NSC: no sponsoring", "SC": "SC: sponsoring", "ESC": "ESC: exclusive sponsoring"}


def regimes(figure: Figure, table: pd.DataFrame, study: Study) -> None:
    axes = figure.subplots()
    low, high = study.range("profitability")
    isp = study.offer == "isp"
    sponsoring = table["sponsoring" if isp else "provider_offers"].clip(upper=2 * high)
    exclusive = table["exclusive"].clip(upper=2 * high) if isp else 2 * high
    edges = [0, sponsoring, exclusive, 2 * high]
    for shade, below, above in zip(SHADES.values(), edges, edges[1:], strict=False):
        axes.fill_between(table["cost"], below, above, color=shade, linewidth=0)
    for edge in [sponsoring, exclusive] if isp else [sponsoring]:
        axes.plot(table["cost"], edge, color="black", linewidth=1)
    _mark(axes, study, "cost", "profitability")
    axes.set(xlim=(table["cost"].min(), table["cost"].max()), ylim=(low, high))
    _regime_legend(figure)


def capacity(figure: Figure, table: pd.DataFrame) -> None:
    lines = {
        "capacity": ("Sponsoring allowed", BLUE, "-"),
        "capacity_forbidden": ("Forbidden", "black", "--"),
        "capacity_first_best": ("First best", GREY, ":"),
    }
    axes = _along_profitability(figure, table, lines, "Capacity (traffic)")
    # The first best would flatten the jump that the figure is about; it may leave the frame.
    built = table[["capacity", "capacity_forbidden"]].to_numpy()
    axes.set_ylim(0, 1.35 * built.max())


def income(figure: Figure, table: pd.DataFrame) -> None:
    lines = {"price": ("Consumer's price", BLUE, "-"), "fee": ("Sponsor's fee", RED, "-.")}
    _along_profitability(figure, table, lines, "ISP's income (money)")


def parameter_map(
    figure: Figure, table: pd.DataFrame, study: Study, across: Parameter, up: Parameter
) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    shape = study.points, study.points
    codes = table["regime"].map({regime.name: regime.value for regime in Regime}).to_numpy().reshape(shape)
    change = table["welfare_change_percent"].to_numpy().reshape(shape)
    placing = {"extent": (*study.range(across), *study.range(up)), "origin": "lower", "aspect": "auto"}
    left.imshow(
        codes, cmap=ListedColormap(list(SHADES.values())), vmin=0, vmax=2, interpolation="none", **placing
    )
    scale = SymLogNorm(1, vmin=-100, vmax=100)
    image = right.imshow(change, cmap="RdBu", norm=scale, interpolation="none", **placing)
    bar = figure.colorbar(image, label="Welfare, allowed against forbidden (%)", extend="max", format="%g")
    bar.set_ticks([-100, -10, -1, 0, 1, 10, 100])
    if (change > 0).any() and (change <= 0).any():
        right.contour(study.axis(across), study.axis(up), change > 0, [0.5], colors="black", linewidths=0.7)
    for axes, title in ((left, "Regime"), (right, "Change in welfare")):
        _mark(axes, study, across, up)
        axes.set(title=title, xlim=study.range(across), ylim=study.range(up))
        axes.set_xlabel(PARAMETERS[across].replace(" (", "\n("))
    right.set_ylabel("")
    _regime_legend(figure)


def _along_profitability(
    figure: Figure, table: pd.DataFrame, lines: dict[str, tuple[str, str, str]], label: str
) -> Axes:
    axes = figure.subplots()
    for regime, part in table.groupby("regime"):
        low, high = part["profitability"].min(), part["profitability"].max()
        axes.axvspan(low, high, color=SHADES[str(regime)], alpha=0.6, linewidth=0)
        axes.text(
            (low + high) / 2,
            1.01,
            str(regime),
            ha="center",
            va="bottom",
            transform=axes.get_xaxis_transform(),
        )
    for column, (name, colour, dashes) in lines.items():
        axes.plot(table["profitability"], table[column], dashes, color=colour, label=name)
    axes.set(xlabel=PARAMETERS["profitability"], ylabel=label, xmargin=0)
    figure.legend(loc="outside lower center", ncols=len(lines))
    return axes


def _mark(axes: Axes, study: Study, across: str, up: str) -> None:
    axes.plot(getattr(study, across), getattr(study, up), "o", color="black", markeredgecolor="white")
    axes.set(xlabel=PARAMETERS[across], ylabel=PARAMETERS[up])


def _regime_legend(figure: Figure) -> None:
    patches = [Patch(facecolor=shade, edgecolor=GREY, label=MEANINGS[name]) for name, shade in SHADES.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=3)
