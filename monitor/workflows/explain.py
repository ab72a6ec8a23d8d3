"""Why a logged result got its status."""

from typing import NamedTuple

from monitor.chemometrics import explanation
from monitor.chemometrics.explanation import Explanation
from monitor.errors import NirwatchError
from monitor.spectrum import Array, Axis
from monitor.workflows import stored, versions
from monitor.workflows.site import Site
from storage.queries import results
from storage.queries.results import Filter, Scored


class Explained(NamedTuple):
    axis: Axis
    spectrum: Array  # on that axis
    explanation: Explanation


def find(site: Site, sample_id: str, result: int | None = None) -> Scored:
    """The latest with this id, unless one is named."""
    wanted = Filter(sample_id=sample_id, standing=True)
    found = results.latest(site.db, 1, wanted) if result is None else results.by_id(site.db, [result])
    if not found or found[0].result.sample_id != sample_id:
        raise NirwatchError(f"There is no such result of {sample_id}; see `nirwatch history`.")
    return found[0]


def explain(site: Site, one: Scored) -> Explained:
    """By the version that scored it."""
    model = site.model(versions.get(site, one.result.model).row)
    (spectrum,) = stored.on_axis(site.db, [one.result.spectrum], model.axis)
    return Explained(model.axis, spectrum, explanation.explain(model, spectrum))
