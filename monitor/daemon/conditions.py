"""What is an alarm although nothing has failed yet."""

import shutil

from monitor.daemon.health import Health
from monitor.workflows.site import Site
from storage import clock
from storage.queries import results
from storage.records import Spectrum


def watch_disk(site: Site, health: Health, low: int) -> None:
    folder = site.db.path.parent
    if (free := shutil.disk_usage(folder).free) < low:
        health.raise_("disk", f"The disk of {folder} has only {free / 2**20:,.0f} MB left; free some space.")
    elif free > 1.2 * low:  # a margin, or it would come and go with every temporary file
        health.clear("disk", "The disk has room again.")


def watch_clock(site: Site, health: Health) -> None:
    """No spectrum is stamped with a time to come, so the clock has stepped back if one has such a time."""
    latest = results.last_measured(site.db) or ""
    if latest > clock.now(minutes=1):
        text = (
            f"The clock has stepped back; until it reaches {clock.local(latest)}, new spectra get that time."
        )
        health.raise_("clock", text)
    else:
        health.clear("clock", "The clock has caught up with the log.")


def watch_silence(site: Site, health: Health, started_at: str) -> None:
    """It goes by when a spectrum was logged, since the instrument's clock may be wrong."""
    if (minutes := site.settings.alarms.silence_minutes) is None:
        health.clear("silence", "Silence is no longer watched for.")
        return
    last = site.db.stamped(Spectrum, newest=1)
    since = last[0].record.at if last else started_at
    if clock.seconds_between(since, clock.now()) > 60 * minutes:
        text = f"No spectrum has arrived since {clock.local(since)}; check the instrument and its export."
        health.raise_("silence", text)
    elif last:
        health.clear("silence", "Spectra are arriving again.")
