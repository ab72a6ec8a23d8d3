"""An alarm has a key. It is raised once and cleared once, and may be acknowledged in between."""

from monitor.errors import NirwatchError
from monitor.workflows.site import Site
from storage.queries import events
from storage.records import Alarm


def raise_(site: Site, key: str, text: str, product: str | None = None) -> None:
    if events.open_alarm(site.db, key):
        return
    with site.db.writing():
        if not events.open_alarm(site.db, key):
            site.record("alarm", text, [Alarm(key, "raised", text, product)], product)


def clear(site: Site, key: str, text: str) -> None:
    if not events.open_alarm(site.db, key):
        return
    with site.db.writing():
        if alarm := events.open_alarm(site.db, key):
            site.record("alarm cleared", text, [alarm._replace(state="cleared", text=text)], alarm.product)


def acknowledge(site: Site, key: str) -> None:
    """It stays open until its cause has gone, unless it is a notice, which only had to be seen."""
    with site.db.writing():
        if (alarm := events.open_alarm(site.db, key)) is None:
            raise NirwatchError(f"No alarm {key} is open; `nirwatch status` lists those that are.")
        if alarm.state == "raised":
            seen = alarm._replace(state="cleared" if key.startswith("notice:") else "acknowledged")
            site.record("acknowledged", f"Acknowledged: {alarm.text}", [seen], alarm.product)
