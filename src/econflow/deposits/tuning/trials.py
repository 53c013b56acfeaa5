"""Score many settings of one model in parallel, and remember the scores."""

import hashlib
import io
import json
import math
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from econflow.deposits.tuning.objective import Objective
from econflow.own_code import files_around
from econflow.parallel import parallel_map

Values = dict[str, Any]  # the settings that differ from the starting ones
Outcome = float | str  # a score, or why there is none


@dataclass
class Scorer:
    model: Any  # unfitted, with the starting settings
    known: dict[str, Outcome] = field(default_factory=dict)  # by a hash of the code, data and settings
    on_scored: Callable[[dict[str, Outcome]], None] = lambda known: None

    def __post_init__(self) -> None:
        """The code is read once, at the start, since later edits do not reach the running search."""
        library = sorted(Path(__file__).parents[1].rglob("*.py"))
        files = dict.fromkeys([*library, *files_around(type(self.model))])
        self._code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()

    def scores(self, objective: Objective, candidates: list[Values], description: str) -> list[Outcome]:
        data = self._code + _fingerprint(objective)
        keys = [self._key(data, values) for values in candidates]
        new = {key: values for key, values in zip(keys, candidates, strict=True) if key not in self.known}
        if new:
            outcomes = parallel_map(partial(_score, objective, self.model), list(new.values()), description)
            self.known.update(zip(new, outcomes, strict=True))
            self.on_scored(self.known)
        return [self.known[key] for key in keys]

    def _key(self, data: str, values: Values) -> str:
        described = [data, self.model.name, dict(self.model.settings) | values]
        return hashlib.sha256(json.dumps(described, sort_keys=True, default=repr).encode()).hexdigest()[:24]


def changed(model: Any, values: Values) -> Any:
    """An unfitted model of the same kind, with these settings changed."""
    return type(model)(type(model.settings)(**dict(model.settings) | values))


def _score(objective: Objective, model: Any, values: Values) -> Outcome:
    # A model's own progress bars would run into that of the trials.
    with redirect_stderr(io.StringIO()) if sys.stderr.isatty() else nullcontext():
        try:
            score = objective(changed(model, values))
        except Exception as error:  # the trial is listed as failed, and the search goes on
            return str(error) or type(error).__name__
    return score if math.isfinite(score) else "The predictions are not finite."


def _fingerprint(objective: Objective) -> str:
    panel = objective.panel
    digest = hashlib.sha256(f"{objective.windows} {panel.days[0]} {panel.stores.to_csv()}".encode())
    for array in (panel.amount, panel.closed, *panel.facts.values(), objective.stores, objective.weights):
        digest.update(array.tobytes())
    return digest.hexdigest()
