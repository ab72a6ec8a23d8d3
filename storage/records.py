"""What the log holds. Each type is one table, and each record adds rows to one or more of them.

Rows are never changed. Where a thing has a state, its latest row gives it. Times are UTC, as text.
"""

from typing import Literal, NamedTuple


class Record(NamedTuple):
    seq: int
    kind: str
    at: str
    who: str
    why: str | None
    hash: str


class Origin(NamedTuple):
    """The first record."""

    site: str


class Event(NamedTuple):
    """A record in words."""

    text: str
    product: str | None = None
    sample_id: str | None = None


class Configuration(NamedTuple):
    settings: str  # JSON


# Spectra and results


class Axis(NamedTuple):
    digest: str
    unit: str | None
    signal: str | None
    percent: bool
    x: bytes  # little-endian float64


class Spectrum(NamedTuple):
    """As the file held it, before any conversion."""

    id: int
    identity: bytes
    axis: str
    y: bytes  # little-endian float64


class Result(NamedTuple):
    id: int
    sample: int  # the id of the sample's first result: replicates and the spectra of a window share it
    sample_id: str
    product: str
    measured_at: str
    status: str
    reason: str | None  # why it is a bad scan, or why its numbers are not usable whatever the status
    model: int
    domain: int  # the episode of the domain that judged it; 0 for the calibration
    provisional: bool
    replicate: str | None
    scans: int  # of its sample, so far
    sample_status: str  # the worst among them
    late: bool  # logged after the keeping time, so it raises nothing
    spectrum: int
    source: str
    source_hash: bytes
    name: str | None
    instrument: str | None


class Prediction(NamedTuple):
    result: int
    property: str
    value: float
    low: float
    high: float
    usable: bool
    q: float
    q_limit: float
    t2: float
    t2_limit: float
    expected_error: float
    mean: float | None  # over the sample's replicates so far
    specification: Literal["in", "out"] | None


class Amendment(NamedTuple):
    """The result no longer stands. A replacement shares its spectrum."""

    result: int
    replacement: int | None


class Refusal(NamedTuple):
    """A file, or a row of one, that gave no result."""

    source: str
    source_hash: bytes
    measured_at: str
    reason: str


class Check(NamedTuple):
    """A scan of a check sample, judged by what its change would do to one product's results."""

    standard: str
    product: str
    measured_at: str
    spectrum: int
    baseline: int  # the spectrum that it was compared with
    model: int
    shift: float  # as a share of what is allowed
    source: str


class Baseline(NamedTuple):
    standard: str
    product: str
    spectrum: int


# Models


class Blob(NamedTuple):
    digest: str
    data: bytes


class Version(NamedTuple):
    id: int
    product: str
    parent: int | None
    base: int  # the calibration or import that it descends from
    origin: Literal["calibration", "import", "update", "adjustment", "withdrawal", "retirement"]
    episode: int | None  # that an update was for; 0 for routine checks
    summary: str
    passed: bool
    gates: str  # JSON
    basis: str  # JSON: per domain, the samples and reference values that it was learnt from
    source: str | None
    source_hash: str | None
    model: str  # digests of blobs
    training: str


class Decision(NamedTuple):
    version: int
    product: str
    act: Literal["activated", "rejected", "left"]  # left: a person went back from it


class Withdrawal(NamedTuple):
    """What this version reported in this domain should not have been trusted."""

    version: int
    domain: int


# Learning


class Episode(NamedTuple):
    id: int
    product: str
    base: int


class Member(NamedTuple):
    episode: int
    sample: int
    ordinal: int  # from 0, in order of joining


class EpisodeStep(NamedTuple):
    episode: int
    act: Literal["named", "dismissed", "retired", "confirmed", "refuted"]
    cause: str | None = None
    labelled: int = 0  # samples with reference values at the time


class Signal(NamedTuple):
    """The control chart crossed its line at this reference value."""

    product: str
    base: int
    property: str
    reference: int


# The lab


class Request(NamedTuple):
    sample: int
    sample_id: str
    product: str
    state: Literal["open", "sent", "answered", "cancelled", "expired", "replaced"]
    purpose: Literal["update", "confirmation", "stray", "check"]
    episode: int | None
    rank: int
    members: int  # of its episode, when it was ranked
    measured_at: str
    expires_at: str


class Reference(NamedTuple):
    id: int
    sample_id: str
    product: str | None
    property: str
    text: str  # as the lab wrote it
    value: float | None
    sampled_at: str | None
    seconds: float | None  # in-line: how long a stretch of spectra around `sampled_at` that it describes
    source: str | None


class Ruling(NamedTuple):
    reference: int
    state: Literal["accepted", "confirmed", "held", "replaced", "discarded"]
    sample: int | None
    reason: str | None = None


class Alarm(NamedTuple):
    key: str
    state: Literal["raised", "acknowledged", "cleared"]
    text: str
    product: str | None = None


Row = (
    Origin | Event | Configuration | Axis | Spectrum | Result | Prediction | Amendment | Refusal | Check
    | Baseline | Blob | Version | Decision | Withdrawal | Episode | Member | EpisodeStep | Signal | Request
    | Reference | Ruling | Alarm
)  # fmt: skip
