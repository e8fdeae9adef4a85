"""The exceptions that factorzoo raises on purpose."""

from collections.abc import Iterable


class FactorzooError(Exception):
    """Root of all errors that carry a message meant for the user."""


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
