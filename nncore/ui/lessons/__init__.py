"""The lessons. A module here with a TITLE and a `show()` is a page, at the address of its name."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def discover() -> dict[str, ModuleType]:
    """In the order of their titles, which start with a number."""
    modules = {found.name: import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)}
    return dict(sorted(modules.items(), key=lambda item: item[1].TITLE))
