"""The optional parts of an install."""

from importlib.util import find_spec

from placebrief.errors import InputError


def require(extra: str, purpose: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f"{purpose} needs {missing[0]}, which is part of the {extra} extra. "
            f'In a clone of placebrief, run: pip install ".[{extra}]"'
        )
