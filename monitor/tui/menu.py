"""The views by number, and the product that they keep to."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widgets import Static

from monitor.tui import look
from monitor.tui.desk import Desk


class Menu(Static):
    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self._titles = titles
        self._drawn: object = None

    def show(self, desk: Desk, current: str) -> None:
        requests = desk.now.status.requests if desk.now else 0
        several = desk.now and len(desk.now.products) > 1
        aside = [
            (desk.product or "all products") if several else "",
            "read-only" * (not desk.site.db.writable),
        ]
        if (drawn := (current, requests, aside, self.size.width)) == self._drawn:
            return
        self._drawn, line = drawn, Text()
        for number, title in enumerate(self._titles, 1):
            count = f" ({requests})" if title == "Lab" and requests else ""
            tab = Text.assemble((f" {number} ", look.BLUE), f"{title}{count} ", style=look.DIM)
            if title == current:
                tab = Text(tab.plain, f"bold {look.PAPER} on {look.BLUE}")
            tab.stylize(Style(meta={"view": title}))
            line.append(tab)
        room = self.size.width - line.cell_len - 1
        words = look.cut(
            " · ".join(filter(None, aside)), max(room, 1), look.AMBER if desk.product else look.DIM
        )
        self.update(Text.assemble(line, " " * (room + 1 - words.cell_len), words), layout=False)

    async def on_click(self, event: events.Click) -> None:
        if title := event.style.meta.get("view"):
            await self.app.run_action(f"view({title!r})")
