"""The exceptions that factorzoo raises on purpose."""

import re
from collections.abc import Iterable

# A flag, with its value if that is unmistakable: a month or a number.
_FLAG = re.compile(
    r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: (?:(\d{4}-\d\d)|(-?\d+(?:\.\d+)?))(?![\w/%]))?"
)


def _as_keyword(found: re.Match[str]) -> str:
    name, month, number = found[1].replace("-", "_"), found[2], found[3]
    return f'`{name}="{month}"`' if month else f"`{name}={number}`" if number else f"`{name}`"


class FactorzooError(Exception):
    """Root of all errors that carry a message meant for the user.

    Messages are written with the command line's flags. Python callers read them with keywords.
    """

    @property
    def with_flags(self) -> str:
        """The message as the command prints it."""
        return super().__str__()

    def __str__(self) -> str:
        return _FLAG.sub(_as_keyword, self.with_flags)


class InputError(FactorzooError, ValueError):
    """The data or the settings cannot be used. The message gives the cause and the remedy."""


class OutputError(FactorzooError):
    """The results cannot be written where they were asked for."""


class DownloadError(FactorzooError):
    """A publisher's file could not be fetched."""


class ClusterError(FactorzooError):
    """The Dask cluster cannot do the work."""


def require(condition: object, message: str) -> None:
    """Raise `InputError` unless the condition holds."""
    if not condition:
        raise InputError(message)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
