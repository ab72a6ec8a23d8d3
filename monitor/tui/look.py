"""Colours and marks, and the one way that any text reaches the screen."""

import re
from datetime import datetime

from rich.text import Text
from textual.theme import Theme

from monitor.text import printable
from monitor.workflows.overview import Tone
from storage import clock

INK, PAPER, PANEL, RULE, DIM = "#d7dde8", "#0e1218", "#1a212c", "#39455a", "#8592a8"
FAINT = "#5a6880"
BLUE, GREEN, AMBER, RED, PINK = "#62aeff", "#4cd48a", "#ffc24b", "#ff6b6b", "#e98bff"

THEME = Theme(
    "nirwatch",
    primary=BLUE,
    secondary=DIM,
    accent=BLUE,
    success=GREEN,
    warning=AMBER,
    error=RED,
    foreground=INK,
    background=PAPER,
    surface=PAPER,
    panel=PANEL,
    variables={"rule": RULE, "dim": DIM, "footer-background": PANEL, "footer-key-foreground": BLUE},
)

COLOURS: dict[Tone, str] = {"good": GREEN, "partial": AMBER, "out": PINK, "bad": RED, "stale": DIM}
MARKS: dict[Tone, str] = {"good": "✓", "partial": "!", "out": "◆", "bad": "✗", "stale": "○"}

VIEW_OF = {"lab": "3 Lab", "model": "4 Models"}
LONGEST = 2000  # characters; more than any pane shows


def text(words: object, style: str = "") -> Text:
    """Never markup, and never a control character."""
    return Text(printable(str(words)[:LONGEST]), style, end="")


def cut(words: object, width: int, style: str = "") -> Text:
    """It loses its middle, since long ids differ at their ends."""
    whole = text(words, style)
    if whole.cell_len <= width:
        return whole
    head, tail = whole.copy(), Text(whole.plain[::-1])
    head.truncate(width // 2, overflow="crop")
    tail.truncate(max(width - width // 2 - 1, 0), overflow="crop")
    return Text(f"{head.plain.rstrip()}…{tail.plain[::-1].lstrip()}", style, end="")


def joined(*parts: Text | None, by: str = " · ") -> Text:
    return Text.assemble(*[piece for part in parts if part for piece in (Text(by, DIM), part)][1:], end="")


def marked(tone: Tone, words: object) -> Text:
    return text(f"{MARKS[tone]} {words}", COLOURS[tone])


def when(stamp: str, seconds: bool = True) -> str:
    """Local, and no longer than it needs to be."""
    moment, today = datetime.fromisoformat(stamp).astimezone(), datetime.now().date()
    if moment.date() == today:
        return f"{moment:%H:%M:%S}" if seconds else f"{moment:%H:%M}"
    return f"{moment:%d %b %H:%M}" if (today - moment.date()).days < 300 else f"{moment:%Y-%m-%d}"


def age(stamp: str) -> str:
    seconds = clock.seconds_between(stamp, clock.now())
    for unit, length, least in ("days", 86400, 2), ("h", 3600, 2), ("min", 60, 1):
        if seconds >= least * length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def alarm(words: str) -> str:
    """Where it points to a command, a view is nearer."""
    return re.sub(r"see `nirwatch (model|lab) list[^`]*`", lambda m: f"see {VIEW_OF[m[1]]}", words)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def brief(name: str) -> str:
    """For a sentence."""
    return cut(name, 60).plain
