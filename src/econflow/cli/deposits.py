"""econflow deposits"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from econflow.cli import deposits_forecast, deposits_tune
from econflow.cli.deposit_inputs import Coverage, Folder, Inputs, with_inputs

app = Typer(help="What each store should have deposited, and what needs a look.", no_args_is_help=True)

CASES_SHOWN = 10

Json = Annotated[bool, Option("--json", help="Print the summary as one JSON object.")]
Decisions = Annotated[
    Path | None, Option(metavar="FILE", help="Cases marked explained, confirmed, new level or open.")
]
ReviewShare = Annotated[
    float | None,
    Option(
        metavar="SHARE", help="Of store-days that bring something new in ordinary times.  [default: 0.01]"
    ),
]
Tolerance = Annotated[
    float | None, Option(metavar="SHARE", help="By which a deposit may miss the tills.  [default: 0.01]")
]
Float = Annotated[
    float | None, Option(metavar="SUM", help="What a store may keep back of its takings.  [default: 0]")
]


def _limit(help: str) -> Any:
    return Option(metavar="SUM", help=f"{help}  [default: as in the folder's last check, at first none]")


@app.command()
@with_inputs
def ingest(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE", help="The panel, as Parquet.")],
    as_json: Json = False,
) -> None:
    """Read exports into a panel of stores by days, and account for every row."""
    inputs.protect(out)
    ingested = inputs.ingest()
    ingested.save(out)
    print(json.dumps(ingested.summary.as_dict()) if as_json else f"{ingested.summary}\nWrote {out}")


@app.command()
@with_inputs
def backtest(
    inputs: Inputs,
    out: Folder,
    model: deposits_tune.Model = None,
    features: deposits_tune.Features = None,
    settings: deposits_tune.SettingsFile = None,
    test_days: Annotated[
        int | None, Option(metavar="N", help="[default: 364, or half of a shorter history]")
    ] = None,
    coverage: Coverage = None,
    days_ahead: Annotated[
        int | None, Option(metavar="N", help="Test forecasts of so many days, and not the nowcast.")
    ] = None,
    every: Annotated[
        int | None, Option(metavar="K", help="Days between two such forecasts.  [default: 8]")
    ] = None,
    baselines: Annotated[bool, Option(help="Also score the other models.")] = True,
    faults: Annotated[
        bool | None,
        Option(
            "--faults/--no-faults",
            help="Plant faults, and count what the check catches.  [default: as the baselines]",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fit on the earlier days, and measure the error on the latest."""
    from econflow import deposits
    from econflow.deposits.reports.backtest_files import write_backtest
    from econflow.deposits.reports.backtest_page import backtest_page
    from econflow.files import staged, write_text

    inputs.protect(
        *(
            out / name
            for name in ("predictions.parquet", "metrics.json", "stores.csv", "weeks.csv", "report.html")
        ),
        also=(settings,),
    )
    result = deposits.backtest(
        inputs.panel(),
        model,
        settings=settings,
        features=features,
        baselines=baselines,
        faults=faults,
        test_days=test_days,
        days_ahead=days_ahead,
        every=every,
        coverage=coverage,
    )
    deposits_tune.name_failures(result.metrics)
    with staged(out) as folder:
        write_backtest(result, folder)
        write_text(folder / "report.html", backtest_page(result))
    if as_json:
        print(json.dumps(json.loads((out / "metrics.json").read_bytes())))
        return
    for name, scores in {result.metrics["model"]: result.metrics, **result.metrics["baselines"]}.items():
        print(f"{name:20} mean RMSE {scores['mean_rmse']:12,.2f}   coverage {scores['coverage']:.1%}")
    if trial := result.metrics.get("check"):
        print(f"With {trial['false_alarms']:.2%} false alarms, the check caught:")
        for name, fault in trial["faults"].items():
            print(
                f"  {name:20} {fault['caught']:4.0%} of {fault['planted']}, "
                f"against {fault['by_chance']:.0%} by chance"
            )
    print(f"Wrote {out / 'report.html'}")


