"""The one way in for every table: ledgers, stores, calendars, rates and decisions."""
