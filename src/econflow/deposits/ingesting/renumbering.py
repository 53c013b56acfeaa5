"""A store that has a new number keeps its history."""

from dataclasses import replace
from typing import Any

import numpy as np

from econflow.deposits.panel import CELL_DEFAULTS, Panel
from econflow.errors import InputError


def new_numbers(panel: Panel) -> dict[str, str]:
    """For each number that another `replaces`, the one that the store has now."""
    replaces = panel.stores["replaces"][panel.stores["replaces"] != ""]
    if (twice := replaces[replaces.duplicated()]).any():
        raise InputError(f"Two stores replace '{twice.iloc[0]}'. Leave `replaces` blank for all but one.")
    successors, numbers = dict(zip(replaces, replaces.index, strict=True)), {}
    for old in successors:
        chain = [old]
        while chain[-1] in successors:
            if successors[chain[-1]] in chain:
                raise InputError(
                    f"The store '{old}' replaces itself, directly or through others. Correct `replaces`."
                )
            chain.append(successors[chain[-1]])
        numbers[old] = chain[-1]
    return numbers


def with_numbers_joined(panel: Panel) -> Panel:
    """Each such store has one column, under its latest number."""
    numbers = {old: new for old, new in new_numbers(panel).items() if old in panel.stores.index}
    if not numbers:
        return panel
    cells: dict[str, Any] = {name: getattr(panel, name).copy() for name in CELL_DEFAULTS}
    facts, stores = {name: values.copy() for name, values in panel.facts.items()}, panel.stores.copy()
    for names in numbers.items():
        old, new = stores.index.get_indexer(names)
        has_rows = (cells["source"][:, [old, new]] >= 0).any(axis=0)
        if has_rows.all() and stores["currency"].iloc[old] != stores["currency"].iloc[new]:
            raise InputError(
                f"'{names[1]}' replaces '{names[0]}', which has another currency. Leave `replaces` blank."
            )
        amounts = cells["amount"][:, [old, new]]
        in_doubt = (np.isnan(amounts) & (cells["source"][:, [old, new]] >= 0)).any(axis=1) | np.isnan(
            amounts
        ).all(axis=1)
        begun = np.logical_or.accumulate(cells["source"][:, new] >= 0) | (
            panel.days >= stores["opened"].iloc[new]
        )
        cells["amount"][:, new] = np.where(in_doubt, np.nan, np.nansum(amounts, axis=1))
        cells["closed"][:, new] = np.where(begun, cells["closed"][:, new], cells["closed"][:, old])
        cells["source"][:, new] = cells["source"][:, [old, new]].max(axis=1)
        for name in ("deposits", "repeated"):
            cells[name][:, new] += cells[name][:, old]
        for values in facts.values():
            values[:, new] = np.where(begun, values[:, new], values[:, old])
        stores.loc[names[1], "opened"] = stores.loc[names[0], "opened"]
        for name in ("country", "region", "customer"):
            stores.loc[names[1], name] = stores.loc[names[1], name] or stores.loc[names[0], name]
    joined = replace(
        panel,
        stores=stores,
        facts=facts,
        features={},
        exchanged=panel.exchanged.replace({"store": numbers}),
        **cells,
    )
    if panel.takings is not None:
        joined = replace(
            joined, takings=panel.takings.rename(columns=numbers).T.groupby(level=0).sum(min_count=1).T
        )
    return joined.of_stores(~stores.index.isin(numbers))
