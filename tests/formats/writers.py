"""Small files of each format, written from the description of the format."""

import io
import struct

import numpy as np

from monitor import formats

X = np.arange(1100.0, 1164, 2)
Y = np.round(0.5 + 0.3 * np.sin(X / 9), 4)


def one(data, name="sample.csv", **options):
    (spectrum,) = formats.read(data, name, **options).spectra
    return spectrum


def packed(size, *fields):
    """Zeros, with each (offset, layout, values...) written into them."""
    data = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into(f"<{layout}", data, offset, *values)
    return bytes(data)


def f32(values):
    return np.asarray(values, "<f4").tobytes()


def two_columns(x=X, y=Y, head="wavelength,absorbance\n", between=","):
    return (head + "".join(f"{a:.10g}{between}{b:.8g}\n" for a, b in zip(x, y, strict=True))).encode()


def cells(x=X, y=Y, ids=("007", "é-2", "c")):
    header = ["sample_id", "protein", *(f"{a:g}" for a in x)]
    return [header, *([name, f"{8.5 + n}", *(f"{b + n:.8g}" for b in y)] for n, name in enumerate(ids))]


def joined(rows, between=",", end="\n"):
    return "".join(between.join(row) + end for row in rows)


def xlsx(*sheets):
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def xls(rows):
    import xlwt

    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(file)
    return file.getvalue()


def nirscan(x=X, y=Y, signal="Absorbance (AU)", time="14:17:21"):
    head = f"Scan Config Name:,wheat,,\nDigital Resolution:,{len(x)},,\nData Date-Time:,2026/03/04T{time},,\n"
    return two_columns(x, y, f"\ufeff{head}Serial Number:,B07,,\nWavelength (nm),{signal}\n")


def jcamp(x=X, y=Y, table=None, **labels):
    labels = {
        "TITLE": "wheat",
        "JCAMP-DX": "4.24",
        "XUNITS": "NANOMETERS",
        "YUNITS": "ABSORBANCE",
        "FIRSTX": x[0],
        "LASTX": x[-1],
        "NPOINTS": len(x),
    } | labels
    if table is None:
        table = joined(([f"{v:.8g}" for v in (x[n], *y[n : n + 8])] for n in range(0, len(x), 8)), " ")
    head = "".join(f"##{label}={value}\n" for label, value in labels.items())
    return f"{head}##XYDATA=(X++(Y..Y))\n{table}##END=\n".encode("cp1252")


def packed_jcamp(x=X, y=Y):
    """In DIF form, each line opening with a check value."""

    def letter(value, positive, negative):
        digits = str(abs(value))
        return (positive if value >= 0 else negative)[int(digits[0])] + digits[1:]

    whole = np.round(np.asarray(y) * 1e7).astype(int)
    table = "".join(
        f"{x[n]:g}{letter(whole[n], '@ABCDEFGHI', '@abcdefghi')}"
        + "".join(letter(step, "%JKLMNOPQR", "%jklmnopqr") for step in np.diff(whole[n : n + 11]))
        + "\n"
        for n in range(0, len(x), 10)
    )
    return jcamp(x, y, table, YFACTOR=1e-7)


def spc(x=X, y=Y, flags=0, exponent=-128, units=(3, 2), subfiles=None, comment=b"wheat", labels=b""):
    """`subfiles` are (own exponent, bytes)."""
    subfiles = subfiles or [(0, f32(y))]
    date = 2026 << 20 | 3 << 16 | 4 << 11 | 14 << 6 | 30
    head = packed(
        512,
        (0, "BBBbIddIBBxxI", flags, 0x4B, 0, exponent, len(x), x[0], x[-1], len(subfiles), *units, date),
        (88, "130s30s", comment, labels),
    )
    shared_x = f32(x) if flags & 0xC0 == 0x80 else b""
    return head + shared_x + b"".join(packed(32, (1, "b", own), (16, "I", len(x))) + v for own, v in subfiles)


def old_spc(x=X, y=Y, subfiles=1):
    """Integers with the high word first."""
    flags, date = 4 * (subfiles > 1), (95, 3, 4, 14, 30)
    head = packed(
        224, (0, "BBhfffBBH4B", flags, 0x4D, 1, len(x), x[0], x[-1], 3, 2, *date), (64, "5s", b"wheat")
    )
    values = b"".join(struct.pack("<hH", *divmod(round(v * 2**31), 2**16)) for v in y)
    return head + (packed(32, (1, "b", 1)) + values) * subfiles


