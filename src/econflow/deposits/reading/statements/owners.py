"""Whose an entry is: by its reference, or else by its account."""

import re

from econflow.deposits.reading.rules import FileSettings


class Owners:
    def __init__(self, settings: FileSettings) -> None:
        self.accounts = {account_key(account): store for account, store in settings.accounts.items()}
        self.references = {
            " ".join(text.casefold().split()): store for text, store in settings.references.items()
        }
        # As whole words and the longest first, so that `Shop 1` is not found in `Shop 12`.
        texts = "|".join(map(re.escape, sorted(self.references, key=len, reverse=True)))
        self._table = re.compile(rf"(?<!\w)(?:{texts})(?!\w)") if texts else None
        self._pattern = re.compile(settings.store_pattern, re.IGNORECASE) if settings.store_pattern else None

    def named_in(self, reference: str) -> set[str]:
        reference = " ".join(reference.split())
        if self._table and (found := self._table.findall(reference.casefold())):
            return {self.references[text] for text in found}
        matches = self._pattern.finditer(reference) if self._pattern else ()
        return {name.strip() for each in matches if (name := each[each.lastindex or 0])}

    def of_account(self, account: str) -> str:
        """Without any rule, each account is a store."""
        has_rules = self.accounts or self._table or self._pattern
        return self.accounts.get(account_key(account), "" if has_rules else account_key(account))


def account_key(account: str) -> str:
    return "".join(account.split()).upper()
