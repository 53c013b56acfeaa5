"""Best answers in noisy repeated games, after Martin Kies, "Machine Learning in Economics", chapter 1.

In arrays an action is 0 (cooperate) or 1 (defect), and what a round showed is `2 * own + other`.
"""
