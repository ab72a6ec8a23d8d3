"""A model with all that it was learnt from: what `model export` writes."""

from dataclasses import dataclass, field

from monitor.chemometrics import archive
from monitor.chemometrics.calibration import Calibration
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating.lesson import Lesson
from monitor.errors import UnreadableError

FORMAT = 1


@dataclass(frozen=True)
class _Header:
    format: int


@dataclass(frozen=True, eq=False)
class Version:
    model: Model
    calibration: Calibration
    lessons: tuple[Lesson, ...] = ()  # what its updates learnt from
    about: dict[str, str] = field(default_factory=dict)  # its product, number and summary where it was made
    format: int = FORMAT

    def to_bytes(self) -> bytes:
        return archive.pack(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Version":
        """The bytes may come from anywhere, and are checked."""
        if (found := archive.unpack(data, _Header).format) != FORMAT:
            raise UnreadableError(
                f"it has format {found}, and this nirwatch reads {FORMAT}; upgrade nirwatch"
            )
        version = archive.unpack(data, cls)
        version.model.check()
        version.calibration.check(version.model)
        points, tables = len(version.model.axis.x), [lesson.references for lesson in version.lessons]
        sound = (
            all(t.spectra.shape == (len(t), points) and t.spectra.dtype == float for t in tables)
            and all(v.shape == (len(t),) and v.dtype == float for t in tables for v in t.values.values())
            and all(lesson.spectra.shape[1:] == (points,) for lesson in version.lessons)
        )
        if not sound:
            raise UnreadableError("its training data does not fit its model; export it again")
        return version
