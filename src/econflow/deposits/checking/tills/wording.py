"""Say in a clerk's words how a deposit stands against the tills."""

import datetime
from functools import lru_cache


@lru_cache(4096)
def days(first: int, last: int) -> str:
    texts = (datetime.date.fromordinal(day).isoformat() for day in (first, last))
    return " to ".join(dict.fromkeys(texts))


def exact(money: float, currency: str) -> str:
    return f"{abs(money):,.2f} {currency}".strip()


@lru_cache(4096)
def matches(covers: str) -> str:
    return f"Matches the takings of {covers}"


def gap(money: float, expected: float, covers: str, currency: str, is_estimate: bool) -> str:
    text = f"{exact(money, currency)} {'short of' if money > 0 else 'more than'}"
    if not covers:
        return f"{exact(money, currency)} was deposited, though no declared takings were left to bank"
    if is_estimate:
        return f"About {text} the takings of {covers}, not all of which the tills have declared"
    return f"{text} the {expected:,.2f} that the tills took on {covers}"


def passed_over(money: float, covers: str, currency: str) -> str:
    return f"The takings of {covers}, {exact(money, currency)}, have not come with those after them"


def added_up(money: float, count: int, since: str, currency: str) -> str:
    return f"Small shortfalls add up to {exact(money, currency)}, over {count} deposits since {since}"


def balance(money: float, currency: str) -> str:
    side = "more" if money > 0 else "less"
    return f"By the tills it should now hold about {exact(money, currency)} {side} than it usually keeps over"


def kept(money: float, currency: str, is_usual: bool) -> str:
    how = "as is usual for it" if is_usual else "which is odd; the next deposits will tell"
    return f"It keeps {exact(money, currency)} over, {how}"


def silent(covers: str) -> str:
    return f"Nothing was declared or banked for {covers}, though the store normally trades"


def in_transit(money: float, since: int, currency: str) -> str:
    return f"No deposit; {exact(money, currency)} is in transit, from {days(since, since)} on"
