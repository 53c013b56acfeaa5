"""econflow deposits forecast"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from econflow.cli.deposit_inputs import Coverage, Folder, Inputs, with_inputs
from econflow.errors import InputError


@with_inputs
def forecast(
    inputs: Inputs,
    out: Folder,
    days: Annotated[int, Option(metavar="N", help="How many days after the ledger's last.")],
    span: Annotated[
        list[str] | None, Option(metavar="FIRST..LAST", help="Sum these days too. May be given again.")
    ] = None,
    capacity: Annotated[
        list[str] | None,
        Option(metavar="[STORE=]SUM", help="Of every store's safe, or of one. May be given again."),
    ] = None,
    coverage: Coverage = None,
    settings: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Forecast each store and the chain, for cash planning."""
    from econflow import deposits
    from econflow.deposits.reports.forecast_files import FILES, PAGE, write_forecast

    inputs.protect(*(out / name for name in FILES), also=(settings,))
    capacities: dict[str, Any] = dict(each.rpartition("=")[::2] for each in capacity or ())
    if any(".." not in each for each in span or ()):
        raise InputError("Write a span as its first and last day, as in --span 2024-12-20..2024-12-31.")
    result = deposits.forecast(
        inputs.panel(),
        days,
        coverage=coverage,
        spans=[each.partition("..")[::2] for each in span or ()],
        capacity=capacities.pop("", None),
        capacities=capacities,
        settings=settings,
    )
    write_forecast(result, out)
    whole = result.sums.iloc[0]
    print(f"Expected in the next {days} days: {whole['predicted']:,.2f} {result.currency}".strip())
    print(f"The {result.coverage:.0%} interval is {whole['lower']:,.2f} to {whole['upper']:,.2f}")
    if len(safes := result.safes):
        print(f"Safes that will probably be full: {safes['probably_by'].count():,} of {len(safes):,}")
    print(f"Wrote {out / PAGE}")
