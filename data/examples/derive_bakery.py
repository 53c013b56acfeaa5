"""Derive the bakery example from the source release of ddop 0.7.6, which is on PyPI.

python data/examples/derive_bakery.py ddop-0.7.6.tar.gz
"""

import argparse
import hashlib
import tarfile
from pathlib import Path

import pandas as pd

SHA256 = "def7756324fae64e64f9318b195c1daa7c4141611543a16ba744daf3993a5da2"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("release", type=Path)
release = parser.parse_args().release
if hashlib.sha256(release.read_bytes()).hexdigest() != SHA256:
    parser.error(f"{release} is not the source release of ddop 0.7.6")

with tarfile.open(release) as archive:
    rows, demand = (
        pd.read_csv(archive.extractfile(f"ddop-0.7.6/ddop/datasets/data/bakery_{part}.csv"))
        for part in ("data", "target")
    )
ledger = rows.assign(amount=demand["demand"]).groupby(["store", "date"], as_index=False)["amount"].sum()
# The source names no place. Its holidays are those of Baden-Württemberg.
ledger = ledger.assign(
    store=ledger["store"].astype(str), date=pd.to_datetime(ledger["date"]).dt.date, country="DE", region="BW"
)
ledger.to_parquet(Path(__file__).parent / "bakery" / "ledger.parquet", index=False, compression="zstd")
