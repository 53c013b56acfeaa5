"""From ledgers to a panel."""
