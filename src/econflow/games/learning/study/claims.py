"""What the thesis finds, each as a comparison of arms."""

from typing import NamedTuple

from econflow.games.learning.study.variants import DECAYS

BEST_ANSWER = "the best answer"  # a rival without a gap


class Claim(NamedTuple):
    """`ours` has a smaller gap than each of the `rivals`, or, if `alike`, much the same."""

    section: str
    words: str
    ours: str
    rivals: tuple[str, ...]
    alike: bool = False
    early: bool = False  # in the first fifth of the runs, and not at their end
    opponent: str | None = None  # against this one only


def _claim(section: str, words: str, ours: str, *rivals: str, **more: bool | str) -> Claim:
    return Claim(section, words, ours, rivals, **more)  # type: ignore[arg-type]


_MAIN = "Q-switching"  # has the main encoding, and no self-play

CLAIMS = [
    _claim(
        "3.2",
        "Boosting matches the best answers to the classic strategies",
        "classics: xgboost",
        BEST_ANSWER,
        alike=True,
    ),
    _claim("3.2", "The improved algorithm beats plain Q-learning", "pool: xgboost", "pool: q-learning"),
    _claim("3.2", "The long LSTM run beats boosting", "pool: lstm", "pool: xgboost"),
    _claim("3.4", "Q-switching ends better than Q-learning", "Q-switching", "Q-learning"),
    _claim("3.4", "Q-switching ends better than Monte Carlo", "Q-switching", "Monte Carlo"),
    _claim(
        "3.4", "Q-switching learns faster at first than Q-learning", "Q-switching", "Q-learning", early=True
    ),
    _claim(
        "3.4",
        "Against strat.e, Monte Carlo beats Q-learning",
        "Monte Carlo",
        "Q-learning",
        opponent="strat.e",
    ),
    _claim(
        "3.4",
        "Against strat.f, Q-learning beats Monte Carlo",
        "Q-learning",
        "Monte Carlo",
        opponent="strat.f",
    ),
    _claim("3.5", "Epsilon ends better than noisy actions", "epsilon", "noisy actions"),
    _claim("3.5", "Epsilon ends better than maximising surprise", "epsilon", "surprise"),
    _claim("3.5", "Epsilon ends better than minimising familiarity", "epsilon", "familiarity"),
    _claim(
        "3.5",
        "Adding noisy actions to epsilon makes little difference",
        "epsilon and noisy actions",
        "epsilon",
        alike=True,
    ),
    _claim(
        "3.5",
        "Mixes of three or four kinds end much like epsilon",
        "epsilon",
        "all but epsilon",
        "all four kinds",
        alike=True,
    ),
    _claim(
        "3.5",
        "Against compare.exploration, noisy actions beat epsilon",
        "no noise, noisy actions",
        "no noise, epsilon",
    ),
    _claim(
        "3.5", "Against compare.exploration, the mix beats epsilon", "no noise, both", "no noise, epsilon"
    ),
    _claim(
        "3.5",
        "Against compare.exploration, the mix beats noisy actions",
        "no noise, both",
        "no noise, noisy actions",
    ),
    _claim(
        "3.6",
        "Exploration pathing beats each of four fixed decays",
        "path at 85%",
        *(f"decay {rate}" for rate in DECAYS),
    ),
    _claim("3.7", "The main encoding ends better than Harper et al.'s", _MAIN, "Harper's features"),
    _claim("3.7", "The main encoding ends better than the last four rounds", _MAIN, "last 4"),
    _claim(
        "3.7",
        "The last four rounds learn faster at first than the main encoding",
        "last 4",
        _MAIN,
        early=True,
    ),
    _claim(
        "3.7",
        "Harper et al.'s encoding ends much like the last four rounds",
        "Harper's features",
        "last 4",
        alike=True,
    ),
    _claim(
        "3.7",
        "Knowing what one really played makes little difference",
        "last 4",
        "last 4, as seen",
        alike=True,
    ),
    _claim(
        "3.7", "The last four rounds beat both the last one and the last 60", "last 4", "last 1", "last 60"
    ),
    _claim(
        "3.7",
        "An LSTM ends as well on the last round alone",
        "LSTM, 3 blocks",
        "LSTM, main encoding",
        alike=True,
    ),
    _claim(
        "3.8",
        "A larger replay helps boosting",
        "boosting, 100 blocks",
        "boosting, 1 block",
        "boosting, 10 blocks",
    ),
    _claim("3.8", "A larger replay helps a network", "network, 3 blocks", "network, 1 block"),
    _claim("3.8", "A larger replay helps an LSTM", "LSTM, 3 blocks", "LSTM, 1 block"),
    _claim(
        "3.8",
        "Forcing the latest block in makes little difference",
        "network, 3 blocks",
        "network, none forced",
        alike=True,
    ),
    _claim(
        "3.8",
        "Drawing older rounds beats the latest three blocks alone",
        "network, 3 blocks",
        "network, all 3 forced",
    ),
    _claim(
        "3.9", "Boosting and a network end alike", "boosting, 100 blocks", "network, 5 blocks", alike=True
    ),
    _claim(
        "3.9", "Boosting and an LSTM end alike", "boosting, 100 blocks", "LSTM, main encoding", alike=True
    ),
    _claim(
        "3.9",
        "Boosting learns faster at first than both networks",
        "boosting, 100 blocks",
        "network, 5 blocks",
        "LSTM, main encoding",
        early=True,
    ),
    _claim("3.10", "Model persistence helps", "persistence", "no persistence"),
    _claim("3.11", "Recorded self-play helps at first", "50 games of self-play", _MAIN, early=True),
    _claim(
        "3.11",
        "Recorded self-play makes little difference in the end",
        "50 games of self-play",
        _MAIN,
        alike=True,
    ),
]
