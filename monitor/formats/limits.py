"""How much input is accepted. Each limit is far above real use, and is checked before memory is taken."""

from monitor.errors import UnreadableError

FILE_BYTES = 512 * 2**20
WORKBOOK_BYTES = 1024 * 2**20  # unpacked
WORKBOOK_CELLS = 20_000_000
POINTS = 200_000  # in one spectrum; also the columns of a table
ROWS = 1_000_000  # also the spectra in one file
VALUES = 64_000_000  # in all the spectra of one file
LINES = 2 * ROWS
HEAD_LINES = 500  # above a table's header or a spectrum's first point

FEWEST_POINTS = 5


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableError(
            f"it has {count:,} {what}, and the limit is {limit:,}; "
            "check that it is the right file, and split it if so"
        )


def check_size(points: int, spectra: int = 1) -> None:
    if points < FEWEST_POINTS:
        raise UnreadableError(f"it has {points} points, too few for a spectrum; export it again")
    at_most(points, POINTS, "points in a spectrum")
    at_most(spectra, ROWS, "spectra")
    at_most(points * spectra, VALUES, "values")
