"""Files from the instrument into the log, each spectrum once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import numpy as np

from monitor.errors import NirwatchError, NotASampleError
from monitor.formats import Resume
from monitor.spectrum import Array
from monitor.workflows import alarms, scans, scoring, stored
from monitor.workflows.scans import File, Scan
from monitor.workflows.site import Site
from storage import clock
from storage.queries import results, spectra
from storage.queries.results import Scored
from storage.records import Event, Refusal, Result, Row, Spectrum

# This many bad scans in a row is the instrument, not the operator.
BAD_RUN = 3

Outcome = Literal["done", "waiting", "refused"]


@dataclass(slots=True)
class Batch:
    """Files that have been read, but not yet scored."""

    scans: list[Scan] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    ends: tuple[float, ...] = ()  # where a whole text file may end

    def __len__(self) -> int:
        return len(self.scans) + len(self.refusals)

    def add(self, site: Site, file: File) -> tuple[Outcome, Resume | None]:
        """A file that is `waiting` must be added again once it has changed or settled."""
        try:
            contents = scans.read(site.settings, file, self.ends)
        except Exception as error:
            if not file.settled:
                return "waiting", file.resume
            if isinstance(error, NotASampleError):
                return "done", None
            self.refusals.append(scans.refusal(file, reason_for(error)))
            return "refused", None
        self.scans += contents.scans
        self.refusals += contents.refusals
        return "done" if contents.whole or file.settled else "waiting", contents.resume


@dataclass(slots=True)
class Logged:
    results: list[Scored] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)  # those that were on record already included
    points: Array | None = None  # of the last spectrum that gave a result


def reason_for(error: Exception) -> str:
    """A fault of ours that one file brings out must cost only that file."""
    if isinstance(error, NirwatchError):
        return str(error)
    return f"nirwatch failed on it ({error!r}), so it is set aside; export it in another format"


def ends(site: Site, x: Array | None) -> tuple[float, ...]:
    """Where a whole text file may end: at the last of `x`, the previous file's points, or of a model's."""
    known = [float(model.axis.x[n]) for _, model in site.state().active.values() for n in (0, -1)]
    if x is None:
        return tuple(known)
    # The instrument writes on past an end that lies inside its range.
    low, high = sorted((float(x[0]), float(x[-1])))
    return (float(x[-1]), *(end for end in known if not low < end < high))


def log(site: Site, batch: Batch) -> Logged:
    """Scoring is inside the transaction, so that no result comes from a model that has been withdrawn."""
    logged = Logged([], list(batch.refusals))
    with site.db.writing():
        new = _new(site, batch.scans)
        _void_unfinished(site, new)
        # A check sample decides whether what is measured after it can be used.
        for is_check, run in groupby(new, lambda scan: scan.names.standard is not None):
            if is_check:
                from monitor.workflows import checks

                logged.refusals += [refusal for scan in run for refusal in checks.log(site, scan)]
            else:
                _log_results(site, list(run), logged)
        refuse(site, logged.refusals)
        _watch_bad_scans(site, logged.results)
    return logged


def refuse(site: Site, refusals: Sequence[Refusal]) -> None:
    """Put on record, once, that these gave no result."""
    with site.db.writing():
        if new := [one for one in dict.fromkeys(refusals) if not results.is_refused(site.db, one)]:
            site.append("refused", [*new, *(Event(f"{one.source}: {one.reason}") for one in new)])


def _new(site: Site, found: list[Scan]) -> list[Scan]:
    """Those that are not in the log, in order of measurement."""
    seen, new = spectra.known(site.db, [scan.identity for scan in found]), []
    for scan in sorted(found, key=lambda scan: scan.measured_at):
        if scan.identity not in seen:
            seen.add(scan.identity)
            new.append(scan)
    if (latest := results.last_measured(site.db) or "") > clock.now():
        # The clock has stepped back. What is measured now still comes after what was measured before.
        for scan in new:
            if scan.measured_at > clock.now(minutes=-1):
                scan.measured_at = latest
    return new


def _void_unfinished(site: Site, new: list[Scan]) -> None:
    """A writer may stall for so long that part of a spectrum passes for all of it. The rest shows that up."""
    first = {(scan.source, scan.names.sample_id): scan for scan in reversed(new) if scan.was_read}
    for (source, sample_id), scan in first.items():
        if earlier := results.last_from(site.db, source, sample_id):
            part, whole = stored.load(site.db, [earlier.spectrum])[0].y, scan.spectrum.y
            # Its last number may have been cut. A flat line, as from a dead lamp, shows nothing either way.
            if np.array_equal(part[:-1], whole[: len(part) - 1]) and np.ptp(part[:-1]):
                from monitor.workflows.amend import amend

                amend(site.acting(why=f"{source} was still being written"), [earlier.id])


def _log_results(site: Site, found: list[Scan], logged: Logged) -> None:
    first = site.db.next_id(Result), site.db.next_id(Spectrum)
    judged = scoring.judge(site, site.state(), found, first)
    logged.results += judged.results
    logged.refusals += judged.refusals
    if judged.results:
        logged.points = judged.scans[-1].spectrum.x
        rows: list[Row] = [*stored.rows(site.db, first[1], [(s.identity, s.spectrum) for s in judged.scans])]
        for one in judged.results:
            rows += (one.result, *one.predictions)
        site.append("results", rows)


def _watch_bad_scans(site: Site, batch: list[Scored]) -> None:
    current = [one.result for one in batch if not one.result.late]
    if not current:
        return
    if current[-1].status != "bad_scan":
        if any(alarm.key == "bad scans" for alarm in site.state().alarms):
            alarms.clear(site, "bad scans", "Scans are sound again.")
    elif [one.result.status for one in results.latest(site.db, BAD_RUN)] == ["bad_scan"] * BAD_RUN:
        text = f"{BAD_RUN} bad scans in a row ({current[-1].reason}); check the instrument."
        alarms.raise_(site, "bad scans", text)
