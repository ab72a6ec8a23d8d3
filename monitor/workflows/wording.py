"""A result as programs and people are given it. Every output takes its words from here."""

import math
from typing import Any

from monitor.settings import Settings
from monitor.workflows import verdicts
from storage.queries.results import Scored
from storage.records import Prediction, Request

KEEP = "Do not rely on it; keep the sample"
BY_STATUS = {"extrapolation": KEEP, "new_variance": KEEP, "bad_scan": "Scan again"}
BY_REASON = {
    verdicts.FAILED_CHECK: "Do not rely on it; the check sample failed",
    verdicts.DISAGREE: "Replicates disagree; repack and scan again",
}
MEANINGS = {
    "extrapolation": "Outside the range that the model knows.",
    "new_variance": "Something that the model has not seen.",
}
PURPOSES = {
    "update": "to learn new material",
    "confirmation": "to confirm the update",
    "stray": "flagged on its own",
    "check": "routine check",
}
RESULT_COLUMNS = (
    *("id", "sample_id", "product", "measured_at", "status", "model", "provisional", "property", "value"),
    *(
        "low",
        "high",
        "usable",
        "specification",
        "q",
        "q_limit",
        "t2",
        "t2_limit",
        "replicate",
        "scans",
        "mean",
    ),
    *("reason", "amended", "withdrawn", "source"),
)


def is_usable(one: Scored, prediction: Prediction) -> bool:
    """Now. `prediction.usable` is what was reported at the time."""
    return prediction.usable and not one.amended and not one.withdrawn


def instruction(one: Scored) -> str:
    result = one.result
    if one.amended:
        return "Do not use it; it was amended"
    if one.withdrawn:
        return "Do not rely on it; its model was withdrawn"
    if told := BY_REASON.get(result.reason or "") or BY_STATUS.get(result.sample_status):
        return told
    if unusable := [p.property for p in one.predictions if not p.usable]:
        return f"Use the result, but not {', '.join(unusable)}"
    return "Use the result"


def as_json(one: Scored) -> dict[str, Any]:
    """As it was reported, with `amended` and `withdrawn` for what has happened since."""
    result = one.result
    return {
        "sample_id": result.sample_id,
        "product": result.product,
        "status": result.status,
        "model": result.model,
        "provisional": result.provisional,
        "predictions": {
            p.property: {
                "value": p.value,
                "low": p.low,
                "high": p.high,
                "usable": p.usable,
                "q": p.q,
                "q_limit": p.q_limit,
                "t2": p.t2,
                "t2_limit": p.t2_limit,
                "mean": p.mean,
                "specification": p.specification,
            }
            for p in one.predictions
        },
        "id": result.id,
        "measured_at": result.measured_at,
        "reason": result.reason,
        "replicate": result.replicate,
        "scans": result.scans,
        "sample_status": result.sample_status,
        "amended": one.amended,
        "withdrawn": one.withdrawn,
        "source": result.source,
    }


def flattened(result: dict[str, Any]) -> list[dict[str, Any]]:
    """Its JSON as a row per property, for RESULT_COLUMNS. A bad scan has one row, without a number."""
    predictions = result["predictions"] or {None: {"usable": False}}
    return [{**result, "property": name, **numbers} for name, numbers in predictions.items()]


def decimals(settings: Settings, product: str, prediction: Prediction) -> int:
    """Unless set, enough to show the expected error to two figures."""
    chosen = settings.product(product).property(prediction.property).decimals
    return (
        min(max(1 - math.floor(math.log10(prediction.expected_error or 1)), 0), 12)
        if chosen is None
        else chosen
    )


def number(settings: Settings, product: str, prediction: Prediction, mean: bool = False) -> str:
    """`8.91 ± 0.23 %`. With `mean`, the mean of the replicates where there is one."""
    value = prediction.mean if mean and prediction.mean is not None else prediction.value
    places, unit = (
        decimals(settings, product, prediction),
        settings.product(product).property(prediction.property).unit,
    )
    return f"{value:z.{places}f} ± {(prediction.high - prediction.low) / 2:.{places}f} {unit}".rstrip()


def qualified(settings: Settings, one: Scored, prediction: Prediction) -> str:
    """The number with its verdicts. One that is not usable stands in brackets."""
    text = number(settings, one.result.product, prediction)
    if prediction.mean is not None and one.result.scans > 1:
        places = decimals(settings, one.result.product, prediction)
        text += f", mean of {one.result.scans}: {prediction.mean:z.{places}f}"
    if not is_usable(one, prediction):
        return f"({text})"
    return f"{text} OUT OF SPEC" if prediction.specification == "out" else text


def domain(episode: int) -> str:
    return f"episode {episode}" if episode else "the calibration"


def purpose(settings: Settings, request: Request) -> str:
    now = settings.product(request.product).inline and request.state == "open"
    return f"take a sample now, {PURPOSES[request.purpose]}" if now else PURPOSES[request.purpose]
