"""How a long job tells its caller where it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

Progress = Callable[[str, int, int], None]
"""Called with a stage, the steps done, and their total. A total of 0 announces the stage alone."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@contextmanager
def progress_bar(enabled: bool | Progress) -> Iterator[Progress]:
    """A bar per stage on standard error, where that is a terminal or a notebook.

    Announcements are printed anywhere. A caller's own `Progress` is handed back as it is.
    """
    if not isinstance(enabled, bool):
        yield enabled
        return
    if not enabled:
        yield silent
        return

    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    # In a notebook without its widgets, Rich would print a warning in place of every update.
    can_draw = find_spec("ipywidgets") if console.is_jupyter else console.is_terminal
    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        redirect_stdout=False,
        disable=not can_draw,
    )
    tasks: dict[str, rich.TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if total == 0:
            console.print(stage, soft_wrap=True)
            return
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(stage, total=total)
        bars.update(tasks[stage], completed=done, total=total)

    try:
        yield show
    finally:
        if tasks and not bars.disable:
            bars.stop()
