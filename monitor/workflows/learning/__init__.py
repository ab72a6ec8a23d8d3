"""The one step that learns. It reads only the database, and is safe to repeat."""

from monitor.workflows import withdrawal
from monitor.workflows.learning import grouping, requesting, signals, updates
from monitor.workflows.site import ITSELF, Site


def learn(site: Site) -> None:
    """A failure leaves the other products, and every queue, served before it is raised."""
    site, failures = site.acting(ITSELF), list[Exception]()
    for product in site.state().active:
        for stage in (
            withdrawal.withdraw_spoilt,
            grouping.place_new_samples,
            signals.watch_chart,
            updates.make_those_due,
            requesting.refresh,
        ):
            try:
                stage(site, product)
            except Exception as failure:
                failures.append(failure)
    if failures:
        raise failures[0]
