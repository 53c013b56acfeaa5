"""Bank statements, written here from the formats' layouts, against the same ledger as CSV."""

import datetime
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from econflow import InputError, deposits

ACCOUNT, FIRST = "DE02120300000000202051", datetime.date(2023, 12, 28)
PATTERN = "- store_pattern: 'Filiale (\\d+)'\n"


class Entry(NamedTuple):
    day: int
    cents: int
    text: str
    kind: str = ""  # reversal, charge or pending

    @property
    def date(self):
        return FIRST + datetime.timedelta(self.day)


def days(entries, balance):
    """For each day its date, its entries, and the balances before and after."""
    for _, of_day in groupby(sorted(entries), lambda entry: entry.day):
        of_day = list(of_day)
        opening, balance = balance, balance + sum(each.cents for each in of_day if each.kind != "pending")
        yield of_day[0].date, of_day, opening, balance


def xml(path, *content):
    """Nested elements, such as BookgDt/Dt."""
    names = path.split("/")
    opening, closing = "".join(f"<{name}>" for name in names), "".join(f"</{name}>" for name in names[::-1])
    return opening + "".join(map(str, content)) + closing


def camt(entries, balance=0, account=ACCOUNT, version=8, batch=False):
    def amount(cents):
        return f'<Amt Ccy="EUR">{Decimal(abs(cents)) / 100}</Amt>'

    def money(cents):
        return amount(cents) + xml("CdtDbtInd", "DBIT" if cents < 0 else "CRDT")

    def detail(each):
        own = money(each.cents) if version > 2 else xml("AmtDtls/TxAmt", amount(each.cents))
        return xml("TxDtls", own, xml("RmtInf/Ustrd", each.text))

    def entry(parts):
        first = parts[0]
        return xml(
            "Ntry",
            money(sum(each.cents for each in parts)),
            xml("RvslInd", str(first.kind == "reversal").lower()),
            xml("Sts/Cd" if version > 6 else "Sts", "PDNG" if first.kind == "pending" else "BOOK"),
            xml("BookgDt/Dt", first.date),
            xml("ValDt/Dt", first.date + datetime.timedelta(2)),
            xml("BkTxCd/Domn/Fmly/SubFmlyCd", "CHRG" if first.kind == "charge" else "CDPT"),
            xml("NtryDtls", *map(detail, parts)),
        )

    def statement(_, of_day, opening, closing):
        kinds = (("OPBD" if version > 2 else "PRCD", opening), ("CLBD", closing), ("CLAV", 1))
        balances = [xml("Bal", xml("Tp/CdOrPrtry/Cd", code), money(cents)) for code, cents in kinds]
        plain = [each for each in of_day if batch and not each.kind and each.cents > 0]
        groups = [[each] for each in of_day if each not in plain] + [plain] * bool(plain)
        return xml("Stmt", xml("Acct/Id/IBAN", account), *balances, *map(entry, groups))

    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.{version:02d}">'
        f"{xml('BkToCstmrStmt', *(statement(*each) for each in days(entries, balance)))}</Document>\n"
    )


def mt940(entries, balance=0, account=ACCOUNT, german=False):
    def money(cents):
        return f"{abs(cents) // 100},{abs(cents) % 100:02d}"

    lines = []
    for date, of_day, *balances in days(entries, balance):
        opening, closing = (
            f"{'D' if cents < 0 else 'C'}{date:%y%m%d}EUR{money(cents)}" for cents in balances
        )
        lines += ["{1:F01BANKDEFFXXXX0000000000}{2:O940BANKDEFFXXXXN}{4:"] * (not german)
        lines += [":20:STARTUMS", f":25:{account}", ":28C:1/1", f":60F:{opening}"]
        for each in (each for each in of_day if each.kind != "pending"):
            mark = (
                ("RC" if each.cents < 0 else "RD")
                if each.kind == "reversal"
                else "D"
                if each.cents < 0
                else "C"
            )
            text = f"Bareinzahlung Safe 1 {each.text}"
            text = (
                f"082?00EINZAHLUNG?20{text[:27]}?2\r\n1{text[27:]}?22 2024"
                if german
                else f"{each.text}\r\n2024"
            )
            value = date + datetime.timedelta(2)
            code = "NCHG" if each.kind == "charge" else "NMSC"
            lines += [f":61:{value:%y%m%d}{date:%m%d}{mark}R{money(each.cents)}{code}NONREF", f":86:{text}"]
        lines += [f":62F:{closing}", "-" if german else "-}"]
    return "\r\n".join(lines) + "\r\n"


