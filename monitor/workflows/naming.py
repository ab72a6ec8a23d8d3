"""Which product, sample and replicate a spectrum is, from its file's path or its row's columns."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from monitor.errors import NirwatchError, listing
from monitor.formats.cells import key
from monitor.settings import Settings
from monitor.spectrum import Spectrum


class Names(NamedTuple):
    sample_id: str
    product: str | None = None  # as written
    replicate: str | None = None
    standard: str | None = None  # the pattern that makes it a check sample


def names(settings: Settings, source: str, spectrum: Spectrum, alone: bool) -> Names:
    """`alone`: the spectrum has its file to itself. The rows of a table keep their own ids."""
    files, found = settings.files, {}
    for pattern in files.patterns:
        if match := _compiled(pattern).search(source):
            found = match.groupdict()
            break
    if not alone:
        found.pop("sample", None)
        found.pop("replicate", None)
    for part, header in ("product", files.product_column), ("replicate", files.replicate_column):
        if header and (cell := column(spectrum, header)):
            found[part] = cell
    sample_id = found.get("sample") or spectrum.sample_id or source
    standards = (
        p for p in files.checks for text in (sample_id, source) if fnmatchcase(text.lower(), p.lower())
    )
    return Names(sample_id, found.get("product"), found.get("replicate"), next(standards, None))


def column(spectrum: Spectrum, header: str) -> str | None:
    return next((cell.strip() for name, cell in spectrum.columns.items() if key(name) == key(header)), None)


def product_of(settings: Settings, known: list[str], written: str | None) -> str:
    """Where the settings say how to tell the product, it has to be told, even if only one has a model."""
    files = settings.files
    if written is None:
        if len(known) == 1 and not files.product_column and not any("{product}" in p for p in files.patterns):
            return known[0]
        raise NirwatchError(
            f"nothing says whether it is {listing(known).replace(' and ', ' or ')}; rename it, or see to "
            "files.patterns or files.product_column in the settings"
        )
    for name in known:
        if written.lower() in (name, *map(str.lower, settings.product(name).aliases)):
            return name
    raise NirwatchError(f"its product, {written}, is not one of this site's ({listing(known)}); rename it")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Matches the end of a path. A sample id takes all that it can, so that it may hold the separator."""
    meaning = {
        "{product}": "(?P<product>[^/]+?)",
        "{sample}": "(?P<sample>[^/]+)",
        "{replicate}": "(?P<replicate>[^/]+)",
        "*": "[^/]*",
    }
    parts = re.split(r"(\{\w+\}|\*)", pattern.replace("\\", "/"))
    return re.compile(f"(?:^|/){''.join(meaning.get(p) or re.escape(p) for p in parts)}$", re.IGNORECASE)
