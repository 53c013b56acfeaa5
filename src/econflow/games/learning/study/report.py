"""The study's page and metrics."""