@app.command()
@with_inputs
def check(
    inputs: Inputs,
    out: Folder,
    day: Annotated[
        str | None, Option(metavar="DATE", help="The day to check.  [default: the ledger's last]")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Check every day from this one on.")] = None,
    model: Annotated[
        str | None,
        Option(metavar="FILE|NAME", help="A file from `train`, or a model to fit now.  [default: pooled]"),
    ] = None,
    model_class: Annotated[
        str | None, Option(metavar="FILE.py:CLASS", help="The code of a saved model of your own.")
    ] = None,
    settings: deposits_tune.SettingsFile = None,
    decisions: Decisions = None,
    review_share: ReviewShare = None,
    coverage: Coverage = None,
    least_case: Annotated[float | None, _limit("The least money worth a case.")] = None,
    unjudged_limit: Annotated[
        float | None, _limit("The most to release of a deposit that is not judged.")
    ] = None,
    second_person_above: Annotated[float | None, _limit("A larger hold takes two people to release.")] = None,
    counting_tolerance: Tolerance = None,
    cash_float: Float = None,
    report: Annotated[bool, Option(help="Write the page and the workbook.")] = True,
    as_json: Json = False,
) -> None:
    """Flag the deposits that need a look."""
    from econflow import deposits
    from econflow.deposits.reports.check_files import (
        BATCHES,
        CASES,
        IF_ANY,
        REPORTS,
        TABLES,
        check_summary,
        keep_batches,
        write_check,
    )
    from econflow.deposits.storage.book_database import BOOK, book_lock
    from econflow.deposits.storage.book_file import mark_sent, opened_book
    from econflow.deposits.storage.case_list import note_as_written, take_in_edits
    from econflow.files import staged

    saved = [Path(model)] if model else []
    inputs.protect(
        *(out / name for name in (*TABLES, *IF_ANY, BATCHES, BOOK, *REPORTS)),
        also=(decisions, settings, *saved),
    )
    panel = inputs.panel()
    with book_lock(out / BOOK):
        # The book is saved first, so that no edit is replaced and nothing paid before it is on record.
        with staged(out, outdated=(*REPORTS, *IF_ANY)) as folder, opened_book(out / BOOK) as book:
            take_in_edits(book, out / CASES, panel, inputs.settings())
            result = deposits.check(
                panel,
                day=day,
                since=since,
                model=model,
                model_class=model_class,
                settings=settings,
                decisions=inputs.decisions(decisions),
                book=book,
                review_share=review_share,
                coverage=coverage,
                least_case=least_case,
                unjudged_limit=unjudged_limit,
                second_person_above=second_person_above,
                counting_tolerance=counting_tolerance,
                cash_float=cash_float,
            )
            note_as_written(book, result.cases)
            write_check(result, folder, report)
        keep_batches(result, out)
        mark_sent(out / BOOK)
    summary = check_summary(result)
    if as_json:
        print(json.dumps(summary))
        return
    for case in result.cases.head(CASES_SHOWN).itertuples():
        print(f"{case.state:10}  {case.date.date()}  {case.store}  {case.flag}: {case.reason}")
    days = " to ".join(dict.fromkeys([summary["first_day"], summary["last_day"]]))
    print(f"{days}: " + ", ".join(f"{count:,} {status}" for status, count in summary["status"].items()))
    money = f"{summary['open_money']:,.2f} {summary['currency']}".strip()
    print(
        f"Open cases: {summary['open_cases']:,}, of which {summary['new_cases']:,} new, with {money} at stake"
    )
    print(_payments_line(summary, out / BATCHES))
    print(f"Wrote {out / ('report.html' if report else 'checks.csv')}")


def _payments_line(summary: dict[str, Any], kept_in: Path) -> str:
    if not summary["batches"]:
        return f"Nothing new to pay. The batches that were handed over before are in {kept_in}"
    release, hold = (
        " and ".join(f"{money:,.2f} {currency}".strip() for currency, money in summary[name].items())
        for name in ("release", "hold")
    )
    return f"Batch {', '.join(map(str, summary['batches']))} in payments.csv: release {release}, hold {hold}"


@app.command()
def desk(
    folder: Annotated[Path, Argument(metavar="DIR", help="A check's folder, or a dataset's archive.")],
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="[default: any that is free]", show_default=False)
    ] = 0,
    host_name: Annotated[
        str | None, Option(metavar="NAME", help="The name under which your proxy serves the desk.")
    ] = None,
    user_header: Annotated[
        str | None, Option(metavar="NAME", help="Trust this header of your proxy to name the user.")
    ] = None,
) -> None:
    """Decide cases in the browser, and hand over what to pay."""
    from econflow.deposits.desk.server import serve

    serve(folder, port, host_name, user_header)


@app.command()
@with_inputs
def train(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE", help="The model.")],
    model: deposits_tune.Model = None,
    settings: deposits_tune.SettingsFile = None,
    decisions: Decisions = None,
    review_share: ReviewShare = None,
    counting_tolerance: Tolerance = None,
    cash_float: Float = None,
) -> None:
    """Fit and calibrate a model on the complete days, for quick checks of later ones."""
    from econflow import deposits

    inputs.protect(out, also=(decisions, settings))
    checker = deposits.train(
        inputs.panel(),
        model,
        settings=settings,
        decisions=inputs.decisions(decisions),
        review_share=review_share,
        counting_tolerance=counting_tolerance,
        cash_float=cash_float,
    )
    checker.save(out)
    print(f"Wrote {out}, for the days after {checker.calibrated_through.date()}")


app.command()(deposits_forecast.forecast)
app.command()(deposits_tune.tune)


@app.command()
def rates(
    out: Annotated[
        Path, Option(metavar="FILE", help="The rates file, for --rates. Rates that it has are kept.")
    ],
    url: Annotated[str | None, Option(metavar="URL", help="A mirror of the ECB's file.")] = None,
) -> None:
    """Fetch the European Central Bank's reference rates."""
    from econflow.deposits.ingesting.ecb import HISTORY_URL, refresh_rates

    print(f"Wrote {out}, with rates through {refresh_rates(out, url or HISTORY_URL).index.max().date()}")
