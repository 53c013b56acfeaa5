"""Write the tutorial's simulated chain into the folder `shops` beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).with_name("shops")
SHOPS = ["Abbey", "Bridge", "Castle", "Harbour", "Market", "Mill", "Park", "Station"]
DAYS = pd.bdate_range("2024-03-01", "2024-06-28", freq="C", weekmask="Mon Tue Wed Thu Fri Sat", name="Date")
WEEKDAYS = np.array([0.9, 0.85, 0.9, 1.0, 1.2, 1.35])
BANKING_DAYS = {"Mill": [0, 3], "Park": [1, 4]}  # the others bank daily


def takings() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    swings = rng.normal(0, 0.1, (len(DAYS), 1)) + rng.normal(0, 0.05, (len(DAYS), len(SHOPS)))
    amounts = rng.uniform(1500, 4000, len(SHOPS)) * WEEKDAYS[DAYS.day_of_week, None] * np.exp(swings)
    return pd.DataFrame(amounts, DAYS, pd.Index(SHOPS, name="Shop")).round(2)


def deposits(taken: pd.DataFrame) -> pd.Series:
    banked = taken.copy()
    for shop, weekdays in BANKING_DAYS.items():
        so_far = taken[shop].cumsum()[DAYS.day_of_week.isin(weekdays)]
        banked[shop] = so_far - so_far.shift(fill_value=0)
    banked.loc["2024-06-25", "Harbour"] -= 350  # taken from one bag
    banked.loc["2024-06-28", "Station"] += 1000  # that the tills know nothing of
    return banked.stack().dropna().round(2)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    taken = takings()
    options = {"float_format": "%.2f", "lineterminator": "\n"}
    taken.stack().rename("Cash").to_csv(FOLDER / "takings.csv", **options)
    for month, rows in deposits(taken).rename("Amount").groupby(lambda key: f"{key[0]:%Y-%m}"):
        rows.to_csv(FOLDER / f"bank-{month}.csv", **options)


if __name__ == "__main__":
    main()
