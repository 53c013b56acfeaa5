"""The built-in strategies, by name."""

from collections.abc import Callable

from econflow.games.game import Game
from econflow.games.strategies import answers, classics, families, ulm
from econflow.games.strategies.roles import in_roles
from econflow.games.strategy import Strategy

Maker = Callable[[Game], Strategy]
RANDOM = "random.action"

CLASSICS: dict[str, Maker] = {
    "always.cooperate": lambda _: classics.Constant("C"),
    "always.defect": lambda _: classics.Constant("D"),
    RANDOM: lambda game: classics.Constant(dict.fromkeys(game.actions, 1 / len(game.actions))),
    "grim.trigger": lambda _: classics.Trigger(limit=1),
    "tit.for.tat": lambda _: classics.TitForTat(),
    "generous.tit.for.tat": lambda _: classics.TitForTat(forgiveness=0.1),
    "contrite.tit.for.tat": lambda _: classics.ContriteTitForTat(),
    "tft.2forgive": lambda _: classics.ForgiveAfterTwo(),
    "pavlov": lambda _: classics.Pavlov(),
    "net.nice0": lambda _: classics.NetNice(tolerance=0),
}

POOL: dict[str, Maker] = {
    "strat.a": lambda _: ulm.Majority(),
    "strat.b": lambda _: ulm.AlternatelyGenerous(),
    "strat.c": ulm.Bayesian,
    "strat.d": lambda _: ulm.StreaksThenMajority(),
    "strat.e": lambda _: classics.Trigger(limit=4),
    "strat.f": lambda _: ulm.ThreeForOne(),
    "strat.g": lambda _: ulm.PeaceOffer(),
    "strat.h": lambda _: ulm.StreakOrTrigger(),
    "strat.i": lambda _: ulm.Mistrust(),
}

HAND_MADE_ANSWERS: dict[str, Maker] = {
    "answer.a": lambda _: answers.KeepLead(lead=2),
    "answer.b": lambda _: classics.Constant("C"),
    "answer.c": answers.PoseAsBayesian,
    "answer.d": lambda _: answers.KeepLead(lead=3),
    "answer.e": lambda _: answers.CooperateUntilTriggered(),
    "answer.f": lambda _: answers.BuyThreeRounds(),
    "answer.g": lambda _: answers.AlternateAndTakePeace(),
    "answer.h": lambda _: answers.SpendHalfTheLimit(),
    "answer.i": lambda _: answers.Alternate(),
}

BUILT_IN: dict[str, Maker] = {
    **CLASSICS,
    "net.nice1": lambda _: classics.NetNice(tolerance=1),
    "nash.reversion": lambda _: classics.NashReversion(),
    "compare.exploration": lambda _: classics.CompareExploration(),
    **POOL,
    **HAND_MADE_ANSWERS,
}

GROUPS = {"classics": list(CLASSICS), "pool": list(POOL), "answers": list(HAND_MADE_ANSWERS)}

# Named as family:parameters.
FAMILIES: dict[str, Callable[[str, Game], Strategy]] = {
    "always": lambda action, _: classics.Constant(action),
    "memory-one": lambda numbers, game: in_roles(families.memory_one(numbers), game),
    "zero-determinant": lambda numbers, game: in_roles(families.zero_determinant(numbers, game), game),
}


def is_built_in(name: str) -> bool:
    return name in BUILT_IN or name.partition(":")[0] in FAMILIES


def built_in(name: str, game: Game) -> Strategy:
    """`game` is told from the strategy's own side."""
    if name in BUILT_IN:
        return BUILT_IN[name](game) if name == RANDOM else in_roles(BUILT_IN[name](game), game)
    family, _, parameters = name.partition(":")
    return FAMILIES[family](parameters, game)
