"""Messages for the person at the terminal. They go to standard error; data goes to output."""

import sys


def say(message: str, style: str | None = None) -> None:
    """Print one message as it is: users' text in it is never read as markup."""
    if not (style and sys.stderr.isatty()):
        print(message, file=sys.stderr, flush=True)
        return
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    console.print(message, style=style, soft_wrap=True)


def warn(message: str) -> None:
    say(message, "yellow")
