"""The whole study at the thesis's lengths. The stage is frozen, and its result is kept in git."""

from econflow import load_params, plain_errors, write_metrics
from econflow.games.learning import make_runs
from stages.games.learning.params import CHECKPOINTS, KEPT, LearningParams, save, save_runs
from stages.origin import origin


def main() -> None:
    params, made_by = load_params("learning", LearningParams), origin()
    profile = params.profiles["full"]
    results = make_runs(profile.arms(params.game), CHECKPOINTS)
    save_runs(results, KEPT)
    save(results.times, KEPT / "times.csv")
    settings = {"game": params.game.model_dump(), "profile": profile.model_dump()}
    write_metrics(KEPT / "settings.json", made_by | settings)


if __name__ == "__main__":
    with plain_errors():
        main()
