"""Reconcile the deposits against what the tills have declared."""
