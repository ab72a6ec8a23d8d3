"""What each plot shows. A point's shape says as much as its colour."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from monitor.settings import Property
from monitor.spectrum import Array, Axis
from monitor.tui import look
from monitor.tui.plot import Figure, Series
from monitor.workflows import overview, wording
from monitor.workflows.chart import Point
from monitor.workflows.explain import Explained
from monitor.workflows.overview import Tone
from storage.queries.results import Scored
from storage.records import Check, Prediction

MARKERS: dict[Tone, str] = {"good": "●", "partial": "!", "out": "◆", "bad": "×", "stale": "○"}
LINEAR = 4  # limits, beyond which distances are drawn on logarithmic axes
FLOOR = 1e-2  # of a limit: nearer than this is all the same


def trend(results: Sequence[Scored], name: str, limits: Property, live: bool) -> Figure:
    found = _predictions(results, name)
    points: list[tuple[float, float, Tone]] = [
        (n, overview.value(p), _tone(one, p, live)) for n, (one, p) in enumerate(found)
    ]
    levels = [(limit, look.PINK) for limit in (limits.low, limits.high) if limit is not None]
    # A wild number that nobody may use must not flatten the others.
    if sound := [y for _, y, tone in points if tone != "bad"]:
        low, high = min(sound + [y for y, _ in levels]), max(sound + [y for y, _ in levels])
        reach = max(high - low, 20 * found[-1][1].expected_error)
        points = [(x, min(max(y, low - reach), high + reach), tone) for x, y, tone in points]
    return Figure(
        _titled(name, limits.unit),
        _scattered(points),
        levels,
        key=_key(
            ("╌ spec", look.PINK) if levels else None,
            ("× not usable", look.RED) if len(sound) < len(points) else None,
        ),
        empty="No results yet.",
        times=[one.result.measured_at for one, _ in found],
    )


def distances(results: Sequence[Scored], name: str) -> Figure:
    """As multiples of their limits, which differ between domains and versions."""
    found = _predictions(results, name)
    ratios = np.array([(p.t2 / p.t2_limit, p.q / p.q_limit) for _, p in found]).reshape(-1, 2)
    far = bool((ratios > LINEAR).any())
    limit, ends = (0, [-1, 0.3]) if far else (1, [0, 1.25])
    places = (np.log10(np.maximum(ratios, FLOOR)) if far else ratios).tolist()
    points: list[tuple[float, float, Tone]] = [
        (t2, q, "good" if one.result.status in ("ok", "warning") else "bad")
        for (one, _), (t2, q) in zip(found, places, strict=True)
    ]
    newest = [Series([x], [y], f"bold {look.INK}", "◉") for x, y, _ in points[-1:]]
    return Figure(
        _titled("Q ↑ against T² →", "× limit"),
        [Series(ends, ends, "", " "), *_scattered(points), *newest] if points else [],
        [(limit, look.AMBER)],
        [(limit, look.AMBER)],
        _key(("╌ limit", look.AMBER), ("× flagged", look.RED), ("◉ newest", look.INK)),
        "No results yet.",
        logarithmic=far,
    )


def differences(points: Sequence[Point], name: str) -> Figure:
    reach = 2 * points[-1].expected_error if points else 0
    return Figure(
        _titled("Lab minus NIR", name),
        _scattered([(n, p.difference, "bad" if p.signal else "good") for n, p in enumerate(points)]),
        [(0, look.RULE), (reach, look.AMBER), (-reach, look.AMBER)],
        key=_key(("╌ 2 × expected error", look.AMBER), ("× signal", look.RED)),
        empty="No usable result has a reference value yet.",
        times=[point.measured_at for point in points],
    )


def check_samples(checks: Sequence[Check]) -> Figure:
    return Figure(
        _titled("Check samples", "shift"),
        _scattered([(n, c.shift, "bad" if c.shift > 1 else "good") for n, c in enumerate(checks)]),
        [(0, look.RULE), (1, look.AMBER)],
        key=_key(("╌ limit", look.AMBER), ("× failed", look.RED)),
        empty="None has been scanned; files.checks in the settings names them.",
        times=[check.measured_at for check in checks],
    )


def spectrum(explained: Explained, lowest: Array, highest: Array) -> Figure:
    axis = explained.axis
    return Figure(
        _titled("Spectrum", axis.unit),
        [
            _curve(axis, lowest, look.FAINT),
            _curve(axis, highest, look.FAINT),
            _curve(axis, explained.spectrum, look.BLUE),
        ],
        key=_key(("⠒⠒ calibration's range", look.FAINT)),
    )


def contributions(explained: Explained) -> Figure:
    """Of Q or T², whichever is higher for its limit."""
    both = [each for each in (explained.explanation.q, explained.explanation.t2) if each]
    if not both:
        return Figure(_titled("Wavelengths behind a flag"), empty="A bad scan has none.")
    worst = max(both, key=lambda each: each.value / each.limit)
    colour = look.RED if worst.value > worst.limit else look.DIM
    shares = 100 * worst.parts / (worst.value or 1)
    return Figure(
        _titled(f"Share of {worst.name}", f"%, by {explained.axis.unit}"),
        [Series(worst.x.tolist(), shares.tolist(), colour)],
    )


def _predictions(results: Sequence[Scored], name: str) -> list[tuple[Scored, Prediction]]:
    """Oldest first."""
    return [
        (one, p) for one in results[::-1] if not one.amended for p in one.predictions if p.property == name
    ]


def _tone(one: Scored, prediction: Prediction, live: bool) -> Tone:
    if not wording.is_usable(one, prediction):
        return "bad"
    return "out" if prediction.specification == "out" else "good" if live else "stale"


def _scattered(points: Sequence[tuple[float, float, Tone]]) -> list[Series]:
    """The worse is drawn over the better."""
    return [
        Series(
            [p[0] for p in points if p[2] == tone],
            [p[1] for p in points if p[2] == tone],
            colour,
            MARKERS[tone],
        )
        for tone in ("stale", "good", "out", "bad")
        for colour in [look.COLOURS[tone]]
    ]


def _curve(axis: Axis, y: Array, colour: str) -> Series:
    return Series(axis.x.tolist(), y.tolist(), colour)


def _titled(name: str, unit: str = "") -> Text:
    return look.joined(look.cut(name, 24, "bold"), look.cut(unit, 16, look.DIM), by=" ")


def _key(*entries: tuple[str, str] | None) -> list[Text]:
    return [look.text(*entry) for entry in entries if entry]
