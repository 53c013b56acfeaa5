"""The thesis's figures on single improvements, each with the variants that it shows."""

from typing import Literal, NamedTuple

from econflow.games.learning.study.variants import DECAYS, LAST_ROUNDS


class Exhibit(NamedTuple):
    caption: str
    # Curves follow the runs, ends are the means of their last tenth, and boxes have each run's own.
    kind: Literal["curves", "ends", "boxes"]
    arms: list[str]
    opponent: str | None = None


_SWITCHING = ["Q-switching", "Q-learning", "Monte Carlo"]
_MIX = "epsilon and noisy actions"

EXHIBITS = {
    "Q-switching": [
        Exhibit("Figure 16. The three kinds of target.", "curves", _SWITCHING),
        Exhibit("Figure 17. Against strat.e, which never forgives.", "curves", _SWITCHING, "strat.e"),
        Exhibit("Figure 17. Against strat.f, which soon forgets.", "curves", _SWITCHING, "strat.f"),
        Exhibit("Figure 18. How much single runs differ.", "boxes", _SWITCHING),
    ],
    "Kinds of exploration": [
        Exhibit(
            "Figure 19. Each kind alone.", "curves", ["epsilon", "noisy actions", "surprise", "familiarity"]
        ),
        Exhibit(
            "Figure 20. Without noise against compare.exploration, which forgives no early defection.",
            "boxes",
            ["no noise, epsilon", "no noise, both", "no noise, noisy actions"],
        ),
        Exhibit(
            "Figure 21. The same with noise, against the pool.", "boxes", ["epsilon", _MIX, "noisy actions"]
        ),
        Exhibit("Figure 22. Equal mixes.", "ends", ["epsilon", _MIX, "all but epsilon", "all four kinds"]),
    ],
    "Exploration pathing": [
        Exhibit(
            "Figure 23. Epsilon falls by a fixed factor a block, or is steered along a path.",
            "ends",
            [*(f"decay {rate}" for rate in DECAYS), "path at 85%", "path from 90 to 99%"],
        )
    ],
    "Features": [
        Exhibit(
            "Figure 24. Four encodings. Q-switching has the main one.",
            "curves",
            ["Q-switching", "Harper's features", "last 4", "last 4, as seen"],
        ),
        Exhibit(
            "Figure 25. Only the last rounds, beside the two encodings that also count.",
            "ends",
            [*(f"last {rounds}" for rounds in LAST_ROUNDS), "Harper's features", "Q-switching"],
        ),
        Exhibit(
            "Figure 26. An LSTM on the last round alone, and on the last ten with the counts.",
            "curves",
            ["LSTM, 3 blocks", "LSTM, main encoding"],
        ),
    ],
    "Experience replay": [
        Exhibit(
            "Figure 27. The size of the replay.",
            "ends",
            [
                *(
                    "network, 1 block",
                    "network, 3 blocks",
                    "network, 5 blocks",
                    "LSTM, 1 block",
                    "LSTM, 3 blocks",
                ),
                *("boosting, 1 block", "boosting, 10 blocks", "boosting, 100 blocks"),
            ],
        ),
        Exhibit(
            "Figure 28. A replay of three blocks, with none, the latest or the latest three forced in.",
            "ends",
            ["network, none forced", "network, 3 blocks", "network, all 3 forced"],
        ),
    ],
    "Approximators": [
        Exhibit(
            "Figure 29. The three approximators.",
            "curves",
            ["boosting, 100 blocks", "network, 5 blocks", "LSTM, main encoding"],
        )
    ],
    "Model persistence": [
        Exhibit("Figure 31. Blocks of four games.", "curves", ["no persistence", "persistence"])
    ],
    "Memory initialisation": [
        Exhibit(
            "Figure 32. The games of self-play come before those shown. Q-switching has none.",
            "curves",
            ["Q-switching", "1 game of self-play", "50 games of self-play"],
        )
    ],
}
