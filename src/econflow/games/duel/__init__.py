"""Two tabular Q-learners against each other."""
