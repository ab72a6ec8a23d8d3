"""Bruker OPUS, through brukeropus. Its parsers trust the file, so they see only blocks that were checked."""

from typing import Any

from brukeropus.file.block import FileBlock, pair_data_and_status_blocks
from brukeropus.file.parse import get_block_type

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits
from monitor.formats.binary import Binary, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Signal, Spectrum, Unit

# Places in a block's type, as brukeropus splits it.
CONTENT, DERIVATIVE, EXTENSION = 3, 4, 5
PLAIN_OR_COMPACT = (0, 4)  # other extensions are series, or reports on a result
RAW = (1, 2, 3)  # single channel, interferogram, phase
SIGNALS: dict[int, Signal] = {
    4: "absorbance",
    5: "transmittance",
    6: "kubelka-munk",
    12: "reflectance",
    15: "absorbance",
}
UNITS: dict[str, Unit] = {"WN": "cm-1", "MI": "um", "NM": "nm"}
SUPERSEDED = 0x40000000  # a result as it was before OPUS processed it
MOST_BLOCKS = 1000


def read(file: Binary) -> Reading:
    blocks, superseded = _blocks(file)
    arrays = [block for block in blocks if block.is_data() or block.is_data_series()]
    results = [
        block
        for block in arrays
        if block.type[CONTENT] in SIGNALS
        and block.type[EXTENSION] in PLAIN_OR_COMPACT
        and not block.type[DERIVATIVE]
    ]
    if not arrays:
        raise damaged("its directory lists no data")
    if not results:
        if all(block.type[CONTENT] % 32 in RAW for block in arrays):
            raise labels.refusal("a background or an interferogram")
        raise labels.refusal("a series, a derivative or another kind of OPUS data")
    best = min(results, key=lambda b: (b.start in superseded, b.is_compact_data(), -b.start))
    parameters = [block for block in blocks if block.is_data_status() or block.is_sm_param()]
    for block in parameters:
        _check_parameters(file, block)
    for block in *results, *parameters:
        block.parse()
    about = {key: str(v) for b in parameters if b.is_sm_param() for key, v in (b.data or {}).items()}
    try:
        pairs = pair_data_and_status_blocks([block for block in blocks if block.data is not None])
        (status,) = (status.data for block, status in pairs if block is best)
        return Reading([_spectrum(file, best, status, about)], "OPUS")
    except (KeyError, TypeError, ValueError) as error:
        raise damaged("its result lacks the parameters that describe it") from error


def _spectrum(file: Binary, block: FileBlock, status: dict[str, Any], about: dict[str, str]) -> Spectrum:
    if status["dxu"] not in UNITS:
        raise UnreadableError("its axis is not in wavenumbers or wavelengths; save it in one of them")
    points = status["npt"]  # the block may be longer
    start = block.start + (block.size - 4 * points if block.is_compact_data() else 0)
    return Spectrum(
        even_axis(status["fxv"], status["lxv"], points),
        file.points("i4" if status.get("dpf") == 2 else "f4", points, start) * float(status["csf"]),
        UNITS[status["dxu"]],
        SIGNALS[block.type[CONTENT]],
        measured_at=cells.file_time(f"{status.get('dat', '')} {status.get('tim', '')}", day_first=True),
        name=about.get("snm", "").strip() or None,
        instrument=f"{about.get('ins', '')} {about.get('srn', '')}".strip() or None,
    )


def _blocks(file: Binary) -> tuple[list[FileBlock], set[int]]:
    """The directory's blocks, unparsed, and where the superseded ones start."""
    directory, slots = file.fields("II", 12)
    blocks, superseded, total = [], set(), 0
    for slot in range(slots):
        code, words, start = file.fields("III", directory + 12 * slot)
        if not start:
            break
        limits.at_most(slot, MOST_BLOCKS, "blocks")
        total += 4 * words
        file.need(max(start + 4 * words, total // 2))
        if words:
            file.need_filled(start + 1)
        blocks.append(FileBlock(file.data, get_block_type(code), 4 * words, start))
        if code & SUPERSEDED:
            superseded.add(start)
    return blocks, superseded


def _check_parameters(file: Binary, block: FileBlock) -> None:
    """A negative length would send brukeropus round in circles, and zeros would pass for parameters."""
    offset = block.start
    while offset < block.start + block.size and not file.data.startswith(b"END", offset):
        file.need_filled(offset + 1)
        (words,) = file.fields("6xh", offset)
        if words < 0:
            raise damaged(f"the parameter at byte {offset:,} has a negative length")
        offset += 8 + 2 * words
