"""The screen: its frame, its keys, and the pulse that keeps it current."""

import asyncio
import signal
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.notifications import SeverityLevel
from textual.widgets import Footer

from monitor.tui import hangup, look
from monitor.tui.desk import Desk
from monitor.tui.detail import Detail
from monitor.tui.menu import Menu
from monitor.tui.page import HELP, Page
from monitor.tui.status_bar import AlarmLine, StatusBar
from monitor.tui.view import View
from monitor.tui.views.charts import Charts
from monitor.tui.views.events import Events
from monitor.tui.views.history import History
from monitor.tui.views.lab import Lab
from monitor.tui.views.live import Live
from monitor.tui.views.models import Models
from monitor.tui.watcher import Pulse, Watcher
from monitor.workflows.site import Site

VIEWS: dict[str, type[View[Any]]] = {v.TITLE: v for v in (Live, Charts, Lab, Models, History, Events)}


class Nirwatch(App[None]):
    TITLE = "nirwatch"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n), f"view('{title}')", show=False) for n, title in enumerate(VIEWS, 1)),
        Binding("p", "product", "Product"),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(self, site: Site, *styles: Path) -> None:
        super().__init__(css_path=[Path(__file__).with_suffix(".tcss"), *styles])
        self.HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]
        self.animation_level = "none"
        self.register_theme(look.THEME)
        self.theme = look.THEME.name
        self.desk = Desk(site)
        self.view: View[Any] = Live(self.desk)
        self._views: dict[str, View[Any]] = {self.view.TITLE: self.view}
        self._watcher = Watcher(site, self.post_message)
        self._bar, self._alarm, self._menu = StatusBar(), AlarmLine(), Menu(list(VIEWS))
        self._body = Container(self.view, id="body")

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._menu, self._alarm, self._body, Footer())

    def on_mount(self) -> None:
        self._watcher.start()
        self.set_interval(1, self._tick)
        self.view.enter()

    def on_unmount(self) -> None:
        self._watcher.stop()
        self.desk.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_pulse(self, pulse: Pulse) -> None:
        before = self.desk.now
        self.desk.now, self.desk.failure = pulse.now or before, pulse.failure
        if pulse.now and (not before or before.products != pulse.now.products):
            self.refresh_bindings()
        self._draw()
        self._watcher.drawn.set()

    async def action_view(self, title: str) -> None:
        """A view is built when it is first asked for, so that the screen opens quickly."""
        self.view.display = False
        if title not in self._views:
            self._views[title] = VIEWS[title](self.desk)
            await self._body.mount(self._views[title])
        self.view = self._views[title]
        self.view.display = True
        self._draw()
        self.view.enter()

    def action_product(self) -> None:
        choices = [None, *(self.desk.now.products if self.desk.now else ())]
        place = choices.index(self._watcher.product) if self._watcher.product in choices else -1
        self._watcher.product, self.desk.turns = choices[(place + 1) % len(choices)], 0

    def action_help(self) -> None:
        self.push_screen(Page("Help", HELP))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "product" or bool(self.desk.now and len(self.desk.now.products) > 1)

    def notify(self, message: str, *, severity: SeverityLevel = "information", **_: Any) -> None:
        """Never markup. A warning stays long enough to be read."""
        seconds = 4 if severity == "information" else 15
        super().notify(look.cut(message, 400).plain, severity=severity, timeout=seconds, markup=False)

    def operate(self) -> None:
        """Run in the terminal until a key, a signal or the terminal's going ends it."""
        names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        before = {name: signal.signal(getattr(signal, name), self._on_signal_received) for name in names}
        try:
            with hangup.survived():
                self.run()
        finally:
            for name, handler in before.items():
                signal.signal(getattr(signal, name), handler)

    def _on_signal_received(self, *_: object) -> None:
        try:
            asyncio.get_running_loop().call_soon_threadsafe(self.exit)
        except RuntimeError:  # it has not started yet, or has ended
            raise SystemExit(1) from None

    def _tick(self) -> None:
        if not self.is_headless and hangup.has_happened():
            self.exit()
        else:
            self._draw()

    def _draw(self) -> None:
        if not self.is_running or not self._bar.is_attached:
            return
        self._bar.show(self.desk)
        self._menu.show(self.desk, self.view.TITLE)
        self._alarm.show(self.desk)
        self.view.follow()
        for screen in self.screen_stack:
            if isinstance(screen, Detail) and screen.is_mounted:
                screen.follow()
