"""JCAMP-DX: McDonald and Wilks, Applied Spectroscopy 42 (1988) 151."""

import math
import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines
from monitor.formats.binary import even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Array, Spectrum

Block = dict[str, str]
Starts = dict[int, str]  # the x that opens each line, by the number of its point

_LABEL = re.compile(r"\n[ \t]*##([^=\n]*)=?")
_COMMENT = re.compile(r"\$\$.*|##[ \t]*=.*")
_OTHER_TYPE = re.compile("raman|nmr|mass|interferogram|chromatogram", re.IGNORECASE)
_AMOUNT = r" *\d+,\d+(?= *(?:[,)]|$))|[^,)\n]*"  # a unit is never a bare number, so 12,5 has a decimal comma
_CONCENTRATION = re.compile(rf"(?:^[ (]*|\) *\()<?([^,<>\n]{{1,80}})>?,({_AMOUNT})", re.MULTILINE)
_FORM = re.compile(r"(\([^()\n]*(?:\([^()\n]*\))?\)|.*)")  # such as (XY..XY) or (X++(Y..Y))

_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_PLAIN_TOKEN = re.compile(rf"{_PLAIN}(?:[Ee][-+]?\d+)?|[^\s,;]", re.ASCII)
_PACKED_TOKEN = re.compile(rf"[@%A-Za-s]\d*\.?\d*|{_PLAIN}(?:[Ee][-+]\d\d+)?|[^\s,;]", re.ASCII)
_PACKED = re.compile("[@%A-DF-Za-df-s]")
# A letter stands for a value's sign and first digit, and says what kind of value it is.
SQZ, DIF, DUP = "value", "difference", "repeat"
_LETTERS = {
    letter: (kind, f"{sign}{digit}")
    for kind, sign, letters, first in [
        (SQZ, "", "@ABCDEFGHI", 0),
        (SQZ, "-", "abcdefghi", 1),
        (DIF, "", "%JKLMNOPQR", 0),
        (DIF, "-", "jklmnopqr", 1),
        (DUP, "", "STUVWXYZs", 1),
    ]
    for digit, letter in enumerate(letters, first)
}


def read(text: str, settled: bool) -> Reading:
    spectra: list[Spectrum] = []
    refusals, stated, found, total = [], 0, 0, 0
    for block in _blocks(text):
        if "blocks" in block and block["blocks"].isdecimal():
            stated = int(block["blocks"][:9])
            continue
        found += 1
        if not block.keys() & {"xydata", "xypoints"}:
            continue  # a structure or a table of peaks
        try:
            unit, signal = labels.stated(block.get("xunits", ""), block.get("yunits", ""))
            if other := _OTHER_TYPE.search(block.get("datatype", "")):
                raise labels.refusal(f"{other[0].lower()} data")
        except UnreadableError as refusal:
            refusals.append(refusal)
            continue
        try:
            x, y = _points(block)
        except ValueError as error:
            raise damaged(f"in block {found}, {error}") from None
        total += len(y)
        limits.at_most(total, limits.VALUES, "values")
        spectra.append(
            Spectrum(
                x,
                y,
                unit,
                signal,
                measured_at=_time(block),
                name=block.get("title", "").partition("\n")[0] or None,
                instrument=block.get("spectrometerdatasystem", "").partition("\n")[0] or None,
                columns=_concentrations(block),
                percent=labels.is_percent(block.get("yunits", "")),
            )
        )
    if not spectra:
        raise refusals[0] if refusals else labels.refusal("no XYDATA or XYPOINTS block, but other data")
    # Writers get the count of blocks wrong, so it is only a reason to wait for more.
    whole = found >= stated
    return Reading(spectra if whole or settled else [], "JCAMP-DX", whole)


def _blocks(text: str) -> Iterator[Block]:
    limits.at_most(text.count("##"), 10 * limits.ROWS, "labels")
    parts = _LABEL.split("\n" + _COMMENT.sub("", text))
    block: Block = {}
    for label, value in zip(map(cells.key, parts[1::2]), parts[2::2], strict=True):
        if label == "end" or (label == "title" and "blocks" in block):
            if block:
                yield block
            block = {}
        elif label in ("title", "xydata", "xypoints") and block.keys() & {"xydata", "xypoints"}:
            raise damaged("a block begins before the last has reached its ##END=")
        if label != "end":
            block[label] = value.strip()
    if block:
        raise damaged("it stops before its ##END=")


