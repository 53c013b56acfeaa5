"""Inputs past the limits are refused with the cause, under a cap on memory."""

import gzip
import resource
import zipfile

import pytest
import xlsxwriter


@pytest.fixture
def refusal(econflow, tmp_path):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30 * 3 // 2,) * 2)

    def refused(path):
        out = tmp_path / "panel.parquet"
        done = econflow("deposits", "ingest", path, "--out", out, fails=True, preexec_fn=cap_memory)
        assert not out.exists()
        return done.stderr

    return refused


def test_a_mistyped_year(write, refusal):
    rows = "".join(f"S{store},2024-03-01,5\n" for store in range(3000))
    assert "3024-03-02" in refusal(write(f"store,date,amount\n{rows}S1,3024-03-02,5\n"))


def test_too_many_store_days(write, refusal):
    rows = "".join(f"S{store},{2000 + store % 25}-03-01,5\n" for store in range(20_000))
    assert "past the limit of 50,000,000 store-days" in refusal(write(f"store,date,amount\n{rows}"))


def test_a_large_file(tmp_path, refusal):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(2**31 + 1)
    assert "2,048 MB" in refusal(tmp_path / "large.csv")


def test_archives_that_unpack_too_large(write, tmp_path, refusal):
    assert "once unpacked" in refusal(write(gzip.compress(b"0" * 2**24) * 130, "large.csv.gz"))
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("large.csv", "0")
        archive.getinfo("large.csv").file_size = 2**31 + 1
    assert "once unpacked" in refusal(tmp_path / "large.zip")


def test_a_workbook_with_a_far_cell(tmp_path, refusal):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["store", "date", "amount"])
        sheet.write(1_000_000, 16_000, "stray")
    assert "Delete stray cells" in refusal(tmp_path / "far.xlsx")
