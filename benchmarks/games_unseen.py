"""The default learner's gap on opponents that played no part in its design.

python -m benchmarks.games_unseen
"""

import time

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.methods import Training
from econflow.games.learning.results import learn
from econflow.games.opponents import Opponent, load_opponent
from econflow.games.table import Table

GAME = Game()
TARGET = 0.005
AXELROD = [
    *("Fortress3", "Fortress4", "Predator", "Pun1", "Raider", "Ripoff", "SolutionB5", "Thumper"),
    *("EvolvedFSM4", "EvolvedFSM16", "EvolvedFSM16Noise05", "TF1", "TF2", "TF3", "HardTitFor2Tats"),
    *("ZDExtort2", "GTFT", "StochasticWSLS", "FirstByJoss", "MEM2"),
]


def random_automaton(draw, number):
    """From 2 to 21 states. Every other automaton acts at random in about half of them."""
    rng, states = np.random.default_rng([draw, number]), 2 + number
    defect = rng.integers(2, size=states).astype(float)
    if number % 2:
        defect = np.where(rng.random(states) < 0.5, rng.random(states), defect)
    return Opponent(f"automaton of {states}", Table(defect[None], rng.integers(states, size=(states, 4))))


def measure(title, opponents):
    solvable = [opponent for opponent in opponents if isinstance(opponent.player, Table)]
    start = time.process_time()
    gaps = {opponent.name: learn([opponent], GAME, Training()).summary()["gap"] for opponent in solvable}
    seconds, mean, worst = (
        (time.process_time() - start) / len(gaps),
        np.mean([*gaps.values()]),
        max(gaps, key=gaps.get),
    )
    title = f"{len(gaps)} {title}"
    met = "met" if mean <= TARGET else "missed"
    print(
        f"| {title} | {mean:.4f} | {worst} {gaps[worst]:.4f} | {seconds:.1f} | {TARGET} | {met} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Opponents | Mean gap | Worst | CPU s each | Target | Met |\n|---|---|---|---|---|---|")
    for draw in (2020, 77):
        measure(f"random automata, seed {draw}", (random_automaton(draw, number) for number in range(20)))
    measure("Axelrod strategies", (load_opponent(f"axelrod:{name}", GAME) for name in AXELROD))
