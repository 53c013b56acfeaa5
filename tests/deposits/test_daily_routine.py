import datetime
import shutil

import numpy as np
import pandas as pd
import pytest

from econflow import InputError
from econflow.deposits.checking.decisions import DESK, Decision
from econflow.deposits.checking.journal import payment_table
from econflow.deposits.daily.archive import Archive
from econflow.deposits.daily.backup import Backup
from econflow.deposits.daily.intake import Intake, take_exports
from econflow.deposits.daily.record import Setup
from econflow.deposits.daily.routine import Routine
from econflow.deposits.desk.open_book import OpenBook
from econflow.deposits.reading import ledgers
from econflow.deposits.settings import CheckSettings, DatasetSettings, PooledSettings

LAST = datetime.date(2023, 10, 3)


def test_a_steady_theft_does_not_become_normal_through_a_refit(chain, tmp_path):
    ledger, first, last = chain(stores=8, days=110), datetime.date(2023, 11, 13), datetime.date(2023, 12, 22)
    ledger.loc[(ledger["store"] == "S01") & (ledger["date"] >= str(first)), "amount"] *= 0.6
    ledger.to_csv(tmp_path / "ledger.csv", index=False)
    dataset = DatasetSettings(path=tmp_path / "ledger.csv")
    setup = Setup(dataset=dataset, pooled=PooledSettings(), check=CheckSettings(calibration_days=7))
    routine = Routine("shop", setup, Archive(tmp_path / "archive"), Backup(tmp_path / "backup"))
    intake = Intake.read(routine.backup, take_exports(routine.backup, dataset.path, last), dataset)
    panel, days = intake.panel(), [first, last - datetime.timedelta(days=1), last]
    records = [routine.publish(day, intake, panel, routine.model_for(day, intake, panel, 39)) for day in days]
    assert records[-1].model_hash != records[0].model_hash
    row = pd.read_csv(routine.archive.place(records[-1]) / "checks.csv").set_index("store").loc["S01"]
    assert row["flag"] == "too low"
    assert row["actual"] < 0.65 * row["expected"]


def test_the_desks_decisions_and_batches_reach_the_flow_a_rebuild_and_a_restore(chain, tmp_path):
    ledger, days = chain(stores=8, days=70, sundays=True), pd.date_range("2023-11-06", periods=5).date
    ledger.loc[(ledger["store"] == "S01") & (ledger["date"] == str(days[0])), "amount"] *= 3
    ledger.to_csv(tmp_path / "ledger.csv", index=False)
    dataset, archive = DatasetSettings(path=tmp_path / "ledger.csv"), Archive(tmp_path / "archive")
    setup = Setup(dataset=dataset, pooled=PooledSettings(), check=CheckSettings(model="seasonal"))

    def morning(day):
        routine = Routine("shop", setup, archive, Backup(tmp_path / "backup"))
        intake = Intake.read(routine.backup, take_exports(routine.backup, dataset.path, day), dataset)
        record = routine.publish(
            day, intake, intake.panel(), routine.model_for(day, intake, intake.panel(), 9)
        )
        routine.back_up()
        return routine, pd.read_csv(archive.place(record) / "payments.csv")

    routine, payments = morning(days[0])
    [held] = payments.query("store == 'S01'")["hold"]
    desk, first = OpenBook(archive.folder / "book.sqlite"), days[0].toordinal()
    desk.decide([Decision("S01", first, first, "explained", "A fair", "ann", "2023", DESK)])
    routine.live_book.fall_behind()  # as a run does that is killed once it has published
    with pytest.raises(InputError, match="cut short"):
        desk.hand_over("ann", "2023")
    routine.back_up()
    assert payment_table([desk.hand_over("ann", "2023")])["release"].tolist() == [held]
    for day in days[1:3]:
        routine, payments = morning(day)
        assert set(payments["date"]) == {str(day)}
        assert str(days[0]) not in (archive.place(routine.newest) / "cases.csv").read_text()
        routine.rebuild(str(day), tmp_path / "rebuilt")
        desk.path.unlink()
    assert set(morning(days[3])[1]["batch"]) == {5}
    desk.refresh()
    assert [each.note for each in desk.log] == ["A fair"]
    assert desk.days == [day.toordinal() for day in days[:4]]
    assert "S01 is flagged" in desk.view(first).in_words("S01")


