"""From a file's bytes to its spectra. The content decides the format.

One scan saved as several files (NIRscan's x.csv, x_a.csv and x_r.csv) gives spectra with the same
`Spectrum.scan` and the same sample id. Their values differ, so where `scan` is set it is the spectrum's
identity, in place of the id and values: whichever file comes first is the measurement. The raw x.dat and
x_i.csv are not samples. Only the content makes `_a` a suffix, so a sample called lot_a keeps its name.
"""

import os
import re
from importlib import import_module
from pathlib import Path

import numpy as np

from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import limits, text
from monitor.formats.binary import Binary
from monitor.formats.reading import Reading, Resume

__all__ = ["Reading", "Resume", "is_temporary", "load", "read"]

_TEMPORARY = re.compile(
    r"^[.~]|~$|\.(te?mp|part|partial|filepart|crdownload|swp|lock|lck|lnk)$|^(thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
# Each group is named for the module that reads it, which is imported only when such a file is met.
_SIGNATURES = re.compile(
    rb"(?P<opus>\n\n\xfe\xfe)"
    rb"|(?P<omnic>Spectral Data File.{0,12}\0)"
    rb"|(?P<perkinelmer>PEPE.{40}.\0)"
    rb"|(?P<asd>(?:ASD|as[2-8]).{157}[\0-\x3d]\0)"
    rb"|(?P<other>%PDF|\x89PNG|\xff\xd8\xff|GIF8|SQLite format|tpl\0)"
    rb"|(?P<spc>(?!PK\x03\x04).(?:K.{5}\0|M.[\0\xff]))"
    rb"|(?P<foss>[\x01\x02]\0)",
    re.DOTALL,
)


def read(
    data: bytes,
    name: str,
    *,
    expected_end: tuple[float, ...] = (),
    settled: bool = True,
    resume: Resume | None = None,
) -> Reading:
    """The spectra in a file called `name`, each with a sample id.

    Text that states no count is whole if it ends, with a line end, at one of the `expected_end` x values.
    Until a file has `settled`, what may still be growing is left out. With the `resume` of an earlier
    reading, a table gives only the rows added since, unless its earlier part has changed.
    """
    limits.at_most(len(data), limits.FILE_BYTES, "bytes")
    name = os.path.basename(name)
    stem, _, suffix = name.rpartition(".")
    signature = _SIGNATURES.match(data)
    # OPUS and ASD number their files where the extension goes. Elsewhere, that is part of a name: lot1.5.
    stem = (stem if stem and (signature or suffix[:1].isalpha()) else name).strip() or name
    if not signature:
        reading = text.read(data, name, stem, expected_end, settled, resume)
    elif signature.lastgroup == "other":
        raise NotASampleError("it is a picture, a document or raw detector data, not a spectrum")
    else:
        with np.errstate(all="ignore"):  # any bits may be met as a number
            reading = import_module(f"{__name__}.{signature.lastgroup}").read(Binary(data, settled))
    for number, spectrum in enumerate(reading.spectra, 1):
        if not spectrum.sample_id:
            alone = len(reading.spectra) == 1
            spectrum.sample_id = stem if alone else spectrum.name or f"{stem}-{number}"
    return reading


def load(path: str | Path) -> bytes:
    """The file's bytes. If the system refuses them, the error's `__cause__` is the OSError."""
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
        try:
            size = os.fstat(descriptor).st_size
            limits.at_most(size, limits.FILE_BYTES, "bytes")
            data = os.read(descriptor, size)
            while len(data) < size and (more := os.read(descriptor, size - len(data))):
                data += more
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise UnreadableError(f"it cannot be opened ({cause}); check its path and permissions") from error


def is_temporary(name: str) -> bool:
    """Whether a file of this name is never worth opening."""
    return _TEMPORARY.search(name) is not None
