"""Answers go to stdout; messages and progress go to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import click
import msgspec

from monitor.errors import NirwatchError
from monitor.text import printable, write_csv

Row = dict[str, Any]

_encoder = msgspec.json.Encoder()


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def show(form: str | None, rows: Iterable[Row], columns: Sequence[str], empty: str) -> None:
    """A list whose table for people has the same columns as its CSV."""
    if form:
        export(form, rows, columns)
    else:
        table(
            [name.replace("_", " ") for name in columns], [list(map(row.get, columns)) for row in rows], empty
        )


def export(form: str, rows: Iterable[Row], columns: Sequence[str]) -> None:
    """Streamed, however many rows there are."""
    if form == "csv":
        write_csv(sys.stdout, columns, rows)
        return
    remaining = iter(rows)
    while part := list(islice(remaining, 1000)):
        sys.stdout.buffer.write(_encoder.encode_lines(part))
    sys.stdout.buffer.flush()


def table(headers: Sequence[str], rows: Sequence[Sequence[object]], empty: str = "") -> None:
    """Columns that nothing fills are left out. In a pipe, lines are as long as they need to be."""
    if not rows:
        say(empty)
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[_cell(value) for value in row] for row in rows]
    used = [n for n in range(len(headers)) if any(row[n] for row in cells)]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for n in used:
        grid.add_column(Text(printable(headers[n])), overflow="fold")
    for row in cells:
        grid.add_row(*(Text(row[n]) for n in used))
    Console(width=None if sys.stdout.isatty() else 1000).print(grid)


def write(path: Path, data: bytes) -> None:
    """A page can be made again, so only a page is ever overwritten."""
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise NirwatchError(f"{path} exists already; remove it, or choose another name.")
    path.write_bytes(data)
    say(f"Wrote {path}.")


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share of the work that is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(what, total=1)
        yield lambda share: bar.update(task, completed=share)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else printable(str(value))
