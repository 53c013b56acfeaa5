"""Prefect flows, run from the project's root."""

import sys

from econflow import collect_less_often

if sys.argv[0] == "-m":  # as it is while Python looks for the module that it is to run
    collect_less_often()
