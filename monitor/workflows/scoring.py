"""The second half of the one path from bytes to result. It writes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from monitor.chemometrics.model import Scores
from monitor.errors import MismatchError, NirwatchError
from monitor.formats.conform import conform
from monitor.spectrum import Array, Axis
from monitor.workflows import naming, scans, verdicts
from monitor.workflows.scans import Scan
from monitor.workflows.site import Active, Site, State, no_model
from storage import clock
from storage.queries.results import Scored
from storage.records import Prediction, Refusal, Result


class Judged(NamedTuple):
    scans: list[Scan]  # those that gave a result
    results: list[Scored]
    refusals: list[Refusal]


def score_files(site: Site, paths: Sequence[Path], product: str | None = None) -> Judged:
    """As the daemon would score them, but nothing is logged."""
    if not (state := site.state()).active:
        raise NirwatchError(no_model(site.products()[0]))
    found, refusals = [], []
    for path in paths:
        file = scans.File(path.as_posix(), b"", 0)
        try:
            file = scans.open_file(path)
            contents = scans.read(site.settings, file)
        except NirwatchError as error:
            refusals.append(scans.refusal(file, error))
        else:
            found += contents.scans
            refusals += contents.refusals
    judged = judge(site, state, found, product=product and site.product(product))
    return judged._replace(refusals=refusals + judged.refusals)


def judge(
    site: Site,
    state: State,
    found: Sequence[Scan],
    first: tuple[int, int] | None = None,
    product: str | None = None,
) -> Judged:
    """`first` is the next result's id and the next spectrum's, for results that will join the log."""
    by_product: dict[str, list[Scan]] = defaultdict(list)
    known, refusals = state.products(site.settings), []
    for scan in found:
        try:
            by_product[product or naming.product_of(site.settings, known, scan.names.product)].append(scan)
        except NirwatchError as error:
            refusals.append(scan.refusal(error))
    scored: dict[Scan, tuple[Active, _Row]] = {}
    for name, group in by_product.items():
        if active := state.active.get(name):
            group, spectra = conformed(group, active.model.axis, refusals)
            rows = _rows(active.model.score(spectra)) if group else []
            scored |= {scan: (active, row) for scan, row in zip(group, rows, strict=True)}
        else:
            refusals += [scan.refusal(no_model(name)) for scan in group]
    kept, (result, spectrum) = [scan for scan in found if scan in scored], first or (1, 1)
    oldest = clock.now(days=-site.settings.lab.keep_days)
    results = [_result(s, *scored[s], result + n, spectrum + n, oldest) for n, s in enumerate(kept)]
    return Judged(
        kept, verdicts.settle(site, results, verdicts.holds(state), logged=first is not None), refusals
    )


def conformed(group: list[Scan], axis: Axis, refusals: list[Refusal]) -> tuple[list[Scan], Array]:
    """Those that fit the axis, and their spectra on it. Each of the others adds a refusal."""
    try:
        return group, conform([scan.spectrum for scan in group], axis)
    except MismatchError as error:
        if len(group) == 1:
            refusals.append(group[0].refusal(error))
            return [], np.empty((0, len(axis.x)))
    parts = [conformed([scan], axis, refusals) for scan in group]
    return [scan for fits, _ in parts for scan in fits], np.vstack([spectra for _, spectra in parts])


class _Row(NamedTuple):
    status: str
    fault: str | None
    domain: int
    usable: list[bool]
    numbers: list[list[float]]


def _rows(s: Scores) -> list[_Row]:
    numbers = np.stack([s.value, s.low, s.high, s.q, s.q_limit, s.t2, s.t2_limit], axis=2)
    return list(map(_Row, s.status, s.fault, s.domain.tolist(), s.usable.tolist(), numbers.tolist()))


def _result(scan: Scan, active: Active, row: _Row, number: int, spectrum: int, oldest: str) -> Scored:
    """As if it were a sample on its own."""
    domain = active.model.domains[row.domain]
    result = Result(
        id=number,
        sample=number,
        sample_id=scan.names.sample_id,
        product=active.version.product,
        measured_at=scan.measured_at,
        status=row.status,
        reason=row.fault,
        model=active.version.id,
        domain=domain.episode,
        provisional=domain.provisional and not row.fault,
        replicate=scan.names.replicate,
        scans=1,
        sample_status=row.status,
        late=scan.measured_at < oldest,
        spectrum=spectrum,
        source=scan.source,
        source_hash=scan.source_hash,
        name=scan.spectrum.name,
        instrument=scan.spectrum.instrument,
    )
    if row.fault:
        return Scored(result, [])
    parts = zip(domain.predictors.items(), row.usable, row.numbers, strict=True)
    predictions = [
        Prediction(number, name, value, low, high, usable, q, q_limit, t2, t2_limit, p.error, None, None)
        for (name, p), usable, (value, low, high, q, q_limit, t2, t2_limit) in parts
    ]
    return Scored(result, predictions)
