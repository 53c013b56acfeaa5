"""The learners' gaps to the optimum over strat.a to strat.i, beside Stable-Baselines3's PPO.

    python -m benchmarks.games_learning [--only default:700 ppo:700] [--seeds 0 1 2] [--log runs.jsonl]

All of it takes hours on one core. With --log, finished runs are kept and not repeated.
"""

import argparse
import json
import time
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from econflow.games.game import Game
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Training
from econflow.games.learning.training import train
from econflow.games.opponents import load_opponent
from econflow.games.solving import solve
from econflow.games.strategies.registry import POOL

GAME = Game()
# What each is measured against, and the target.
ROWS = {
    "default:700": ("thesis's best: 0.020 with 2,100 games", "mean 0.003, worst 0.02"),
    "default:100": ("untuned sketch: 0.034", "mean 0.02"),
    "xgboost:700": ("thesis: 0.056 in 2,400 s", "mean 0.07, 180 s"),
    "lstm:2100": ("thesis: 0.020 in 28,800 s", "measured"),
    "q-learning:600": ("thesis: 0.14 in 2,400 s", "mean 0.2"),
    "ppo:700": ("", "peer"),
}


@cache
def solved(name):
    opponent = load_opponent(name, GAME)
    return opponent, solve(opponent, GAME).best_answer


class PpoPolicy:
    slowness = 4

    def __init__(self, model):
        self.model = model

    def start(self, games, rng):
        return np.zeros((games, *self.model.observation_space.shape), np.float32), 0

    def act(self, memory, turn):
        return self.model.predict(memory[0], deterministic=True)[0].astype(np.float32)

    def update(self, memory, seen, played):
        from econflow.games.environment import observe

        observe(memory[0], seen, played, memory[1] + 1, GAME)
        return memory[0], memory[1] + 1


def run(row, name, seed):
    method, games = row.split(":")
    opponent, optimum = solved(name)
    if method == "ppo":
        from stable_baselines3 import PPO

        from econflow.games.environment import RepeatedGameEnv

        # Its defaults, but for the game's discount and rollouts that divide the budget.
        model = PPO("MlpPolicy", RepeatedGameEnv(name), 3e-4, 2100, 60, gamma=GAME.discount, seed=seed)
    cpu, wall = time.process_time(), time.perf_counter()
    if method == "ppo":
        policy = PpoPolicy(model.learn(int(games) * GAME.rounds))
    else:
        policy = train([opponent], GAME, Training(method=method, games=int(games), seed=seed))
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    gap = optimum - evaluate(policy, opponent.player, GAME, seed).mean
    return {"row": row, "opponent": name, "seed": seed, "gap": gap, "cpu": cpu, "wall": wall}


def report(runs):
    print(
        "| Method:games | Runs | Mean gap | Worst opponent | CPU s a run (most) | Reference | Target | Met |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for row in dict.fromkeys([*ROWS, *(run["row"] for run in runs)]):
        reference, target = ROWS.get(row, ("", "measured"))
        if not (mine := [run for run in runs if run["row"] == row]):
            continue
        names = sorted({run["opponent"] for run in mine})
        gaps = {name: np.mean([run["gap"] for run in mine if run["opponent"] == name]) for name in names}
        mean, worst = np.mean(list(gaps.values())), max(gaps, key=gaps.get)
        seconds = [run["cpu"] for run in mine]
        met = {
            "default:700": mean <= 0.003 and gaps[worst] <= 0.02,
            "default:100": mean <= 0.02,
            "xgboost:700": mean <= 0.07 and max(seconds) < 180,
            "q-learning:600": mean <= 0.2,
        }.get(row)
        print(
            f"| {row} | {len(mine)} | {mean:.4f} | {worst} {gaps[worst]:.4f} | {np.mean(seconds):.1f} "
            f"({max(seconds):.1f}) | {reference} | {target} | {'' if met is None else verdict(met)} |"
        )
    ours, peer = (
        {(r["opponent"], r["seed"]): r for r in runs if r["row"] == row} for row in ("default:700", "ppo:700")
    )
    if shared := ours.keys() & peer.keys():
        print(
            f"\n| Over {len(shared)} runs | Default | PPO | Ratio | Target | Met |\n|---|---|---|---|---|---|"
        )
        for figure, target in (("gap", 0.1), ("cpu", 0.5)):
            mine, theirs = (np.mean([side[key][figure] for key in shared]) for side in (ours, peer))
            ratio = mine / theirs
            figures = f"{mine:.4g} | {theirs:.4g} | {ratio:.3f}"
            print(f"| {figure} | {figures} | {target} | {verdict(ratio <= target)} |")


def verdict(met):
    return "met" if met else "missed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=list(ROWS), metavar="METHOD:GAMES")
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
    parser.add_argument("--log", type=Path)
    options = parser.parse_args()
    runs = list(map(json.loads, options.log.open())) if options.log and options.log.exists() else []
    done = {(run["row"], run["opponent"], run["seed"]) for run in runs}
    for job in [(row, name, seed) for seed in options.seeds for name in POOL for row in options.only]:
        if job not in done:
            with threadpool_limits(1):
                runs.append(run(*job))
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(runs[-1]), file=log)
    report(runs)


if __name__ == "__main__":
    main()
