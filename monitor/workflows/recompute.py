"""Scoring stored spectra again, with the versions that scored them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import isclose

from monitor.chemometrics.model import Model
from monitor.workflows import stored, versions
from monitor.workflows.site import Site
from storage.queries import results
from storage.queries.results import Scored

PAGE = 500  # results in memory at a time
# Sums are taken in another order in a batch of another size, or on another processor.
TOLERANCE = 1e-6
# Each number, and what its difference is measured against.
SCALES = {
    **dict.fromkeys(("value", "low", "high"), "expected_error"),
    **dict.fromkeys(("q", "q_limit"), "q_limit"),
    **dict.fromkeys(("t2", "t2_limit"), "t2_limit"),
}


def differences(site: Site, count: int, progress: Callable[[float], None] = lambda _: None) -> Iterator[str]:
    """A sentence for each of the first `count` results that does not come out as it was reported."""

    @lru_cache(maxsize=8)
    def model(number: int) -> Model:
        return site.model(versions.get(site, number).row)

    for first in range(1, count + 1, PAGE):
        by_version: dict[int, list[Scored]] = defaultdict(list)
        for one in results.by_id(site.db, range(first, min(first + PAGE, count + 1))):
            by_version[one.result.model].append(one)
        found = [
            pair for number, group in by_version.items() for pair in _compare(site, model(number), group)
        ]
        for result, difference in sorted((one.result, difference) for one, difference in found):
            yield f"Result {result.id} (sample {result.sample_id}, version {result.model}): {difference}."
        progress(first / count)


def _compare(site: Site, model: Model, group: list[Scored]) -> Iterator[tuple[Scored, str]]:
    scores = model.score(stored.on_axis(site.db, [one.result.spectrum for one in group], model.axis))
    numbers = {name: getattr(scores, name).tolist() for name in (*SCALES, "usable")}
    for row, (one, status) in enumerate(zip(group, scores.status, strict=True)):
        again = {
            name: {key: values[row][n] for key, values in numbers.items()}
            for n, name in enumerate(() if status == "bad_scan" else model.properties)
        }
        if difference := _difference(one, status, again):
            yield one, difference


def _difference(one: Scored, status: str, again: dict[str, dict[str, float]]) -> str | None:
    if status != one.result.status:
        return f"its status was reported as {one.result.status}, but comes out as {status}"
    if [prediction.property for prediction in one.predictions] != list(again):
        return "it does not have its model's properties"
    for prediction in one.predictions:
        name, now = prediction.property, again[prediction.property]
        for key, scale in SCALES.items():
            then = getattr(prediction, key)
            if not isclose(then, now[key], abs_tol=TOLERANCE * getattr(prediction, scale)):
                return f"{key} of {name} was reported as {then:.10g}, but comes out as {now[key]:.10g}"
        # Replicates and check samples can only take `usable` away.
        if prediction.usable and not now["usable"]:
            return f"{name} was reported as usable, but its model says that it is not"
    return None