def test_till_reports_from_elsewhere_are_backed_up_and_a_late_one_revises_its_day(exports, tmp_path):
    dataset = DatasetSettings(path=exports, takings=tmp_path / "tills")
    shutil.copytree(exports, dataset.takings)
    report = (dataset.takings / f"{LAST}.csv").rename(tmp_path / "late.csv")
    setup = Setup(dataset=dataset, pooled=PooledSettings(), check=CheckSettings(model="mean"))

    def morning():
        routine = Routine("shop", setup, Archive(tmp_path / "archive"), Backup(tmp_path / "backup"))
        inputs = take_exports(routine.backup, exports, LAST, routine.last_inputs, dataset.takings)
        intake = Intake.read(routine.backup, inputs, dataset)
        for day in routine.due_days(intake, LAST):
            routine.publish(day, intake, intake.panel(), routine.model_for(day, intake, intake.panel(), 9))
        return routine

    assert morning().newest.summary["flags"]["short of takings"] == 0
    pd.read_csv(report).eval("amount = amount + 500 * (store == 'S01')").to_csv(
        dataset.takings / "late.csv", index=False
    )
    assert morning().newest.summary["flags"]["short of takings"] == 1
    assert [record.revision for record in morning().records] == [1, 2]
    shutil.rmtree(dataset.takings)
    Routine("shop", setup, Archive(tmp_path / "archive"), Backup(tmp_path / "backup")).rebuild(
        str(LAST), tmp_path / "again"
    )


def read(folder, **options):
    backup, dataset = Backup(folder / "backup"), DatasetSettings(path=folder / "exports")
    return Intake.read(backup, take_exports(backup, dataset.path, LAST), dataset, **options)


@pytest.fixture
def exports(chain, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    for day, rows in chain(stores=4, days=30, sundays=True).groupby("date"):
        rows.to_csv(folder / f"{day.date()}.csv", index=False)
    return folder


def test_only_what_has_changed_is_parsed_again(exports, tmp_path, monkeypatch):
    parsed, read_ledger = [], ledgers.read_ledger
    monkeypatch.setattr(ledgers, "read_ledger", lambda *given: parsed.append(given) or read_ledger(*given))

    def parsed_after(change):
        change()
        parsed.clear()
        intake, count = read(tmp_path), len(parsed)
        panel, fresh = intake.unconverted, (again := read(tmp_path, afresh=True)).unconverted
        assert intake.remarks == again.remarks
        assert np.array_equal(panel.amount, fresh.amount, equal_nan=True)
        assert panel.stores.equals(fresh.stores)
        return count

    file, memory = exports / f"{LAST}.csv", tmp_path / ".backup-cache/ledgers"
    assert parsed_after(lambda: None) == 30
    assert parsed_after(lambda: None) == 0
    assert parsed_after(lambda: file.write_text(file.read_text().replace("S01", "S07"))) == 1
    assert parsed_after(lambda: (exports / "reading.yaml").write_text("- where: store=S02\n")) == 30
    assert (
        parsed_after(lambda: memory.write_bytes((old := memory.read_bytes())[:999] + b"?!" + old[1001:]))
        == 30
    )


@pytest.mark.parametrize(
    ("name", "text", "doubt"),
    [
        ("calendar", "store,date,closed\nS99,2023-09-20,yes\n", "The calendar names the store 'S99'"),
        ("calendar", "country,date,closed\nFR,2023-09-20,yes\n", "a file stores.csv"),
        ("decisions", "store,date,decision\nS99,2023-09-20,explained\n", "name the store 'S99'"),
        ("decisions", "store,date,decision\nS01,2023-09-20,explaned\n", "decisions.csv, line 2"),
    ],
)
def test_a_slip_in_a_plan_or_a_decision_is_announced_and_stops_nothing(exports, tmp_path, name, text, doubt):
    (exports / f"{name}.csv").write_text(text)
    intake = read(tmp_path)
    setup = Setup(dataset=intake.dataset, pooled=PooledSettings(), check=CheckSettings(model="mean"))
    routine = Routine("shop", setup, Archive(tmp_path / "archive"), intake.backup)
    record = routine.publish(LAST, intake, intake.panel(), routine.model_for(LAST, intake, intake.panel(), 9))
    assert sum(record.summary["status"].values()) == 4
    assert doubt in " ".join(record.doubts)
