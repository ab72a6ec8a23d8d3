"""A table that fits its pane, and whose cursor belongs to a row rather than to a place."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import DataTable

from monitor.tui import look

T = TypeVar("T")

MOST_LINES = 4  # of a cell that wraps


class Column(NamedTuple):
    heading: str
    least: int | None = None  # how narrow it may become. A number is shown whole or not at all.
    need: int = 0  # where there is no room, columns with a need above 0 go, the highest first
    right: bool = False
    wraps: bool = False
    is_name: bool = False  # it loses its middle rather than its end


SAMPLE, PRODUCT = Column("Sample", least=10, is_name=True), Column("Product", least=7, is_name=True)


class Row(NamedTuple, Generic[T]):
    key: Hashable
    item: T
    cells: Sequence[Text]


class Table(DataTable[Text], Generic[T]):
    """Once the chosen row has gone, none is chosen: no key may act on a row that took its place."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    @dataclass
    class Moved(Message):
        """Another row is chosen, or none."""

    def __init__(self, title: str, id: str, *, follows: bool = False) -> None:
        """One that `follows` starts without a cursor, so that its newest rows stay in view."""
        super().__init__(id=id, cursor_type="row", cursor_foreground_priority="renderable", cell_padding=1)
        self.border_title, self.show_cursor = title, False
        self._waits_for_rows = not follows
        self._columns: Sequence[Column] = ()
        self._rows: Sequence[Row[T]] = ()
        self._empty = ""
        self._drawn: object = None

    @property
    def items(self) -> list[T]:
        return [row.item for row in self._rows]

    @property
    def chosen(self) -> T | None:
        return self._rows[self.cursor_row].item if self.show_cursor and self._rows else None

    @property
    def least_width(self) -> int:
        """With its frame."""
        widths = _fitted(self._columns, self._rows, 0) if self._rows else {}
        return sum(widths.values()) + 2 * len(widths) + 3

    def show(self, columns: Sequence[Column], rows: Sequence[Row[T]], empty: str = "") -> None:
        key = self._rows[self.cursor_row].key if self.show_cursor and self._rows else None
        place, top = self.cursor_row, self.scroll_y
        self._columns, self._rows, self._empty = columns, rows, empty
        found = next((n for n, row in enumerate(rows) if row.key == key), None)
        if rows and self._waits_for_rows:
            found, self._waits_for_rows = 0, False
        self._draw()
        self.show_cursor = found is not None
        self.scroll_target_y = self.scroll_y = top if self.show_cursor else 0
        self.move_cursor(row=place if found is None else found, scroll=self.show_cursor)
        if (None if found is None else rows[found].key) != key:
            self.post_message(self.Moved())

    def start_over(self) -> None:
        """It is about to answer another question."""
        self.show([], [], "Searching…")
        self._waits_for_rows = True

    def release(self) -> None:
        self.move_cursor(row=0)
        self.show_cursor = False
        self.scroll_home(animate=False)
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self.show(self._columns, self._rows, self._empty)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down", "pageup", "pagedown", "home", "end") and self._take_up():
            event.stop()
            event.prevent_default()

    def on_mouse_down(self) -> None:
        self._take_up()

    def watch_cursor_coordinate(self, old_coordinate, new_coordinate) -> None:  # type: ignore[no-untyped-def]
        super().watch_cursor_coordinate(old_coordinate, new_coordinate)
        self.post_message(self.Moved())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Left and right belong to the view, and so does Enter."""
        return action not in ("cursor_left", "cursor_right", "select_cursor")

    def _take_up(self) -> bool:
        """Whether that brought the cursor back."""
        if self.show_cursor or not self._rows:
            return False
        self.show_cursor = True
        self.move_cursor(row=self.cursor_row)
        self.post_message(self.Moved())
        return True

    def _draw(self) -> None:
        room = self.size.width - 1  # the scroll bar
        drawn = (room, self._columns, self._empty, [(c, c.style) for row in self._rows for c in row.cells])
        if drawn == self._drawn:
            return
        self._drawn, self.show_header = drawn, bool(self._rows)
        self.clear(columns=True)
        if not self._rows:
            self.add_column("", width=max(room - 2, 1))
            self.add_row(look.text(self._empty, look.DIM), height=None)
            return
        widths = _fitted(self._columns, self._rows, room)
        for n, width in widths.items():
            column = self._columns[n]
            self.add_column(
                self._cell(look.text(column.heading), column._replace(wraps=False), width), width=width
            )
        for row in self._rows:
            cells = [self._cell(row.cells[n], self._columns[n], width) for n, width in widths.items()]
            self.add_row(*cells, height=max(cell.plain.count("\n") for cell in cells) + 1)

    def _cell(self, cell: Text, column: Column, width: int) -> Text:
        if cell.cell_len > width and column.wraps:
            lines = list(cell.wrap(self.app.console, width, overflow="fold"))
            if lines[MOST_LINES:]:
                lines[MOST_LINES - 1].truncate(width - 1)
                lines[MOST_LINES - 1].append("…")
            return Text("\n").join(lines[:MOST_LINES])
        if cell.cell_len > width and column.is_name:
            return look.cut(cell.plain, width, str(cell.style))
        if cell.cell_len > width:
            cell = cell.copy()
            cell.truncate(width, overflow="ellipsis")
        return Text.assemble(" " * (width - cell.cell_len), cell) if column.right else cell


def _fitted(columns: Sequence[Column], rows: Sequence[Row[T]], room: int) -> dict[int, int]:
    """The width of each column that is shown. One that nothing fills is not."""
    filled = {n: max(row.cells[n].cell_len for row in rows) for n in range(len(columns))}
    wanted = {
        n: max(width, min(Text(columns[n].heading).cell_len, 12)) for n, width in filled.items() if width
    }
    widths = {n: min(width, columns[n].least or width) for n, width in wanted.items()}

    def spare() -> int:
        return room - sum(widths.values()) - 2 * len(widths)

    for n in sorted(widths, key=lambda n: (columns[n].need, n), reverse=True):
        if spare() < 0 and columns[n].need:
            del widths[n]
    while spare() > 0 and (short := [n for n in widths if widths[n] < wanted[n]]):
        widths[min(short, key=widths.__getitem__)] += 1
    if widths and not columns[last := max(widths)].right:
        widths[last] += max(spare(), 0)
    return widths
