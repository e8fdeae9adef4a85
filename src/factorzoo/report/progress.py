"""A progress bar with the time left, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with a description of the current step, how much of it is done, and its total.
Progress = Callable[[str, int, int], None]


@contextmanager
def progress_bar(enabled: bool) -> Iterator[Progress]:
    """The bar shows only in a terminal or notebook, and is gone when the work ends."""
    if not enabled:
        yield lambda step, done, total: None
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        transient=True,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    task = bar.add_task("Starting", total=None)

    def update(step: str, done: int, total: int) -> None:
        if step != bar.tasks[0].description or done < bar.tasks[0].completed:
            bar.reset(task, description=step, total=total)
        bar.update(task, completed=done, total=total)

    with bar:
        yield update
