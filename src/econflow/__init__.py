"""Machine learning in economics: a daily check of store deposits, and three studies."""
