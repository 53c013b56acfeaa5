"""The default learner: model how the opponent acts on the public history, and plan against the model."""
