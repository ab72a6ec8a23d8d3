"""One installation: its settings, its database, its active models, and who is acting."""

import getpass
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from monitor import settings
from monitor.chemometrics import archive
from monitor.chemometrics.model import Model
from monitor.errors import NirwatchError, listing
from storage.database import Database
from storage.queries import events, versions
from storage.records import Alarm, Event, Row, Version

ITSELF = "nirwatch"  # who acts when no person does


class Active(NamedTuple):
    version: Version
    model: Model


@dataclass(frozen=True)
class State:
    """All that scoring needs from the log, as of one record."""

    seq: int = -1
    active: dict[str, Active] = field(default_factory=dict)  # by product
    alarms: list[Alarm] = field(default_factory=list)

    def products(self, configured: settings.Settings) -> list[str]:
        """Those with a model or a section in the settings."""
        return sorted({*self.active, *configured.products}) or [settings.DEFAULT_PRODUCT]


class Site:
    def __init__(
        self,
        config: Path,
        who: str | None = None,
        why: str | None = None,
        in_force: settings.Settings | None = None,  # not those in the file, while that is broken
    ) -> None:
        self.config = config
        self.settings = in_force or settings.load(config)
        self.db = Database(self.settings.database)
        self.who, self.why = who or _login(), why
        self._state = State()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def acting(self, who: str | None = None, why: str | None = None) -> Self:
        """The same site, with another name and reason on what it records."""
        other = copy(self)
        other.who, other.why = who or self.who, why or None
        return other

    def record(
        self,
        kind: str,
        text: str,
        rows: Iterable[Row] = (),
        product: str | None = None,
        sample_id: str | None = None,
    ) -> int:
        """Add a record, with an event that tells it in words."""
        return self.append(kind, [Event(text, product, sample_id), *rows])

    def append(self, kind: str, rows: Iterable[Row]) -> int:
        return self.db.append(kind, rows, self.who, self.why)

    def state(self) -> State:
        if (seq := events.last_seq(self.db)) != self._state.seq:
            with self.db.snapshot():
                active = {name: Active(v, self.model(v)) for name, v in versions.active(self.db).items()}
                state = State(seq, active, [alarm for alarm, _ in events.open_alarms(self.db)])
            if self.db.is_changing:  # what it saw may yet be rolled back
                return state
            self._state = state
        return self._state

    def model(self, version: Version) -> Model:
        loaded = {active.version.model: active.model for active in self._state.active.values()}
        return loaded.get(version.model) or archive.unpack(versions.read_blob(self.db, version.model), Model)

    def active(self, product: str | None = None) -> Active:
        name = self.product(product)
        if (active := self.state().active.get(name)) is None:
            raise NirwatchError(no_model(name))
        return active

    def products(self) -> list[str]:
        return self.state().products(self.settings)

    def product(self, name: str | None = None) -> str:
        """The product that a person means. With only one, it need not be named."""
        known = self.products()
        if name is None and len(known) > 1:
            raise NirwatchError(f"This site has the products {listing(known)}; name one with --product.")
        if name is not None and name.lower() not in known:
            raise NirwatchError(f"There is no product {name}; this site has {listing(known)}.")
        return (name or known[0]).lower()


def no_model(product: str) -> str:
    whose, option = (
        ("", "") if product == settings.DEFAULT_PRODUCT else (f" for {product}", f" --product {product}")
    )
    return f"There is no model{whose} yet; run `nirwatch calibrate TABLE --property NAME{option}`."


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
