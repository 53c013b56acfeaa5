"""What each store should have deposited, and which deposits need a look."""

from importlib import import_module
from typing import Any

# Imported on first use, so that reading a ledger does not wait for the models' libraries.
_HOMES = {
    "ingest": "inputs",
    "backtest": "jobs",
    "check": "jobs",
    "forecast": "jobs",
    "train": "jobs",
    "tune": "tuning.search",
    "HyperparTreeSampler": "tuning.sampler",
    "Range": "tuning.spaces",
    "StoreModel": "thesis.store_model",
    "StoreSettings": "thesis.store_model",
    "make_model": "models",
    "load_model": "storage",
    "Panel": "panel",
    "PooledSettings": "settings",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