def omnic(x=X, y=Y, y_code=17):
    head = packed(
        500,
        (0, "20s", b"Spectral Data File\r\n"),
        (30, "5s", b"wheat"),
        (294, "HI", 2, 86400 * 46084),
        (304, "BxII", 2, 360, 140),
        (320, "BxII", 3, 500, 4 * len(x)),
        (364, "IIIff", len(x), 3, y_code, x[0], x[-1]),
    )
    return head + f32(y)


def perkinelmer(x=X, y=Y, signal=b"A"):
    def member(number, content):
        return struct.pack("<HiH", number, len(content) + 2, 0) + content

    texts = {35703: b"nm", 35704: signal, 35713: b"wheat", 35711: b"Wed Mar 04 14:30:00 2026 CET (GMT+1:00)"}
    body = b"".join(member(number, struct.pack("<H", len(text)) + text) for number, text in texts.items())
    body += member(35698, struct.pack("<dd", x[0], x[-1])) + member(35701, struct.pack("<i", len(x)))
    body += member(35708, struct.pack("<I", 8 * len(x)) + np.asarray(y, "<f8").tobytes())
    return b"PEPE".ljust(44) + struct.pack("<Hi", 120, len(body)) + body


def asd(x=X, y=Y, has_reference=True):
    reference = np.linspace(20_000, 30_000, len(x))
    head = packed(
        484,
        (0, "3s", b"as7"),
        (160, "6h", 0, 30, 14, 4, 2, 126),
        (186, "B4xffB4xH", 1, x[0], x[1] - x[0], 2, len(x)),
    )
    between = struct.pack("<H16xH", 0xFFFF * has_reference, 4) + b"note"
    return head + (y * reference).tobytes() + between + reference.tobytes()


def foss(x=X, y=Y, records=((b"wheat", 12.5, False),)):
    """Two segments. `records` are (name, protein, deleted)."""
    half, deleted = len(x) // 2, sum(record[2] for record in records)
    head = packed(
        896,
        (0, "5H", 2, len(records) - deleted, deleted, len(x), 1),
        (160, "3H", 2, half, len(x) - half),
        (202, "H3f", 1, x[0], x[half], 999),
        (232, "2f", *[x[1] - x[0]] * 2),
        (384, "7s", b"Protein"),
    )
    values = f32(y).ljust(-(-len(x) // 32) * 128, b"\0")
    body = b"".join(
        packed(256, (0, "13s2xB", name, gone)) + values + packed(128, (0, "f", protein))
        for name, protein, gone in records
    )
    return head + body + b"".join(name.ljust(16, b"\0") for name, _, _ in records)


def opus(x=X, y=Y, results=None):
    """`results` are (block type, values). Each block is longer than its stated count."""

    def parameters(**values):
        data = b""
        for name, value in values.items():
            kind = [int, float, bytes].index(type(value))
            raw = value.ljust(24, b"\0") if kind == 2 else struct.pack("<" + "id"[kind], value)
            data += struct.pack("<4shh", name.encode(), kind, len(raw) // 2) + raw
        return data + b"END\0\0\0\0\0"

    blocks = [(0xA0, parameters(SNM=b"wheat", INS=b"Tango"))]
    for code, values in results or [(0x100F, y)]:
        stored = np.float32(values)
        status = parameters(
            DPF=1, NPT=len(x), FXV=float(x[0]), LXV=float(x[-1]), CSF=1.0, DXU=b"WN",
            MNY=float(stored.min()), MXY=float(stored.max()), DAT=b"04/03/2026", TIM=b"14:30:00.000 (GMT+1)",
        )  # fmt: skip
        blocks += [(code, f32([*values, 99, 99])), (code | 0x10, status)]
    start, directory = 24 + 12 * 40, b""
    for code, content in blocks:
        directory += struct.pack("<3I", code, len(content) // 4, start)
        start += len(content)
    head = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622, 24, 40, len(blocks))
    return head + directory.ljust(12 * 40, b"\0") + b"".join(content for _, content in blocks)


STATING_THEIR_LENGTH = {
    "OPUS": opus,
    "SPC": spc,
    "SPC, old layout": old_spc,
    "OMNIC": omnic,
    "PerkinElmer": perkinelmer,
    "ASD": asd,
    "FOSS": foss,
    "JCAMP-DX": jcamp,
    "JCAMP-DX, packed": packed_jcamp,
    "NIRscan": nirscan,
}
EVERY_FORMAT = STATING_THEIR_LENGTH | {
    "two columns": two_columns,
    "two columns, spaced": lambda x=X, y=Y: two_columns(x, y, "", "   "),
    "a row of a table": lambda x=X, y=Y: joined(cells(x, y, ["wheat"])).encode(),
    "xlsx": lambda x=X, y=Y: xlsx(cells(x, y, ["wheat"])),
}
