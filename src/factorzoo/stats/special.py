"""`scipy.special`, imported when one of its functions is first used.

That import takes a tenth of a second, which the process that draws a report need not spend.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # Python itself asks for such names while it imports.
        raise AttributeError(name)
    return getattr(import_module("scipy.special"), name)
