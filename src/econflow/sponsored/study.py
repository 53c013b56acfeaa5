"""The study's settings, and the tables behind its figures."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from econflow.settings import Settings
from econflow.sponsored.boundaries import thresholds
from econflow.sponsored.equilibrium import Offer
from econflow.sponsored.market import BOUNDS, Array, Market, in_range
from econflow.sponsored.policy import COMPARED, compare

Parameter = Literal["affinity", "preference", "cost", "profitability"]
Tables = dict[str, pd.DataFrame]

HEADROOM = 1.6  # of the profitability axis, over the last threshold that it must show


class Study(Settings):
    """One market, and sweeps around it. The defaults are those of the paper's Figures 2 to 5."""

    affinity: float = 1
    preference: float = 0.2
    cost: float = 0.75
    profitability: float = 0.6
    offer: Offer = "isp"
    second_cost: float = 0.85  # of Figure 5
    maps: tuple[tuple[Parameter, Parameter], ...] = (
        ("cost", "profitability"),
        ("preference", "profitability"),
    )
    ranges: dict[Parameter, tuple[float, float]] = Field(default_factory=dict)  # of the axes
    points: int = Field(200, ge=10, le=1000)  # along each axis

    @model_validator(mode="after")
    def _within_the_model(self) -> Self:
        self.market()
        if not 0 < self.second_cost < 1:
            raise ValueError(f"second_cost must be above 0 and below 1, not {self.second_cost:g}.")
        for across, up in self.maps:
            if across == up:
                raise ValueError(f"A map needs two different parameters, not {across} twice.")
        for name, (low, high) in self.ranges.items():
            if not 0 <= low < high <= BOUNDS[name]:
                raise ValueError(f"The range of {name} must rise, and lie within 0 to {BOUNDS[name]:g}.")
        return self

    def market(self) -> Market:
        return Market(self.affinity, self.preference, self.cost, self.profitability)

    def range(self, name: Parameter) -> tuple[float, float]:
        """The axis of a parameter. By default it holds this market and every regime."""
        if name in self.ranges:
            return self.ranges[name]
        if name == "profitability":
            exclusive = thresholds(self.market().changed(cost=[self.cost, self.second_cost])).exclusive
            return 0, min(HEADROOM * max(exclusive.max(), self.profitability), BOUNDS[name])
        return 0, min(2 * self.affinity, BOUNDS[name]) if name == "affinity" else 1

    def axis(self, name: Parameter) -> Array:
        """The middles of equal cells, so that an axis may end where the model does."""
        low, high = self.range(name)
        return in_range(name, low + (high - low) * (np.arange(self.points) + 0.5) / self.points)


def map_name(across: str, up: str) -> str:
    return f"map-{across}-{up}"


def tables(study: Study) -> Tables:
    """Each figure's numbers, by the figure's name."""
    market = study.market()
    limits = thresholds(market.changed(cost=study.axis("cost")))
    sweep = _sweep(study, study.cost)
    capacities = ["profitability", "regime", "capacity", "capacity_forbidden", "capacity_first_best"]
    result = compare(market, study.offer)
    outcomes = {name: getattr(result, name).as_dict() for name in ("first_best", "forbidden", "allowed")}
    return {
        "outcomes": pd.DataFrame.from_dict(outcomes, orient="index").reset_index(names="outcome"),
        "figure-2": pd.DataFrame({"cost": study.axis("cost"), **vars(limits)}).filter(regex="^(?!cost_)"),
        "figure-3": sweep[capacities],
        "figure-4": sweep[["profitability", "regime", "price", "fee"]],
        "figure-5": _sweep(study, study.second_cost)[capacities],
        **{map_name(across, up): _map(study, across, up) for across, up in study.maps},
    }


def _sweep(study: Study, cost: float) -> pd.DataFrame:
    """Along profitability, with a point on either side of each threshold, so that jumps are exact."""
    market = study.market().changed(cost=cost)
    limits = thresholds(market)
    low, high = study.range("profitability")
    turns = [limits.sponsoring, limits.exclusive] if study.offer == "isp" else [limits.provider_offers]
    sides = [turn * side for turn in turns if low < turn < high for side in (1 - 1e-8, 1 + 1e-8)]
    profitability = np.unique([*study.axis("profitability"), *sides])
    result = compare(market.changed(profitability=profitability), study.offer)
    others = {
        "capacity_forbidden": result.forbidden.capacity,
        "capacity_first_best": result.first_best.capacity,
    }
    return pd.DataFrame({"profitability": profitability, **result.allowed.columns(), **others})


def _map(study: Study, across: Parameter, up: Parameter) -> pd.DataFrame:
    xs, ys = np.meshgrid(study.axis(across), study.axis(up))
    points: dict[str, Array] = {across: xs.ravel(), up: ys.ravel()}
    result = compare(study.market().changed(**points), study.offer)
    changes = {f"{quantity}_change": result.change(quantity) for quantity in COMPARED[:-1]}
    percent = 100 * changes["welfare_change"] / result.forbidden.welfare
    regime = result.allowed.columns()["regime"]
    return pd.DataFrame({**points, "regime": regime, **changes, "welfare_change_percent": percent})
