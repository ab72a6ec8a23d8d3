"""Keeping the lab's queue filled with the samples that are worth most, and with no more."""

from collections.abc import Sequence
from typing import Literal

from monitor.chemometrics import updating
from monitor.chemometrics.episodes import window
from monitor.workflows import stored, wording
from monitor.workflows.outlook import Course, Outlook
from monitor.workflows.site import Site
from storage import clock
from storage.queries import episodes, lab
from storage.queries.episodes import Lead
from storage.records import Event, Request

Purpose = Literal["update", "confirmation", "stray", "check"]

ROUTINE_PLACES = 2
# Requests that are not yet sent are ranked again once their episode has grown by this share.
GROWTH = 0.25


def refresh(site: Site, product: str) -> None:
    outlook, before = Outlook(site, product), lab.pending(site.db, product)
    queue = _Queue(outlook, before)
    for course in outlook.courses.values():
        queue.ask_for(course)
    queue.ask_routinely()
    with site.db.writing():
        # Otherwise someone has acted meanwhile, and a new step follows.
        if lab.pending(site.db, product) == before:
            _record(site, lab.pending(site.db, product, expired=True), before, queue.requests)


class _Queue:
    """The queue as it should be. What has been sent stays."""

    def __init__(self, outlook: Outlook, pending: list[Request]) -> None:
        self.outlook, self.db, self.product = outlook, outlook.site.db, outlook.version.product
        self.settings = outlook.site.settings
        self.inline = self.settings.product(self.product).inline
        self.requests = [request for request in pending if request.state == "sent"]
        self.open = [request for request in pending if request.state == "open"]
        self.recent = episodes.measured_before(
            self.db, self.product, clock.now(days=1), 2**62, window(self.settings.update.episode_size)
        )

    @property
    def room(self) -> int:
        return max(self.settings.lab.budget - len(self.requests), 0)

    @property
    def taken(self) -> set[str]:
        """No two requests share an id, lest their answers be mixed up. In-line, answers go by time."""
        return set() if self.inline else {request.sample_id for request in self.requests}

    def ask_for(self, course: Course) -> None:
        if course.story is None:
            return
        at_lab = [
            lead
            for lead in episodes.leads(self.db, [r.sample for r in self.requests])
            if lead.episode == course.episode
        ]
        unsent = [r for r in self.open if r.episode == course.episode and r.sample_id not in self.taken]
        places = min(course.wanted(len(at_lab) + len(unsent)) - len(at_lab), self.room)
        if places <= 0:
            return
        purpose: Purpose = "update" if course.domain is None else "confirmation"
        size = course.story.members
        if self.inline or any(size >= (1 + GROWTH) * request.members for request in unsent):
            unsent = []
        staying = [request._replace(purpose=purpose) for request in unsent[:places]]
        self.requests += staying
        if (places := places - len(staying)) and (candidates := self._available(course.kept)):
            chosen = at_lab + episodes.leads(self.db, [request.sample for request in staying])
            first = max((request.rank for request in staying), default=0) + 1
            for rank, lead in enumerate(self._best(course, candidates, chosen, places), first):
                self.requests.append(self._request(lead, purpose, course.episode, rank, size))

    def ask_routinely(self) -> None:
        """A check comes before a stray flag, and strays never fill both places."""
        waiting = [request for request in self.open if request.episode is None]
        leads = {
            lead.sample: lead
            for lead in self._available(episodes.leads(self.db, [r.sample for r in waiting]))
        }
        for request in waiting:
            lead = leads.get(request.sample)
            if lead and self._routine_room() and (request.purpose == "check" or lead.episode is None):
                self.requests.append(request)
        if (every := self.settings.lab.check_every) and self._routine_room():
            last = lab.last_routine(self.db, self.product, "check")
            due = episodes.every_nth_unflagged(self.db, self.product, last, every, self._routine_room())
            if due and self.inline:
                due = [lead for lead in self.recent if not lead.flagged]
            self.requests += [self._request(lead, "check") for lead in self._available(due)]
        if self._routine_room() and all(request.purpose != "stray" for request in self.requests):
            last = lab.last_routine(self.db, self.product, "stray")
            strays = [
                lead for lead in self.recent if lead.flagged and lead.episode is None and lead.sample > last
            ]
            self.requests += [self._request(lead, "stray") for lead in self._available(strays)[-1:]]

    def _routine_room(self) -> int:
        return max(
            min(ROUTINE_PLACES - sum(request.episode is None for request in self.requests), self.room), 0
        )

    def _available(self, leads: Sequence[Lead]) -> list[Lead]:
        """Those that can still be fetched."""
        if self.inline:  # only what is flowing now
            leads = [lead for lead in leads if self.recent and lead.sample == self.recent[-1].sample]
        now, taken, spent = clock.now(), self.taken, lab.spent(self.db, [lead.sample for lead in leads])
        spent |= {request.sample for request in self.requests}
        fit = (
            a for a in leads if a.sample not in spent and a.sample_id not in taken and self._expiry(a) > now
        )
        return list({lead.sample_id: lead for lead in fit}.values())

    def _best(self, course: Course, candidates: list[Lead], chosen: list[Lead], count: int) -> list[Lead]:
        if len(candidates) == 1:
            return candidates
        outlook = self.outlook
        lesson, others = outlook.lessons(course)
        spectra, pending = (
            stored.on_axis(self.db, [a.spectrum for a in part], outlook.model.axis)
            for part in (candidates, chosen)
        )
        rows = updating.rank(
            outlook.model, outlook.calibration, others, lesson, spectra, pending, count, outlook.options
        )
        return [candidates[row] for row in rows]

    def _expiry(self, lead: Lead) -> str:
        if self.inline:
            return clock.shifted(
                lead.measured_at, minutes=2 * self.settings.product(self.product).window_minutes
            )
        return clock.shifted(lead.measured_at, days=self.settings.lab.keep_days)

    def _request(
        self, lead: Lead, purpose: Purpose, episode: int | None = None, rank: int = 0, size: int = 0
    ) -> Request:
        return Request(
            lead.sample,
            lead.sample_id,
            self.product,
            "open",
            purpose,
            episode,
            rank,
            size,
            lead.measured_at,
            self._expiry(lead),
        )


def _record(site: Site, unclosed: list[Request], before: list[Request], after: list[Request]) -> None:
    had, has = ({request.sample for request in requests} for requests in (before, after))
    closed = [
        r._replace(state="replaced" if r.sample in had else "expired")
        for r in unclosed
        if r.sample not in has
    ]
    changed = [request for request in after if request not in before]
    news = [*closed, *(request for request in changed if request.sample not in had)]
    if closed or changed:
        events = [Event(_told(site, request), request.product, request.sample_id) for request in news]
        site.append("requests", [*closed, *changed, *events])


def _told(site: Site, request: Request) -> str:
    if request.state == "open":
        return f"{request.sample_id} is requested: {wording.purpose(site.settings, request)}."
    fate = "has expired" if request.state == "expired" else "is no longer needed"
    return f"The request for {request.sample_id} {fate}."
