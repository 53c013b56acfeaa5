"""Q-learning with the eight improvements of Kies, section 3 and appendices C, G and H."""
