"""Numbers and a few words, large enough to read from across a room."""

from itertools import groupby

from rich.text import Text

_DRAWN = {
    "0123456789.- ": (
        "### .#. ### ### #.# ### ### ### ### ### . ... .",
        "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . ... .",
        "#.# .#. ### ### ### ### ### ..# ### ### . ### .",
        "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# . ... .",
        "### ### ### ### ..# ### ### ..# ### ### # ... .",
    ),
    "ABCDEILMNORSTUV": (
        "### ##. ### ##. ### ### #.. #...# #..# ### ##. ### ### #.# #.#",
        "#.# #.# #.. #.# #.. .#. #.. ##.## ##.# #.# #.# #.. .#. #.# #.#",
        "### ##. #.. #.# ##. .#. #.. #.#.# #.## #.# ##. ### .#. #.# #.#",
        "#.# #.# #.. #.# #.. .#. #.. #...# #..# #.# #.# ..# .#. #.# #.#",
        "#.# ##. ### ##. ### ### ### #...# #..# ### #.# ### .#. ### .#.",
    ),
}
_GLYPHS = {
    name: glyph
    for names, rows in _DRAWN.items()
    for name, glyph in zip(names, zip(*map(str.split, rows), strict=True), strict=True)
}
_HALVES = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def large(words: str, colour: str, scale: int, width: int) -> Text:
    """`3 * scale` lines high. The letters shrink to fit the width, and in the end are plain text."""
    if set(words) <= _GLYPHS.keys():
        rows = [".".join(_GLYPHS[letter][n] for letter in words) for n in range(5)]
        if size := min(scale, width // len(rows[0])):
            grown = ["".join(dot * size for dot in row) for row in rows for _ in range(size)]
            blank, spare = "." * len(grown[0]), 6 * scale - len(grown)
            above = (spare + 2) // 4 * 2  # whole lines, so that even sizes need no half blocks
            return _drawn([blank] * above + grown + [blank] * (spare - above), colour)
    return Text("\n" * (3 * scale // 2) + words + "\n" * ((3 * scale - 1) // 2), f"bold {colour}")


def _drawn(rows: list[str], colour: str) -> Text:
    lines = []
    for upper, lower in zip(rows[::2], rows[1::2], strict=True):
        line = Text()
        for cell, run in groupby(_HALVES[a + b] for a, b in zip(upper, lower, strict=True)):
            # The background closes the gap that some fonts leave between lines.
            line.append("".join(run), f"{colour} on {colour}" if cell == "█" else colour)
        lines.append(line)
    return Text("\n", no_wrap=True).join(lines)