def bai2(entries, balance=0, account=ACCOUNT, currency="EUR"):
    groups, totals = [], []
    for date, of_day, opening, closing in days(entries, balance):
        records, booked = (
            [f"03,{account},,010,{opening},,,015,{closing},,/"],
            [each for each in of_day if each.kind != "pending"],
        )
        for each in booked:
            code = {"reversal": ("552", "252"), "charge": ("698", "354")}.get(each.kind, ("699", "935"))[
                each.cents > 0
            ]
            records += [f"16,{code},{abs(each.cents)},Z,B1,,Cash", f"88,{each.text}"]
        totals.append(total := opening + closing + sum(abs(each.cents) for each in booked))
        records.append(f"49,{total},{len(records) + 1}/")
        groups += [
            f"02,US,BANK,1,{date:%y%m%d},2400,{currency},2/",
            *records,
            f"98,{total},1,{len(records) + 2}/",
        ]
    return (
        "\n".join(
            ["01,BANK,US,240301,0200,1,,,2/", *groups, f"99,{sum(totals)},{len(totals)},{len(groups) + 2}/"]
        )
        + "\n"
    )


FORMATS = {
    "camt": camt,
    "camt, version 2 in batches": lambda *given: camt(*given, version=2, batch=True),
    "camt in batches": lambda *given: camt(*given, batch=True),
    "mt940": mt940,
    "mt940, German": lambda *given: mt940(*given, german=True),
    "bai2": bai2,
}
EACH = pytest.mark.parametrize("form", [camt, mt940, bai2])
WEEK = [Entry(day, 1000 * store + day, f"Filiale {store}") for day in range(6) for store in (1, 12)]
ENTRIES = st.lists(
    st.builds(
        lambda day, cents, store, kind: Entry(
            day, -cents if kind == "reversal" else cents, f"Filiale {store}", kind
        ),
        st.integers(0, 8),
        st.sampled_from([1, 50000, 123456789, -250]),
        st.sampled_from(["1", "12", "0123"]),
        st.sampled_from(["", "", "", "reversal", "pending"]),
    ),
    max_size=14,
).map(lambda entries: [Entry(0, 999, "Filiale 1"), *entries])


def totals(ingested):
    return ingested.table.groupby("store")["amount"].sum().round(2).to_dict()


@settings(max_examples=20)
@given(ENTRIES, st.sampled_from([0, -100000, 7]))
def test_every_format_gives_the_panel_of_the_same_ledger_as_csv(tmp_path_factory, entries, balance):
    booked = [
        (each.text.split()[1], each.date, each.cents / 100, "EUR")
        for each in entries
        if each.kind != "pending"
    ]
    (folder := tmp_path_factory.mktemp("csv")).joinpath("reading.yaml").write_text(
        PATTERN + "  debits: subtract\n"
    )
    pd.DataFrame(booked, columns=["store", "date", "amount", "currency"]).to_csv(
        folder / "a.csv", index=False
    )
    expected = deposits.ingest(folder / "a.csv").table.drop(columns="source")
    for name, form in FORMATS.items():
        (folder / "statement").write_text(form(entries, balance), newline="")
        pd.testing.assert_frame_equal(
            deposits.ingest(folder / "statement").table.drop(columns="source"), expected, obj=name
        )


