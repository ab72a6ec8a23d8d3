"""A simulated instrument and a simulated lab, around a real site and the real daemon."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from monitor.daemon.process import running
from monitor.demo import polyols
from monitor.demo.polyols import AXIS, PROPERTY, UNIT
from monitor.spectrum import Array
from monitor.workflows import calibrate, references
from monitor.workflows.site import Site

CALIBRATION_SAMPLES = 60
SETTINGS = f"""
[products.default.properties.{PROPERTY}]
unit = "{UNIT}"
low = 27.0
high = 60.0
"""


class Plant:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self._chance = folder, np.random.default_rng(seed)
        self.titrated: dict[str, float] = {}  # what the lab would find, by sample id
        (folder / "nirwatch.toml").write_text(SETTINGS, encoding="utf-8")
        self.site = Site(folder / "nirwatch.toml", who="demo")
        self.site.settings.watch.mkdir()

    def calibrate(self) -> None:
        data = polyols.samples(CALIBRATION_SAMPLES, self._chance, prefix="CAL-")
        rows = zip(data.ids, data.values[PROPERTY], *data.spectra.T, strict=True)
        table = _write(self.folder / "polyols.csv", [("sample_id", PROPERTY, *AXIS.x), *rows])
        calibrate.calibrate(self.site, table, [PROPERTY])

    def measure(self, family: int) -> str:
        """The next sample. Returns its id."""
        sample, name = polyols.samples(1, self._chance, family), self._next_id()
        self.titrated[name] = float(sample.values[PROPERTY][0])
        self._export(name, sample.spectra[0])
        return name

    def measure_an_empty_vial(self) -> str:
        self._export(name := self._next_id(), polyols.bad_scan(self._chance))
        return name

    def titrate(self, sample_id: str) -> None:
        table = _write(
            self.folder / "lab.csv", [("sample_id", PROPERTY), (sample_id, self.titrated[sample_id])]
        )
        references.import_table(self.site.acting("simulated lab"), table.read_bytes(), table.name)

    def _next_id(self) -> str:
        return f"LOT-{1001 + len(self.titrated)}"

    def _export(self, name: str, spectrum: Array) -> None:
        rows = zip(AXIS.x, spectrum.round(6), strict=True)
        _write(self.site.settings.watch / f"{name}.csv", [("wavelength", "absorbance"), *rows])


@contextmanager
def temporary(seed: int = 1) -> Iterator[Plant]:
    """Calibrated, and with its daemon started. Nothing of it is left, whatever ends the block."""
    with _ending_in_order() as hold_off, TemporaryDirectory(prefix="nirwatch-demo-") as folder:
        plant = Plant(Path(folder), seed)
        with plant.site:
            plant.calibrate()
            with running(plant.site.config):
                try:
                    yield plant
                finally:
                    hold_off()


@contextmanager
def _ending_in_order() -> Iterator[Callable[[], None]]:
    """A signal unwinds the stack. Yields what turns further ones away, since they would cut that short."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def hold_off() -> None:
        for number in numbers:
            signal.signal(number, lambda *_: None)

    def end(number: int, _: object) -> None:
        hold_off()
        raise SystemExit(128 + number)

    before = {number: signal.signal(number, end) for number in numbers}
    try:
        yield hold_off
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _write(path: Path, rows: list[tuple[object, ...]]) -> Path:
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path
