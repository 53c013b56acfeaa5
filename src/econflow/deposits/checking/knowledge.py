"""All that the check has learnt of a panel's stores by some morning."""

import numpy as np

from econflow.deposits.checking.account import Account
from econflow.deposits.checking.banking import Banking
from econflow.deposits.checking.detection import Detector
from econflow.deposits.checking.factors import Factors
from econflow.deposits.checking.groups import Groups
from econflow.deposits.checking.lasting import Lasting
from econflow.deposits.checking.levels import Levels
from econflow.deposits.checking.nowcaster import Nowcaster
from econflow.deposits.checking.regression import Regression
from econflow.deposits.model_file import State
from econflow.deposits.models.habits import currency_codes
from econflow.deposits.models.stepping import positions_in
from econflow.deposits.panel import Array, Panel

_PARTS = ("banking", "account", "regression", "nowcaster", "detector", "lasting", "groups")


class Knowledge:
    def __init__(self, panel: Panel, factors: Factors, positions: Array, state: State | None) -> None:
        """`positions` says where each store stands in the `state`, or is -1."""
        parts = state or dict.fromkeys(_PARTS)
        as_peer, peers = positions_in(factors.peers, panel), np.full(len(factors.peers), -1)
        peers[as_peer[as_peer >= 0]] = np.flatnonzero(as_peer >= 0)
        self.banking, self.account = (
            Banking(positions, parts["banking"]),
            Account(positions, parts["account"]),
        )
        self.regression = Regression(factors, peers, currency_codes(panel), positions, parts["regression"])
        self.nowcaster = Nowcaster(self.regression, positions, parts["nowcaster"])
        self.detector, self.lasting = (
            Detector(positions, parts["detector"]),
            Lasting(positions, parts["lasting"]),
        )
        self.groups, self.levels = Groups(panel.stores, parts["groups"]), Levels(self.nowcaster, self.lasting)

    def state(self) -> State:
        return {name: getattr(self, name).state() for name in _PARTS}

    def forget(self, store: int) -> None:
        """For a store that has stopped for good. Should it return, it is a new one."""
        self.banking.reset(store)
        self.forget_safe(store)

    def start_anew(self, stores: list[int]) -> None:
        for part in (self.banking, *self.accounts, self.regression, self.detector, self.lasting):
            part.reset(stores)

    def forget_safe(self, store: int | list[int]) -> None:
        """Its takings so far are accounted for elsewhere."""
        (stores := np.zeros(len(self.banking.gap), dtype=bool))[store] = True
        self.account.lose_sight(stores)
        self.regression.lose_sight(stores)
        self.banking.patience[store], self.banking.overdue_since[store] = 1, 0

    @property
    def accounts(self) -> tuple[Account, Account]:
        """By the best estimate of the takings, and by the regression's, from which that learns."""
        return self.account, self.regression.account
