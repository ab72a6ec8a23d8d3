"""nirwatch.toml. The file that `init` writes, settings.toml, explains each setting."""

import difflib
import math
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from monitor.errors import NirwatchError
from monitor.spectrum import Signal

DEFAULT_PRODUCT = "default"
PATTERN_FIELDS = ("product", "sample", "replicate")

Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Files(Struct, frozen=True):
    signal: Signal | None = None
    patterns: tuple[str, ...] = ()
    product_column: str | None = None
    replicate_column: str | None = None
    checks: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for pattern in self.patterns:
            names = re.findall(r"\{(.*?)\}", pattern)
            if len(set(names) & set(PATTERN_FIELDS)) < len(names):
                raise ValueError(
                    f"{pattern} may hold only {{product}}, {{sample}} and {{replicate}}, once each"
                )


class Lab(Struct, frozen=True):
    keep_days: Annotated[float, Meta(gt=0, le=36500)] = 7
    budget: Annotated[int, Meta(ge=0)] = 10
    check_every: Annotated[int, Meta(ge=0)] = 25
    inbox: Path | None = None


class Update(Struct, frozen=True):
    episode_size: Annotated[int, Meta(ge=5, le=500)] = 10
    references: Annotated[int, Meta(ge=2, le=100)] = 3
    activate: Literal["auto", "approve"] = "auto"
    method: Literal["default", "published"] = "default"
    selection: Literal["kennard-stone", "duplex", "mahalanobis"] = "kennard-stone"
    weight: Positive = 1
    factors: Literal["kept", "aic", "icomp", "h-error"] = "kept"


class Alarms(Struct, frozen=True):
    silence_minutes: Positive | None = None
    command: tuple[str, ...] = ()


class Results(Struct, frozen=True):
    folder: Path | None = None
    format: Literal["csv", "json"] = "csv"


class Property(Struct, frozen=True):
    unit: str = ""
    decimals: Annotated[int, Meta(ge=0, le=12)] | None = None
    low: float | None = None
    high: float | None = None
    max_error: Positive | None = None

    def __post_init__(self) -> None:
        if any(limit is not None and math.isnan(limit) for limit in (self.low, self.high)):
            raise ValueError("a specification limit is not a number")
        if self.low is not None and self.high is not None and not self.low <= self.high:
            raise ValueError(f"low ({self.low:g}) is above high ({self.high:g})")


class Product(Struct, frozen=True):
    aliases: tuple[str, ...] = ()
    inline: bool = False
    window_minutes: Annotated[float, Meta(gt=0, le=1440)] = 10
    properties: dict[str, Property] = {}

    def property(self, name: str) -> Property:
        return next((p for key, p in self.properties.items() if key.lower() == name.lower()), Property())


class Settings(Struct, frozen=True):
    watch: Path
    database: Path
    files: Files = Files()
    lab: Lab = Lab()
    update: Update = Update()
    alarms: Alarms = Alarms()
    results: Results = Results()
    products: dict[str, Product] = {}  # by name, in lower case

    def product(self, name: str) -> Product:
        return self.products.get(name) or Product()


def template(watch: str = "incoming") -> str:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return text.replace('"incoming"', msgspec.json.encode(watch).decode(), 1)


def load(path: Path) -> Settings:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise NirwatchError(
            f"{path} does not exist; run `nirwatch init`, or name the settings file with --config."
        ) from None
    except UnicodeDecodeError:
        raise NirwatchError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = (
            "put a path with backslashes in 'single quotes'" if _ESCAPE.search(str(error)) else "correct it"
        )
        raise NirwatchError(f"{path}: {error}; {hint}.") from None
    _refuse_unknown(table, Settings, path)
    if isinstance(products := table.get("products"), dict):
        table["products"] = {name.lower(): product for name, product in products.items()}
        if len(table["products"]) < len(products):
            raise NirwatchError(f"{path}: a product is there twice, in two letter cases; join its sections.")

    def located(_: type, text: str) -> Path:
        if not str(text).isprintable():
            raise ValueError("a backslash in \"double quotes\" is an escape, so use 'single quotes'")
        return path.absolute().parent / Path(text).expanduser()

    try:
        settings = msgspec.convert(
            {"watch": "incoming", "database": "nirwatch.db", **table}, Settings, dec_hook=located
        )
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        raise NirwatchError(
            f"{path}, {place.rstrip('`')}: {problem}; correct it (the file's comments give the choices)."
        ) from None
    _refuse_overlap(settings, path)
    return settings


_ESCAPE = re.compile(r"Unescaped|hex value")


def _refuse_unknown(table: object, kind: Any, path: Path, section: str = "") -> None:
    """A misspelt setting would otherwise leave its default silently in force."""
    if not isinstance(table, dict):
        return
    for name, value in table.items():
        if get_origin(kind) is dict:
            _refuse_unknown(value, get_args(kind)[1], path, f"{section}{name}.")
        elif name in (fields := getattr(kind, "__annotations__", {})):
            _refuse_unknown(value, fields[name], path, f"{section}{name}.")
        else:
            close = difflib.get_close_matches(name.lower(), fields, 1)
            remedy = f"did you mean {close[0]}?" if close else f"the settings there are {', '.join(fields)}."
            raise NirwatchError(f"{path}: {section}{name} is not a setting; {remedy}")


def _refuse_overlap(settings: Settings, path: Path) -> None:
    """The instrument's folder is only read, and all that it holds is taken for the instrument's."""
    others = {"database": settings.database, "lab.inbox": settings.lab.inbox}
    for name, place in {**others, "results.folder": settings.results.folder}.items():
        if place and Path(os.path.normpath(place)).is_relative_to(os.path.normpath(settings.watch)):
            raise NirwatchError(f"{path}: {name} lies inside the watched folder; put it outside.")
    if settings.lab.inbox and settings.lab.inbox == settings.results.folder:
        raise NirwatchError(f"{path}: lab.inbox is also results.folder; give each a folder of its own.")
