"""What the lines above a text spectrum say about it. Vendors differ in their words more than their layout."""

import re
from datetime import datetime
from typing import NamedTuple

from monitor.formats import cells

_COUNTS = (
    *("npoints", "nrofdatapoints", "numberofdatapoints", "numberofpoints", "datapoints", "channels"),
    *("numberofmeasurementpoints", "digitalresolution"),
    *("numberofpixelsinprocessedspectrum", "numberofpixelsinspectrum"),
)
_TIMES = ("datadatetime", "hostdatetime", "datetime", "timestamp", "date", "fecha", "datum")
_NAMES = ("sampleid", "samplename", "sample", "title")
_INSTRUMENTS = ("spectrometerdatasystem", "spectrometers", "spectrometer", "instrument", "serialnumber")
_FIELD = re.compile(r'[#"\s]*([^:=\t;,]+)[:=\t;,][\s,;"]*(.*)')
_NEXT_FIELD = re.compile(r"[,;\t]{2}")
_PERKINELMER = re.compile(r"^#GR\n(.*)\n(.*)\n(?:.*\n){4}\s*(\d{1,9})\s*\n", re.MULTILINE)


class Preamble(NamedTuple):
    x_label: str = ""
    y_label: str = ""
    points: int | None = None
    measured_at: datetime | None = None
    name: str | None = None
    instrument: str | None = None
    scan: str | None = None


def parse(head: str) -> Preamble:
    if found := _PERKINELMER.search(head):
        return Preamble(found[1], found[2], int(found[3]))
    fields: dict[str, list[str]] = {}
    for line in head.splitlines():
        if found := _FIELD.match(line[:300]):
            value = _NEXT_FIELD.split(found[2])[0].strip(',;\t "\0')
            fields.setdefault(cells.key(found[1]), []).append(value)

    def first(*keys: str) -> str:
        return next((fields[key][0] for key in keys if key in fields), "")

    # A scan in several sections states a count for each.
    counts = re.split(r"[,;\s]+", " ".join(next((fields[key] for key in _COUNTS if key in fields), [])))
    when = first(*_TIMES)
    # NIRscan's older software writes day/month/year @ time.
    moment = cells.file_time(when if ":" in when else f"{when} {first('time')}", "@" in when or None)
    instrument = first(*_INSTRUMENTS)
    # NIRscan saves a scan once per signal, each time under the same header.
    is_nirscan = "scanconfigname" in fields and when
    return Preamble(
        first("xunits", "xunit", "xaxis"),
        first("yunits", "yunit", "yaxis", "ordinate"),
        sum(map(int, counts)) if all(re.fullmatch("[0-9]{1,12}", count) for count in counts) else None,
        moment,
        first(*_NAMES) or None,
        instrument or None,
        f"NIRscan {instrument} {when}" if is_nirscan else None,
    )
