"""Each learning method against the classic strategies and the pool."""

from econflow import load_params, plain_errors
from econflow.games.learning import make_runs
from stages.games.learning.params import CHECKPOINTS, RESULTS, LearningParams, save_runs


def main() -> None:
    params = load_params("learning", LearningParams)
    save_runs(make_runs(params.chosen.methods(params.game), CHECKPOINTS), RESULTS / "methods")


if __name__ == "__main__":
    with plain_errors():
        main()
