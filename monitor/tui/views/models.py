"""Versions, the chosen one beside the active one, and episodes."""

from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal

from monitor.errors import NirwatchError
from monitor.tui import acts, look
from monitor.tui.desk import Desk
from monitor.tui.facts import Fact, Facts
from monitor.tui.table import PRODUCT, Column, Row, Table
from monitor.tui.view import View
from monitor.workflows import describe, episodes, versions
from monitor.workflows.episodes import Summary
from monitor.workflows.site import Site, no_model
from storage.records import Version

LATEST = 200  # versions and episodes

VERSIONS = [
    Column("No.", right=True),
    PRODUCT,
    Column("State"),
    Column("Made", need=1),
    Column("Why it exists", least=10),
]
EPISODES = [
    Column("No.", right=True),
    PRODUCT,
    Column("Opened", need=2),
    Column("Samples", right=True, need=1),
    Column("State", least=12, wraps=True),
    Column("Cause", least=11, wraps=True),
]
STATES = {
    "active": ("●", look.GREEN),
    "candidate": ("▶", look.BLUE),
    "held": ("!", look.AMBER),
    "withdrawn": ("✗", look.RED),
}


class Listed(NamedTuple):
    version: Version
    state: versions.State
    at: str


class Comparison(NamedTuple):
    chosen: Listed
    facts: list[Fact]
    active: Version | None
    active_facts: list[Fact]
    previous: Version | None  # that a rollback would bring back


class Shelf(NamedTuple):
    versions: list[Listed]
    episodes: list[Summary]
    comparison: Comparison | None


class Models(View[Shelf]):
    TITLE = "Models"
    ACTS = ("approve", "bring_back", "reject", "roll_back", "name", "dismiss")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "Approve"),
        Binding("a", "bring_back", "Bring back"),
        Binding("r", "reject", "Reject"),
        Binding("b", "roll_back", "Roll back"),
        Binding("n", "name", "Name cause"),
        Binding("d", "dismiss", "Dismiss"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.versions, self.episodes = (
            Table[Listed]("Versions", "versions"),
            Table[Summary]("Episodes", "episodes"),
        )
        self._chosen, self._active = Facts("chosen"), Facts("active")
        self.comparison: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield Container(self.versions, self.episodes, id="lists")
        yield Horizontal(self._chosen, self._active)

    def question(self) -> Callable[[], Shelf]:
        site, product, chosen = self.site, self.desk.product, self.versions.chosen

        def read() -> Shelf:
            with site.db.snapshot():
                listed = [Listed(v, state, r.at) for (v, r), state in versions.states(site, product)][::-1]
                listed = [one for n, one in enumerate(listed) if n < LATEST or one.state == "active"]
                same = (one for one in listed if chosen and one.version.id == chosen.version.id)
                shown = next(same, listed[0] if listed else None)
                summaries = episodes.summaries(site, product)[::-1][:LATEST]
                return Shelf(listed, summaries, shown and _compare(site, shown))

        return read

    def show(self, answer: Shelf) -> None:
        self.versions.show(VERSIONS, list(map(self._version, answer.versions)), no_model(self.desk.plotted))
        self.episodes.show(
            EPISODES, list(map(self._episode, answer.episodes)), "None: no change has been seen."
        )
        self.comparison = found = answer.comparison
        self._chosen.display, self._active.display = bool(found), bool(found and found.active_facts)
        if found:
            self._chosen.show(f"Version {found.chosen.version.id}: {found.chosen.state}", found.facts)
            self._active.show(f"Version {found.active and found.active.id}: active", found.active_facts)

    def on_table_moved(self) -> None:
        if self.versions.chosen and not self._seen():
            self.reload()

    def offers(self, action: str) -> bool:
        seen, episode = self._seen(), self.episodes.chosen
        state = seen and seen.chosen.state
        is_live = bool(episode and episode.state != "dismissed")
        return {
            "approve": state in ("candidate", "held"),
            "bring_back": state in ("earlier", "rejected", "withdrawn"),
            "reject": state in ("candidate", "held"),
            "roll_back": bool(seen and seen.previous),
            "name": is_live,
            "dismiss": is_live,
        }.get(action, True)

    def action_approve(self) -> None:
        if one := self.versions.chosen:
            self.app.push_screen(acts.activate(self.desk, one.version, one.state))

    action_bring_back = action_approve

    def action_reject(self) -> None:
        if one := self.versions.chosen:
            self.app.push_screen(acts.reject(self.desk, one.version))

    def action_roll_back(self) -> None:
        if (seen := self._seen()) and seen.active and seen.previous:
            self.app.push_screen(acts.roll_back(self.desk, seen.active, seen.previous))

    def action_name(self) -> None:
        if episode := self.episodes.chosen:
            self.app.push_screen(acts.name_cause(self.desk, episode))

    def action_dismiss(self) -> None:
        if episode := self.episodes.chosen:
            self.app.push_screen(acts.dismiss(self.desk, episode))

    def _seen(self) -> Comparison | None:
        """A version is acted on only once its gates are in view."""
        return self.comparison if self.comparison and self.comparison.chosen == self.versions.chosen else None

    def _version(self, one: Listed) -> Row[Listed]:
        mark, colour = STATES.get(one.state, (" ", look.DIM))
        cells = [
            look.text(one.version.id, "bold"),
            self.product_cell(one.version.product),
            look.text(f"{mark} {one.state}", colour),
            look.text(look.when(one.at), look.DIM),
            look.text(one.version.summary),
        ]
        return Row(one.version.id, one, cells)

    def _episode(self, one: Summary) -> Row[Summary]:
        unnamed = Text() if one.state == "dismissed" else look.marked("partial", "not named")
        cells = [
            look.text(one.episode, "bold"),
            self.product_cell(one.product),
            look.text(look.when(one.opened_at), look.DIM),
            look.text(f"{one.samples:,}"),
            look.text(one.state, look.BLUE),
            look.text(one.cause) if one.cause else unnamed,
        ]
        return Row(one.episode, one, cells)


def _compare(site: Site, chosen: Listed) -> Comparison:
    product, previous = chosen.version.product, None
    active = one.version if (one := site.state().active.get(product)) else None
    with suppress(NirwatchError):
        previous = versions.previous(site, product)
    beside = _facts(site, active) if active and active != chosen.version else []
    return Comparison(chosen, _facts(site, chosen.version), active, beside, previous)


def _facts(site: Site, version: Version) -> list[Fact]:
    """What decides comes first, since a small terminal shows only a few lines."""
    about = describe.as_json(site, version.id)
    passed, count = sum(gate["passed"] for gate in about["gates"]), len(about["gates"])
    errors = [
        f"{name} {p['expected_error']:.3g}" if p["usable"] else f"{name} not usable"
        for name, p in about["properties"].items()
    ]
    gates = [(f"{look.MARKS['good' if passed == count else 'bad']} Gates", f"{passed} of {count} passed")]
    error = ("Expected error", ", ".join(errors + ["provisional"] * about["provisional"]))
    marks = {"Gate FAILED": look.MARKS["bad"], "Gate passed": look.MARKS["good"]}
    facts = describe.facts(about)[1:]
    findings = [
        (f"{mark} {kind}", text) for kind, mark in marks.items() for label, text in facts if label == kind
    ]
    return [*gates * bool(count), error, *findings, *(fact for fact in facts if fact[0] not in marks)]
