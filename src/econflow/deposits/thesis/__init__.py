"""Collin and Kies, "Impact of Near-Time Information for Prediction": their methods and their study."""
