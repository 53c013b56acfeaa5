"""The thesis's experiments on learning, measured against the true optima."""
