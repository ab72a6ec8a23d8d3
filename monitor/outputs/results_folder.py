"""Files of results for a LIMS. A result that is amended or withdrawn is sent again, as not usable."""

import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import msgspec

from monitor.errors import NirwatchError
from monitor.outputs.follower import Output
from monitor.text import write_csv
from monitor.workflows import wording
from monitor.workflows.site import Site
from storage.files import whole
from storage.queries import events, results
from storage.queries.results import Scored

COLUMNS = ("uid", "site", "sample", *wording.RESULT_COLUMNS, "unit")
FILE = 2000  # about the most new results in a file
PAGE = 200  # results in memory at a time


class ResultsFolder(Output):
    name = "results folder"

    def __init__(self, site: Site, folder: Path) -> None:
        super().__init__(site)
        self._folder, self._origin = folder, events.origin(site.db)

    def deliver(self, after: int, head: int) -> int:
        through = results.stretch(self.site.db, after, head, FILE)
        if ids := results.touched(self.site.db, after, through):
            try:
                self._write(ids, through)
            except OSError as error:
                raise NirwatchError(f"{self._folder}: {error.strerror or error}") from None
            self.delivered(through)
        return through

    def _write(self, ids: Sequence[int], seq: int) -> None:
        self._prepare()
        form = self.site.settings.results.format
        # The hash keeps apart the files of two sites, and those from before and after a restore.
        path = self._folder / f"{seq:010d}-{events.hash_at(self.site.db, seq):.8}.{form}"
        with whole(path) as part, part.open("w", encoding="utf-8", newline="") as stream:
            (_write_csv if form == "csv" else _write_json)(stream, self._rows(ids))

    def _prepare(self) -> None:
        """A missing folder elsewhere may be a share that is not mounted, where nobody would see the files."""
        if Path(os.path.normpath(self._folder)).is_relative_to(os.path.abspath(self.site.config.parent)):
            self._folder.mkdir(parents=True, exist_ok=True)
        elif not self._folder.is_dir():
            raise NirwatchError(f"{self._folder} is not a folder")

    def _rows(self, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
        for start in range(0, len(ids), PAGE):
            yield from map(self._row, results.by_id(self.site.db, ids[start : start + PAGE]))

    def _row(self, one: Scored) -> dict[str, Any]:
        result, row = one.result, wording.as_json(one)
        for prediction in one.predictions:
            numbers = row["predictions"][prediction.property]
            numbers["unit"] = self.site.settings.product(result.product).property(prediction.property).unit
            if not wording.is_usable(one, prediction):
                numbers.update(usable=False, specification=None)
        # A site that is restored from a backup gives its last ids out again, to other results.
        what = f"{result.id} {result.sample_id} {result.source_hash.hex()} {result.product} {result.model}"
        uid = uuid.uuid5(uuid.UUID(self._origin), what)
        return {"uid": str(uid), "site": self._origin, "sample": result.sample, **row}


def _write_csv(stream: TextIO, rows: Iterator[dict[str, Any]]) -> None:
    write_csv(stream, COLUMNS, (line for row in rows for line in wording.flattened(row)))


def _write_json(stream: TextIO, rows: Iterator[dict[str, Any]]) -> None:
    for n, row in enumerate(rows):
        stream.write((",\n" if n else "[\n") + msgspec.json.encode(row).decode())
    stream.write("\n]\n")
