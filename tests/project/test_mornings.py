"""A short form of the year of mornings in the benchmarks, with the same events."""

import json

from benchmarks.deposits_mornings import Mornings, receiving


def test_no_day_alert_or_case_is_lost(with_server, open_page, tmp_path):
    with receiving() as receiver:
        mornings = Mornings(tmp_path, with_server, receiver, stores=10, days=22, refit_after_days=14)
        list(mornings.live())
        assert not any(mornings.losses().values()), mornings.losses()
    alert, export = (why for _, why in mornings.failed)
    assert "could not be sent" in alert and "seems to be lost" in export
    assert receiver.asked == 3
    assert len(list(mornings.folder.glob(".dvc/cache/**/*.dir"))) == 4  # of two datasets: committed, and now
    assert max(len(each["title"] + each["message"]) for each in receiver.messages) <= 1600

    said = "\n".join(each["message"] for each in receiver.messages)
    for doubt in (
        "S001, unreadable",
        "The calendar names the store 'NEW'",
        "NEW, unreadable",
        "a file stores.csv",
        "KE1, unreadable",
        "No rate for KES",
    ):
        assert doubt in said
    assert "--" not in said
    page = open_page(mornings.folder / "archive/shop/index.html")
    latest = mornings.folder / "archive/shop" / page.get_attribute("#days a", "href")
    assert "unreadable" not in latest.with_name("cases.csv").read_text()
    assert json.loads(latest.with_name("record.json").read_bytes())["summary"]["status"]["ok"] >= 9
    assert "S009" not in latest.with_name("cases.csv").read_text()  # whose currency has changed
