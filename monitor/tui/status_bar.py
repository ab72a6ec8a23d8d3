"""What is always in view: the daemon, the backlog, the model and the alarms."""

from datetime import datetime

from rich.text import Text
from textual.widgets import Static

from monitor.tui import look
from monitor.tui.desk import Desk
from monitor.workflows.status import Status

LOUD = f"bold {look.PAPER} on {look.RED}"


class StatusBar(Static):
    def show(self, desk: Desk) -> None:
        """Its clock ticks, so that a connection that has frozen can be seen."""
        time = look.text(f"{datetime.now():%H:%M:%S}", look.DIM)
        name = look.text("nirwatch", f"bold {look.BLUE}")
        if desk.now is None or desk.unheard:
            lost = desk.now or desk.failure
            choices = [[name, look.text(" ✗ The database cannot be read ", LOUD) if lost else None]]
        else:
            status = desk.now.status
            daemon, alarms = _daemon(status), _alarms(status)
            backlog = look.text(f"Backlog {status.backlog:,}", look.AMBER if status.backlog else look.DIM)
            every, one = _models(status, None), _models(status, desk.plotted)
            short = _models(status, desk.plotted, named=False)
            choices = [
                [name, daemon, backlog, every, alarms],
                [daemon, backlog, every, alarms],
                [daemon, backlog, one, alarms],
                [daemon, backlog, short, alarms],
            ]
        room = self.size.width
        lines = [look.joined(*parts, by=by) for parts in choices for by in ("  │  ", " │ ")]
        line = next((one for one in lines if one.cell_len + time.cell_len < room), lines[-1])
        if (gap := room - line.cell_len - time.cell_len) > 0:
            line = Text.assemble(line, " " * gap, time)
        elif line.cell_len > room:
            line = look.joined(*choices[-1], by=" ")
        if line != self.content:
            self.update(line, layout=False)


class AlarmLine(Static):
    """The newest alarm that nobody has acknowledged."""

    def show(self, desk: Desk) -> None:
        unseen = (
            [alarm.text for alarm in desk.now.status.alarms if not alarm.acknowledged] if desk.now else []
        )
        text = desk.failure or (unseen[-1] if unseen else None)
        if text != getattr(self, "_told", None):
            self._told, self.display = text, bool(text)
            self.update(look.text(f"▲ {look.alarm(text or '')}"), layout=False)


def _daemon(status: Status) -> Text:
    since = f" since {look.when(status.since, seconds=False)}" if status.since else ""
    if status.daemon == "alive":
        return look.text(f"● Running{since}", look.GREEN)
    return look.text(f" ✗ {status.daemon.upper() if since else 'NOT STARTED'}{since} ", LOUD)


def _models(status: Status, only: str | None, named: bool = True) -> Text:
    several = len(status.models) > 1 and named
    models = [
        look.text(
            f"{look.cut(product, 14).plain if several else 'Model'} v{version}{' provisional' * provisional}",
            look.AMBER if provisional else "",
        )
        for product, version, provisional in status.models
        if only in (None, product)
    ]
    return look.joined(*models) or look.text("No model", look.AMBER)


def _alarms(status: Status) -> Text:
    if not status.alarms:
        return look.text("No alarms", look.DIM)
    words = f"▲ {look.counted(len(status.alarms), 'alarm')}"
    seen = all(alarm.acknowledged for alarm in status.alarms)
    return look.text(words, look.AMBER if seen else f"bold {look.RED}")
