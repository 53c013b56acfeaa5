"""Find a model's settings, on training days only."""
