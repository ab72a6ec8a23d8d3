"""Results as rows of a table, and as numbers."""

from collections.abc import Collection, Sequence

from rich.text import Text

from monitor.settings import Settings
from monitor.tui import look
from monitor.tui.table import PRODUCT, SAMPLE, Column, Row
from monitor.workflows import overview, verdicts, wording
from storage.queries.results import Scored
from storage.records import Prediction

REASONS = {verdicts.FAILED_CHECK: "check failed", verdicts.DISAGREE: "repack"}


def rows(
    settings: Settings, results: Sequence[Scored], first: str | None = None, superseded: Collection[int] = ()
) -> tuple[list[Column], list[Row[Scored]]]:
    """The property `first` keeps its column longest. Products that differ share columns, and name them."""
    kinds = list(
        dict.fromkeys(tuple(p.property for p in one.predictions) for one in results if one.predictions)
    )
    mixed = len(kinds) > 1
    longest: tuple[str, ...] = max(kinds, key=len, default=())
    names = sorted(longest, key=lambda name: name != first)
    several = len({one.result.product for one in results}) > 1
    columns = [
        Column("Time"),
        SAMPLE,
        PRODUCT._replace(need=2),
        *(Column("" if mixed else name, need=3 if n else 0, right=not mixed) for n, name in enumerate(names)),
        Column("Status", least=14),
        Column("Model", need=4),
        Column("What to do", need=5),
    ]

    def row(one: Scored) -> Row[Scored]:
        result, earlier = one.result, one.result.id in superseded
        numbers = [
            _cell(settings, one, p, mixed, earlier)
            for p in sorted(one.predictions, key=lambda p: p.property != first)
        ]
        cells = [
            look.text(look.when(result.measured_at), look.DIM),
            look.text(sample(one)),
            look.text(result.product if several else "", look.DIM),
            *numbers,
            *[Text()] * (len(names) - len(numbers)),
            status(one, earlier),
            look.text(result.model, look.DIM),
            look.text(
                overview.of(one, earlier).instruction if earlier else wording.instruction(one), look.DIM
            ),
        ]
        return Row(result.id, one, cells)

    return columns, list(map(row, results))


def sample(one: Scored) -> str:
    scans = one.result.scans
    return f"{one.result.sample_id} ×{scans}" if scans > 1 else one.result.sample_id


def status(one: Scored, superseded: bool = False) -> Text:
    result, tone = one.result, overview.of(one, superseded).tone
    word = REASONS.get(result.reason or "") or result.sample_status.replace("_", " ")
    if one.amended or one.withdrawn:
        word = "amended" if one.amended else "withdrawn"
    elif tone == "bad" and word in ("ok", "warning"):
        word = "not usable"
    elif tone != "bad":
        word = {"out": "out of spec", "partial": "in part", "stale": "replicate"}.get(tone, word)
        word = word if not result.provisional else "provisional" if word == "ok" else f"{word}, prov."
    return look.marked(tone, word)


def digits(settings: Settings, one: Scored, prediction: Prediction) -> str:
    return f"{overview.value(prediction):z.{wording.decimals(settings, one.result.product, prediction)}f}"


def number(
    settings: Settings, one: Scored, prediction: Prediction, doubted: bool, brief: bool = False
) -> Text:
    """With its interval and unit, unless `brief`. One that is not usable stands in brackets."""
    whole = wording.number(settings, one.result.product, prediction, mean=True)
    words = digits(settings, one, prediction) if brief else whole
    if doubted or not wording.is_usable(one, prediction):
        return look.text(f"({words})", look.DIM)
    return look.marked("out", words) if prediction.specification == "out" else look.text(words)


def _cell(settings: Settings, one: Scored, prediction: Prediction, named: bool, doubted: bool) -> Text:
    value = number(settings, one, prediction, doubted, brief=True)
    if named:
        return look.joined(look.cut(prediction.property, 8, look.DIM), value, by=" ")
    return value if value.plain.endswith(")") else Text.assemble(value, " ")
