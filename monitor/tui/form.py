"""Asks before an act, for what it needs and for a name and a reason, and then does it."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from monitor.tui import look
from monitor.tui.desk import Desk
from monitor.tui.watcher import EXPECTED
from monitor.workflows.site import Site


class Field(NamedTuple):
    label: str
    hint: str = ""
    value: str = ""


class Done(NamedTuple):
    text: str
    warning: bool = False


# It gets the site, as the person named is acting on it, and what was typed in each field.
Act = Callable[[Site, list[str]], str | Done]


class Form(ModalScreen[bool]):
    """An act that is refused leaves it open, with the reason and with what was typed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave"),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, desk: Desk, verb: str, text: str, act: Act, fields: Sequence[Field] = ()) -> None:
        super().__init__()
        self._desk, self._verb, self._text, self._act = desk, verb, text, act
        self._fields = [
            *fields,
            Field("Your name", f"optional; else {desk.site.who}"),
            Field("Reason", "optional"),
        ]
        self._inputs = [
            Input(look.text(f.value).plain, look.text(f.hint).plain, max_length=look.LONGEST, compact=True)
            for f in self._fields
        ]
        self._error, self._is_busy = Static(id="error"), False

    def compose(self) -> ComposeResult:
        labels = [look.cut(field.label, 20) for field in self._fields]
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = self._verb
            with VerticalScroll(can_focus=False):
                yield Static(look.text(self._text), id="question")
                for label, box in zip(labels, self._inputs, strict=True):
                    name = Static(label, classes="label")
                    name.styles.width = max(each.cell_len for each in labels) + 2
                    yield Horizontal(name, box, classes="field")
            with Vertical(id="foot"):
                yield self._error
                with Horizontal(id="buttons"):
                    yield Button("Esc  Go back", id="back", compact=True)
                    yield Button(f"Enter  {self._verb}", "primary", id="do", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input in self._inputs[:-3]:
            self.focus_next()
        else:
            self._submit()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self._submit() if event.button.id == "do" else self.action_leave()

    def action_leave(self) -> None:
        if not self._is_busy:
            self.dismiss(False)

    def _submit(self) -> None:
        if not self._is_busy:
            self._is_busy = True
            self.run_worker(self._do([box.value.strip() for box in self._inputs]))

    async def _do(self, typed: list[str]) -> None:
        site = self._desk.site.acting(*typed[-2:])
        waiting = self.set_timer(1, lambda: self._say("Waiting for the database…"))
        try:
            done = await self._desk.write(lambda: self._act(site, typed[:-2]))
        except EXPECTED as error:
            self._say(str(error))
            self._is_busy = False
            return
        finally:
            waiting.stop()
        done = done if isinstance(done, Done) else Done(done)
        self.notify(done.text, severity="warning" if done.warning else "information")
        self.dismiss(True)

    def _say(self, text: str) -> None:
        self._error.update(look.text(text))
        self._error.display = True
