"""Bank statements as ledgers: CAMT.053, MT940 and BAI2."""
