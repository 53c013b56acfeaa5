"""The page and the metrics of the study of learning."""

import json
from pathlib import Path

from econflow.errors import plain_errors
from econflow.files import write_metrics, write_text
from econflow.games.learning.study.report import study_metrics, study_page
from econflow.params import load_params
from stages.games.learning.params import RESULTS, LearningParams


def main() -> None:
    params = load_params("learning", LearningParams)
    files = (RESULTS / "methods.json", RESULTS / "switches.json")
    runs = [run for file in files for run in json.loads(file.read_bytes())["runs"]]
    write_metrics(Path("metrics/games/learning.json"), study_metrics(runs, params.chosen))
    page = study_page(runs, params.game, params.profile, params.chosen, params.seconds_a_run)
    write_text(Path("reports/games-learning.html"), page)


if __name__ == "__main__":
    with plain_errors():
        main()
