"""What a model cannot know about a result: its sample, whether the instrument is sound, its specification."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from statistics import fmean

from monitor.chemometrics.model import STATUSES
from monitor.settings import Product
from monitor.workflows.site import Site, State
from storage import clock
from storage.queries import results
from storage.queries.results import Scored
from storage.records import Prediction, Result

FAILED_CHECK = "the check sample failed"
DISAGREE = "its replicates disagree"
FLAGGED_REPLICATE = "another of its replicates is flagged"
UNUSABLE_REPLICATE = "another of its replicates is not usable"

# Two honest results differ by more than 2.8 standard deviations one time in twenty.
REPEATABILITY = 2.8
# Scans further apart than this are not replicates, whatever their names: ticket numbers come round again.
REPLICATE_HOURS = 12


def holds(state: State) -> dict[str, str]:
    """By product, why its numbers cannot be used."""
    return {a.product: FAILED_CHECK for a in state.alarms if a.product and a.key.startswith("check:")}


def settle(site: Site, batch: Sequence[Scored], held: Mapping[str, str], logged: bool) -> list[Scored]:
    """`held` says why a product's numbers are unusable. If `logged`, a sample may have begun in the log."""
    windows: dict[tuple[str, str], int] = {}
    replicates: dict[tuple[str, str], list[Scored]] = {}
    products = {name: site.settings.product(name) for name in {one.result.product for one in batch}}
    settled = []
    for one in batch:
        result, product = one.result, products[one.result.product]
        if result.status == "bad_scan":
            settled.append(one)
            continue
        if product.inline:
            start, end = window(result.measured_at, product)
            if (key := (result.product, start)) not in windows:
                begun = logged and results.sample_between(site.db, result.product, start, end)
                windows[key] = begun or result.id
            one = Scored(result._replace(sample=windows[key]), one.predictions)
        elif result.replicate is not None:
            if (key := (result.product, result.sample_id)) not in replicates:
                replicates[key] = _logged_replicates(site, result) if logged else []
            earlier = replicates[key] if _continues(replicates[key], result) else []
            one = _with_mean(one, earlier)
            replicates[key] = [*earlier, one]
        if reason := held.get(result.product):
            one = unusable(one, reason)
        if product.properties:
            one = Scored(one.result, [_specified(prediction, product) for prediction in one.predictions])
        settled.append(one)
    return settled


def window(moment: str, product: Product) -> tuple[str, str]:
    """The start and end of the in-line sample at that moment."""
    length = 60 * product.window_minutes
    start = datetime.fromisoformat(moment).timestamp() // length * length
    return clock.stamp(datetime.fromtimestamp(start, UTC)), clock.stamp(
        datetime.fromtimestamp(start + length, UTC)
    )


def counted(scans: Sequence[Scored]) -> list[Scored]:
    """Of one sample's scans, those in its mean: a replicate that was scanned again gives way."""
    return list({one.result.replicate or one.result.id: one for one in scans}.values())


def _logged_replicates(site: Site, result: Result) -> list[Scored]:
    for other in results.named(site.db, result.sample_id, newest=50):
        if other.product == result.product and other.replicate is not None:
            return results.of_samples(site.db, [other.sample])[other.sample]
    return []


def _continues(earlier: list[Scored], result: Result) -> bool:
    """A replicate number that comes again begins a new sample, unless it is the repack that was asked for."""
    if not earlier:
        return False
    last = earlier[-1].result
    if abs(clock.seconds_between(last.measured_at, result.measured_at)) > 3600 * REPLICATE_HOURS:
        return False
    since_repack = takewhile(lambda one: one.result.reason != DISAGREE, reversed(earlier))
    return all(one.result.replicate != result.replicate for one in since_repack)


def _with_mean(one: Scored, earlier: list[Scored]) -> Scored:
    scans = counted([*earlier, one])
    status = max((scan.result.status for scan in scans), key=list(map(str, STATUSES)).index)
    sample = earlier[0].result.sample if earlier else one.result.sample
    predictions, agree = [], True
    for own in one.predictions:
        values = [p.value for scan in scans for p in scan.predictions if p.property == own.property]
        predictions.append(own._replace(mean=fmean(values)))
        agree &= not own.usable or max(values) - min(values) <= REPEATABILITY * own.expected_error
    joined = Scored(one.result._replace(sample=sample, scans=len(scans), sample_status=status), predictions)
    if status not in ("ok", "warning"):
        return unusable(joined, FLAGGED_REPLICATE) if any(p.usable for p in predictions) else joined
    if any(map(_spoils_mean, scans)):
        return unusable(joined, UNUSABLE_REPLICATE)
    return joined if agree else unusable(joined, DISAGREE)


def _spoils_mean(scan: Scored) -> bool:
    """Its model has been withdrawn since, or the instrument was known to be wrong."""
    return scan.withdrawn or scan.result.reason not in (None, DISAGREE, FLAGGED_REPLICATE, UNUSABLE_REPLICATE)


def unusable(one: Scored, reason: str) -> Scored:
    return Scored(one.result._replace(reason=reason), [p._replace(usable=False) for p in one.predictions])


def _specified(prediction: Prediction, product: Product) -> Prediction:
    limits = product.property(prediction.property)
    if not prediction.usable or (limits.low is None and limits.high is None):
        return prediction
    value = prediction.value if prediction.mean is None else prediction.mean
    out = (limits.low is not None and value < limits.low) or (limits.high is not None and value > limits.high)
    return prediction._replace(specification="out" if out else "in")
