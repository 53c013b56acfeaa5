"""Two Q-learners that set prices, and a map over their learning rate and exploration."""

from pathlib import Path

from econflow import load_params, plain_errors, write_metrics, write_text
from econflow.games import DuelSettings, csv_text, duel_metrics, duel_page, map_rows, run_duels
from stages.games.params import GamesParams

TABLES = Path("data/derived/games/duel")


def main() -> None:
    params = load_params("games", GamesParams).duel
    learners, grid = params.learners.model_dump(), params.map
    cells = [
        DuelSettings(**learners | {"learning_rate": rate, "decay": decay, "runs": grid.runs})
        for rate in grid.learning_rates
        for decay in grid.decays
    ]
    baseline, *others = run_duels(params.game, [params.learners, *cells])
    write_text(TABLES / "runs.csv", csv_text(baseline.rows()))
    write_text(TABLES / "map.csv", csv_text(map_rows(others)))
    write_metrics(Path("metrics/games/duel.json"), duel_metrics(baseline))
    write_text(Path("reports/games-duel.html"), duel_page(baseline, others))


if __name__ == "__main__":
    with plain_errors():
        main()
