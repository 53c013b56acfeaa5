"""Forecast the days to come, for cash planning."""
