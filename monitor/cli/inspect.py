"""`nirwatch inspect`"""

from pathlib import Path

import click

from monitor import formats
from monitor.cli import options, output, sentence
from monitor.errors import NotASampleError, naming
from monitor.spectrum import Spectrum
from storage import clock


@click.command()
@click.argument("file", type=options.PATH)
@options.forms
def inspect(file: Path, form: str | None) -> None:
    """Show what FILE holds, before any conversion. It needs no settings and no model."""
    with naming(file):
        reading = formats.read(formats.load(file), file.name)
        if not reading.spectra:
            raise NotASampleError(next(iter(reading.problems), "it holds no spectrum"))
    rows = ({**_about(spectrum), "format": reading.format} for spectrum in reading.spectra)
    pairs = zip(rows, reading.spectra, strict=True)
    if form == "json":
        output.export(form, ({**row, "x": s.x.tolist(), "y": s.y.tolist()} for row, s in pairs), ())
    elif form == "csv":
        points = (
            {**row, "x": x, "y": y}
            for row, s in pairs
            for x, y in zip(s.x.tolist(), s.y.tolist(), strict=True)
        )
        output.export(form, points, ("sample_id", "x", "y", "x_unit", "signal"))
    else:
        count = len(reading.spectra)
        output.say(f"{file}: {reading.format}, {count} spectr{'um' if count == 1 else 'a'}")
        headers = ["sample", "points", "from", "to", "unit", "signal", "measured", "name", "instrument"]
        output.table(headers, [_line(spectrum) for spectrum in reading.spectra])
    for problem in reading.problems:
        output.say(sentence(f"{file}: {problem}"))


def _about(spectrum: Spectrum) -> output.Row:
    named = ("sample_id", "x_unit", "signal", "name", "instrument", "columns")
    measured_at = spectrum.measured_at and clock.stamp(spectrum.measured_at)
    return {**{name: getattr(spectrum, name) for name in named}, "measured_at": measured_at}


def _line(s: Spectrum) -> list[object]:
    signal = (s.signal or "not stated") + " (%)" * s.percent
    measured = s.measured_at and clock.local(clock.stamp(s.measured_at))
    name = None if s.name == s.sample_id else s.name
    return [
        s.sample_id,
        len(s.x),
        f"{s.x[0]:g}",
        f"{s.x[-1]:g}",
        s.x_unit or "not stated",
        signal,
        measured,
        name,
        s.instrument,
    ]
