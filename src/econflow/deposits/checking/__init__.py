"""The daily check."""
