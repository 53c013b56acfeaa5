"""A solution in words and rows of text, for the terminal and the page alike."""

from typing import Any

from econflow.markov.learners import OUTCOMES

PHRASES = {
    "cc": "mutual cooperation",
    "cd": "only the first player cooperating",
    "dc": "only the second player cooperating",
    "dd": "mutual defection",
}
NOTICEABLE = 0.05


def verdict(result: dict[str, Any]) -> str:
    sentences = [
        f"In the long run both cooperate in {result['cc']:.1%} of rounds "
        f"and both defect in {result['dd']:.1%}."
    ]
    start = result["cold_start"]
    if start and max(abs(start[name] - result[name]) for name in OUTCOMES) > NOTICEABLE:
        sentences.append(
            f"Over the first {start['rounds']:,} rounds from a cold start, though, "
            f"they cooperate in {start['cc']:.1%} and defect in {start['dd']:.1%}."
        )
    for regime in result["regimes"]:
        sentences.append(f"A spell of {regime_name(regime)} lasts {duration(regime)} rounds.")
    return " ".join(sentences)


def regime_name(regime: dict[str, Any]) -> str:
    commonest = max(OUTCOMES, key=regime.__getitem__)
    return (
        f"mostly {PHRASES[commonest]}" if regime[commonest] > 0.5 else f"play leaning to {PHRASES[commonest]}"
    )


def duration(regime: dict[str, Any]) -> str:
    rounds = float(f"{regime['rounds_to_switch']:.2g}")
    number = f"{rounds:,.0f}" if rounds < 1e9 else f"{rounds:.2g}".replace("+", "")
    return f"{'over' if regime['at_least'] else 'about'} {number}"


def share_rows(result: dict[str, Any], digits: int) -> list[list[str]]:
    rows = [("Stationary law", result)]
    if start := result["cold_start"]:
        rows.append((f"Cold start, mean of {start['rounds']:,} rounds", start))
        rows.append((f"Cold start, round {start['rounds']:,}", start["last_round"]))
    rows += [(f"Regime with {regime['weight']:.1%} of all time", regime) for regime in result["regimes"]]
    return [[label, *(f"{shares[name]:.{digits}f}" for name in OUTCOMES)] for label, shares in rows]


def method_note(result: dict[str, Any]) -> str:
    error = (
        "" if result["error"] is None else f" Estimated error of the stationary law: {result['error']:.0e}."
    )
    return f"Method: {result['method']}, on {result['states']:,} states.{error}"


def as_table(rows: list[list[str]]) -> str:
    lines = [["", *map(str.upper, OUTCOMES)], *rows]
    width = max(len(line[0]) for line in lines)
    return "\n".join(label.ljust(width) + "".join(f"{cell:>12}" for cell in cells) for label, *cells in lines)


def as_text(result: dict[str, Any]) -> str:
    return "\n\n".join([verdict(result), as_table(share_rows(result, 8)), method_note(result)])
