"""Work on wide matrices a few columns at a time: memory stays small, and Ctrl-C is heard."""

_CELLS_AT_ONCE = 1_000_000


def column_blocks(rows: int, columns: int) -> list[slice]:
    step = max(_CELLS_AT_ONCE // max(rows, 1), 1)
    return [slice(at, min(at + step, columns)) for at in range(0, columns, step)]
