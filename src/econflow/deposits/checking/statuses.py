"""What the check can say of a store's day."""

STATUSES = FLAGGED, OK, PENDING, NOT_JUDGED = "flagged", "ok", "pending", "not judged"
