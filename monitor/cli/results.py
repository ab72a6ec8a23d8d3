"""Results, as `score`, `run` and `history` print them."""

from collections.abc import Iterable, Sequence

from monitor.cli import output
from monitor.settings import DEFAULT_PRODUCT, Settings
from monitor.workflows import wording
from storage import clock
from storage.queries.results import Scored


def show(settings: Settings, form: str | None, results: Iterable[Scored], logged: bool = True) -> None:
    if form is None:
        _table(settings, list(results), logged)
        return
    rows = map(wording.as_json, results) if logged else ({**wording.as_json(r), "id": None} for r in results)
    flat = (line for row in rows for line in wording.flattened(row))
    output.export(form, flat if form == "csv" else rows, wording.RESULT_COLUMNS)


def _table(settings: Settings, results: Sequence[Scored], logged: bool) -> None:
    names = list(dict.fromkeys(p.property for one in results for p in one.predictions))
    rows = []
    for one in results:
        result = one.result
        numbers = {p.property: wording.qualified(settings, one, p) for p in one.predictions}
        rows.append(
            [
                result.id if logged else None,
                clock.local(result.measured_at) if logged else None,
                result.sample_id if result.replicate is None else f"{result.sample_id} ({result.replicate})",
                None if result.product == DEFAULT_PRODUCT else result.product,
                *map(numbers.get, names),
                result.status,
                f"{result.model} provisional" if result.provisional else result.model,
                wording.instruction(one),
            ]
        )
    headers = ["result", "measured", "sample", "product", *names, "status", "model", "what to do"]
    output.table(headers, rows, "No results.")
