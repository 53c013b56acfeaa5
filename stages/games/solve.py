"""Each opponent's best answer and exploitability."""

from functools import partial
from pathlib import Path
from typing import Any

from econflow import load_params, parallel_map, plain_errors, write_metrics, write_text
from econflow.games import Answer, Game, answers_page, described, expand_groups, load_opponent, solve
from stages.games.params import GamesParams

METRICS = ("best_answer", "self_play", "exploitability", "exact")


def answer(game: Game, max_states: int, seed: int, name: str) -> Answer:
    opponent = load_opponent(name, game, max_states)
    return described(opponent, game, solve(opponent, game, seed), seed)


def metrics_of(answer: Answer) -> dict[str, Any]:
    metrics = {key: answer.summary[key] for key in METRICS} | {"rules_score": answer.explanation.score}
    if answer.endless:
        metrics["exploitability_with_no_last_round"] = round(answer.endless["exploitability"], 7)
    return metrics


def main() -> None:
    params = load_params("games", GamesParams)
    work = partial(answer, params.game, params.solve.max_states, params.solve.seed)
    answers = parallel_map(work, expand_groups(params.solve.opponents), "Solving")
    metrics = {answer.name: metrics_of(answer) for answer in answers}
    write_metrics(Path("metrics/games/exploitability.json"), metrics)
    write_text(Path("reports/games-answers.html"), answers_page(answers, params.game))


if __name__ == "__main__":
    with plain_errors():
        main()
