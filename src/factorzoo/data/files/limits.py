"""Limits on the size of inputs. Each lies well above real use and is checked before the work."""

from factorzoo.errors import require

MAX_SERIES = 100_000
MAX_MONTHS = 6_000
MAX_RETURNS = 200_000_000
MAX_ROWS = 1_000_000_000
MAX_UNPACKED_BYTES = 64 * 10**9
MAX_WORKBOOK_BYTES = 4 * 10**9


def check_limit(label: str, count: int, limit: int, what: str) -> None:
    require(
        count <= limit,
        f"{label} has {count:,} {what}, past the limit of {limit:,}. "
        "Check that it is the right file, or split it.",
    )
