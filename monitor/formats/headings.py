"""Which columns of a text file are its axis and its spectra, by their headings."""

import re
from bisect import bisect
from functools import lru_cache
from typing import NamedTuple

from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import cells, labels, lines, preamble, table
from monitor.formats.preamble import Preamble
from monitor.spectrum import Signal, Unit

MOST_LOGGED = 20  # columns; more could be a spectrum for each time
_WORD = re.compile(r"(?<![(\[\w])[^\W\d]{3,}")


class Curve(NamedTuple):
    x_column: int
    y_column: int
    unit: Unit | None
    signal: Signal | None
    percent: bool
    name: str | None
    columns: tuple[tuple[str, str], ...]  # its cells in the rows of properties


@lru_cache(maxsize=8)
def layout(head: str, delimiter: str, numeric: tuple[bool, ...]) -> tuple[Preamble, tuple[Curve, ...]]:
    """`head` is the text above the points, and `numeric` says which columns hold numbers."""
    about = preamble.parse(head)
    used = [n for n, is_numeric in enumerate(numeric) if is_numeric]
    if len(used) < 2:
        raise UnreadableError("it has one column of numbers; export the wavelengths beside the values")
    head, properties = _without_properties(head, delimiter, used)
    titles, above = _titles(head, delimiter, used, len(numeric))
    axes = [n for n in used if labels.is_axis(titles[n]) and not labels.signal(titles[n])] or used[:1]
    if labels.is_time(titles[axes[0]]) and len(used) < MOST_LOGGED and not any(map(labels.signal, titles)):
        raise NotASampleError("it is a log of values against time, not a spectrum")
    others = [n for n in sorted(set(used) - set(axes)) if n > axes[0] or labels.signal(titles[n])]
    paired = len(others) == len(axes)
    chosen = _paired(others, titles, about) if paired else _among(others, titles, head)
    titles_differ = len({titles[n] for n in chosen}) > 1
    curves = []
    for n in chosen:
        x_column = axes[max(bisect(axes, n) - 1, 0)]
        label = titles[n] if _signal(titles[n], paired) else about.y_label
        unit = labels.unit(titles[x_column]) or labels.unit(about.x_label)
        name = above[x_column] if len(axes) > 1 else titles[n] if titles_differ else above[n]
        signal, percent = labels.signal(label), labels.is_percent(label)
        own = tuple((row[axes[0]], row[n]) for row in properties)
        curves.append(Curve(x_column, n, unit, signal, percent, name or None, own))
    return about, tuple(curves)


def _without_properties(head: str, delimiter: str, used: list[int]) -> tuple[str, list[list[str]]]:
    """Where samples lie side by side, rows such as `protein` may follow their names."""
    if len(used) < 3:
        return head, []
    rest, properties = [line for line in head.split("\n") if line.strip(lines.DELIMITERS)], list[list[str]]()
    while rest and len(row := [table.tidy(cell) for cell in lines.split(rest[-1], delimiter)]) > used[-1]:
        corner, others = row[used[0]], [row[n] for n in used[1:]]
        if not corner or labels.is_axis(corner) or table.id_column([corner]) is not None:
            return ("\n".join(rest), properties) if all(others) else (head, [])
        if not corner[0].isalpha() or any(labels.is_axis(cell) or labels.signal(cell) for cell in others):
            break
        properties.insert(0, row)
        del rest[-1]
    return head, []


def _signal(title: str, paired: bool) -> Signal | None:
    """Samples side by side may be called A, R and T."""
    return labels.signal(title) if paired or len(title) > 1 else None


def _paired(columns: list[int], titles: list[str], about: Preamble) -> list[int]:
    """Each axis has one column beside it."""
    if about.scan and not labels.signal(titles[columns[0]]):
        raise labels.refusal("a scan's single-beam intensity")
    for label in about.y_label, *(titles[n] for n in columns):
        if labels.is_raw(label):
            raise labels.refusal(cells.shown(label))
    return columns


def _among(columns: list[int], titles: list[str], head: str) -> list[int]:
    """Of several columns beside one axis, those that are spectra of samples."""
    columns = [n for n in columns if not labels.is_spread(titles[n])] or columns
    if stated := {n: signal for n in columns if (signal := _signal(titles[n], paired=False))}:
        silent = [titles[n] for n in columns if n not in stated]
        in_names = all(len(_WORD.findall(titles[n])) > 1 for n in stated)  # such as ABS resin
        if in_names and len(silent) > len(stated) and not any(map(labels.is_raw, silent)):
            raise UnreadableError(
                f"{cells.shown(titles[min(stated)])} could be the only spectrum, or a sample like "
                f"{cells.shown(silent[0])}; rename that column, or remove the others"
            )
        best = min(stated.values())  # one scan may be given in several signals: absorbance, if it is there
        return [n for n, signal in stated.items() if signal == best]
    if [titles[n] for n in columns] == list("DRSP"):  # Ocean: dark, reference, sample, processed
        return columns[-1:]
    named = all(titles[n] and not labels.is_raw(titles[n]) for n in columns)
    if not columns or (head.strip() and not named):
        raise UnreadableError(
            "no header says which of its columns is the spectrum; "
            "head that column absorbance, reflectance or transmittance"
        )
    return columns


def _titles(head: str, delimiter: str, used: list[int], width: int) -> tuple[list[str], list[str]]:
    """A title for each column, and the cell above that."""
    filled = [line for line in head.split("\n") if line.strip(lines.DELIMITERS)]
    above, last = (
        _cells(line.lstrip("#"), delimiter, used[-1] + 1, width) for line in ["", "", *filled][-2:]
    )
    if not (labels.is_axis(above[used[0]]) and any(map(labels.signal, above + last))):
        return last, above
    if any(lines.value_of(last[n]) is not None for n in used[:2]):
        raise UnreadableError(
            f"its first point, {cells.shown(filled[-1])}, is not all numbers; correct or remove that line"
        )
    return [f"{title} {unit}".strip() for title, unit in zip(above, last, strict=True)], [""] * width


def _cells(line: str, delimiter: str, needed: int, width: int) -> list[str]:
    """Titles have spaces of their own, and need not be separated as the numbers are."""
    splits = [re.split(between, line.strip()) for between in (r" - |[\t;,]", r" {2,}", r" (?![(\[%])")]
    for row in lines.split(line, delimiter), *splits:
        titles = [table.tidy(cell).strip('"') for cell in row]
        fits = len(titles) >= needed and not (delimiter == " " and len(titles) > width)
        if (
            fits
            and not titles[0].endswith((":", "="))
            and (not any(titles[width:]) or labels.is_axis(titles[0]))
        ):
            return (titles + [""] * width)[:width]
    return [""] * width
