"""The daily check as a service: what it was made from, and where it is published."""
