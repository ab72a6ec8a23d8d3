"""The lab's queue, as people work it."""

from typing import Literal, NamedTuple

from monitor.errors import NirwatchError
from monitor.workflows import wording
from monitor.workflows.outlook import Outlook
from monitor.workflows.site import Site
from storage import clock
from storage.queries import episodes, lab
from storage.records import Request


class Wanted(NamedTuple):
    request: Request
    why: str
    progress: str | None  # of its episode


def wanted(site: Site, product: str | None = None) -> list[Wanted]:
    """Most wanted first."""
    faults = episodes.dismissed(site.db)
    pending = [r for r in lab.pending(site.db, product) if r.episode not in faults or r.state == "sent"]
    products = {request.product for request in pending if request.episode}
    courses = {n: course for name in products for n, course in Outlook(site, name).courses.items() if n}
    progress = {number: course.progress for number, course in courses.items()}
    return [Wanted(r, wording.purpose(site.settings, r), progress.get(r.episode or 0)) for r in pending]


def find(site: Site, sample_id: str, product: str | None = None) -> Request:
    """The one that is not yet sent, if there is a choice."""
    found = [request for request in lab.pending(site.db, product) if request.sample_id == sample_id]
    if not found:
        raise NirwatchError(f"No request for {sample_id} is open; see `nirwatch queue`.")
    if len({request.product for request in found}) > 1:
        raise NirwatchError(f"{sample_id} is requested for several products; name one with --product.")
    return min(found, key=lambda request: request.state)


def mark(site: Site, sample: int, state: Literal["sent", "cancelled"]) -> None:
    """Cancelled means that the sample is gone: the next best takes its place."""
    with site.db.writing():
        if not (found := [request for request in lab.pending(site.db) if request.sample == sample]):
            raise NirwatchError("That request is no longer open; see `nirwatch queue`.")
        request = found[0]
        if request.state != state:
            step = request._replace(state=state, expires_at=clock.now(days=site.settings.lab.keep_days))
            text = (
                f"{request.sample_id} is sent to the lab."
                if state == "sent"
                else f"The request for {request.sample_id} is cancelled."
            )
            site.record(state, text, [step], request.product, request.sample_id)