def _points(block: Block) -> tuple[Array, Array]:
    def number(label: str, default: str = "") -> float:
        value = lines.value_of(block.get(label) or default)
        if value is None or math.isnan(value):
            raise ValueError(f"##{label.upper()}= is missing or not a number")
        return value

    count = int(number("npoints"))
    limits.check_size(count)
    _, form, table = _FORM.split(block.get("xydata") or block.get("xypoints", ""), maxsplit=1)
    limits.at_most(len(table), 100 * limits.POINTS, "characters in a block")
    if "++" in form:
        x, (y, starts) = even_axis(number("firstx"), number("lastx"), count), _ordinates(table, count)
        if len(y) == count:
            x = _checked(x, starts)
    else:
        pairs = _plain(table.replace(";", " ").replace(",", " ").split())
        x, y = pairs[0::2] * number("xfactor", "1"), pairs[1::2]
    if not len(x) == len(y) == count:
        raise ValueError(f"{count} points are stated and {len(y)} are present")
    if not lines.is_ordered(x):
        raise ValueError("the axis does not run one way")
    return x, y * number("yfactor", "1")


def _ordinates(table: str, count: int) -> tuple[Array, Starts]:
    # E is an exponent, and also a packed 5. Only one reading gives the stated count.
    if not _PACKED.search(table):
        # Under some regional settings, writers use decimal commas. Again the count tells.
        for text in [table] if "." in table else [table, table.replace(",", ".")]:
            tokens, starts = list[str](), Starts()
            for first, *values in filter(None, map(_PLAIN_TOKEN.findall, text.split("\n"))):
                starts[len(tokens)] = first
                tokens += values
            if len(tokens) == count and "E" not in tokens and "e" not in tokens:
                return _plain(tokens), starts
    return _unpacked(table, count)


def _checked(even: Array, starts: Starts) -> Array:
    """The lines' own x values show an axis that is not even. XFACTOR is often wrong, so is not used."""
    listed = lines.plain_numbers("\t".join(starts.values()), "\t")
    if len(listed) < 3 or listed[0] == listed[-1]:
        return even
    at, x = np.array(list(starts)), lines.as_array(listed)
    step = (x[-1] - x[0]) / (at[-1] - at[0])
    if x.min() > 0 and even.min() > 0 and step * (even[1] - even[0]) < 0:
        raise ValueError("the lines' x values run against ##FIRSTX= and ##LASTX=")
    every_point = np.array_equal(at, np.arange(len(even)))
    rounding = 10.0 ** min(int(Decimal(text).as_tuple().exponent) for text in starts.values())
    if np.abs(x[0] + step * at - x).max() <= max(rounding, abs(step) * (0.25 if every_point else 2)):
        return even
    if not every_point:
        raise ValueError("the lines' x values are not evenly spaced, as XYDATA's must be")
    return np.asarray(even[0] + (x - x[0]) * (even[1] - even[0]) / step)


def _plain(tokens: list[str]) -> Array:
    try:
        return lines.values(["nan" if token == "?" else token for token in tokens])
    except lines.BadCellError as error:
        raise ValueError(f"{cells.shown(tokens[error.index])} stands among the values") from None


def _unpacked(table: str, count: int) -> tuple[Array, Starts]:
    y, starts = list[float](), Starts()
    step: float | None = None  # the difference last added, if the last value came by one
    for first, *tokens in filter(None, map(_PACKED_TOKEN.findall, table.split("\n"))):
        repeated = step is not None  # the next line then opens with that value again, as a check
        starts[len(y) - repeated] = first
        for token in tokens:
            kind, lead = _LETTERS.get(token[0]) or (SQZ, token[0])
            try:
                value = math.nan if token == "?" else float(lead + token[1:])
            except ValueError:
                raise ValueError(f"{cells.shown(token)} stands among the values") from None
            if kind is SQZ:
                if not repeated:
                    y.append(value)
                elif not math.isclose(value, y[-1], abs_tol=1e-6) and len(y) < count:
                    raise ValueError(f"the check value after point {len(y)} is wrong")
                step = None
            elif not y or (kind is DUP and len(y) + value > count + 1):
                raise ValueError(f"{cells.shown(token)} does not fit the {count} points that are stated")
            elif kind is DIF:
                step = value
                y.append(y[-1] + step)
            else:
                for _ in range(int(value) - 1):
                    y.append(y[-1] + (step or 0))
            repeated = False
    return lines.as_array(y), starts


def _concentrations(block: Block) -> dict[str, str]:
    pairs = _CONCENTRATION.findall(block.get("concentrations", "").removeprefix("(NCU)"))
    return {name.strip(): value.strip() for name, value in pairs}


def _time(block: Block) -> datetime | None:
    day = block.get("longdate") or block.get("date", "")
    if ":" not in day:
        if short := re.fullmatch(r"(\d\d)/ ?(\d\d?)/ ?(\d\d?)", day):  # the standard's YY/MM/DD
            day = f"{19 if short[1] >= '70' else 20}{short[1]}/{short[2]}/{short[3]}"
        day = f"{day} {block.get('time', '')}"
    return cells.file_time(day)
