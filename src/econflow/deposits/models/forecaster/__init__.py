"""The default model for the days to come: it forecasts the takings, and banks them by each store's habit."""