@EACH
def test_a_statement_that_is_cut_anywhere_is_refused_with_its_cause(write, form):
    text = form(WEEK[:2])
    start = text.index({camt: "<Stmt", mt940: ":28C", bai2: "03,"}[form])
    for length in range(start, text.rindex({camt: "t>", mt940: ",", bai2: ","}[form]), 3):
        with pytest.raises(InputError, match=r"cut off|missing or wrong"):
            deposits.ingest(write(text[:length], "statement.txt"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (camt(WEEK).replace(">10<", ">11<", 1), "Entries of -1.* EUR are missing or wrong"),
        (mt940(WEEK).replace("R10,00", "R11,00", 1), "Entries of -1.00 EUR are missing or wrong"),
        (bai2(WEEK).replace("16,935,1000", "16,699,1000", 1), "Entries of 20.00 EUR are missing or wrong"),
        (bai2(WEEK).replace("16,935,1000", "16,935,1001", 1), "control total"),
        (mt940(WEEK[:2]).replace(":62F:", ":62M:"), "goes on on another page"),
        (
            camt(WEEK)
            .replace("\n", '\n<!DOCTYPE d [<!ENTITY a "Filiale 7">]>', 1)
            .replace("Filiale 12", "&a;"),
            "entities",
        ),
        (camt(WEEK).replace("053", "054").replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn"), "only camt.053"),
    ],
    ids=lambda value: value[:12],
)
def test_what_does_not_add_up_or_is_no_statement_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        deposits.ingest(write(text, "statement.txt"))


@pytest.mark.parametrize("later", [camt, mt940, bai2])
@EACH
def test_overlapping_statements_count_once_and_pages_and_accounts_add_up(write, form, later):
    def balance(count):
        return sum(each.cents for each in WEEK[:count])

    folder = write(PATTERN, "reading.yaml").parent
    write(form(WEEK[:9]), "1"), write(later(WEEK[4:], balance(4)), "2"), write(form(WEEK[:9]), "3")
    expected = {"1": 60.15, "12": 720.15}
    assert totals(ingested := deposits.ingest(folder)) == expected and not ingested.summary.missing_statements
    write(later(WEEK[-1:], balance(12)), "4")  # the same amount again, after the day's first statement
    write(later(WEEK[:1], 0, "DE2"), "5")
    assert totals(deposits.ingest(folder)) == {"1": 70.15, "12": 840.2}
    write(later([Entry(9, 5, "Filiale 1")], 0), "6")
    assert "missing between 2024-01-02 and 2024-01-06" in str(deposits.ingest(folder).summary)


@EACH
def test_a_store_comes_from_its_reference_or_account_and_no_entry_is_dropped(write, form, answering):
    entries = [
        Entry(0, 100, "Shop 1"),
        Entry(0, 2000, "shop  12, Friday"),
        Entry(1, 30000, "Gift"),
        Entry(1, 400000, "Shop 1 and Shop 12"),
        Entry(1, -5, "Shop 1", "charge"),
        Entry(2, -2000, "Storno", "reversal"),
        Entry(2, 60, "Shop 1"),
    ]
    (
        write(form(entries), "pool"),
        write(form([Entry(0, 700, "Cash"), Entry(1, -80, "Rent")], 0, "DE77"), "own"),
    )
    folder = write("- references: {Shop 1: A, Shop 12: B}\n  accounts: {de 77: C}\n", "reading.yaml").parent
    ingested, asked = answering(folder, {"debits": "skip"})
    assert asked == ["debits"] and totals(ingested) == {"A": 1.6, "B": 0, "C": 7}
    loose = ingested.panel.unassigned.set_index("amount")["why"].str.split().str[-1].to_dict()
    assert loose == {300: "store", 4000: "stores", -0.05: "sweep", -0.8: "skipped"}
    assert sum(file.read for file in ingested.summary.files) == 9
    assert totals(deposits.ingest(write(form(WEEK), "alone/statement").parent)) == {ACCOUNT: 780.3}


def test_bai2_has_its_currencys_decimals_and_several_files_in_one(write):
    text = bai2(WEEK[:2], currency="JPY")
    interim = bai2([Entry(2, 5, "")], currency="JPY").replace("JPY,2", "JPY,3")
    assert totals(
        ingested := deposits.ingest(write(text + bai2(WEEK[2:4], 13000, currency="JPY") + interim))
    ) == {ACCOUNT: 26002}
    assert ingested.summary.files[0].skipped_as == {"pending at the bank": 1}


def test_the_check_lists_the_entries_of_no_store(write, chain, econflow, open_page):
    ledger = chain(stores=3, days=40)
    rows = zip(
        (ledger["date"] - ledger["date"].min()).dt.days, ledger["amount"], ledger["store"], strict=True
    )
    entries = [Entry(day, round(amount * 100), f"Filiale {store[1:]}") for day, amount, store in rows]
    write(camt([*entries, Entry(39, 12345, "&lt;b&gt;Who?")]).encode("utf-8-sig"), "exports/bank.xml")
    folder = write(PATTERN, "exports/reading.yaml").parents[1]
    econflow("deposits", "ingest", "exports", "--out", "panel.parquet", cwd=folder)
    econflow("deposits", "check", "panel.parquet", "--model", "mean", "--out", "today", cwd=folder)
    assert pd.read_csv(folder / "today/unassigned.csv")["amount"].tolist() == [123.45]
    assert "<b>Who?" in open_page(folder / "today/report.html").inner_text("#unassigned")


def report(*cents, status=1, summary=",,,"):
    """BAI2 without balances, in which each tuple of amounts is one record of the same account."""
    records, total = [], 0
    for own in cents:
        total += (control := sum(own) + int(summary.split(",")[1] or 0))
        records += [f"03,111,USD,{summary}/", *(f"16,301,{each},Z,,,Filiale 1" for each in own)]
        records.append(f"49,{control},{len(own) + 2}/")
    head = f"01,B,U,240302,0200,1,,,2/\n02,U,B,{status},240301,2400,USD,2/"
    trailers = f"98,{total},{len(cents)},{len(records) + 2}/", f"99,{total},1,{len(records) + 4}/"
    return "\n".join([head, *records, *trailers])


def swift(*texts):
    """An entry of 1.00 for each text."""
    entries = [f":61:2403010301C1,NMSCNONREF\n{text}" for text in texts]
    head = ":20:X\n:NS:22Name\n:25:1/2\n:28C:1\n:60F:C240301EUR0,"
    return "\n".join([head, *entries, f":62F:C240301EUR{len(texts)},\n-"])


def paid(*cents, store=1):
    return [Entry(0, each, f"Filiale {store}") for each in cents]


def swept(cents):
    return [*paid(cents), Entry(0, -cents, "Sweep", "charge")]


AT_THE_BREAK = ":86:082?00EINZAHLUNG?20Bareinzahlung an Filiale 12?2101.03.2024"
TOGETHER = {
    "updates add up": ([report((100,)), report((250,))], {"1": 3.5}),
    "an account twice": ([report((100,), (100,))], {"1": 2}),
    "a report again": ([report((100,)), report((100, 50))], {"1": 1.5}),
    "a correction": ([report((100, 50)), report((100,), status=3)], {"1": 1}),
    "a swept day is corrected": ([camt(swept(100)), camt(swept(90))], {"1": 0.9}),
    "another store": ([camt(paid(100)), camt(paid(100, store=2))], {"2": 1}),
    "a batch whole": (
        [camt(paid(100) + paid(50, store=2), batch=True), mt940([Entry(0, 150, "Batch")])],
        {"1": 1, "2": 0.5},
    ),
    "in part": ([camt(paid(100, 200)), camt(paid(200, 400), 100)], {"1": 7}),
    "in part, backwards": ([camt(paid(200, 400), 100), camt(paid(100, 200))], {"1": 7}),
    "by its bank's code": ([camt(paid(100)), mt940(paid(100), account="12030000/0000202051")], {"1": 1}),
    "with its currency": ([camt(paid(100)), mt940(paid(100), account=f"{ACCOUNT}EUR")], {"1": 1}),
    "a word ends at a break": ([swift(AT_THE_BREAK, ":86:Filiale 12")], {"12": 2}),
    "a break may mean either": ([swift(AT_THE_BREAK, ":NS:01Filiale 3")], {"3": 1}),
}


@pytest.mark.parametrize("case", TOGETHER)
def test_statements_together_give_each_store_its_money_once(write, case):
    texts, expected = TOGETHER[case]
    for number, text in enumerate(texts):
        write(text, str(number))
    assert totals(deposits.ingest(write(PATTERN, "reading.yaml").parent)) == expected


def test_credits_that_a_report_only_sums_up_are_not_lost_in_silence(write):
    with pytest.raises(InputError, match=r"credits of 5.00 USD, but lists only 1.00"):
        deposits.ingest(write(report((100,), summary="100,500,2,")))


@EACH
@pytest.mark.parametrize(("answer", "left"), [("skip", 50), ("subtract", 42)])
def test_a_debit_that_names_a_store_and_a_debits_reversal_follow_one_answer(
    write, answering, form, answer, left
):
    rent = [Entry(1, -3000, "Rent Filiale 1"), Entry(2, 3000, "Rent Filiale 1", "reversal")]
    write(form([*paid(5000), *rent, Entry(3, -800, "Change Filiale 1")]), "bank")
    ingested, asked = answering(write(PATTERN, "reading.yaml").parent, {"debits": answer})
    assert asked == ["debits"] and totals(ingested) == {"1": left}
