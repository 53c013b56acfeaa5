"""The learners of the thesis's experiments, with the settings of its appendix G."""

from typing import Any, NamedTuple


class Variant(NamedTuple):
    switches: dict[str, Any]  # changes to the method xgboost
    special: bool = False  # plays compare.exploration without noise


def _mix(*kinds: str) -> dict[str, Any]:
    return {kind: float(kind in kinds) for kind in ("epsilon", "noisy", "surprise", "familiarity")}


def _last(rounds: int) -> dict[str, Any]:
    return {"features": "last", "last_rounds": rounds}


_G1 = {"block_games": 2, "persistence": False, "self_play": False, "path_start": 0.8, "path_end": 0.99}
_G2 = _G1 | {"trees": 10, "depth": 10, "replay_blocks": 100, "forced_blocks": 5}
_G2 |= {"epsilon": 0.2, "noisy": 0.8, "first_strength": 0.2, "first_noise": 3}
_G3 = _G1 | {"trees": 20, "depth": 5, "first_strength": 0.05}
_G3_SPECIAL = _G3 | {"replay_blocks": 100, "trees": 10, "depth": 10, "shrinkage": 1, "min_gain": 1e-5}
_G3_SPECIAL |= {"row_share": 1, "column_share": 1}
_G4 = _G3 | _mix("epsilon")
_G7 = _G2 | {"trees": 50, "depth": 5}
_G8 = _G7 | {"block_games": 4, "replay_blocks": 50, "memory_blocks": 50, "forced_blocks": 2}
# Half as wide as the thesis's, which would take the whole study's time.
_NETWORK = _G2 | {"approximator": "network", "hidden": (64, 32), "epochs": 10, "minibatch": 100}
_NETWORK |= {"max_repeats": 5, "replay_blocks": 3, "forced_blocks": 1}
_LSTM = _NETWORK | {"approximator": "lstm"} | _last(1)

DECAYS, LAST_ROUNDS = (0.85, 0.9, 0.95, 0.99), (1, 2, 4, 6, 10, 20, 60)

VARIANTS = {
    "Q-switching": Variant(_G2),
    "Q-learning": Variant(_G2 | {"q_switching": False}),
    "Monte Carlo": Variant(_G2 | {"switching_decay": 1}),
    "epsilon": Variant(_G3 | _mix("epsilon")),
    "noisy actions": Variant(_G3 | _mix("noisy")),
    "surprise": Variant(_G3 | _mix("surprise")),
    "familiarity": Variant(_G3 | _mix("familiarity")),
    "epsilon and noisy actions": Variant(_G3 | _mix("epsilon", "noisy")),
    "all but epsilon": Variant(_G3 | _mix("noisy", "surprise", "familiarity")),
    "all four kinds": Variant(_G3 | _mix("epsilon", "noisy", "surprise", "familiarity")),
    "no noise, epsilon": Variant(_G3_SPECIAL | _mix("epsilon"), special=True),
    "no noise, noisy actions": Variant(_G3_SPECIAL | _mix("noisy"), special=True),
    "no noise, both": Variant(_G3_SPECIAL | _mix("epsilon", "noisy"), special=True),
    **{f"decay {rate}": Variant(_G4 | {"pathing": False, "exploration_decay": rate}) for rate in DECAYS},
    "path at 85%": Variant(_G4 | {"path_start": 0.85, "path_end": 0.85}),
    "path from 90 to 99%": Variant(_G4 | {"path_start": 0.9}),
    "Harper's features": Variant(_G2 | {"features": "harper"}),
    **{f"last {rounds}": Variant(_G2 | _last(rounds)) for rounds in LAST_ROUNDS},
    "last 4, as seen": Variant(_G2 | _last(4) | {"private_history": False}),
    "boosting, 1 block": Variant(_G7 | {"replay_blocks": 1, "forced_blocks": 1}),
    "boosting, 10 blocks": Variant(_G7 | {"replay_blocks": 10, "forced_blocks": 1}),
    "boosting, 100 blocks": Variant(_G7),
    "network, 1 block": Variant(_NETWORK | {"replay_blocks": 1}),
    "network, 3 blocks": Variant(_NETWORK),
    "network, 5 blocks": Variant(_NETWORK | {"replay_blocks": 5}),
    "network, none forced": Variant(_NETWORK | {"forced_blocks": 0}),
    "network, all 3 forced": Variant(_NETWORK | {"forced_blocks": 3}),
    "LSTM, 1 block": Variant(_LSTM | {"replay_blocks": 1}),
    "LSTM, 3 blocks": Variant(_LSTM),
    "LSTM, main encoding": Variant(_LSTM | {"features": "last-and-counts", "last_rounds": 10}),
    "persistence": Variant(_G8 | {"persistence": True}),
    "no persistence": Variant(_G8),
    "1 game of self-play": Variant(_G2 | {"self_play": True, "self_play_games": 1}),
    "50 games of self-play": Variant(_G2 | {"self_play": True, "self_play_games": 50}),
}
